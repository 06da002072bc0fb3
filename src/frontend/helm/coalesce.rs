//! Laying a release's values over the defaults of its charts. It follows Helm's `pkg/chart/common/util/coalesce.go`.

use super::dependencies::{Part, at_path};
use crate::syntax::{HOLE, Node, Shape};
use crate::template::{Map, Rank, Reading, Value};

const GLOBAL: &str = "global";

/// Helm 4 drops a null in a chart's own defaults, and Helm 3 keeps it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Generation {
    Three,
    Four,
}

/// What becomes of a null.
#[derive(Clone, Copy, PartialEq)]
enum Nulls {
    /// It stays, for a later pass to act on.
    Stay,
    /// It deletes the default under it.
    Delete(Generation),
}

/// The defaults of a part and, in the same order, of its dependencies.
struct Defaults<'p> {
    part: &'p Part,
    own: Map,
    inner: Vec<Defaults<'p>>,
}

/// Switches the dependencies on and off, and gives the values of the top chart, which hold those of all others.
/// `reading` is for the defaults.
pub(super) fn values_of(top: &mut Part, given: &Map, reading: Reading, generation: Generation) -> Map {
    if top.all().iter().any(|part| part.listing().get("condition").is_set() || part.listing().get("tags").is_set()) {
        let with_all = given.deep_copy();
        Defaults::of(top, reading).fill(&with_all, Nulls::Delete(generation));
        let with_all = Value::from(with_all);
        top.switch(&with_all, &at_path(&with_all, "tags"));
    }
    let mut defaults = Defaults::of(top, reading);
    defaults.import();
    let values = given.deep_copy();
    defaults.fill(&values, Nulls::Delete(generation));
    values
}

impl<'p> Defaults<'p> {
    fn of(part: &'p Part, reading: Reading) -> Self {
        let own = match &part.chart {
            Ok(chart) => {
                as_map(&Reading { rank: chart.rank(Rank::Default), ..reading }.value(chart.default_values().node()))
            }
            Err(_) => Map::default(),
        };
        Self { part, own, inner: part.parts.iter().map(|inner| Self::of(inner, reading)).collect() }
    }

    fn fill(&self, values: &Map, nulls: Nulls) {
        let own = self.own.deep_copy();
        if nulls == Nulls::Delete(Generation::Four) {
            self.drop_nulls(&own, values);
        }
        for (key, entry) in own.entries() {
            let is_dependency = self.inner.iter().any(|inner| inner.part.name == *key);
            match values.get(&key) {
                Some(given) if given.is_nil() && nulls != Nulls::Stay => drop(values.remove(&key)),
                Some(given) => {
                    if let Some((given, default)) = given.as_map().zip(entry.value.as_map()) {
                        fill_map(given, default, if is_dependency { Nulls::Stay } else { nulls });
                    }
                }
                None if may_hold_any(values) => values.insert(key, Value::unknown()),
                None => values.insert_entry(key, entry),
            }
        }
        for inner in &self.inner {
            let section = values.look_up(&inner.part.name).map_or_else(Map::default, |section| as_map(&section));
            if values.get(&inner.part.name).is_none_or(|own| own.as_map().is_none()) {
                values.insert(inner.part.name.as_str(), section.clone().into());
            }
            hand_down_globals(values, &section);
            inner.fill(&section, nulls);
        }
    }

    /// Those for a dependency that has values stay, to delete its defaults.
    fn drop_nulls(&self, own: &Map, values: &Map) {
        for (key, entry) in own.entries() {
            match values.get(&key) {
                None if entry.value.is_nil() => drop(own.remove(&key)),
                Some(_) if self.inner.iter().any(|inner| inner.part.name == *key) => {}
                _ => entry.value.as_map().into_iter().for_each(drop_all_nulls),
            }
        }
    }

