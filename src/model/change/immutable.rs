//! The changes of an object that the API server refuses to make in place.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Difference, FieldChange};
use crate::model::{Quantity, rows};
use crate::syntax::{Fact, Node, Place, Shape};

/// The fields that differ and may not, each by its path and with its place in `after`.
pub(crate) fn refused_changes(before: Node<'_>, after: Node<'_>) -> Vec<Fact<&'static str>> {
    let group =
        after.get("apiVersion").str().and_then(|version| version.split_once('/')).map_or("", |(group, _)| group);
    if group.contains('.') && !group.ends_with(".k8s.io") {
        return Vec::new();
    }
    let refused = rows(include_str!("../../../rules/data/immutable-fields.txt")).filter_map(|mut row| {
        row.next().filter(|&kind| after.get("kind").str() == Some(kind))?;
        let path = row.next()?;
        let when = row.next()?;
        if when == "secret" {
            return changed_secret_entry(before, after, path).map(|place| Fact::new(path, place));
        }
        let (old, new) = (before.at(path), after.at(path));
        let changes = Difference::of(old, new).changes;
        let change = changes.iter().filter(|change| !is_only_spelling(change)).find(|change| match when {
            "any" => true,
            "frozen" => before.get("immutable").bool() == Some(true),
            "set" => change.path.ends_with(']') || (is_written_twice(change) && !is_same_quantity(change)),
            "grows" => quantity(old).zip(quantity(new)).is_some_and(|(old, new)| old.exceeds(new)),
            default => {
                [old, new].iter().all(|side| !side.is_absent())
                    || [old, new].iter().any(|side| side.scalar().is_some_and(|own| own != default[1..]))
            }
        })?;
        let place = if change.place.span().is_some() { change.place.clone() } else { after.get("kind").place() };
        Some(Fact::new(path, place))
    });
    refused.collect()
}

/// The server stores an empty map, list or field as an absent one.
fn is_only_spelling(change: &FieldChange<'_>) -> bool {
    let mut sides = [change.before, change.after].into_iter().flatten();
    sides.all(|side| is_empty(side.node) || (change.path.is_empty() && side.node.str() == Some("")))
}

fn is_empty(node: Node<'_>) -> bool {
    match node.shape() {
        Shape::Map => node.entries().all(|(_, value)| is_empty(value)),
        Shape::List => node.items().len() == 0,
        _ => node.is_absent(),
    }
}

/// An entry that either side of an immutable Secret writes under `field`, and that the server would store differently.
fn changed_secret_entry(before: Node<'_>, after: Node<'_>, field: &str) -> Option<Place> {
    before.get("immutable").bool().filter(|&is_frozen| is_frozen)?;
    let [old, new] = [before, after].map(stored_entries);
    let (old, new) = (old?, new?);
    let differs = |key: &str, entry: &Stored<'_>| match old.get(key) {
        Some(was) => was.bytes.as_ref().zip(entry.bytes.as_ref()).is_some_and(|(was, is)| was != is),
        None => true,
    };
    let changed = new.iter().find(|(key, entry)| entry.field == field && differs(key, entry));
    let is_lost = || old.iter().any(|(key, entry)| entry.field == field && !new.contains_key(key));
    let place =
        changed.map(|(_, entry)| entry.node.place()).or_else(|| is_lost().then(|| after.get(field).key_place()))?;
    Some(if place.span().is_some() { place } else { after.get("kind").place() })
}

struct Stored<'a> {
    field: &'static str,
    node: Node<'a>,
    /// `None` if they are not known.
    bytes: Option<Vec<u8>>,
}

/// A Secret's `data`, decoded, with `stringData` over it. `None` if its keys are not known.
fn stored_entries(secret: Node<'_>) -> Option<BTreeMap<Cow<'_, str>, Stored<'_>>> {
    let mut entries = BTreeMap::new();
    for field in ["data", "stringData"] {
        let map = Some(secret.get(field)).filter(|map| !map.is_unknown() && !map.is_open())?;
        for (key, node) in map.entries() {
            let bytes = node.scalar().and_then(|text| match field {
                "data" => BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok(),
                _ => Some(text.into_owned().into_bytes()),
            });
            entries.insert(key.scalar()?, Stored { field, node, bytes });
        }
    }
    Some(entries)
}

fn is_written_twice(change: &FieldChange<'_>) -> bool {
    [change.before, change.after].iter().all(|side| side.is_some_and(|side| side.node.str() != Some("")))
}

fn quantity(node: Node<'_>) -> Option<Quantity> {
    node.scalar()?.parse().ok()
}

/// `1Gi` and `1024Mi` are one value to the server.
fn is_same_quantity(change: &FieldChange<'_>) -> bool {
    let [old, new] = [change.before, change.after].map(|side| quantity(side?.node));
    change.path.contains("resources.") && old.zip(new).is_some_and(|(old, new)| !old.exceeds(new) && !new.exceeds(old))
}
