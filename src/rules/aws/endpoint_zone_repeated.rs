//! An interface endpoint takes one subnet in each zone.

use std::collections::HashMap;

use crate::finding::Findings;
use crate::model::Defined;

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    for subnets in &defined.cluster.endpoint_subnets {
        let mut seen = HashMap::new();
        let mut zoned = subnets.known.iter().filter_map(|subnet| Some((subnet, subnet.zone.as_ref()?)));
        let repeated = zoned.find_map(|(subnet, zone)| Some((seen.insert(&zone.value, subnet)?, subnet, zone)));
        let Some((first, second, zone)) = repeated else { continue };
        findings
            .error(subnets.place.clone(), format!("the VPC endpoint has two subnets in {}: EC2 refuses it", zone.value))
            .related(first.place.clone(), "one of them")
            .related(second.place.clone(), "the other")
            .related(zone.place.clone(), "the zone")
            .help("give it one subnet in each zone; it serves all the subnets of the VPC from there");
    }
}
