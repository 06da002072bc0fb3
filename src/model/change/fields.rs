//! Two values, compared field by field. The order of keys is no change, and the items of a list are matched by their keys.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::syntax::{HOLE, Node, Place, Screened, Shape, could_be};

/// What tells the items of a list apart, in the order in which it is tried.
const ITEM_KEYS: [&str; 12] = [
    "name",
    "metadata.name",
    "mountPath",
    "containerPort",
    "port",
    "key",
    "secretKey",
    "host",
    "path",
    "ip",
    "topologyKey",
    "type",
];

/// Init containers run in the order written, and of a mesh's or a proxy's routes the first that matches wins.
const ORDERED_LISTS: [&str; 5] = ["initContainers", "http", "tcp", "tls", "routes"];

pub(crate) struct FieldChange<'a> {
    /// `spec.containers[name=api].image`
    pub(crate) path: String,
    pub(crate) before: Option<Screened<'a>>,
    pub(crate) after: Option<Screened<'a>>,
    /// That of the new value, or for a removed field that of the map or list which lost it.
    pub(crate) place: Place,
}

#[derive(Default)]
pub(crate) struct Difference<'a> {
    pub(crate) changes: Vec<FieldChange<'a>>,
    /// Fields that are written differently, and whose values are not known.
    pub(crate) unsure: Vec<Place>,
}

impl<'a> Difference<'a> {
    pub(crate) fn of(before: Node<'a>, after: Node<'a>) -> Self {
        let mut difference = Self::default();
        difference.compare(String::new(), Some(Screened::of(before)), Some(Screened::of(after)), after);
        difference
    }

    pub(crate) fn is_none(&self) -> bool {
        self.changes.is_empty() && self.unsure.is_empty()
    }

    fn compare(&mut self, path: String, before: Option<Screened<'a>>, after: Option<Screened<'a>>, parent: Node<'a>) {
        // The API server takes a null for an absent field.
        let [before, after] = [before, after].map(|side| side.filter(|side| !side.node.is_absent()));
        let place = || after.map_or_else(|| parent.key_place(), |after| after.node.place());
        let Some((old, new)) = before.zip(after) else {
            match before.or(after).map(|only| only.node.shape()) {
                None => {}
                Some(Shape::Unknown) => self.unsure.push(place()),
                Some(_) => self.changes.push(FieldChange { path, before, after, place: place() }),
            }
            return;
        };
        match (old.node.shape(), new.node.shape()) {
            (Shape::Map, Shape::Map) => self.compare_maps(&path, old, new),
            (Shape::List, Shape::List) => self.compare_lists(path, old, new),
            _ if is_proved_to_differ(old.node, new.node) => {
                self.changes.push(FieldChange { path, before, after, place: place() });
            }
            _ if !old.node.is_unknown() && !new.node.is_unknown() => {}
            _ if old.node.written() != new.node.written() => self.unsure.push(place()),
            _ => self.unsure.extend(rewritten_source(old.node, new.node)),
        }
    }

    fn compare_maps(&mut self, path: &str, old: Screened<'a>, new: Screened<'a>) {
        let name = |key: Screened<'a>| key.node.masked().or_else(|| key.node.scalar());
        let mut earlier: HashMap<_, _> = old.entries().map(|(key, value)| (name(key), value)).collect();
        for (key, value) in new.entries() {
            match earlier.remove(&name(key)) {
                // The old map may have had it among its unknown keys.
                None if old.node.is_open() => self.unsure.push(value.node.place()),
                was => self.compare(below(path, key), was, Some(value), new.node),
            }
        }
        for (key, value) in old.entries().filter(|(key, _)| earlier.contains_key(&name(*key))) {
            if new.node.is_open() {
                self.unsure.push(new.node.key_place());
            } else {
                self.compare(below(path, key), Some(value), None, new.node);
            }
        }
    }

