//! The load balancer controller cannot tell which of a node's security groups to open.

use crate::finding::Findings;
use crate::model::{Controller, Installs, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for (_, install) in
        Installs::of(scope).own_installs().filter(|(controller, _)| *controller == Controller::LoadBalancer)
    {
        // With these tags it looks for another group.
        if !install.setting("serviceTargetENISGTags", "--service-target-eni-security-group-tags").node().is_absent() {
            continue;
        }
        let ambiguous = scope.in_every_cluster(|cluster| {
            cluster.node_groups.iter().find_map(|nodes| {
                let mut tagged = nodes.security_groups.iter().filter(|group| group.has_cluster_tag);
                Some((nodes, tagged.next()?, tagged.next()?))
            })
        });
        let Some((nodes, first, second)) = ambiguous else { continue };
        let message = format!(
            "{} is in two security groups with the cluster's tag, so the load balancer controller registers none of its pods, unless each load balancer brings a group of its own",
            nodes.label()
        );
        findings
            .warning(second.place.clone(), message)
            .related(first.place.clone(), "this one has the tag too")
            .related(install.place(), "it expects exactly one")
            .help("leave the nodes out of the group that EKS makes, or take the tag `kubernetes.io/cluster/NAME` off the other");
    }
}
