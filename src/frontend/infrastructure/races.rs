//! The order among the AWS resources of a cluster, where one needs another that it does not name.

use std::collections::HashMap;

use super::catalogue::Entry;
use super::eks::Surroundings;
use super::{Kind, Part, Payload, Properties, Resource};
use crate::model::{Cni, Controller, Race, RaceKind};
use crate::source::Reference;
use crate::syntax::{Node, Truth};

/// The same for two values that are certain to name one principal.
fn principal(arn: Properties<'_>, around: &Surroundings<'_>) -> Option<String> {
    let role = around.catalogue.source(arn, Kind::Role).filter(|role| !role.resource.possible);
    role.map(|role| role.position.to_string()).or_else(|| arn.0.str().map(str::to_owned))
}

/// The races among the parts of one cluster.
pub(super) fn among(parts: &[(Part, Entry<'_>)], around: &Surroundings<'_>) -> Vec<Race> {
    let new = |wanted: Part| {
        let of_kind = parts.iter().filter(move |(part, _)| *part == wanted).map(|(_, entry)| *entry);
        of_kind.filter(|entry| !entry.resource.possible && !entry.resource.exists)
    };
    let entries: HashMap<_, _> = new(Part::AccessEntry)
        .filter_map(|entry| Some((principal(entry.at("principalArn"), around)?, entry)))
        .collect();
    let entry_of = |arn: Properties<'_>| entries.get(&principal(arn, around)?).copied();
    let race = |kind, later: Entry<'_>, first: Entry<'_>| {
        let (needed, place) = (first.resource.head.clone(), later.resource.head.clone());
        let help = format!("let {} depend on {}", later.resource.name, first.resource.name);
        let is_racing = around.precedence.waits_for(later.position, first.position).is_no() && !first.resource.exists;
        is_racing.then_some(Race { place, needed, kind, help })
    };
    let mut races = Vec::new();
    for policy in new(Part::AccessPolicy) {
        races.extend(
            entry_of(policy.at("principalArn")).and_then(|entry| race(RaceKind::PolicyAndEntry, policy, entry)),
        );
    }
    for group in new(Part::NodeGroup) {
        let role = group.at("nodeRole|nodeRoleArn");
        races.extend(entry_of(role).and_then(|entry| race(RaceKind::NodesAndEntry, group, entry)));
        let attachments = role.source().map_or(&[][..], |role| around.roles.attachments.of(role));
        let mut needed =
            attachments.iter().filter(|it| it.at("policyArn").masked().is_some_and(|arn| is_for_nodes(&arn.value)));
        races.extend(needed.find_map(|attachment| race(RaceKind::NodesAndPolicy, group, *attachment)));
    }
    races
}

fn is_for_nodes(policy: &str) -> bool {
    ["AmazonEKSWorkerNode", "AmazonEKS_CNI_", "AmazonEC2ContainerRegistry"].iter().any(|name| policy.contains(name))
}

/// What some resources do about a CNI for the managed groups among them, which wait until their nodes are Ready.
pub(super) fn cni(members: &[(usize, &Resource)], around: &Surroundings<'_>) -> Cni {
    let groups =
        members.iter().filter_map(|(position, _)| around.catalogue.get(*position, Kind::Part(Part::NodeGroup)));
    let has_nodes = |group: &Entry<'_>| group.at("scalingConfig.desiredSize").0.int() != Some(0);
    let groups: Vec<_> = groups.filter(|group| !group.resource.possible).filter(has_nodes).collect();
    let mut verdict = if groups.is_empty() { Cni::InTime } else { Cni::Absent };
    for (position, resource) in members {
        let installs = installs_cni(resource);
        if installs.is_no() {
            continue;
        }
        if !groups.iter().any(|group| around.precedence.waits_for(*position, group.position).is_yes()) {
            return Cni::InTime;
        }
        if installs.is_yes() {
            verdict = Cni::Late(match &resource.payload {
                Payload::Aws(_, addon) => addon.properties().at("addonName").0.place(),
                _ => resource.head.clone(),
            });
        }
    }
    verdict
}

fn installs_cni(resource: &Resource) -> Truth {
    let is_cni = |name: Node<'_>| {
        let controller = name.str().map(Controller::named);
        Truth::from(controller.map(|found| found.is_some_and(Controller::may_be_cni)))
    };
    let perhaps = |may: bool| if may { Truth::Unknown } else { Truth::No };
    match &resource.payload {
        Payload::Aws(Kind::Part(Part::Addon), addon) => is_cni(addon.properties().at("addonName").0),
        Payload::Chart(chart) => {
            is_cni(chart.chart.node()) | perhaps(matches!(chart.reference, Some(Reference::Local(_))))
        }
        Payload::Objects(objects) => {
            perhaps(objects.values.iter().any(|(_, object)| !object.node().get("kind").is("DaemonSet").is_no()))
        }
        Payload::Unread(..) => Truth::Unknown,
        _ => Truth::No,
    }
}
