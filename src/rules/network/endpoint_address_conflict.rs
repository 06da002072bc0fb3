//! An address that a cluster takes for itself may be given to something else, or is something else's.

use std::collections::HashMap;
use std::net::IpAddr;

use crate::finding::{Findings, Severity};
use crate::model::{Address, AddressRange, AddressRole, Defined};
use crate::syntax::Place;

pub(super) fn check(fleet: &[Defined<'_>], findings: &mut [Findings]) {
    let mut claims: HashMap<IpAddr, Vec<(usize, &Address)>> = HashMap::new();
    // A management cluster had its address first.
    let mut positions: Vec<usize> = (0..fleet.len()).collect();
    positions.sort_by_key(|&at| manager(&fleet[at]) != fleet[at].cluster.name());
    for at in positions {
        let defined = &fleet[at];
        for address in defined.cluster.network.addresses.iter().filter(|address| address.is_claimed()) {
            let mut report = |severity, message: String, (place, label): (Place, &str), discriminator: &str| {
                findings[at]
                    .report(severity, address.place.clone(), format!("{} {} {message}", address.noun(), address.ip))
                    .label("the cluster announces this address as its own")
                    .related(place, label)
                    .discriminator(discriminator)
                    .help(help(fleet, defined, address));
            };
            check_surroundings(defined, address, &mut report);
            let earlier = claims.entry(address.ip).or_default();
            let rivals = earlier.iter().filter_map(|&(other, theirs)| {
                Some((rivalry((defined, address), (&fleet[other], theirs))?, other, theirs))
            });
            if let Some((is_one_network, other, theirs)) =
                rivals.max_by_key(|&(is_one_network, other, _)| (is_one_network, std::cmp::Reverse(other)))
            {
                let condition = if is_one_network { "" } else { ", which fails if the two are on one network" };
                let message = format!(
                    "is also {} of cluster `{}`{condition}",
                    theirs.noun(),
                    fleet[other].cluster.name().unwrap_or_default()
                );
                report(
                    Severity::error_if(is_one_network),
                    message,
                    (theirs.place.clone(), "so does this one"),
                    "cluster",
                );
            }
            earlier.push((at, address));
        }
    }
}

fn check_surroundings(
    defined: &Defined<'_>,
    address: &Address,
    report: &mut impl FnMut(Severity, String, (Place, &str), &str),
) {
    let own = &defined.cluster.network;
    let is_reserved =
        defined.networks().flat_map(|(network, _)| &network.reserved).any(|range| range.value.overlaps(address.ip));
    if let Some(dhcp) = defined.dhcp().iter().find(|dhcp| dhcp.range.value.overlaps(address.ip) && !is_reserved) {
        let message = format!(
            "is in DHCP range {}, so it can be leased to a machine unless the server reserves it",
            dhcp.range.value
        );
        report(Severity::Warning, message, (dhcp.range.place.clone(), "machines lease these addresses"), "dhcp");
    }
    if let Some(pool) = own.pools.iter().find(|pool| pool.value.overlaps(address.ip)) {
        let message = format!("is in the pool {}, so it clashes once a machine is given it", pool.value);
        report(Severity::Warning, message, (pool.place.clone(), "machines get these addresses"), "pool");
    }
    for (network, is_own) in defined.networks() {
        if let Some(gateway) = network.gateway.as_ref().filter(|gateway| gateway.value == address.ip) {
            let condition = if is_own { "" } else { ", which fails if the machines are on that network" };
            report(
                Severity::error_if(is_own),
                format!("is the gateway of {network}{condition}"),
                (gateway.place.clone(), "the router has it"),
                "gateway",
            );
        }
    }
    // Tinkerbell's own address may serve the images, and of two claims on one address the later is at fault.
    let is_other = |other: &&Address| match other.role {
        AddressRole::Endpoint { .. } => address.role == AddressRole::Tinkerbell,
        AddressRole::Tinkerbell => false,
        AddressRole::Reached(_) => address.role != AddressRole::Tinkerbell,
        AddressRole::Gateway | AddressRole::Machine => true,
    };
    if let Some(other) = own.addresses.iter().filter(is_other).find(|other| other.ip == address.ip) {
        // Where the endpoint has a port, a load balancer may forward just that port.
        let is_proven =
            !matches!((address.role, other.role), (AddressRole::Endpoint { port: Some(_) }, AddressRole::Reached(_)))
                && !matches!(
                    other.role,
                    AddressRole::Reached("the proxy" | "the registry mirror" | "the image server" | "an NTP server")
                );
        let condition = if is_proven { "" } else { ", which fails unless one load balancer serves both" };
        report(
            Severity::error_if(is_proven),
            format!("is also {}{condition}", other.noun()),
            (other.place.clone(), "it is taken here"),
            "taken",
        );
    }
}

fn manager<'a>(defined: &Defined<'a>) -> Option<&'a str> {
    defined.cluster.anywhere()?.manager()
}

