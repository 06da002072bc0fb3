//! The choice of a CNI, and Cilium's settings.

use super::{Anywhere, Defined, Faults, Provider, is_blank};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    let network = anywhere.spec().get("clusterNetwork");
    let (config, cilium) = (network.get("cniConfig"), network.at("cniConfig.cilium"));
    faults.exclusive(network, "cniConfig", "cni");
    faults.one_of(network, "cni", "cilium cilium-enterprise kindnetd");
    if is_blank(network.get("cni")) && is_blank(cilium) && is_blank(config.get("kindnetd")) {
        faults.at(&cilium.place(), "no CNI is chosen", "write `cniConfig: {cilium: {}}`; the braces matter");
    }
    faults.at_most_one(config, "cilium kindnetd");
    if anywhere.provider().is_some_and(|provider| provider != Provider::Docker) {
        let path = if network.get("cni").is("kindnetd").is_yes() { "cni" } else { "cniConfig.kindnetd" };
        faults.forbid(network, path, anywhere.spec().at("datacenterRef.kind"), "for kindnetd, except on Docker");
    }
    faults.one_of(cilium, "policyEnforcementMode", "default always never");
    faults.exclusive(cilium, "skipUpgrade", "policyEnforcementMode");
    if cilium.get("routingMode").is("direct").is_yes() {
        faults.require(cilium, "ipv4NativeRoutingCIDR", "`routingMode: direct`");
    }
}
