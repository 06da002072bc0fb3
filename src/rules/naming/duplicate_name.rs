//! Two groups, profiles, add-ons or zones of one cluster have one name.

use crate::finding::Findings;
use crate::model::Defined;
use crate::rules::cluster::REFUSED;
use crate::rules::faults::Faults;
use crate::syntax::Fact;

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (cluster, faults) = (defined.cluster, &mut Faults::new(findings, REFUSED));
    // Parts of clusters that are made elsewhere may be for several of one name.
    if cluster.is_made_here {
        let groups = cluster.node_groups.iter().filter(|group| !group.has_name_suffix);
        faults.unique(groups.filter_map(|group| group.name.clone()), "node group");
    }
    // eksctl passes over a profile or an add-on that is there already.
    if cluster.is_made_here && cluster.eksctl().is_none() {
        faults.unique(cluster.fargate_profiles.iter().filter_map(|profile| profile.name.clone()), "Fargate profile");
        faults.unique(cluster.addons.iter().map(|addon| addon.name.clone()), "add-on");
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
