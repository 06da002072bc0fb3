//! The addresses that a cluster uses, and the networks around it.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use crate::model::{AddressRange, Defined};
use crate::syntax::{Fact, Place, Value};

/// A network that the configuration states.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub(crate) name: Option<String>,
    pub(crate) cidr: Option<Fact<IpNet>>,
    pub(crate) gateway: Option<Fact<IpAddr>>,
    pub(crate) dhcp: Vec<Fact<AddressRange>>,
    pub(crate) reserved: Vec<Fact<AddressRange>>,
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "network `{name}`"),
            None => f.write_str("the stated network"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RangeRole {
    Pods,
    Services,
    RemotePods,
    RemoteNodes,
    /// A block of the cluster's VPC, or a subnet in it.
    Vpc,
    /// A further range that the definition says is attached to the VPC.
    Attached,
    /// The subnet that an on-premises cluster's machines are in.
    Nodes,
}

impl RangeRole {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Pods => "pod range",
            Self::Services => "service range",
            Self::RemotePods => "remote pod range",
            Self::RemoteNodes => "remote node range",
            Self::Vpc => "VPC range",
            Self::Attached => "extra VPC range",
            Self::Nodes => "node subnet",
        }
    }

    /// Who has these addresses.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Pods => "pods get these addresses",
            Self::Services => "services get these addresses",
            Self::RemotePods => "the pods of hybrid nodes get these addresses",
            Self::RemoteNodes => "hybrid nodes have these addresses",
            Self::Vpc | Self::Attached => "the VPC has these addresses",
            Self::Nodes => "the machines are in this subnet",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Range {
    pub(crate) role: RangeRole,
    pub(crate) net: IpNet,
    pub(crate) place: Place,
    /// It is not written: the tool takes it when it creates the cluster. The place is where it could be set.
    pub(crate) is_default: bool,
}

impl Range {
    pub(crate) fn new(role: RangeRole, net: Fact<IpNet>) -> Self {
        Self { role, net: net.value, place: net.place, is_default: false }
    }

