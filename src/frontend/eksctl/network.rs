//! The ranges of a `ClusterConfig`.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use crate::model::{ClusterNetwork, Range, RangeRole};
use crate::syntax::Node;

const DEFAULT_VPC: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(192, 168, 0, 0), 16);

pub(super) fn read(config: Node<'_>) -> ClusterNetwork {
    let vpc = config.get("vpc");
    let mut ranges = Vec::new();
    let mut add = |role, node: Node<'_>| ranges.extend(node.fact().map(|net| Range::new(role, net)));
    add(RangeRole::Services, config.at("kubernetesNetworkConfig.serviceIPv4CIDR"));
    add(RangeRole::Vpc, vpc.get("cidr"));
    for (_, subnet) in ["public", "private"].into_iter().flat_map(|kind| vpc.get("subnets").get(kind).entries()) {
        add(RangeRole::Vpc, subnet.get("cidr"));
    }
    vpc.get("extraCIDRs").items().for_each(|cidr| add(RangeRole::Attached, cidr));
    for (key, role) in [("remoteNodeNetworks", RangeRole::RemoteNodes), ("remotePodNetworks", RangeRole::RemotePods)] {
        let networks = config.get("remoteNetworkConfig").get(key).items();
        networks.flat_map(|network| network.get("cidrs").items()).for_each(|cidr| add(role, cidr));
    }
    if ["id", "cidr", "subnets"].into_iter().all(|key| vpc.get(key).is_absent()) {
        let place = if vpc.is_set() { vpc.key_place() } else { config.get("kind").place() };
        ranges.push(Range { role: RangeRole::Vpc, net: IpNet::V4(DEFAULT_VPC), place, is_default: true });
    }
    ClusterNetwork { ranges, ..ClusterNetwork::default() }
}
