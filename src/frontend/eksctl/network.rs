//! The ranges, zones and endpoints of a `ClusterConfig`.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use super::{facts, switch};
use crate::model::eksctl::ClusterConfig;
use crate::model::{ClusterNetwork, EndpointAccess, Range, RangeRole};
use crate::syntax::{Fact, Node};

const DEFAULT_VPC: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(192, 168, 0, 0), 16);

pub(super) fn read(config: ClusterConfig<'_>) -> ClusterNetwork {
    let vpc = config.at("vpc");
    let mut ranges = Vec::new();
    let mut add = |role, node: Node<'_>| ranges.extend(node.fact().map(|net| Range::new(role, net)));
    add(RangeRole::Services, config.at("kubernetesNetworkConfig.serviceIPv4CIDR"));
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
    ClusterNetwork { ranges, ..ClusterNetwork::default() }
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
        return EndpointAccess { public, private, public_ranges };
    }
    // eksctl decides for a private cluster and for one on an Outpost.
    let is_settled = config.is_private().is_yes() || config.is_on_outpost();
    let decided = |value| is_settled.then(|| Fact::by_default(value));
    EndpointAccess { public: decided(false), private: decided(true), public_ranges }
}
