//! A row of the hardware inventory that the CLI refuses, or whose machine cannot reach its gateway.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Anywhere, Defined, Faults, Form, Outcome, is_blank, is_used};
use crate::model::names::{ADDRESS, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE};
use crate::syntax::Node;

const MAC: Form = Form {
    fits: |text| {
        let is_split = |mark, digits, counts: [usize; 3]| {
            counts.contains(&text.split(mark).count())
                && text
                    .split(mark)
                    .all(|part: &str| part.len() == digits && part.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        is_split(':', 2, [6, 8, 20]) || is_split('-', 2, [6, 8, 20]) || is_split('.', 4, [3, 4, 10])
    },
    what: "a MAC address",
    help: "write six pairs of hex digits, such as `3c:ec:ef:00:00:01`",
};
const DISK: Form = Form {
    fits: |path| {
        path.starts_with("/dev/")
            && path[5..]
                .split("/dev/")
                .all(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)))
    },
    what: "a device directly below `/dev`",
    help: "write one such as `/dev/sda` or `/dev/nvme0n1`",
};
const VLAN: Form = Form {
    fits: |id| id.parse::<u16>().is_ok_and(|id| (1..=4094).contains(&id)),
    what: "from 1 to 4094",
    help: "leave it empty for no VLAN",
};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for row in anywhere.hardware() {
        faults.require(row, "hostname ip_address netmask gateway nameservers mac disk", "the row");
        for (column, form) in [
            ("hostname", DNS_SUBDOMAIN),
            ("ip_address", ADDRESS),
            ("gateway", ADDRESS),
            ("mac", MAC),
            ("disk", DISK),
            ("vlan_id", VLAN),
            ("bmc_ip", ADDRESS),
        ] {
            faults.form(row.get(column), &format!("`{column}`"), form);
        }
        for (key, value) in row.get("labels").entries() {
            faults.form(key, "the label's key", LABEL_KEY);
            faults.form(value, "the value", LABEL_VALUE);
        }
        for server in row.get("nameservers").items() {
            if is_blank(server) {
                faults.at(&server.place(), "`nameservers` has an empty entry", "put `|` only between two addresses");
            }
            faults.by(Outcome::warning("the machine resolves no name through it")).form(server, "name server", ADDRESS);
        }
        if ["bmc_ip", "bmc_username", "bmc_password"].iter().any(|column| is_used(row.get(column))) {
            faults.require(row, "bmc_ip", "a row with a BMC");
            faults.by(Outcome::warning("it is refused unless the RPC provider is used")).require(
                row,
                "bmc_username bmc_password",
                "a row with a BMC",
            );
        }
        check_subnet(
            row,
            &mut faults.by(Outcome::warning(
                "the CLI takes it, and the machine has no route unless the gateway is on its link",
            )),
        );
    }
    for column in ["hostname", "ip_address", "mac", "bmc_ip"] {
        let values = anywhere
            .hardware()
            .filter_map(|row| row.get(column).fact::<String>())
            .filter(|value| !value.value.is_empty());
        faults.unique(values.map(|value| value.map(|text| text.to_lowercase())), &format!("`{column}`"));
    }
}

fn check_subnet(row: Node<'_>, faults: &mut Faults<'_>) {
    let address = |column| row.get(column).fact::<IpAddr>();
    let Some(own) = address("ip_address").filter(|_| is_used(row.get("netmask")) && !row.get("netmask").is_unknown())
    else {
        return;
    };
    match (address("netmask").and_then(|mask| IpNet::with_netmask(own.value, mask.value).ok()), address("gateway")) {
        (None, _) => faults.field(row, "netmask", "is no netmask", "write one such as 255.255.255.0"),
        (Some(subnet), Some(gateway)) if !subnet.contains(&gateway.value) => {
            let fault = format!("gateway {} is outside the machine's subnet, {}", gateway.value, subnet.trunc());
            faults.between(&gateway.place, &own.place, fault, "check the address, the netmask and the gateway");
        }
        _ => {}
    }
}