    fn compare_lists(&mut self, path: String, old: Screened<'a>, new: Screened<'a>) {
        let [before, after] = [old, new].map(|list| list.items().collect::<Vec<_>>());
        if let Some((key, [old_keys, new_keys])) = keyed(&before, &after) {
            let is_reordered = path.rsplit('.').next().is_some_and(|name| ORDERED_LISTS.contains(&name)) && {
                let kept = old_keys.iter().filter(|own| new_keys.contains(own));
                !kept.eq(new_keys.iter().filter(|own| old_keys.contains(own)))
            };
            if !is_reordered {
                let step = |value: &str| format!("{path}[{}={value}]", key.trim_start_matches("metadata."));
                let mut earlier: HashMap<_, _> = old_keys.iter().zip(&before).collect();
                for (value, item) in new_keys.iter().zip(&after) {
                    self.compare(step(value), earlier.remove(value).copied(), Some(*item), new.node);
                }
                for (value, item) in old_keys.iter().zip(&before).filter(|(value, _)| earlier.contains_key(value)) {
                    self.compare(step(value), Some(*item), None, new.node);
                }
                return;
            }
        } else if before.len() == after.len() {
            for (at, (was, is)) in before.into_iter().zip(after).enumerate() {
                self.compare(format!("{path}[{at}]"), Some(was), Some(is), new.node);
            }
            return;
        }
        // The list is shown whole, on the line of its first item that differs.
        let mut pairs = after.iter().enumerate().map(|(at, is)| (before.get(at), is));
        let first = pairs.find(|(was, is)| was.is_none_or(|was| !Self::of(was.node, is.node).is_none()));
        let place = first.map_or_else(|| new.node.key_place(), |(_, is)| is.node.place());
        self.changes.push(FieldChange { path, before: Some(old), after: Some(new), place });
    }
}

/// The first key that each item has, with another value in each, and those values on both sides.
fn keyed<'a>(before: &[Screened<'a>], after: &[Screened<'a>]) -> Option<(&'static str, [Vec<Cow<'a, str>>; 2])> {
    let values = |items: &[Screened<'a>], key| {
        // A key's value goes into the path, which is not masked.
        let is_shown =
            |item: &Screened<'a>| !item.entries().any(|(name, own)| name.node.str() == Some(key) && own.is_secret());
        let values: Vec<_> =
            items.iter().map(|item| item.node.at(key).scalar().filter(|_| is_shown(item))).collect::<Option<_>>()?;
        let distinct: std::collections::HashSet<_> = values.iter().collect();
        (distinct.len() == values.len()).then_some(values)
    };
    ITEM_KEYS.into_iter().find_map(|key| Some((key, [values(before, key)?, values(after, key)?])))
}

fn is_proved_to_differ(old: Node<'_>, new: Node<'_>) -> bool {
    match (old.shape(), new.shape()) {
        (Shape::Unknown, _) | (_, Shape::Unknown) => false,
        (Shape::Partial(_), Shape::Partial(_)) => {
            let known_parts = |node: Node<'_>| node.masked().map(|text| text.replace(HOLE, ""));
            [old, new].map(known_parts).iter().all(|own| own.as_ref().is_some_and(|own| !own.is_empty()))
                && old.masked() != new.masked()
        }
        (Shape::Partial(_), _) => cannot_be(old, new),
        (_, Shape::Partial(_)) => cannot_be(new, old),
        (old, new) => old != new,
    }
}

/// A computed unknown has no text of its own, so the expressions that it comes from are compared. Gives the first that is new.
fn rewritten_source(old: Node<'_>, new: Node<'_>) -> Option<Place> {
    if new.written().is_some_and(|text| !text.contains(HOLE)) {
        return None;
    }
    let sources = |node: Node<'_>| {
        let place = node.place();
        // The name of the resource that takes a value is no part of that value.
        let links = place.links().into_iter().filter(|(_, role)| *role != "ends up here").map(|(link, _)| link);
        let words = |own: &Place| Some((own.span()?.text().split_whitespace().collect::<String>(), own.clone()));
        std::iter::once(&place).chain(links).filter_map(words).collect::<Vec<_>>()
    };
    let earlier = sources(old);
    sources(new).into_iter().find(|(text, _)| earlier.iter().all(|(was, _)| was != text)).map(|(_, place)| place)
}

fn cannot_be(partial: Node<'_>, known: Node<'_>) -> bool {
    partial.masked().zip(known.scalar()).is_some_and(|(partial, known)| could_be(&partial, &known).is_no())
}

fn below(path: &str, key: Screened<'_>) -> String {
    let name = match key.to_json() {
        serde_json::Value::String(name) => name,
        other => other.to_string(),
    };
    if name.contains(['.', '[', ' ']) {
        format!("{path}[{name:?}]")
    } else if path.is_empty() {
        name
    } else {
        format!("{path}.{name}")
    }
}
