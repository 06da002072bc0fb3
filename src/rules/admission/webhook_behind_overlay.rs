//! The control plane of EKS has no route to the addresses of an overlay network.

use crate::finding::Findings;
use crate::model::{Controller, Install, Installs, Scope, Webhooks};
use crate::syntax::{Node, Place};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let mut installations = scope.inventory.of_kind("operator.tigera.io", "Installation");
    let says_eks = installations.next().is_some_and(|(_, own)| own.spec().get("kubernetesProvider").is("EKS").is_yes());
    // Beside hybrid nodes, the overlay is theirs alone.
    if !(scope.is_on_eks() || says_eks) || scope.clusters.iter().any(|cluster| cluster.is_hybrid()) {
        return;
    }
    let Some(overlay) = calico(scope).or_else(|| cilium(scope)) else { return };
    let mut report = |label: String, what: &str, place: Place, help: &str| {
        findings
            .warning(place, format!("the {what} of {label} has an address of the overlay network, so calls to it time out unless that network is routed"))
            .related(overlay.clone(), "pods get their addresses here")
            .object(label)
            .help(format!("{help}, on a port that is free on the node"));
    };
    for backend in Webhooks::of(scope).webhook_backends() {
        let host_network = backend.workload.pod().get("hostNetwork");
        if host_network.bool_or(false) == Some(false) {
            let place = host_network.place().via(backend.caller.place(), "the API server calls it");
            report(backend.workload.object.label(), backend.caller.noun(), place, "give the pod `hostNetwork: true`");
        }
    }
    for release in scope.applied.releases.iter().filter(|release| !release.values.node().is_open()) {
        for server in release.servers().filter(|server| server.is_called && server.host_network.is_none()) {
            let help = server.host_network_key.map(|key| release.spelling.how_to_set(key, "true"));
            let help = help.as_deref().unwrap_or("give the pod `hostNetwork: true`");
            report(release.label.clone(), server.role, release.place.clone(), help);
        }
    }
}

fn is_one_of(setting: Node<'_>, values: &[&str]) -> Option<Place> {
    setting.str().filter(|text| values.contains(text)).map(|_| setting.place())
}

fn calico(scope: &Scope<'_>) -> Option<Place> {
    let mut operated = scope.inventory.of_kind("operator.tigera.io", "Installation");
    operated.next().and_then(|(_, installation)| is_one_of(installation.spec().at("cni.type"), &["Calico"])).or_else(
        || {
            Installs::of(scope).installs(Controller::Calico).into_iter().find_map(|install| match install {
                Install::Pods(..) => ["CALICO_IPV4POOL_VXLAN", "CALICO_IPV4POOL_IPIP"]
                    .iter()
                    .find_map(|name| is_one_of(install.variable(name), &["Always", "CrossSubnet"])),
                _ => is_one_of(install.values().at("installation.cni.type"), &["Calico"]),
            })
        },
    )
}

fn cilium(scope: &Scope<'_>) -> Option<Place> {
    let of_values = Installs::of(scope).installs(Controller::Cilium).into_iter().find_map(|install| {
        let values = install.values();
        let is_own =
            values.at("eni.enabled").is("true").is_no() && values.at("cni.chainingMode").str_or("none") == Some("none");
        let shown = is_one_of(values.at("ipam.mode"), &["cluster-pool"])
            .or_else(|| is_one_of(values.get("routingMode"), &["tunnel"]));
        shown
            .or_else(|| is_one_of(values.get("tunnelProtocol").or(values.get("tunnel")), &["vxlan", "geneve"]))
            .filter(|_| is_own)
    });
    of_values.or_else(|| {
        let data = scope.inventory.called("ConfigMap", Some("cilium-config")).next()?.1.node().get("data");
        is_one_of(data.get("ipam"), &["cluster-pool"])
            .filter(|_| data.get("cni-chaining-mode").str_or("none") == Some("none"))
    })
}
