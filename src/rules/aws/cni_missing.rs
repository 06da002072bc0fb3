//! A managed node group waits for Ready nodes, and nothing gives them a network in time.

use crate::finding::Findings;
use crate::model::{Cni, Controller, Installs, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for (cluster, scope) in scope.own_clusters() {
        let (Some(defaults), Some(group)) = (&cluster.default_addons, cluster.node_groups.first()) else { continue };
        let is_installed = |controller| !Installs::of(&scope).installs(controller).is_empty();
        let (place, fault) = match &cluster.cni {
            Cni::InTime => continue,
            Cni::Late(place) => (place.clone(), "the CNI is installed only once the nodes are Ready"),
            Cni::Absent if cluster.has_unknown_addons => continue,
            Cni::Absent
                if [Controller::VpcCni, Controller::Calico, Controller::Cilium].into_iter().any(is_installed) =>
            {
                continue;
            }
            Cni::Absent => {
                let listed = cluster.addons.first().map_or(&defaults.place, |addon| &addon.name.place);
                (listed.clone(), "the cluster has no CNI, unless something outside the tree installs one meanwhile")
            }
        };
        let message = format!("{fault}: on a first deploy {} waits for Ready nodes, and fails", group.label());
        let help = "install `vpc-cni` before the node groups; in the module of terraform-aws-modules, that is \
            `vpc-cni = { before_compute = true }` among the add-ons";
        findings
            .warning(place, message)
            .related(defaults.place.clone(), "the cluster comes without the default add-ons")
            .related(group.place.clone(), "its nodes are not Ready without a CNI")
            .object(cluster.label())
            .only_first_deploy()
            .help(help);
    }
}
