//! Settings that Auto Mode, or the lack of it, does not allow.

use super::{ClusterConfig, Defined, Faults, on_creation};
use crate::model::eksctl::is_blank;
use crate::syntax::Truth;

const ROLES: &str = "nodeRoleARN permissionsBoundaryARN";

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let auto = config.at("autoModeConfig");
    let (switch, pools) = (auto.get("enabled"), auto.get("nodePools"));
    match defined.cluster.in_auto_mode() {
        Truth::No => return faults.forbid(auto, &format!("nodePools {ROLES}"), switch, "unless `enabled` is true"),
        Truth::Unknown => return,
        Truth::Yes => {}
    }
    if pools.is_set() && is_blank(pools) {
        faults.forbid(auto, ROLES, pools, "with no node pools");
    }
    faults.at_most_one(auto, ROLES);
    faults.forbid(config.0, "outpost", switch, "in Auto Mode");

    let faults = &mut faults.by(on_creation(defined));
    faults.forbid(config.0, "nodeGroups managedNodeGroups", switch, "in a new Auto Mode cluster");
    if is_blank(config.at("fargateProfiles")) && is_blank(config.at("remoteNetworkConfig")) {
        for addon in ["vpc-cni", "kube-proxy", "coredns"].into_iter().filter_map(|name| defined.cluster.addon(name)) {
            let fault = format!("Auto Mode has its own `{}`", addon.name.value);
            faults.between(&addon.name.place, &switch.place(), fault, "remove the add-on");
        }
    }
}