/// `None` if two clusters may have one address. Otherwise, whether they are known to be on one network.
fn rivalry((one, ours): (&Defined<'_>, &Address), (other, theirs): (&Defined<'_>, &Address)) -> Option<bool> {
    let is_one_family = manager(one).is_some() && manager(one) == manager(other);
    let differ = one.cluster.name()? != other.cluster.name()?;
    let may_share = match (ours.role, theirs.role) {
        // A workload cluster must repeat its management cluster's.
        (AddressRole::Tinkerbell, AddressRole::Tinkerbell) => {
            is_one_family || manager(one).is_none() || manager(other).is_none()
        }
        (AddressRole::Endpoint { port: Some(ours) }, AddressRole::Endpoint { port: Some(theirs) }) => ours != theirs,
        _ => false,
    };
    let (a, b) = (&one.cluster.network, &other.cluster.network);
    let shares_named_network = a.site.is_some()
        && a.site == b.site
        && a.names.first().is_some_and(|name| b.names.first().is_some_and(|other| is_same_name(name, other)));
    let stated = |defined: &Defined<'_>| {
        defined
            .networks()
            .find(|(_, is_own)| *is_own)
            .and_then(|(network, _)| network.cidr.as_ref()?.place.span().cloned())
    };
    let shares_stated_network = a.names.is_empty() && stated(one).is_some() && stated(one) == stated(other);
    // A management cluster must reach the endpoint of each cluster that it manages.
    (differ && !may_share).then_some(is_one_family || shares_named_network || shares_stated_network)
}

/// vSphere takes a network's name with or without the path before it.
fn is_same_name(one: &str, other: &str) -> bool {
    let ends_in = |path: &str, name: &str| {
        !name.starts_with('/') && path.strip_suffix(name).is_some_and(|folder| folder.ends_with('/'))
    };
    one == other || ends_in(one, other) || ends_in(other, one)
}

fn help(fleet: &[Defined<'_>], defined: &Defined<'_>, address: &Address) -> String {
    const GENERAL: &str = "take an address of the machines' subnet that nothing has and no DHCP range covers";
    let stated = defined.networks().filter_map(|(network, _)| Some(network.cidr.as_ref()?.value));
    let subnet = stated.chain(
        defined
            .cluster
            .network
            .ranges
            .iter()
            .filter(|range| range.role == crate::model::RangeRole::Nodes)
            .map(|range| range.net),
    );
    let free = subnet.filter(|subnet| subnet.contains(&address.ip)).find_map(|subnet| {
        let ipnet::IpNet::V4(subnet) = subnet else { return None };
        let mut taken = defined.addresses_in_use();
        taken.extend(
            fleet
                .iter()
                .filter_map(|other| other.cluster.network.endpoint())
                .map(|endpoint| AddressRange::from(endpoint.ip)),
        );
        taken.push(IpAddr::V4(subnet.broadcast()).into());
        // The first few addresses of a subnet are usually routers.
        AddressRange::free_block(subnet, subnet.hosts().nth(9).or(subnet.hosts().next())?, 32, &taken)
    });
    let example = free.map(|free| format!(", such as {} if it is free", free.addr())).unwrap_or_default();
    let in_dhcp = defined.dhcp().iter().any(|dhcp| dhcp.range.value.overlaps(address.ip));
    format!(
        "{GENERAL}{example}{}",
        if in_dhcp { "; if the server reserves this one, list it under `reserved` in .ekslint.yaml" } else { "" }
    )
}
