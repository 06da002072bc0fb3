//! The way from one version to another.

use super::Gathered;
use crate::model::{Cluster, KarpenterFloor, Support, Version};

/// A longer way is a slip of the pen.
const MOST_STEPS: usize = 20;

/// A step for each minor version, since a control plane rises by one at a time.
pub(super) fn between(from: Version, to: Version, cluster: &Gathered<'_>) -> Vec<String> {
    let versions = (from.0..to.0).map(|minor| Version(minor + 1)).take(MOST_STEPS);
    match cluster.definitions.iter().find_map(|definition| definition.anywhere()) {
        Some(anywhere) => {
            let mut release = anywhere.release().map(|release| release.value.minor);
            versions.map(|version| on_anywhere(version, &mut release)).collect()
        }
        None => versions.map(|version| on_eks(version, cluster)).collect(),
    }
}

fn on_eks(version: Version, cluster: &Gathered<'_>) -> String {
    let floor = KarpenterFloor::of(version).filter(|_| cluster.has_karpenter);
    let first = floor.map(|floor| format!("have Karpenter {} or later; ", floor.least)).unwrap_or_default();
    let has_fargate = |definition: &&Cluster| !definition.fargate.is_empty();
    let fargate = if cluster.definitions.iter().any(has_fargate) { "; restart the pods on Fargate" } else { "" };
    format!("to {version}: {first}raise the control plane, then the nodes, then the add-ons{fargate}")
}

/// `release` is the minor release of EKS Anywhere so far, if that is known.
fn on_anywhere(version: Version, release: &mut Option<u64>) -> String {
    let needed = first_release(version).filter(|needed| release.is_none_or(|own| own < *needed));
    let first = match (needed, *release) {
        (Some(needed), Some(_)) => {
            format!("raise `eksaVersion` to 0.{needed}, one minor release at a time and the management cluster first; ")
        }
        (Some(needed), None) => format!("have EKS Anywhere 0.{needed} or later; "),
        (None, _) => String::new(),
    };
    *release = release.map(|own| needed.unwrap_or(own));
    format!("to {version}: {first}change `kubernetesVersion` and the machines' images together")
}

/// The first minor release of EKS Anywhere that has this version of Kubernetes.
pub(super) fn first_release(version: Version) -> Option<u64> {
    Support::on_anywhere().iter().find(|support| support.version == version).map(|support| *support.releases.start())
}
