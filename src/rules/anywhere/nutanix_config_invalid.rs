//! Nutanix's datacenter and machine configs.

use super::{Anywhere, CERTIFICATE, Defined, Faults, Form, Outcome, Role, if_applied, is_used};
use crate::model::{AddressRange, Quantity};
use crate::syntax::Node;

const DOMAIN_NAME: Form = Form {
    fits: |name| {
        name.len() <= 64
            && name.trim_matches('-') == name
            && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
    },
    what: "a failure domain's name",
    help: "use at most 64 lower-case letters, digits and inner hyphens",
};
const ADDRESSES: Form = Form {
    fits: |text| {
        text.parse::<AddressRange>().is_ok()
            && text.split_once('-').is_none_or(|(_, last)| last.trim().parse::<u8>().is_err())
    },
    what: "an address, a CIDR or a range",
    help: "write 10.0.0.5, 10.0.0.0/24 or 10.0.0.5-10.0.0.9",
};

pub(super) fn check(anywhere: &Anywhere, _: &Defined<'_>, faults: &mut Faults<'_>) {
    for datacenter in anywhere.parts("NutanixDatacenterConfig") {
        check_datacenter(anywhere, datacenter.get("spec"), faults.about(datacenter));
    }
    for machine in anywhere.parts("NutanixMachineConfig") {
        check_machine(machine.get("spec"), faults.about(machine));
        for group in anywhere.groups().filter(|group| group.role != Role::Worker && group.uses(machine)) {
            faults.forbid(
                machine.get("spec"),
                "gpus",
                group.node.at("machineGroupRef.name"),
                &format!("for {}", group.label()),
            );
        }
    }
}

/// Something that is given by the field that its `type` names.
fn check_identifier(identifier: Node<'_>, subject: &str, faults: &mut Faults<'_>) {
    faults.require(identifier, "type", subject);
    if let Some(kind @ ("name" | "uuid" | "deviceID")) =
        identifier.get("type").str().filter(|kind| super::is_blank(identifier.get(kind)))
    {
        let fault = format!("{subject} has `type: {kind}` and no `{kind}`");
        faults.between(
            &identifier.get("type").place(),
            &identifier.key_place(),
            fault,
            format!("set `{kind}`, or change `type`"),
        );
    }
}

fn check_datacenter(anywhere: &Anywhere, spec: Node<'_>, faults: &mut Faults<'_>) {
    faults.require(spec, "endpoint port", "the datacenter");
    faults.within(spec, "port", 1..=65535);
    faults.form(spec.get("additionalTrustBundle"), "`additionalTrustBundle`", CERTIFICATE);
    faults.by(if_applied(anywhere)).require(spec, "credentialRef", "the datacenter");
    if is_used(spec.get("credentialRef")) {
        faults.require(spec, "credentialRef.name credentialRef.kind", "the datacenter");
        faults.one_of(spec, "credentialRef.kind", "Secret");
    }
    spec.get("ccmExcludeNodeIPs").items().for_each(|item| faults.form(item, "the entry", ADDRESSES));
    let domains = spec.get("failureDomains").items();
    for domain in domains.clone() {
        faults.require(domain, "name", "a failure domain");
        faults.form(domain.get("name"), "the name", DOMAIN_NAME);
        check_identifier(domain.get("cluster"), "`cluster`", faults);
        domain.get("subnets").items().for_each(|subnet| check_identifier(subnet, "a subnet", faults));
        for listed in domain.get("workerMachineGroups").items().filter(|_| anywhere.cluster.is_some()) {
            check_members(anywhere, listed, domains.len(), faults);
        }
    }
}

/// The check looks a name up among the workers' machine configs, and the machines are then placed by their group's name.
fn check_members(anywhere: &Anywhere, listed: Node<'_>, domains: usize, faults: &mut Faults<'_>) {
    let Some(name) = listed.str() else { return };
    let help = "give the worker group and its machine config one name, and list that";
    let Some(group) = anywhere.workers().filter(|group| !group.node.at("machineGroupRef.name").is(name).is_no()).last()
    else {
        faults.at(&listed.place(), format!("no worker group has a machine config named `{name}`"), help);
        return;
    };
    if !group.node.at("machineGroupRef.name").is_unknown() && group.count() > Some(domains as i64) {
        let fault = format!("{} has more machines than there are failure domains", group.label());
        faults.between(&listed.place(), &group.node.get("count").place(), fault, "lower `count`, or add domains");
    }
    if anywhere.workers().all(|group| group.name().is_some_and(|own| own != name)) {
        let outcome = Outcome::warning("it is accepted, and no machine is placed in the domain");
        faults.by(outcome).at(&listed.place(), format!("there is no worker group `{name}`"), help);
    }
}

fn check_machine(spec: Node<'_>, faults: &mut Faults<'_>) {
    faults.require(spec, "vcpuSockets vcpusPerSocket memorySize systemDiskSize", "the machine config");
    faults.within(spec, "vcpuSockets", 2..=i64::MAX);
    for (key, least) in [("memorySize", 4), ("systemDiskSize", 40)] {
        if spec.get(key).fact::<Quantity>().is_some_and(|size| size.value.0 < f64::from(least) * 1024_f64.powi(3)) {
            faults.field(spec, key, &format!("is less than {least}Gi"), format!("take `{least}Gi` or more"));
        }
    }
    for key in
        ["cluster", "subnet", "image", "project"].into_iter().filter(|key| *key != "project" || is_used(spec.get(key)))
    {
        check_identifier(spec.get(key), &format!("`{key}`"), faults);
    }
    faults.one_of(spec, "osFamily", "ubuntu redhat");
    spec.get("additionalCategories").items().for_each(|category| faults.require(category, "key value", "a category"));
    spec.get("gpus").items().for_each(|gpu| check_identifier(gpu, "a GPU", faults));
}
