//! Nodes or kube-proxy and their control plane, or a cluster and its manager, are too far apart.

use super::{Anywhere, Defined, Faults, REFUSED, by_name};
use crate::finding::Findings;
use crate::model::{Cluster, Version};
use crate::rules::faults::Outcome;
use crate::syntax::Fact;

pub(super) fn check(fleet: &[Defined<'_>], findings: &mut [Findings]) {
    let clusters = by_name(fleet);
    for (defined, findings) in fleet.iter().zip(findings) {
        let (cluster, faults) = (defined.cluster, &mut Faults::new(findings, crate::rules::cluster::REFUSED));
        if let Some(plane) = &cluster.version {
            check_nodes(cluster, plane, faults);
            check_kube_proxy(cluster, plane, faults);
        }
        let Some(anywhere) = cluster.anywhere().filter(|anywhere| anywhere.is_self_managed().is_no()) else { continue };
        let Some(manager) = anywhere.manager().and_then(|name| *clusters.get(name)?) else { continue };
        let (named, faults) = (anywhere.spec().at("managementCluster.name"), &mut faults.by(REFUSED));
        if manager.is_self_managed().is_no() {
            let theirs = manager.spec().at("managementCluster.name").place();
            faults.between(
                &named.place(),
                &theirs,
                "the management cluster is itself a workload cluster",
                "name the cluster that manages it",
            );
        }
        if let Some((own, theirs)) =
            anywhere.release().zip(manager.release()).filter(|(own, theirs)| own.value > theirs.value)
        {
            let fault = format!("`eksaVersion` is above that of the management cluster, {}", theirs.value);
            faults.between(&own.place, &theirs.place, fault, "upgrade the management cluster first");
        }
    }
}

/// How many minor versions a kubelet or kube-proxy may trail by (<https://kubernetes.io/releases/version-skew-policy/>).
fn most_behind(cluster: &Cluster, own: Version) -> u16 {
    if cluster.is_eks() && own.0 >= 25 { 3 } else { 2 }
}

/// The oldest version that fits, if `own` is older than that.
fn least_if_behind(cluster: &Cluster, own: Version, plane: Version) -> Option<Version> {
    let fits = |minor: &u16| minor.saturating_add(most_behind(cluster, Version(*minor))) >= plane.0;
    (own.0..=plane.0).find(fits).map(Version).filter(|least| own < *least)
}

fn check_nodes(cluster: &Cluster, plane: &Fact<Version>, faults: &mut Faults<'_>) {
    let workers = cluster.anywhere().into_iter().flat_map(Anywhere::workers).filter_map(|group| group.version());
    let groups = cluster.node_groups.iter().flat_map(|group| [group.version.clone(), group.release_kubelet()]);
    for own in workers.chain(groups.flatten()) {
        let policy = format!("nodes may trail it by {} minor versions", most_behind(cluster, own.value));
        let help = match least_if_behind(cluster, own.value, plane.value) {
            Some(least) => format!("{policy}: raise them to {least} or later"),
            None if own.value > plane.value => format!("{policy}, and never lead it"),
            None => continue,
        };
        let fault = format!("the nodes run {}, and the control plane {}", own.value, plane.value);
        faults.between(&own.place, &plane.place, fault, help);
    }
}

fn check_kube_proxy(cluster: &Cluster, plane: &Fact<Version>, faults: &mut Faults<'_>) {
    for own in cluster.addons.iter().filter_map(|addon| addon.kube_proxy_version()) {
        let fault = format!("kube-proxy is {}, and the control plane {}", own.value, plane.value);
        if own.value > plane.value {
            let help = format!("kube-proxy never leads the control plane: take a version for {}", plane.value);
            faults.between(&own.place, &plane.place, fault, help);
        } else if let Some(least) = least_if_behind(cluster, own.value, plane.value) {
            let outcome =
                Outcome::warning("Kubernetes does not support that, and EKS refuses it unless it runs already");
            faults.by(outcome).between(&own.place, &plane.place, fault, format!("raise it to {least} or later"));
        }
    }
}
