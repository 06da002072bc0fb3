//! The subnets that a control plane, a node group or a Fargate profile is given.

use crate::model::Region;
use crate::syntax::{Fact, Place};

#[derive(Clone, Debug, Default)]
pub(crate) struct Subnets {
    /// Where the list is given.
    pub(crate) place: Place,
    /// The field that holds the list, where the tool has several. Findings are told apart by it.
    pub(crate) field: &'static str,
    pub(crate) known: Vec<Subnet>,
    /// There are no others.
    pub(crate) is_complete: bool,
}

/// What is `None` is not known.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subnet {
    pub(crate) place: Place,
    /// The name or the id of its availability zone.
    pub(crate) zone: Option<Fact<String>>,
    /// It is found by its id, so the zone is only what the definition believes.
    pub(crate) is_found_by_id: bool,
    pub(crate) way_out: Option<Fact<WayOut>>,
    /// Whether a machine that starts in it gets a public address.
    pub(crate) gives_public_address: Option<Fact<bool>>,
}

/// Where a subnet's default route leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WayOut {
    /// That makes the subnet public.
    InternetGateway,
    /// It has no such route, and its VPC has no endpoint for the registry.
    Nowhere,
}

impl Subnets {
    /// Empty unless each of them is known by its name.
    pub(crate) fn zones(&self) -> Vec<Fact<String>> {
        let zone = |subnet: &Subnet| subnet.zone.clone().filter(|zone| Region::of_zone(&zone.value).is_some());
        self.known.iter().map(zone).collect::<Option<_>>().filter(|_| self.is_complete).unwrap_or_default()
    }
}

impl Subnet {
    /// What makes it public.
    pub(crate) fn public_route(&self) -> Option<&Place> {
        self.way_out.as_ref().filter(|way| way.value == WayOut::InternetGateway).map(|way| &way.place)
    }
}
