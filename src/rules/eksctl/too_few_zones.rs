//! The control plane needs subnets in two zones.

use std::collections::HashSet;

use super::{ClusterConfig, Defined, Faults, on_creation};
use crate::model::Region;
use crate::model::eksctl::{is_blank, is_on};
use crate::syntax::Node;

const HELP: &str = "list at least two, in different zones";

/// Whether all are known, and are one and the same.
fn is_single<'a>(zones: impl Iterator<Item = Option<&'a str>>) -> bool {
    zones.collect::<Option<HashSet<_>>>().is_some_and(|zones| zones.len() == 1)
}

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    faults.exclusive(config.at("vpc"), "controlPlaneOnPrivateSubnets", "controlPlaneSubnetIDs");
    if config.is_on_outpost() {
        return;
    }
    if is_single(config.at("availabilityZones").items().map(Node::str)) {
        faults.field(
            config.0,
            "availabilityZones",
            "has only one zone",
            "list at least two; a node group can still keep to one",
        );
    }
    let private = || config.subnets().filter(|subnet| subnet.private);
    if is_on(config.at("vpc.controlPlaneOnPrivateSubnets")).is_yes()
        && config.has_subnets().is_yes()
        && (private().count() < 2 || is_single(private().map(|subnet| subnet.zone().str())))
    {
        faults.field(config.0, "vpc.controlPlaneOnPrivateSubnets", "needs private subnets in two zones", HELP);
    }
    let faults = &mut faults.by(on_creation(defined));
    let mut is_reported = false;
    for (path, is_private) in [("vpc.subnets.public", false), ("vpc.subnets.private", true)] {
        let subnets: Vec<_> = config.subnets().filter(|subnet| subnet.private == is_private).collect();
        if matches!(subnets.as_slice(), [only] if !is_blank(only.get("id"))) && !config.at(path).is_open() {
            faults.field(config.0, path, "has only one subnet", HELP);
            is_reported = true;
        }
    }
    let zones = config.subnets().map(|subnet| subnet.zone().str().filter(|zone| Region::of_zone(zone).is_some()));
    if !is_reported && is_single(zones) {
        faults.field(config.0, "vpc.subnets", "are all in one zone", HELP);
    }
}
