//! Two ranges that are routed together share addresses, or a private range swallows an address that the cluster needs.

use std::collections::HashSet;

use crate::finding::{Findings, Severity};
use crate::model::{AddressRole, Defined, Range, RangeRole};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let ranges = &defined.cluster.network.ranges;
    // The roles are ordered by how easily a range can move, and the easier of a pair is the one at fault.
    for range in ranges.iter().filter(|range| range.role <= RangeRole::RemoteNodes) {
        let mut reported = HashSet::new();
        for other in ranges.iter().filter(|other| other.role > range.role && range.overlaps(other.net)) {
            if reported.insert(other.role) {
                report_pair(defined, range, other, findings);
            }
        }
    }
    for range in defined.cluster.network.private_ranges() {
        let overlaps_own_network = check_stated_networks(defined, range, findings)
            || ranges.iter().any(|other| other.role == RangeRole::Nodes && range.overlaps(other.net));
        check_addresses(defined, range, overlaps_own_network, findings);
    }
}

fn report_pair(defined: &Defined<'_>, range: &Range, other: &Range, findings: &mut Findings) {
    let is_remote = matches!(range.role, RangeRole::RemoteNodes | RangeRole::RemotePods);
    let condition = match other.role {
        // The same file also serves to add remote networks to a running cluster, whose VPC it need not state.
        RangeRole::Vpc if other.is_default && is_remote => ", which EKS refuses if this file creates the cluster",
        RangeRole::Attached => ", which EKS refuses if that range is a block of the VPC",
        _ => "",
    };
    let moved = if other.role == RangeRole::Vpc && is_remote && other.is_default { other } else { range };
    findings
        .report(
            Severity::error_if(condition.is_empty()),
            range.place.clone(),
            format!("{range} overlaps {other}{condition}"),
        )
        .label(range.role.label())
        .related(
            other.place.clone(),
            if other.is_default { "no VPC range is set, so the default is taken" } else { other.role.label() },
        )
        .discriminator(other.role.noun())
        .help(super::move_range(defined, moved));
}

/// Returns whether the range overlaps the machines' own network.
fn check_stated_networks(defined: &Defined<'_>, range: &Range, findings: &mut Findings) -> bool {
    let leases = defined.dhcp();
    let mut overlaps_own = false;
    for (network, is_own) in defined.networks() {
        let Some(cidr) = network.cidr.as_ref().filter(|cidr| range.overlaps(cidr.value)) else {
            if let Some(gateway) = network.gateway.as_ref().filter(|gateway| range.overlaps(gateway.value)) {
                findings
                    .warning(range.place.clone(), format!("{range} contains {}, the gateway of {network}, which is cut off once that address is handed out", gateway.value))
                    .label(range.role.label())
                    .related(gateway.place.clone(), "the gateway")
                    .discriminator(gateway.value.to_string())
                    .help(super::move_range(defined, range));
            }
            continue;
        };
        overlaps_own |= is_own;
        // That is `cidr-dhcp-overlap`, and one finding says it better than two.
        if leases.iter().any(|dhcp| {
            dhcp.is_own == is_own && range.overlaps(dhcp.range.value) && dhcp.range.value.overlaps(cidr.value)
        }) {
            continue;
        }
        let outcome = if is_own {
            "which the machines are on"
        } else {
            "which breaks the cluster if its machines are on it or must reach it"
        };
        findings
            .report(
                Severity::error_if(is_own),
                range.place.clone(),
                format!("{range} overlaps {network} ({}), {outcome}", cidr.value),
            )
            .label(range.role.label())
            .related(cidr.place.clone(), format!("{network} has these addresses"))
            .discriminator(cidr.value.to_string())
            .help(super::move_range(defined, range));
    }
    overlaps_own
}

fn check_addresses(defined: &Defined<'_>, range: &Range, overlaps_own_network: bool, findings: &mut Findings) {
    let network = &defined.cluster.network;
    let mut reported = HashSet::new();
    for address in network.addresses.iter().filter(|address| range.overlaps(address.ip)) {
        let is_refused = network.refuses_covered_endpoint && matches!(address.role, AddressRole::Endpoint { .. });
        let is_on_own_network = !matches!(address.role, AddressRole::Reached(_));
        if (overlaps_own_network && is_on_own_network && !is_refused) || !reported.insert(address.noun()) {
            continue;
        }
        let outcome = if is_refused {
            "which this provider refuses"
        } else {
            "which is cut off once that part of the range is handed out"
        };
        findings
            .report(
                Severity::error_if(is_refused),
                range.place.clone(),
                format!("{range} contains {}, {}, {outcome}", address.ip, address.noun()),
            )
            .label(range.role.label())
            .related(address.place.clone(), "the cluster must reach this address")
            .discriminator(address.noun())
            .help(super::move_range(defined, range));
    }
}
