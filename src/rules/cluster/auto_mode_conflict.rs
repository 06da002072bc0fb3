//! Settings that Auto Mode, or the lack of it, does not allow.

use super::{MAY_BE_NEW, REFUSED, if_new};
use crate::model::Defined;
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::{Node, Truth};

/// The API's reference is silent on these, so they are known only from the errors that users report.
const REPORTED: Outcome<'_> = Outcome::warning("EKS refuses it, unless it has stopped doing so");

pub(in crate::rules) fn check(defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (cluster, parts) = (defined.cluster, &defined.cluster.auto_mode_parts);
    let Some(compute) = cluster.auto_mode.as_ref().filter(|compute| compute.value != Truth::Unknown) else { return };
    for (name, part) in [("block storage", &parts.block_storage), ("load balancing", &parts.load_balancing)] {
        if let Some(part) = part.as_ref().filter(|part| part.value != compute.value.is_yes()) {
            let fault = format!("Auto Mode's compute and its {name} are not switched alike");
            let help = "turn compute, block storage and load balancing on or off together";
            return faults.by(REPORTED).between(&compute.place, &part.place, fault, help);
        }
    }
    if compute.value.is_no() {
        return;
    }
    for pools in cluster.built_in_pools.iter().map(|pools| pools.node()) {
        faults.by(REFUSED).unique(pools.items().filter_map(Node::fact), "node pool");
        pools.items().for_each(|pool| faults.by(MAY_BE_NEW).among(pool, "a node pool", "general-purpose system"));
    }
    if let Some(role) = &parts.role_without_pools {
        let help = "list a built-in pool, or remove the role and give it an access entry of type `EC2`";
        faults.by(REPORTED).between(role, &compute.place, "Auto Mode has a node role and no node pools", help);
    } else if let Some(addons) = cluster.default_addons.as_ref().filter(|addons| addons.value) {
        let fault = "a new Auto Mode cluster also asks for the default add-ons";
        let help = "set `bootstrap_self_managed_addons` to false";
        faults.by(if_new(defined, REPORTED)).between(&compute.place, &addons.place, fault, help);
    }
}
