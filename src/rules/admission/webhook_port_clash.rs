//! The kubelet owns 10250 wherever a pod shares its network namespace.

use crate::finding::{Findings, Severity};
use crate::model::Scope;

const KUBELET_PORT: i64 = 10250;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for backend in scope.webhook_backends().into_iter().filter(|backend| backend.port.value == KUBELET_PORT) {
        let (caller, pod) = (backend.caller, backend.workload.object.label());
        let host_network = backend.workload.pod().get("hostNetwork");
        let (severity, outcome, sharing) = if host_network.bool() == Some(true) {
            (
                Severity::Error,
                "on the host network, where the kubelet holds that port",
                (host_network.place(), "the pod shares the node's ports"),
            )
        } else if let Some(selector) = scope.on_fargate(backend.workload) {
            let outcome = match caller.fails_closed {
                true => "on Fargate, where the kubelet answers in its place",
                false => {
                    "on Fargate, where the kubelet answers in its place: requests pass unchecked as long as `failurePolicy` is `Ignore`"
                }
            };
            (
                Severity::error_if(caller.fails_closed),
                outcome,
                (selector.place.clone(), "sends the pod to Fargate, where pod and node share one address"),
            )
        } else {
            continue;
        };
        let target = backend.service_port.get("targetPort");
        findings
            .report(severity, backend.port.place, format!("the {} of {pod} listens on {KUBELET_PORT} {outcome}", caller.noun()))
            .label("the kubelet's port")
            .related(sharing.0, sharing.1)
            .related(if target.is_set() { target.place() } else { backend.service_port.get("port").place() }, "the Service leads to it")
            .related(caller.place(), "the API server calls that Service")
            .object(pod)
            .help("serve it on 9443: change the container's port, the flag that sets it and a numeric `targetPort`, and let the control plane reach 9443");
    }
}
