//! The control plane needs subnets in two zones.

use super::REFUSED;
use crate::finding::Findings;
use crate::model::{Defined, Subnet};
use crate::rules::eksctl::{check_subnet_lists, on_creation};
use crate::rules::faults::Faults;

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (subnets, faults) = (&defined.cluster.subnets, &mut Faults::new(findings, REFUSED));
    let has_short_list = check_subnet_lists(defined, faults);
    let Some((first, others)) = subnets.known.split_first().filter(|_| subnets.is_complete) else { return };
    let zone = |subnet: &Subnet| subnet.zone.as_ref().map(|zone| zone.value.clone());
    if has_short_list || others.iter().any(|other| zone(other).is_none() || zone(other) != zone(first)) {
        return;
    }
    let fault = match &first.zone {
        Some(zone) => format!("the control plane has subnets only in {}", zone.value),
        None => "the control plane has only one subnet".to_owned(),
    };
    // eksctl's commands that add to a cluster take any of its subnets.
    let outcome = if subnets.field == "vpc.subnets" { on_creation(defined) } else { Some(REFUSED) };
    let help = "list at least two, in different zones; a node group can still keep to one";
    if let Some(finding) = faults.by(outcome).at(&subnets.place, fault, help) {
        finding.discriminator(subnets.field).related(first.place.clone(), "the first subnet");
        if let Some(zone) = &first.zone {
            finding.related(zone.place.clone(), "its zone");
        }
    }
}
