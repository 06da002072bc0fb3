//! Pods on Windows nodes get addresses only if the cluster is told to hand them out.

use crate::finding::Findings;
use crate::model::{Os, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    // eksctl turns it on by itself.
    for cluster in scope.defines.iter().filter(|cluster| cluster.is_made_here && cluster.eksctl().is_none()) {
        let Some(group) = cluster.node_groups.iter().find(|group| group.os() == Some(Os::Windows)) else { continue };
        let configuration = cluster.addon("vpc-cni").and_then(|addon| addon.configuration.as_ref());
        let may_be_on = configuration.is_some_and(|values| !values.node().get("enableWindowsIpam").is("true").is_no());
        if may_be_on
            || cluster.has_unknown_addons
            || !scope.has_object("ConfigMap", Some("kube-system"), "amazon-vpc-cni").is_no()
        {
            continue;
        }
        let message = format!(
            "{} runs Windows, and its pods get no address unless Windows IPAM is turned on elsewhere",
            group.label()
        );
        findings
            .warning(group.family().map_or(group.place.clone(), |family| family.place), message)
            .object(cluster.label())
            .help("give the add-on `vpc-cni` the configuration value `enableWindowsIpam: \"true\"`");
    }
}
