//! The kubelet tells a pod's volumes apart by their driver and their handle.

use std::collections::HashMap;

use crate::finding::Findings;
use crate::model::{Object, Routes, Scope, Version, Workload};
use crate::syntax::Node;

/// https://github.com/kubernetes/kubernetes/pull/122140
const MENDED_IN: Version = Version(35);

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    if scope.version() >= Some(MENDED_IN) {
        return;
    }
    for workload in scope.applied.workloads().filter(|workload| workload.pod().get("volumes").items().len() > 1) {
        let mut seen = HashMap::new();
        for volume in workload.pod().get("volumes").items() {
            let claim = volume.at("persistentVolumeClaim.claimName");
            let Some(source) = bound_volume(scope, workload, claim).map(|bound| bound.spec().get("csi")) else {
                continue;
            };
            let Some(identity) = source.get("driver").str().zip(source.get("volumeHandle").str()) else { continue };
            let Some((first_claim, first_source)) = seen.insert(identity, (claim, source)) else { continue };
            let message = "the pod mounts two volumes with one driver and handle, so a kubelet before 1.35 mounts one and waits for the other for ever";
            findings
                .warning(claim.place(), message)
                .related(first_claim.place(), "the other volume")
                .related(source.get("volumeHandle").place(), "the handle")
                .related(first_source.get("volumeHandle").place(), "the same handle")
                .object(workload.object.label())
                .help("mount one volume twice with `subPath`, or give each an access point or a path of its own");
        }
    }
}

/// The PersistentVolume that a pod's claim names.
fn bound_volume<'a>(scope: &Scope<'a>, workload: Workload<'a>, claim: Node<'a>) -> Option<&'a Object> {
    let (_, claim) = Routes::of(scope).beside(workload.object, "PersistentVolumeClaim", claim.str()?)?;
    let volumes = scope.alternatives("PersistentVolume", claim.spec().get("volumeName").str()?)?;
    if let [only] = volumes[..] { Some(only) } else { None }
}
