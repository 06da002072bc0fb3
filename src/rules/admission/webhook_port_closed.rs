//! The nodes' security groups keep the control plane from the port of a pod that it calls.

use crate::finding::Findings;
use crate::model::{Capacity, ControllerVersion, Scope, Webhooks};
use crate::syntax::Place;

/// The port of the add-on, and the first version that is known to use it.
/// https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3557
const METRICS_SERVER: (ControllerVersion, i64) = (ControllerVersion(0, 8, None), 10251);

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for backend in Webhooks::of(scope).webhook_backends() {
        if Capacity::of(scope).fargate_selectors().all(|selector| selector.takes(backend.workload).is_no()) {
            let place = backend.port.place.via(backend.caller.place(), "the API server calls it");
            let pod = format!("the {} of {}", backend.caller.noun(), backend.workload.object.label());
            check_port(scope, &pod, backend.port.value, place, findings);
        }
    }
    for release in &scope.applied.releases {
        let servers = release.servers().filter(|server| server.is_called);
        for server in servers.filter(|server| {
            Capacity::of(scope).fargate_selectors().all(|selector| server.is_taken_by(selector).is_no())
        }) {
            let place = if server.port_value.is_set() { server.port_value.place() } else { release.place.clone() };
            check_port(scope, &format!("the {} of {}", server.role, release.label), server.port, place, findings);
        }
    }
    for (cluster, scope) in scope.own_clusters().filter(|(cluster, _)| cluster.fargate.is_empty()) {
        let Some(addon) = cluster.addon("metrics-server") else { continue };
        let (since, port) = METRICS_SERVER;
        let version = addon.version.as_ref().and_then(|version| ControllerVersion::parse(&version.value));
        if version.is_none_or(|version| !version.is_before(since)) {
            check_port(&scope, "the add-on `metrics-server`", port, addon.name.place.clone(), findings);
        }
    }
}

fn check_port(scope: &Scope<'_>, pod: &str, port: i64, place: Place, findings: &mut Findings) {
    let Some(group) = scope.in_every_cluster(|cluster| cluster.closes(port)) else { return };
    let message = format!(
        "{pod} listens on {port}, where the nodes do not admit the control plane: calls to it time out unless a rule elsewhere opens the port"
    );
    let help = format!(
        "admit the cluster's security group on TCP {port}; in the module of terraform-aws-modules, under `node_security_group_additional_rules`"
    );
    findings
        .warning(place, message)
        .related(group.place.clone(), "the nodes' security group")
        .discriminator(port.to_string())
        .help(help);
}
