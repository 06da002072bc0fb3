//! The node groups of a `ClusterConfig`, after eksctl's defaults.

use super::{facts, text};
use crate::model::eksctl::{Group, is_blank, is_given};
use crate::model::{ImageFamily, NodeGroup};
use crate::syntax::{Fact, Node, Shape, Value};

const DEFAULT_SIZE: i64 = 2;

pub(super) fn read(group: Group<'_>) -> NodeGroup {
    let (ami, template) = (group.at("ami"), group.at("launchTemplate"));
    let [min_size, max_size, desired_size] = sizes(group);
    let (instance_types, has_unknown_types) = instance_types(group);
    let update = |key| group.at("updateConfig").get(key).fact().filter(|_| group.managed);
    let mut read = NodeGroup {
        name: text(group.at("name")),
        place: if group.at("name").is_set() { group.at("name").place() } else { group.node.place() },
        managed: group.managed,
        instance_types,
        has_unknown_types,
        image_family: image_family(group),
        custom_image: !matches!(ami.str_or(""), Some("" | "auto" | "auto-ssm")) || !template.is_absent(),
        release: text(group.at("releaseVersion")),
        min_size,
        max_size,
        desired_size,
        max_unavailable: update("maxUnavailable"),
        max_unavailable_percent: update("maxUnavailablePercentage"),
        labels: (!group.at("labels").is_absent()).then(|| group.at("labels").to_value()),
        taints: taints(group),
        zones: [facts(group.at("availabilityZones")), facts(group.at("localZones"))].concat(),
        spot: spot(group),
        role: text(group.at("iam.instanceRoleARN")).or_else(|| text(group.at("iam.instanceRoleName"))),
        metadata_hop_limit: hop_limit(group).filter(|_| template.is_absent()),
        ..NodeGroup::default()
    };
    let family = group.at("amiFamily");
    read.written.settings.extend(family.is_unknown().then(|| ("amiType", family.to_value())));
    read
}

/// The least, the most and the desired number of nodes.
fn sizes(group: Group<'_>) -> [Option<Fact<i64>>; 3] {
    let written_or = |key, default: Option<Fact<i64>>| {
        let node = group.at(key);
        if node.is_absent() { default } else { node.int().map(|size| Fact::new(size, node.place())) }
    };
    let min = written_or("minSize", written_or("desiredCapacity", Some(Fact::by_default(DEFAULT_SIZE))));
    let desired = written_or("desiredCapacity", min.clone());
    let max = written_or("maxSize", desired.clone().map(|max| max.map(|max| max.max(i64::from(group.managed)))));
    [min, max, desired]
}

fn instance_types(group: Group<'_>) -> (Vec<Fact<String>>, bool) {
    let (list, single) = (group.type_list(), group.at("instanceType"));
    if !is_blank(list) {
        let types = facts(list);
        let has_unknown = list.is_unknown() || types.len() < list.items().len();
        return (types, has_unknown);
    }
    let is_picked_elsewhere = group.has_selector() || !group.at("launchTemplate").is_absent();
    match single.str_or("") {
        Some("") if !is_picked_elsewhere => (vec![Fact::by_default("m5.large".to_owned())], false),
        None | Some("" | "mixed") => (Vec::new(), true),
        Some(_) => (text(single).into_iter().collect(), false),
    }
}

fn image_family(group: Group<'_>) -> Option<Fact<String>> {
    let family = group.at("amiFamily");
    if is_blank(family) {
        return is_blank(group.at("ami")).then(|| Fact::by_default("AmazonLinux2023".to_owned()));
    }
    Some(text(family)?.map(|name| ImageFamily::named(&name).map_or(name, |family| family.name.to_owned())))
}

/// A self-managed group may have a map of `key: value:Effect` in place of the list.
fn taints(group: Group<'_>) -> Option<Value> {
    let taints = group.at("taints");
    if taints.shape() != Shape::Map || group.managed {
        return (!taints.is_absent()).then(|| taints.to_value());
    }
    let taint = |(key, rest): (Node<'_>, Node<'_>)| {
        let part = |text: &str| Value::text(text, rest.place());
        let (value, effect) = match rest.written().unwrap_or_default().split_once(':') {
            _ if rest.is_unknown() => (Value::unknown(rest.place()), Value::unknown(rest.place())),
            Some((value, effect)) => (part(value), part(effect)),
            None => (part(""), part(rest.written().unwrap_or_default())),
        };
        let fields = [("key", key.to_value()), ("value", value), ("effect", effect)];
        Value::map(fields.map(|(name, value)| (Value::text(name, key.place()), value)).into(), false, key.place())
    };
    Some(Value::list(taints.entries().map(taint).collect(), taints.key_place()))
}

fn spot(group: Group<'_>) -> Option<bool> {
    if group.managed {
        return group.at("spot").bool_or(false);
    }
    let distribution = group.at("instancesDistribution");
    match distribution.get("onDemandPercentageAboveBaseCapacity").int_or(100)? {
        100 => Some(false),
        0 if distribution.get("onDemandBaseCapacity").int_or(0) == Some(0) => Some(true),
        _ => None,
    }
}

fn hop_limit(group: Group<'_>) -> Option<Fact<i64>> {
    let switch = group.at("disablePodIMDS");
    let limit = if switch.bool_or(false)? { 1 } else { 2 };
    Some(if is_given(switch) { Fact::new(limit, switch.place()) } else { Fact::by_default(limit) })
}
