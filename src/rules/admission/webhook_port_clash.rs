//! The kubelet owns 10250 wherever a pod shares its network namespace.

use crate::finding::{Findings, Repair, Severity};
use crate::model::{Backend, FargateSelector, Release, Routes, Scope, Selector, Server, Webhooks};
use crate::syntax::{Node, Place};

const KUBELET_PORT: i64 = 10250;
/// Ports that webhooks commonly take. The usual Terraform module admits the control plane on the first five.
const USUAL_PORTS: [i64; 6] = [9443, 8443, 6443, 4443, 10251, 10260];

/// The port to move a server to.
struct FreePort {
    number: String,
    /// What else it takes, as the end of a help.
    opening: String,
}

impl FreePort {
    /// `taken` lists the ports that the pod has already.
    fn new(scope: &Scope<'_>, taken: &[i64]) -> Self {
        let groups =
            scope.clusters.iter().flat_map(|cluster| &cluster.node_groups).flat_map(|nodes| &nodes.security_groups);
        // Ports up to 1024 need a privilege.
        let opened = groups.flat_map(|group| &group.open_to_control_plane).map(|ports| (*ports.start()).max(1025));
        let mut free =
            USUAL_PORTS.into_iter().chain(opened).filter(|port| *port != KUBELET_PORT && !taken.contains(port));
        let first = free.clone().next().unwrap_or(USUAL_PORTS[0]);
        match free.find(|&port| scope.in_every_cluster(|cluster| cluster.opens(port).then_some(())).is_some()) {
            Some(port) => {
                Self { number: port.to_string(), opening: format!("; the nodes admit the control plane on {port}") }
            }
            None => Self { number: first.to_string(), opening: format!(", and let the control plane reach {first}") },
        }
    }
}

/// Why a pod shares the kubelet's ports, and what comes of it.
struct Sharing {
    is_fatal: bool,
    outcome: &'static str,
    place: Place,
    label: &'static str,
}

impl Sharing {
    fn of(host_network: Option<Place>, fargate: Option<&FargateSelector>, fails_closed: bool) -> Option<Self> {
        if let Some(place) = host_network {
            let outcome = "on the host network, where the kubelet holds that port";
            return Some(Self { is_fatal: true, outcome, place, label: "the pod shares the node's ports" });
        }
        let outcome = match fails_closed {
            true => "on Fargate, where the kubelet answers in its place",
            false => {
                "on Fargate, where the kubelet answers in its place: requests pass unchecked as long as `failurePolicy` is `Ignore`"
            }
        };
        let label = "sends the pod to Fargate, where pod and node share one address";
        Some(Self { is_fatal: fails_closed, outcome, place: fargate?.place.clone(), label })
    }
}

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    check_objects(scope, findings);
    for release in &scope.applied.releases {
        for server in release.servers().filter(|server| server.port == KUBELET_PORT) {
            check_server(scope, release, &server, findings);
        }
    }
}

fn check_objects(scope: &Scope<'_>, findings: &mut Findings) {
    for backend in
        Webhooks::of(scope).webhook_backends().into_iter().filter(|backend| backend.port.value == KUBELET_PORT)
    {
        let (caller, pod) = (backend.caller, backend.workload.object.label());
        let host_network = backend.workload.pod().get("hostNetwork");
        let host_network = (host_network.bool() == Some(true)).then(|| host_network.place());
        let Some(sharing) = Sharing::of(host_network, scope.on_fargate(backend.workload), caller.fails_closed) else {
            continue;
        };
        let target = backend.service_port.get("targetPort");
        let target = if target.is_set() { target } else { backend.service_port.get("port") };
        let message = format!("the {} of {pod} listens on {KUBELET_PORT} {}", caller.noun(), sharing.outcome);
        let ports = backend.workload.containers().flat_map(|container| container.get("ports").items());
        let taken: Vec<_> = ports.filter_map(|port| port.get("containerPort").int()).collect();
        let FreePort { number, opening } = FreePort::new(scope, &taken);
        let repair = move_port(scope, &backend, &number);
        let help = format!(
            "serve it on {number}: change the container's port, the flag that sets it and a numeric `targetPort`{opening}"
        );
        let step = backend.workload.object.slot.step;
        let release = scope.applied.releases.iter().find(|release| release.rendered && release.slot.step == step);
        let chart = release.and_then(|release| release.chart.node().str()).unwrap_or_default();
        findings
            .report(Severity::error_if(sharing.is_fatal), backend.port.place, message)
            .repair(repair)
            .label("the kubelet's port")
            .related(sharing.place, sharing.label)
            .discriminator_at_entrance(chart)
            .related(target.place(), "the Service leads to it")
            .related(caller.place(), "the API server calls that Service")
            .object(pod)
            .help(help);
    }
}

