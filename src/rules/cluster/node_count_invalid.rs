//! The numbers of a group's nodes do not fit together.

use super::{EKS, REFUSED};
use crate::finding::Findings;
use crate::model::anywhere::{Anywhere, Provider, Role};
use crate::model::{Defined, NodeGroup};
use crate::rules::faults::Faults;
use crate::syntax::Fact;

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, REFUSED);
    defined.cluster.node_groups.iter().for_each(|group| check_group(group, faults));
    if let Some(anywhere) = defined.cluster.anywhere() {
        check_machines(anywhere, faults);
    }
}

fn check_group(group: &NodeGroup, faults: &mut Faults<'_>) {
    let (min, desired, max) =
        (("minimum", &group.min_size), ("desired", &group.desired_size), ("maximum", &group.max_size));
    let order = [(min, max), (min, desired), (desired, max)].into_iter();
    let known = order.filter_map(|((lower, low), (upper, high))| Some((lower, low.as_ref()?, upper, high.as_ref()?)));
    if let Some((lower, low, upper, high)) = known.into_iter().find(|(_, low, _, high)| low.value > high.value) {
        let said = |size: &Fact<i64>| format!("{}{}", size.value, if size.is_default() { ", by default" } else { "" });
        let fault =
            format!("the {lower} size of {} ({}) is above its {upper} size ({})", group.label(), said(low), said(high));
        let (own, other) = if low.is_default() || upper == "desired" { (high, low) } else { (low, high) };
        if let Some(finding) = faults.at(&own.place, fault, "state all three, with minimum ≤ desired ≤ maximum") {
            finding.related(other.place.clone(), "this takes part");
            // A running group has whatever size it has grown to.
            if group.is_only_first_size && [lower, upper].contains(&"desired") {
                finding.only_first_deploy();
            }
        }
    }
    let faults = &mut faults.by(EKS);
    for limit in [&group.max_unavailable, &group.max_unavailable_percent].into_iter().flatten() {
        if !(1..=100).contains(&limit.value) {
            faults.at(
                &limit.place,
                format!("an update cannot take {} at a time", limit.value),
                "it must be from 1 to 100",
            );
        }
    }
    if let Some(max) = group.max_size.as_ref().filter(|max| group.managed && max.value < 1) {
        faults.at(
            &max.place,
            "the maximum size of a managed node group is below 1",
            "keep it at 1; the other sizes may be 0",
        );
    }
}

fn check_machines(anywhere: &Anywhere, faults: &mut Faults<'_>) {
    let has_etcd = anywhere.spec().get("externalEtcdConfiguration");
    for group in anywhere.groups() {
        let Some(count) = group.count() else { continue };
        let scaling = group.node.get("autoscalingConfiguration");
        match group.role {
            Role::Worker if scaling.is_set() => {
                let Some((min, max)) = scaling.get("minCount").int_or(0).zip(scaling.get("maxCount").int_or(0)) else {
                    continue;
                };
                if !(0 <= min && min <= count && count <= max) {
                    let fault = format!("{} has `minCount` {min}, `count` {count} and `maxCount` {max}", group.label());
                    let help = "0 ≤ `minCount` ≤ `count` ≤ `maxCount` must hold";
                    faults.between(&group.node.get("count").place(), &scaling.place(), fault, help);
                }
            }
            Role::Worker => faults.within(group.node, "count", 0..=i64::MAX),
            _ if count < 1 => {
                faults.field(group.node, "count", &format!("leaves {} with no machine", group.label()), "run 1, 3 or 5")
            }
            _ if count % 2 == 0 && (group.role == Role::Etcd || has_etcd.is_absent()) => {
                faults.field(group.node, "count", "gives etcd an even number of members", "run 1, 3 or 5");
            }
            _ => {}
        }
    }
    if anywhere.provider() == Some(Provider::Tinkerbell) {
        faults.forbid(
            anywhere.spec(),
            "externalEtcdConfiguration",
            anywhere.spec().at("datacenterRef.kind"),
            "on Tinkerbell",
        );
    }
}
