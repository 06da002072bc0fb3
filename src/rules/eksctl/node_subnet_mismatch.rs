//! A node group asks for subnets or zones that the cluster does not have for it.

use std::collections::{HashMap, HashSet};

use super::{ClusterConfig, Defined, Faults, Outcome, on_creation_of_nodes};
use crate::model::Region;
use crate::model::eksctl::{Group, Subnet, is_blank, is_on};
use crate::syntax::{Node, Truth};

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let names = config.subnets().flat_map(|subnet| [subnet.key, subnet.get("id")].map(|name| (name.str(), subnet)));
    let mut by_name: HashMap<&str, Vec<Subnet<'_>>> = HashMap::new();
    names.for_each(|(name, subnet)| by_name.entry(name.unwrap_or_default()).or_default().push(subnet));
    // For public groups, then for private ones. `None` if they are not all known.
    let zones = [false, true].map(|private| {
        let own = config.subnets().filter(|subnet| subnet.private == private);
        let stated = own.map(|subnet| subnet.zone().str().filter(|zone| Region::of_zone(zone).is_some()));
        match config.has_subnets() {
            Truth::Yes => stated.collect::<Option<HashSet<_>>>(),
            Truth::No => config
                .at("availabilityZones")
                .items()
                .map(Node::str)
                .collect::<Option<HashSet<_>>>()
                .filter(|zones| !zones.is_empty()),
            Truth::Unknown => None,
        }
    });
    for group in config.groups() {
        faults.exclusive(group.node, "subnets", "availabilityZones");
        for key in ["subnets", "availabilityZones"] {
            if is_on(group.at("efaEnabled")).is_yes() && group.at(key).items().len() > 1 {
                faults.field(group.node, key, "has several items, and EFA works within one", "keep one");
            }
        }
        let Some(private) = group.at("privateNetworking").bool_or(false) else { continue };
        group.at("subnets").items().for_each(|item| check_subnet(item, group, private, &by_name, faults));

        let (faults, kind) =
            (&mut faults.by(on_creation_of_nodes(defined)), if private { "private" } else { "public" });
        let Some(zones) = zones[usize::from(private)].as_ref().filter(|_| is_blank(group.at("subnets"))) else {
            continue;
        };
        if zones.is_empty() && config.at("vpc.subnets").get(kind).is_absent() {
            let help = format!("add {kind} subnets, or set `privateNetworking: {}`", !private);
            faults.between(
                &group.at("name").place(),
                &config.at("vpc.subnets").key_place(),
                format!("the group needs {kind} subnets, and there are none"),
                help,
            );
            continue;
        }
        for zone in group
            .at("availabilityZones")
            .items()
            .filter_map(Node::fact::<String>)
            .filter(|zone| !zones.contains(zone.value.as_str()))
        {
            faults.at(
                &zone.place,
                format!("the cluster has no {kind} subnet in {}", zone.value),
                "take one of the cluster's zones",
            );
        }
    }
}

fn check_subnet(
    item: Node<'_>,
    group: Group<'_>,
    private: bool,
    by_name: &HashMap<&str, Vec<Subnet<'_>>>,
    faults: &mut Faults<'_>,
) {
    let Some(name) = item.str().filter(|name| !name.is_empty()) else { return };
    let doubtful = Outcome::warning("eksctl fails unless the running cluster knows a subnet by this name");
    match by_name.get(name).map(Vec::as_slice) {
        Some(found @ [first, ..]) if !private && found.iter().all(|subnet| subnet.private) => {
            let fault = format!("subnet `{name}` is private, and the group is not");
            let place = item.place().via(group.at("name").place(), "the group");
            faults.between(&place, &first.key.place(), fault, "set `privateNetworking: true`");
        }
        Some([only]) if is_blank(only.get("id")) && is_blank(only.get("az")) && Region::of_zone(name).is_none() => {
            faults.by(doubtful).between(
                &item.place(),
                &only.key.place(),
                format!("subnet `{name}` has no `id` or `az` to be found by"),
                "give it its `id`",
            );
        }
        None if !name.starts_with("subnet-") => {
            faults.by(doubtful).at(
                &item.place(),
                format!("`{name}` is no subnet id, and no key of `vpc.subnets`"),
                "write the subnet's id",
            );
        }
        _ => {}
    }
}
