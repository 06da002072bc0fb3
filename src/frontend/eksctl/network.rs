//! The ranges, zones and endpoints of a `ClusterConfig`.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use super::{facts, switch};
use crate::model::eksctl::{self, ClusterConfig, is_blank, is_given};
use crate::model::{ClusterNetwork, EndpointAccess, Range, RangeRole, Region, Subnet, Subnets, WayOut};
use crate::syntax::{Fact, Node};

const DEFAULT_VPC: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(192, 168, 0, 0), 16);

pub(super) fn read(config: ClusterConfig<'_>) -> ClusterNetwork {
    let vpc = config.at("vpc");
    let services = config.at("kubernetesNetworkConfig.serviceIPv4CIDR");
    let mut ranges = Vec::new();
    let mut add = |role, node: Node<'_>| ranges.extend(node.fact().map(|net| Range::new(role, net)));
    add(RangeRole::Services, services);
    add(RangeRole::Vpc, vpc.get("cidr"));
    config.subnets().for_each(|subnet| add(RangeRole::Vpc, subnet.get("cidr")));
    vpc.get("extraCIDRs").items().for_each(|cidr| add(RangeRole::Attached, cidr));
    for (key, role) in [("remoteNodeNetworks", RangeRole::RemoteNodes), ("remotePodNetworks", RangeRole::RemotePods)] {
        let networks = config.at("remoteNetworkConfig").get(key).items();
        networks.flat_map(|network| network.get("cidrs").items()).for_each(|cidr| add(role, cidr));
    }
    if ["id", "cidr", "subnets"].into_iter().all(|key| vpc.get(key).is_absent()) {
        let place = if vpc.is_set() { vpc.key_place() } else { config.at("kind").place() };
        ranges.push(Range { role: RangeRole::Vpc, net: IpNet::V4(DEFAULT_VPC), place, is_default: true });
    }
    // eksctl cuts its subnets from a new VPC, and so refuses a small one.
    let new_vpc = vpc.get("cidr").fact().filter(|_| config.has_subnets().is_no());
    let remote = config.at("remoteNetworkConfig");
    ClusterNetwork {
        ranges,
        written_services: is_given(services).then(|| services.to_value()),
        new_vpc: Vec::from_iter(new_vpc.map(|net| (Range::new(RangeRole::Vpc, net), 24))),
        remote: is_given(remote).then(|| remote.key_place()),
        ..ClusterNetwork::default()
    }
}

/// Those that exist, or else the ones that eksctl makes in each zone. One is enough on an Outpost.
pub(super) fn subnets(config: ClusterConfig<'_>) -> Subnets {
    let field = if config.has_subnets().is_yes() { "vpc.subnets" } else { "availabilityZones" };
    let mut known: Vec<_> = config.subnets().map(subnet).collect();
    // A key that is no zone is a name of the user's own.
    let is_zone = |zone: &Fact<String>| Region::of_zone(&zone.value).is_some();
    let mut is_complete = known.iter().all(|subnet| subnet.zone.as_ref().is_some_and(is_zone));
    if known.is_empty() {
        known.extend(zones(config).into_iter().map(|zone| Subnet { zone: Some(zone), ..Subnet::default() }));
    }
    is_complete &= !config.is_on_outpost();
    Subnets { place: config.at(field).key_place(), field, known, is_complete }
}

/// Those of `vpc.subnets` that a list names by their ids.
pub(super) fn listed(config: ClusterConfig<'_>, ids: Node<'_>) -> Subnets {
    let by_id: HashMap<_, _> = config.subnets().filter_map(|it| Some((it.get("id").str()?, it))).collect();
    let find = |id: Node<'_>| Some(Subnet { place: id.place(), ..subnet(*by_id.get(id.str()?)?) });
    Subnets { known: ids.items().filter_map(find).collect(), ..Subnets::default() }
}

fn subnet(written: eksctl::Subnet<'_>) -> Subnet {
    Subnet {
        place: written.key.place(),
        zone: written.zone().fact(),
        is_found_by_id: !is_blank(written.get("id")),
        way_out: (!written.private).then(|| Fact::new(WayOut::InternetGateway, written.key.place())),
        gives_public_address: None,
    }
}

pub(super) fn zones(config: ClusterConfig<'_>) -> Vec<Fact<String>> {
    let listed = config.at("availabilityZones");
    Some(facts(listed)).filter(|zones| zones.len() == listed.items().len()).unwrap_or_default()
}

pub(super) fn endpoint(config: ClusterConfig<'_>) -> EndpointAccess {
    let (access, ranges) = (config.at("vpc.clusterEndpoints"), config.at("vpc.publicAccessCIDRs"));
    let public_ranges = (!ranges.is_absent()).then(|| ranges.to_value());
    if config.is_private().is_no() && !config.is_on_outpost() {
        let (public, private) = (switch(access.get("publicAccess"), true), switch(access.get("privateAccess"), false));
        let is_public_only_at_creation = access.get("publicAccess").is_absent();
        return EndpointAccess { public, private, is_public_only_at_creation, public_ranges };
    }
    // eksctl decides for a private cluster and for one on an Outpost.
    let is_settled = config.is_private().is_yes() || config.is_on_outpost();
    let decided = |value| is_settled.then(|| Fact::by_default(value));
    EndpointAccess { public: decided(false), private: decided(true), is_public_only_at_creation: false, public_ranges }
}