/// Changes the port wherever the pod, its ConfigMaps, its Service and its network policies name it.
fn move_port<'a>(scope: &Scope<'a>, backend: &Backend<'a>, free: &str) -> Option<Repair> {
    let pod = backend.workload.object;
    let target = backend.service_port.get("targetPort");
    let declares = |container: &Node<'_>| {
        container.get("ports").items().any(|port| port.get("containerPort").int() == Some(KUBELET_PORT))
    };
    let is_declared = backend.workload.containers().any(|container| declares(&container));
    let mut named = match target.is_absent() {
        true => vec![backend.service_port.get("port"), backend.caller.reference.get("port")],
        false => vec![target],
    };
    for container in backend.workload.containers().filter(|container| !is_declared || declares(container)) {
        let ports = container.get("ports").items();
        named.extend(ports.flat_map(|port| [port.get("containerPort"), port.get("hostPort")]));
        for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
            named.extend(["httpGet", "tcpSocket", "grpc"].map(|way| container.get(probe).get(way).get("port")));
        }
        // A server may also be a client of the kubelet.
        let is_kubelets = |word: Node<'_>| word.written().is_some_and(|word| word.to_lowercase().contains("kubelet"));
        let words: Vec<_> = container.get("command").items().chain(container.get("args").items()).collect();
        for (at, &word) in words.iter().enumerate() {
            let flag = if word.written() == Some("10250") { words[at.saturating_sub(1)] } else { word };
            named.extend((!is_kubelets(flag)).then_some(word));
        }
        let variables = container.get("env").items().filter(|variable| !is_kubelets(variable.get("name")));
        let data = |reference: Node<'a>| {
            Some(Routes::of(scope).beside(pod, "ConfigMap", reference.get("name").str()?)?.1.node().get("data"))
        };
        for variable in variables {
            let reference = variable.at("valueFrom.configMapKeyRef");
            named.push(
                data(reference)
                    .zip(reference.get("key").str())
                    .map_or(variable.get("value"), |(data, key)| data.get(key)),
            );
        }
        let taken = container.get("envFrom").items().filter_map(|source| data(source.get("configMapRef")));
        named.extend(taken.flat_map(Node::entries).filter(|(key, _)| !is_kubelets(*key)).map(|(_, value)| value));
    }
    for policy in scope.applied.of_kind("networking.k8s.io", "NetworkPolicy") {
        let selects = Selector::of_label_selector(policy.spec().get("podSelector")).matches(backend.workload.labels());
        if (selects & policy.shares_namespace(pod)).is_yes() {
            let ports = policy.spec().get("ingress").items().flat_map(|rule| rule.get("ports").items());
            named.extend(ports.map(|port| port.get("port")));
        }
    }
    let names_port = |text: &str| text.split(|c: char| !c.is_ascii_digit()).any(|number| number == "10250");
    named.retain(|node| node.masked().is_some_and(|text| names_port(&text)));
    named.iter().try_fold(Repair::risky(format!("Listen on {free}")), |repair, node| {
        // A patch finds a port by its number, so it and its base must change together.
        let place = node.place();
        let also = place.links().into_iter().filter(|(link, _)| link.span().is_some_and(|span| span.text() == "10250"));
        let mut places = std::iter::once(&place).chain(also.map(|(link, _)| link));
        places.try_fold(repair, |repair, place| repair.replace(place, "10250", free))
    })
}

fn check_server(scope: &Scope<'_>, release: &Release, server: &Server<'_>, findings: &mut Findings) {
    let fargate = scope.fargate_selector(|selector| server.is_taken_by(selector)).filter(|_| server.is_called);
    let Some(key) = server.port_key else { return };
    let Some(sharing) = Sharing::of(server.host_network.clone(), fargate, server.fails_closed) else { return };
    let chart = release.chart.node().str().unwrap_or_default();
    let mut message = format!("the {} of chart {chart} listens on {KUBELET_PORT} {}", server.role, sharing.outcome);
    if let Some((first, last)) = server.only_in_versions {
        message += &format!(", if the version that is installed is like those from {first} to {last}");
    }
    let FreePort { number, opening } = FreePort::new(scope, &[]);
    let severity = Severity::error_if(sharing.is_fatal && server.only_in_versions.is_none());
    let finding = if server.port_value.is_set() {
        let place = server.port_value.place();
        let repair = Repair::risky(format!("Listen on {number}")).replace(&place, "10250", &number);
        let finding = findings.report(severity, place, message).label("the kubelet's port").repair(repair);
        finding.related(release.place.clone(), "the release")
    } else {
        let label = format!("leaves `{key}` at its default, {KUBELET_PORT}");
        findings.report(severity, release.place.clone(), message).label(label).discriminator(chart)
    };
    let how = release.spelling.how_to_set(key, &number);
    finding.related(sharing.place, sharing.label).object(release.label.clone()).help(format!("{how}{opening}"));
}
