//! The parameters that a generator gives for one Application. They are a map, which is open where the generator may give more.

use std::collections::BTreeMap;

use crate::model::Release;
use crate::syntax::{Node, Place, Shape, Value};

pub(super) fn map_of<K: AsRef<str>>(fields: impl IntoIterator<Item = (K, Value)>, place: &Place) -> Value {
    let entries = fields.into_iter().map(|(key, value)| (Value::text(key.as_ref(), place.clone()), value));
    Value::map(entries.collect(), false, place.clone())
}

/// Those of a generator whose results the files do not show.
pub(super) fn unknown(place: Place) -> Value {
    Value::map(Vec::new(), true, place)
}

/// The parameter of a dotted name, such as `cluster.name`. A key may hold dots itself.
pub(super) fn lookup<'a>(parameters: Node<'a>, name: &str) -> Node<'a> {
    let child = |key: &str| {
        let item = key.parse().ok().and_then(|position| parameters.items().nth(position));
        item.unwrap_or_else(|| parameters.get(key))
    };
    let direct = child(name);
    let nested = name.match_indices('.').filter(|_| !direct.is_set()).filter_map(|(at, _)| {
        let holder = child(&name[..at]);
        (!holder.is_absent()).then(|| lookup(holder, &name[at + 1..]))
    });
    nested.into_iter().find(|found| !found.is_missing()).unwrap_or(direct)
}

/// Without Go templates, Argo CD keeps every parameter under its dotted name, so `a.b` and `a: {b: …}` are one.
pub(super) fn flattened(parameters: Node<'_>) -> Value {
    fn collect(node: Node<'_>, prefix: &str, flat: &mut BTreeMap<String, Value>) {
        let entries = node.entries().map(|(key, value)| (key.written().unwrap_or_default().to_owned(), value));
        let items = node.items().enumerate().map(|(position, item)| (position.to_string(), item));
        for (key, value) in entries.chain(items) {
            if matches!(value.shape(), Shape::Map | Shape::List) {
                collect(value, &format!("{prefix}{key}."), flat);
            } else {
                flat.insert(format!("{prefix}{key}"), value.to_value());
            }
        }
    }
    let mut flat = BTreeMap::new();
    collect(parameters, "", &mut flat);
    let entries = flat.into_iter().map(|(name, value)| (Value::text(name, value.node().key_place()), value));
    Value::map(entries.collect(), parameters.is_open(), parameters.place())
}

/// Lays `over` on `under`: maps merge, and all else replaces. A parameter that `over` only may have replaces nothing.
pub(super) fn overlay(under: Node<'_>, over: Node<'_>) -> Value {
    if !over.is_open() || over.shape() != Shape::Map {
        return Release::merge_values(under, over);
    }
    let entries = |map: Node<'_>| map.entries().map(|(key, value)| (key.to_value(), value.to_value())).collect();
    let merged = Release::merge_values(under, Value::map(entries(over), false, over.place()).node());
    Value::map(entries(merged.node()), true, over.place())
}

/// `under`, where `over` may or may not be laid on it.
pub(super) fn may_overlay(under: Node<'_>, over: Node<'_>) -> Value {
    let mut merged = under.to_value();
    for (key, value) in over.entries().filter_map(|(key, value)| Some((key.written()?, value))) {
        let old = under.get(key);
        if (old.is_missing() || old.shape() == Shape::Map) && value.shape() == Shape::Map {
            merged = merged.with(&[key], Some(may_overlay(old, value)));
        } else if old.to_json() != value.to_json() {
            merged = merged.with(&[key], Some(Value::unknown(value.place())));
        }
    }
    overlay(merged.node(), Value::map(Vec::new(), over.is_open(), under.place()).node())
}
