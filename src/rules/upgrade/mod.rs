//! `--base`: a change of a cluster that runs.

mod change_not_applied;
mod immutable_field_changed;
mod update_refused;
mod version_step_refused;

use std::collections::{BTreeMap, HashMap};

use serde_json::Value as Json;

use super::faults::{Faults, place};
use super::{Check, Rule};
use crate::finding::{Findings, Frame, Severity};
use crate::model::{Defined, Facts};
use crate::syntax::{Node, Shape};

pub(super) const RULES: &[Rule] = &[
    rule!("change-not-applied", Check::Cluster(change_not_applied::check)),
    rule!(
        "immutable-field-changed",
        Check::Cluster(|defined, findings| if_it_runs(defined, findings, immutable_field_changed::check))
    ),
    rule!("update-refused", Check::Scope(update_refused::check)),
    rule!(
        "version-step-refused",
        Check::Cluster(|defined, findings| if_it_runs(defined, findings, version_step_refused::check))
    ),
];

/// A revision that is at fault itself may never have become a cluster, and the change may be its repair.
fn if_it_runs(defined: &Defined<'_>, findings: &mut Findings, check: fn(&Defined<'_>, &mut Findings)) {
    let condition = || {
        let may_not_run = defined.facts.running != Some(true) && had_errors(defined);
        may_not_run.then_some(", if the cluster runs although the old revision has errors")
    };
    findings.framed(Frame::Unless(&condition), |findings| check(defined, findings));
}

fn had_errors(defined: &Defined<'_>) -> bool {
    let Some(cluster) = defined.before else { return false };
    // That revision may have been an upgrade too.
    let facts = Facts { running: Some(true), ..defined.facts.clone() };
    let old = [Defined { cluster, facts, name: defined.name, before: None, replaces: None }];
    let mut findings = [Findings::default()];
    let start = findings[0].mark();
    for check in super::all().map(|rule| &rule.check).chain(super::WALKS) {
        match check {
            Check::Cluster(check) => check(&old[0], &mut findings[0]),
            Check::Fleet(check) => check(&old, &mut findings),
            _ => {}
        }
    }
    findings[0].since(start).any(|(_, severity)| severity == Severity::Error)
}

/// A value as a Go struct holds it, where empty is the same as absent and lists have no order.
/// `None` if any of it is unknown.
fn settled(node: Node<'_>) -> Option<Json> {
    let value = match node.shape() {
        Shape::Unknown | Shape::Partial(_) => return None,
        Shape::Absent | Shape::Null | Shape::Text("") | Shape::Bool(false) => Json::Null,
        Shape::List => {
            let mut items = node.items().map(settled).collect::<Option<Vec<_>>>()?;
            items.sort_by_cached_key(Json::to_string);
            items.into()
        }
        Shape::Map => {
            let entries = node.entries().map(|(key, value)| Some((key.scalar()?.to_lowercase(), settled(value)?)));
            entries.collect::<Option<BTreeMap<_, _>>>()?.into_iter().filter(|(_, value)| !value.is_null()).collect()
        }
        _ => node.scalar()?.into(),
    };
    let is_empty = value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|map| map.is_empty());
    Some(if is_empty { Json::Null } else { value })
}

fn differs(old: Node<'_>, new: Node<'_>) -> bool {
    settled(old).zip(settled(new)).is_some_and(|(old, new)| old != new)
}

/// Reports each of the fields that has changed. `path=value` gives a field's default.
fn unchanged(faults: &mut Faults<'_>, [old, new]: [Node<'_>; 2], paths: &str, help: &str) {
    for (path, default) in paths.split(' ').map(|path| path.split_once('=').unwrap_or((path, ""))) {
        let (was, is) = (old.at(path), new.at(path));
        let text =
            |node: Node<'_>| if node.is_absent() { Some(default.to_owned()) } else { node.scalar().map(String::from) };
        let has_changed = if default.is_empty() {
            differs(was, is)
        } else {
            text(was).zip(text(is)).is_some_and(|(was, is)| !was.eq_ignore_ascii_case(&is))
        };
        if has_changed {
            let quoted = text(was).filter(|text| !text.is_empty() && text.len() <= 80 && !text.contains(['@', '\n']));
            let fault =
                format!("`{path}` has changed{}", quoted.map(|text| format!(" from `{text}`")).unwrap_or_default());
            faults.at(&place(is), fault, help).map(|finding| finding.discriminator(path));
        }
    }
}

/// The items of two lists that have the same `key`.
fn paired<'a>([old, new]: [Node<'a>; 2], key: &'a str) -> impl Iterator<Item = [Node<'a>; 2]> {
    let old: HashMap<_, _> = old.items().filter_map(|item| Some((item.get(key).written()?, item))).collect();
    new.items().filter_map(move |item| Some([*old.get(item.get(key).written()?)?, item]))
}
