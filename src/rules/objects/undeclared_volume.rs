//! A container mounts only what its pod declares.

use std::collections::HashSet;

use crate::finding::{Findings, Repair};
use crate::model::Scope;
use crate::spelling;
use crate::syntax::Node;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    // One set serves every workload, so that a valid one allocates nothing.
    let mut declared = HashSet::new();
    for workload in super::workloads(scope) {
        let (volumes, claims) = (workload.pod().get("volumes"), workload.object.spec().get("volumeClaimTemplates"));
        let names = || {
            volumes
                .items()
                .map(|volume| volume.get("name"))
                .chain(claims.items().map(|claim| claim.at("metadata.name")))
        };
        if volumes.is_open() || claims.is_open() || names().any(Node::is_unknown) {
            continue;
        }
        declared.clear();
        declared.extend(names().filter_map(Node::written));
        let lists = workload.containers().flat_map(|own| [own.get("volumeMounts"), own.get("volumeDevices")]);
        for used in lists.flat_map(Node::items).map(|mount| mount.get("name")) {
            let Some(name) = used.str().filter(|name| !name.is_empty() && !declared.contains(name)) else { continue };
            let message = format!("no volume of the pod is named `{name}`: the API server refuses the pod");
            let finding = findings.error(used.place(), message).object(workload.object.label());
            finding.related(volumes.key_place(), "the pod's volumes");
            match spelling::nearest(name, names().take(64).filter_map(Node::str)).filter(|(_, edits)| *edits <= 2) {
                Some((meant, _)) => finding
                    .help(format!("write `{meant}`"))
                    .repair(Repair::risky(format!("Mount `{meant}`")).replace(&used.place(), name, meant)),
                None => finding.help(format!("add `{name}` to the pod's `volumes`, or remove the mount")),
            };
        }
    }
}
