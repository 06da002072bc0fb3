//! eksctl wants two subnets in each of the lists that it is given.

use std::collections::HashSet;

use super::{Defined, EKSCTL, Faults, on_creation};
use crate::model::eksctl::{is_blank, is_on};

const HELP: &str = "list at least two, in different zones";

/// Says whether a list has only one subnet.
pub(in crate::rules) fn check_subnet_lists(defined: &Defined<'_>, faults: &mut Faults<'_>) -> bool {
    let Some(config) = defined.cluster.eksctl() else { return false };
    let faults = &mut faults.by(EKSCTL);
    faults.exclusive(config.at("vpc"), "controlPlaneOnPrivateSubnets", "controlPlaneSubnetIDs");
    if config.is_on_outpost() {
        return false;
    }
    let private = || config.subnets().filter(|subnet| subnet.private);
    let zones: Option<HashSet<_>> = private().map(|subnet| subnet.zone().str()).collect();
    if is_on(config.at("vpc.controlPlaneOnPrivateSubnets")).is_yes()
        && config.has_subnets().is_yes()
        && (private().count() < 2 || zones.is_some_and(|zones| zones.len() == 1))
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
    is_reported
}
