//! Two groups or zones of one cluster have one name.

use crate::finding::Findings;
use crate::model::Defined;
use crate::rules::cluster::REFUSED;
use crate::rules::faults::Faults;
use crate::syntax::Fact;

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (cluster, faults) = (defined.cluster, &mut Faults::new(findings, REFUSED));
    if cluster.eksctl().is_some() {
        faults.unique(cluster.node_groups.iter().filter_map(|group| group.name.clone()), "node group");
    }
    let Some(anywhere) = cluster.anywhere() else { return };
    let workers = anywhere
        .workers()
        .filter_map(|group| Some(Fact::new(group.name()?.to_owned(), group.node.get("name").place())));
    faults.unique(workers, "worker group");
    for datacenter in anywhere.parts("CloudStackDatacenterConfig") {
        let names = datacenter.at("spec.availabilityZones").items().map(|zone| zone.get("name"));
        let names = names.filter_map(|name| Some(Fact::new(name.str_or("")?.to_owned(), name.place())));
        faults.about(datacenter).unique(names, "availability zone");
    }
}
