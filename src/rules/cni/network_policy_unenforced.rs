//! The VPC CNI enforces NetworkPolicies only when it is told to.

use crate::finding::Findings;
use crate::model::{Controller, Installs, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let Some((policy, cluster)) =
        scope.applied.of_kind("networking.k8s.io", "NetworkPolicy").next().zip(scope.clusters.first())
    else {
        return;
    };
    let is_plain = scope.cluster_is(|cluster| !cluster.in_auto_mode() & cluster.is_eks().into()).is_yes();
    let is_off = Installs::of(scope)
        .installs(Controller::VpcCni)
        .iter()
        .all(|install| install.values().get("enableNetworkPolicy").is("true").is_no());
    let engines = [Controller::Calico, Controller::Cilium, Controller::PolicyEngine];
    if is_plain && is_off && engines.into_iter().all(|engine| Installs::of(scope).has_controller(engine).is_no()) {
        findings
            .info(policy.place(), "nothing in the tree enforces NetworkPolicies, so all traffic passes unless that is switched on elsewhere")
            .related(cluster.addon("vpc-cni").map_or(&cluster.place, |addon| &addon.name.place).clone(), "`enableNetworkPolicy` is not set")
            .object(policy.label())
            .help("give the `vpc-cni` add-on `enableNetworkPolicy: \"true\"`, or list the engine under `installed`");
    }
}
