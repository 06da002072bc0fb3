//! Snow's datacenter and machine configs, and its pools.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Anywhere, Defined, Faults, Form, Role, by_cli, if_applied, is_on, is_used};
use crate::model::names::{ADDRESS, CIDR};
use crate::syntax::{Node, Truth};

const INSTANCE_TYPE: Form = Form {
    fits: |name| {
        let size = name.strip_prefix("sbe-c.").or(name.strip_prefix("sbe-g."));
        size.is_some_and(|size| matches!(size.trim_start_matches(|c: char| c.is_ascii_digit()), "large" | "xlarge"))
    },
    what: "an instance type of Snow",
    help: "write one such as `sbe-c.large` or `sbe-c.4xlarge`",
};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for datacenter in anywhere.parts("SnowDatacenterConfig") {
        let identity = datacenter.at("spec.identityRef");
        let outcome = if identity.entries().next().is_some() { Some(super::REFUSED) } else { if_applied(anywhere) };
        faults.about(datacenter).by(outcome).require(identity, "name kind", "`identityRef`");
        faults.one_of(identity, "kind", "Secret");
    }
    for machine in anywhere.parts("SnowMachineConfig") {
        let spec = machine.get("spec");
        faults.about(machine).by(if_applied(anywhere)).require(spec, "sshKeyName", "the machine config");
        check_machine(spec, faults);
        if anywhere.groups().any(|group| group.role == Role::Etcd && group.uses(machine)) {
            for interface in spec.at("network.directNetworkInterfaces").items() {
                faults.by(by_cli(anywhere)).forbid(interface, "dhcp", machine.at("metadata.name"), "for external etcd");
                faults.by(by_cli(anywhere)).require(interface, "ipPoolRef", "an interface of external etcd");
            }
        }
    }
    for pools in anywhere.parts("SnowIPPool") {
        pools.at("spec.pools").items().for_each(|pool| check_pool(pool, faults.about(pools)));
    }
}

fn check_machine(spec: Node<'_>, faults: &mut Faults<'_>) {
    faults.require(spec, "devices osFamily network.directNetworkInterfaces", "the machine config");
    faults.form(spec.get("instanceType"), "the type", INSTANCE_TYPE);
    faults.one_of(spec, "physicalNetworkConnector", "SFP_PLUS QSFP RJ45");
    faults.one_of(spec, "osFamily", "ubuntu bottlerocket");
    let interfaces = spec.at("network.directNetworkInterfaces");
    let primaries: Vec<_> =
        interfaces.items().map(|interface| is_on(interface.get("primary"))).filter(|is| !is.is_no()).collect();
    if is_used(interfaces) && !interfaces.is_unknown() && primaries.len() != 1 && !primaries.contains(&Truth::Unknown) {
        faults.field(
            spec,
            "network.directNetworkInterfaces",
            &format!("has {} primary interfaces", primaries.len()),
            "set `primary: true` on exactly one",
        );
    }
    if spec.get("osFamily").is("bottlerocket").is_yes() {
        faults.require(spec, "containersVolume", "Bottlerocket");
        faults.within(spec, "containersVolume.size", 25..=i64::MAX);
    }
    for volume in spec.get("nonRootVolumes").items() {
        faults.require(volume, "deviceName", "a volume");
        if volume.get("deviceName").str().is_some_and(|name| name.starts_with("/dev/sda")) {
            faults.field(volume, "deviceName", "is the root volume's", "take `/dev/sdc` or a later one");
        }
    }
}

fn check_pool(pool: Node<'_>, faults: &mut Faults<'_>) {
    faults.require(pool, "ipStart ipEnd gateway subnet", "a pool");
    ["ipStart", "ipEnd", "gateway"]
        .into_iter()
        .for_each(|key| faults.form(pool.get(key), &format!("`{key}`"), ADDRESS));
    faults.form(pool.get("subnet"), "the subnet", CIDR);
    let [start, end] = ["ipStart", "ipEnd"].map(|key| pool.get(key).fact::<IpAddr>());
    if let Some((start, end)) = start.as_ref().zip(end.as_ref()).filter(|(start, end)| start.value >= end.value) {
        faults.between(
            &end.place,
            &start.place,
            "the pool does not end after its start",
            "give it at least two addresses",
        );
    }
    let Some(subnet) = pool.get("subnet").fact::<IpNet>() else { return };
    for outside in [start, end].into_iter().flatten().filter(|address| !subnet.value.contains(&address.value)) {
        faults.between(
            &outside.place,
            &subnet.place,
            format!("{} is outside the pool's subnet, {}", outside.value, subnet.value),
            "keep both ends within it",
        );
    }
}