    pub(crate) fn overlaps(&self, other: impl Into<AddressRange>) -> bool {
        AddressRange::from(self.net).overlaps(other)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{} {}", if self.is_default { "the default " } else { "" }, self.role.noun(), self.net)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AddressRole {
    /// The control plane's address, with its port where clusters may share an address.
    Endpoint {
        port: Option<u16>,
    },
    Tinkerbell,
    Gateway,
    /// A machine of the hardware inventory.
    Machine,
    /// Something that the cluster must reach, by what people call it: "vCenter".
    Reached(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub(crate) role: AddressRole,
    pub(crate) ip: IpAddr,
    pub(crate) place: Place,
}

impl Address {
    /// Whether the cluster takes this address for itself, so that nothing else may have it.
    pub(crate) fn is_claimed(&self) -> bool {
        matches!(self.role, AddressRole::Endpoint { .. } | AddressRole::Tinkerbell)
    }

    pub(crate) fn noun(&self) -> String {
        match self.role {
            AddressRole::Endpoint { .. } => "the control plane address".to_owned(),
            AddressRole::Tinkerbell => "the Tinkerbell address".to_owned(),
            AddressRole::Gateway => "the gateway".to_owned(),
            AddressRole::Machine => "a machine's address".to_owned(),
            AddressRole::Reached(what) => format!("the address of {what}"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ClusterNetwork {
    pub(crate) ranges: Vec<Range>,
    /// The service range as it is written, which may be no range.
    pub(crate) written_services: Option<Value>,
    /// The blocks of a VPC that is made with the cluster, each with the longest prefix that it may have.
    pub(crate) new_vpc: Vec<(Range, u8)>,
    /// Where it is given the networks of hybrid nodes.
    pub(crate) remote: Option<Place>,
    pub(crate) addresses: Vec<Address>,
    /// Ranges that the definition itself hands out to machines.
    pub(crate) pools: Vec<Fact<AddressRange>>,
    /// The machines are on networks that the user runs, so the configuration's `networks` may be theirs.
    pub(crate) on_premises: bool,
    /// The machines' networks, where the provider names them.
    pub(crate) names: Vec<String>,
    /// What those names are names in: a vCenter, a Prism Central.
    pub(crate) site: Option<String>,
    /// The tool refuses an endpoint inside the pod or service range.
    pub(crate) refuses_covered_endpoint: bool,
}

impl ClusterNetwork {
    /// The ranges that are private to the cluster.
    pub(crate) fn private_ranges(&self) -> impl Iterator<Item = &Range> {
        self.ranges.iter().filter(|range| matches!(range.role, RangeRole::Pods | RangeRole::Services))
    }

    pub(crate) fn endpoint(&self) -> Option<&Address> {
        self.addresses.iter().find(|address| matches!(address.role, AddressRole::Endpoint { .. }))
    }
}

/// A DHCP range, and whether the cluster's machines lease from it.
pub(crate) struct Dhcp<'a> {
    pub(crate) range: &'a Fact<AddressRange>,
    /// `None` for a range from a flag.
    pub(crate) network: Option<&'a Network>,
    pub(crate) is_own: bool,
}

impl<'a> Defined<'a> {
    /// The stated networks, each with whether the cluster's machines are on it.
    pub(crate) fn networks(&self) -> impl Iterator<Item = (&Network, bool)> {
        let own = &self.cluster.network;
        self.facts.networks.iter().flatten().map(move |network| {
            let is_named =
                |name: &String| own.names.iter().any(|path| path == name || path.rsplit('/').next() == Some(name));
            let holds_endpoint = network
                .cidr
                .as_ref()
                .zip(own.endpoint())
                .is_some_and(|(cidr, endpoint)| cidr.value.contains(&endpoint.ip));
            let is_own = match &network.name {
                Some(name) if !own.names.is_empty() => is_named(name),
                None if network.cidr.is_none() => true,
                _ => holds_endpoint,
            };
            (network, own.on_premises && is_own)
        })
    }

    pub(crate) fn dhcp(&self) -> Vec<Dhcp<'_>> {
        if !self.facts.dhcp_ranges.is_empty() {
            let is_own = self.cluster.network.on_premises;
            return self.facts.dhcp_ranges.iter().map(|range| Dhcp { range, network: None, is_own }).collect();
        }
        let networks = self.networks();
        networks
            .flat_map(|(network, is_own)| {
                network.dhcp.iter().map(move |range| Dhcp { range, network: Some(network), is_own })
            })
            .collect()
    }

    /// Every address that is known to be in use, but for the stated networks as a whole.
    pub(crate) fn addresses_in_use(&self) -> Vec<AddressRange> {
        let own = &self.cluster.network;
        let mut taken: Vec<AddressRange> =
            own.ranges.iter().filter(|range| range.role != RangeRole::Nodes).map(|range| range.net.into()).collect();
        taken.extend(own.addresses.iter().map(|address| AddressRange::from(address.ip)));
        taken.extend(own.pools.iter().chain(&self.facts.dhcp_ranges).map(|pool| pool.value));
        for (network, _) in self.networks() {
            taken.extend(network.dhcp.iter().chain(&network.reserved).map(|range| range.value));
            taken.extend(network.gateway.iter().map(|gateway| AddressRange::from(gateway.value)));
        }
        taken
    }

    /// A private range to use in place of `range`, which overlaps nothing known. Each role looks in other blocks first,
    /// so that following two pieces of advice makes no new overlap.
    pub(crate) fn free_range(&self, range: &Range) -> Option<Ipv4Net> {
        let IpNet::V4(net) = range.net else { return None };
        let mut taken = self.addresses_in_use();
        taken.extend(self.cluster.network.ranges.iter().map(|range| AddressRange::from(range.net)));
        taken.extend(self.networks().flat_map(|(network, _)| &network.cidr).map(|cidr| AddressRange::from(cidr.value)));
        // Docker's bridge has 172.17.0.0/16 on the machine that runs the tools.
        let starts: &[[u8; 4]] = match range.role {
            RangeRole::Services => &[[172, 20, 0, 0], [10, 96, 0, 0], [10, 0, 0, 0], [192, 168, 0, 0]],
            RangeRole::Pods => &[[172, 18, 0, 0], [10, 128, 0, 0], [192, 168, 0, 0], [10, 0, 0, 0], [100, 64, 0, 0]],
            _ => &[[10, 200, 0, 0], [172, 24, 0, 0], [10, 0, 0, 0]],
        };
        let search = |prefix: u8, taken: &[AddressRange]| {
            starts.iter().find_map(|&start| {
                let block_prefix = match start[0] {
                    10 => 8,
                    100 => 10,
                    172 => 12,
                    _ => 16,
                };
                let within = Ipv4Net::new(Ipv4Addr::from(start), block_prefix).ok()?.trunc();
                AddressRange::free_block(within, start.into(), prefix, taken)
            })
        };
        if range.role == RangeRole::Services {
            let pods = self.cluster.network.ranges.iter().find(|range| range.role == RangeRole::Pods);
            taken.extend(pods.and_then(|pods| self.free_range(pods)).map(|net| AddressRange::from(IpNet::V4(net))));
        }
        let prefix = if range.role == RangeRole::Services { net.prefix_len().clamp(16, 24) } else { net.prefix_len() };
        search(prefix, &taken).or_else(|| search(prefix.max(16), &taken))
    }
}