    /// Helm takes the defaults of its dependencies into a chart's own, and with them what `import-values` names.
    fn import(&mut self) {
        self.inner.iter_mut().for_each(Self::import);
        if !self.part.chart.as_ref().is_ok_and(|chart| chart.dependencies().next().is_some()) {
            return;
        }
        let all = Map::default();
        self.fill(&all, Nulls::Stay);
        let imported = Map::default();
        for inner in &self.inner {
            let section = all.get(&inner.part.name).unwrap_or_default();
            for (child, parent) in inner.part.listing().get("import-values").items().map(import_paths) {
                let found = if inner.part.chart.is_ok() { at_path(&section, &child) } else { Map::unknown().into() };
                let Some(found) = found.as_map().map(Map::deep_copy) else { continue };
                let keys = parent.rsplit('.').filter(|key| !key.is_empty());
                fill_map(&imported, &keys.fold(found, |inside, key| Map::default().with(key, inside)), Nulls::Stay);
            }
        }
        fill_map(&all, &imported, Nulls::Stay);
        self.own = all;
    }
}

/// The path in the dependency's values, and in its parent's.
fn import_paths(item: Node<'_>) -> (String, &str) {
    match item.shape() {
        Shape::Map => (
            item.get("child").written().unwrap_or_default().to_owned(),
            item.get("parent").written().unwrap_or_default(),
        ),
        _ => (format!("exports.{}", item.written().unwrap_or_default()), ""),
    }
}

pub(super) fn as_map(value: &Value) -> Map {
    if value.is_unknown() { Map::unknown() } else { value.map() }
}

/// Whether it has keys of which nothing is known, so that any default may be overridden.
fn may_hold_any(map: &Map) -> bool {
    map.is_open() && map.get(&HOLE.to_string()).is_some()
}

fn drop_all_nulls(map: &Map) {
    for (key, entry) in map.entries() {
        if entry.value.is_nil() {
            map.remove(&key);
        }
        entry.value.as_map().into_iter().for_each(drop_all_nulls);
    }
}

/// A null with no default under it stays.
fn fill_map(values: &Map, defaults: &Map, nulls: Nulls) {
    let is_open = may_hold_any(values);
    for (key, entry) in defaults.entries() {
        match values.get(&key) {
            None if is_open => values.insert(key, Value::unknown()),
            None => values.insert_entry(key, entry),
            Some(given) if given.is_nil() && nulls != Nulls::Stay && !entry.value.is_nil() => drop(values.remove(&key)),
            Some(given) => {
                if let Some((given, default)) = given.as_map().zip(entry.value.as_map()) {
                    fill_map(given, default, nulls);
                }
            }
        }
    }
}

/// The parent's globals beat those that are given for the dependency.
fn hand_down_globals(parent: &Map, section: &Map) {
    let own = section.look_up(GLOBAL).map_or_else(Map::default, |own| as_map(&own));
    for (key, mut entry) in parent.look_up(GLOBAL).map(|globals| as_map(&globals).entries()).unwrap_or_default() {
        let below = own.get(&key);
        if below.as_ref().is_some_and(|below| below.as_map().is_some() != entry.value.as_map().is_some()) {
            continue;
        }
        entry.value = entry.value.deep_copy();
        if let Some((upper, lower)) = entry.value.as_map().zip(below.as_ref().and_then(Value::as_map)) {
            fill_map(upper, lower, Nulls::Stay);
        }
        own.insert_entry(key, entry);
    }
    section.insert(GLOBAL, own.into());
}

/// Opens the values of each dependency that is not at hand, whose defaults are unknown.
pub(super) fn open_absent_defaults(part: &Part, values: &Map) {
    fn open(map: &Map) {
        map.entries().iter().filter_map(|(_, entry)| entry.value.as_map()).for_each(open);
        map.open();
    }
    for inner in &part.parts {
        let section = values.get(&inner.name).unwrap_or_default().map();
        if inner.chart.is_ok() { open_absent_defaults(inner, &section) } else { open(&section) }
    }
}
