//! Pods or services are given addresses that a DHCP server leases to machines.

use crate::finding::{Findings, Severity};
use crate::model::Defined;

pub(super) fn check(fleet: &[Defined<'_>], findings: &mut [Findings]) {
    let mut has_asked = false;
    for (defined, findings) in fleet.iter().zip(findings) {
        let network = &defined.cluster.network;
        let leases = defined.dhcp();
        for range in network.private_ranges() {
            for dhcp in leases.iter().filter(|dhcp| range.overlaps(dhcp.range.value)) {
                let whose = dhcp.network.map_or("the network of `--dhcp-range`".to_owned(), ToString::to_string);
                let condition = match (dhcp.is_own, dhcp.network) {
                    (true, Some(_)) => String::new(),
                    (true, None) => " (from `--dhcp-range`)".to_owned(),
                    (false, _) => format!(", which breaks the cluster if its machines are on {whose} or must reach it"),
                };
                findings
                    .report(
                        Severity::error_if(dhcp.is_own),
                        range.place.clone(),
                        format!("{range} overlaps DHCP range {}{condition}", dhcp.range.value),
                    )
                    .label(range.role.label())
                    .related(dhcp.range.place.clone(), format!("so do the machines on {whose}"))
                    .discriminator(dhcp.range.value.to_string())
                    .help(super::move_range(defined, range));
            }
        }
        if let Some(range) =
            network.private_ranges().next().filter(|_| network.on_premises && leases.is_empty() && !has_asked)
        {
            has_asked = true;
            let name = network
                .names
                .first()
                .and_then(|path| path.rsplit('/').next())
                .map(|name| format!("name: {name}, "))
                .unwrap_or_default();
            findings
                .info(range.place.clone(), "no DHCP range is stated, so the pod range, the service range and the endpoint were not checked against one")
                .discriminator("unstated")
                .help(format!("state it in .ekslint.yaml, as `networks: [{{{name}dhcp: [FIRST-LAST]}}]`, or pass `--dhcp-range FIRST-LAST`"));
        }
    }
}
