//! Nodes and their control plane, or a cluster and its manager, are too far apart.

use super::{Anywhere, Defined, Faults, REFUSED, by_name};
use crate::finding::Findings;

pub(super) fn check(fleet: &[Defined<'_>], findings: &mut [Findings]) {
    let clusters = by_name(fleet);
    for (defined, findings) in fleet.iter().zip(findings) {
        let (cluster, faults) = (defined.cluster, &mut Faults::new(findings, crate::rules::cluster::REFUSED));
        let workers = cluster.anywhere().into_iter().flat_map(Anywhere::workers).filter_map(|group| group.version());
        let nodes = workers.chain(cluster.node_groups.iter().filter_map(|group| group.version.clone()));
        for (own, plane) in nodes.filter_map(|own| Some((own, cluster.version.as_ref()?))) {
            let most = if cluster.is_eks() && own.value.0 >= 25 { 3 } else { 2 };
            if own.value > plane.value || plane.value.0 - own.value.0 > most {
                let fault = format!("the nodes run {}, and the control plane {}", own.value, plane.value);
                faults.between(
                    &own.place,
                    &plane.place,
                    fault,
                    format!("nodes may trail it by {most} minor versions, and never lead it"),
                );
            }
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
