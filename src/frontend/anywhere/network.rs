//! The ranges and addresses of an EKS Anywhere cluster, for every provider.

use std::net::IpAddr;

use crate::model::anywhere::Anywhere;
use crate::model::{Address, AddressRange, AddressRole, ClusterNetwork, Range, RangeRole};
use crate::syntax::{Fact, HOLE, Node};

pub(super) fn read(anywhere: &Anywhere, spec: Node<'_>) -> ClusterNetwork {
    let provider = spec.at("datacenterRef.kind").str().unwrap_or_default();
    let mut network = ClusterNetwork {
        on_premises: provider != "DockerDatacenterConfig",
        refuses_covered_endpoint: provider == "SnowDatacenterConfig",
        ..ClusterNetwork::default()
    };
    for (key, role) in [("pods", RangeRole::Pods), ("services", RangeRole::Services)] {
        let blocks = spec.get("clusterNetwork").get(key).get("cidrBlocks").items();
        network.ranges.extend(blocks.filter_map(Node::fact).map(|net| Range::new(role, net)));
    }
    let endpoint = spec.at("controlPlaneConfiguration.endpoint.host");
    let port = endpoint.str().and_then(|host| host.rsplit_once(':')?.1.parse().ok()).unwrap_or(6443);
    add(
        &mut network,
        AddressRole::Endpoint { port: (provider == "CloudStackDatacenterConfig").then_some(port) },
        endpoint,
    );
    for key in ["httpProxy", "httpsProxy"] {
        add(&mut network, AddressRole::Reached("the proxy"), spec.get("proxyConfiguration").get(key));
    }
    add(&mut network, AddressRole::Reached("the registry mirror"), spec.at("registryMirrorConfiguration.endpoint"));
    for part in &anywhere.parts {
        read_part(&mut network, part.node().get("kind").str().unwrap_or_default(), part.node().get("spec"));
    }
    network
}

fn read_part(network: &mut ClusterNetwork, kind: &str, spec: Node<'_>) {
    let reach = |network: &mut ClusterNetwork, what, node| add(network, AddressRole::Reached(what), node);
    let site = |network: &mut ClusterNetwork, what, node: Node<'_>| {
        network.site = node.str().map(str::to_owned);
        add(network, AddressRole::Reached(what), node);
    };
    let mut names = Vec::new();
    match kind {
        "VSphereDatacenterConfig" => {
            site(network, "vCenter", spec.get("server"));
            names.push(spec.get("network"));
            names.extend(spec.get("failureDomains").items().map(|domain| domain.get("network")));
        }
        "VSphereMachineConfig" => names.extend(spec.get("networks").items()),
        "NutanixDatacenterConfig" => {
            site(network, "Prism Central", spec.get("endpoint"));
            let subnets = spec.get("failureDomains").items().flat_map(|domain| domain.get("subnets").items());
            names.extend(subnets.map(|subnet| subnet.get("name")));
        }
        "NutanixMachineConfig" => names.push(spec.at("subnet.name")),
        "CloudStackDatacenterConfig" => {
            for zone in spec.get("availabilityZones").items() {
                site(network, "the CloudStack API", zone.get("managementApiEndpoint"));
                names.push(zone.at("zone.network.name"));
            }
            if spec.get("availabilityZones").items().len() == 0 {
                site(network, "the CloudStack API", spec.get("managementApiEndpoint"));
                names.extend(spec.get("zones").items().map(|zone| zone.at("network.name")));
            }
        }
        "TinkerbellDatacenterConfig" => add(network, AddressRole::Tinkerbell, spec.get("tinkerbellIP")),
        "SnowMachineConfig" => spec.get("devices").items().for_each(|device| reach(network, "a Snow device", device)),
        "SnowIPPool" => spec.get("pools").items().for_each(|pool| read_pool(network, pool)),
        _ => {}
    }
    network.names.extend(names.into_iter().filter_map(Node::str).map(str::to_owned));
    for key in ["osImageURL", "hookImagesURLPath", "hookIsoURL"] {
        reach(network, "the image server", spec.get(key));
    }
    for server in spec.at("hostOSConfiguration.ntpConfiguration.servers").items() {
        reach(network, "an NTP server", server);
    }
}

pub(super) fn read_machine(network: &mut ClusterNetwork, row: Node<'_>) {
    add(network, AddressRole::Machine, row.get("ip_address"));
    add(network, AddressRole::Gateway, row.get("gateway"));
    add(network, AddressRole::Reached("a BMC"), row.get("bmc_ip"));
    row.get("nameservers").items().for_each(|server| add(network, AddressRole::Reached("a name server"), server));
    if let Some((own, mask)) = row.get("ip_address").fact::<IpAddr>().zip(row.get("netmask").fact::<IpAddr>())
        && let Ok(subnet) = ipnet::IpNet::with_netmask(own.value, mask.value)
        && network.ranges.last().is_none_or(|last| last.role != RangeRole::Nodes || last.net != subnet.trunc())
    {
        network.ranges.push(Range::new(RangeRole::Nodes, Fact::new(subnet.trunc(), own.place)));
    }
}

fn read_pool(network: &mut ClusterNetwork, pool: Node<'_>) {
    network.ranges.extend(pool.get("subnet").fact().map(|net| Range::new(RangeRole::Nodes, net)));
    add(network, AddressRole::Gateway, pool.get("gateway"));
    if let Some((start, end)) = pool.get("ipStart").fact::<IpAddr>().zip(pool.get("ipEnd").fact::<IpAddr>()) {
        let place = start.place.via(end.place, "the end of the pool");
        network.pools.extend(AddressRange::new(start.value, end.value).map(|range| Fact::new(range, place)));
    }
}

/// Adds the host of an address, a `host:port` or a URL, if it is a literal address.
fn add(network: &mut ClusterNetwork, role: AddressRole, node: Node<'_>) {
    let Some(text) = node.masked() else { return };
    let authority = text.split_once("://").map_or(&*text, |(_, rest)| rest).split('/').next().unwrap_or_default();
    let authority = authority.rsplit('@').next().unwrap_or_default();
    let without_port = authority.rsplit_once(':').map_or(authority, |(host, _)| host).trim_matches(['[', ']']);
    let host =
        [authority, without_port].into_iter().find(|host| !host.contains(HOLE) && host.parse::<IpAddr>().is_ok());
    if let Some((host, ip)) = host.and_then(|host| Some((host, host.parse().ok()?))) {
        // A URL may hold a password, and only its host takes part.
        let place = if host == text { node.place() } else { node.place().narrow(host).unwrap_or_else(|| node.place()) };
        network.addresses.push(Address { role, ip, place });
    }
}
