//! Ranges and addresses that collide.

mod cidr_dhcp_overlap;
mod cidr_overlap;
mod endpoint_address_conflict;

use super::{Check, Rule};
use crate::model::{Defined, Range, RangeRole};

pub(super) const RULES: &[Rule] = &[
    rule!("cidr-dhcp-overlap", Check::Fleet(cidr_dhcp_overlap::check)),
    rule!("cidr-overlap", Check::Cluster(cidr_overlap::check)),
    rule!("endpoint-address-conflict", Check::Fleet(endpoint_address_conflict::check)),
];

/// The help for a range that must move.
fn move_range(defined: &Defined<'_>, range: &Range) -> String {
    let why = match range.role {
        RangeRole::Pods => "pod addresses live inside the cluster; take a range that nothing routes",
        RangeRole::Services => "service addresses live inside the cluster; take a range that nothing routes",
        RangeRole::Vpc if range.is_default => "set `vpc.cidr` to a range of its own",
        _ => "each needs a range of its own",
    };
    defined.free_range(range).map_or_else(|| why.to_owned(), |free| format!("{why}, such as {free}"))
}
