//! Strategic merge patches.

use std::collections::HashMap;

use super::resource::{Id, text};
use super::transformers::set_in;
use crate::syntax::{Node, Shape, Value};

#[derive(Clone, Copy)]
struct Schema<'a> {
    kind: &'a str,
    /// kustomize knows how the lists of this kind merge. Any other list is replaced.
    is_known: bool,
    is_guessed: bool,
}

/// `None` if the patch deletes it.
pub(super) fn object(object: Node<'_>, patch: Node<'_>, id: &Id, has_own_schema: bool) -> Option<Value> {
    let is_known = match id.group.as_str() {
        "" | "apps" => id.version == "v1",
        "batch" | "policy" | "extensions" => true,
        group => {
            group.ends_with(".k8s.io")
                && !["gateway.", "snapshot.", "autoscaling."].iter().any(|own| group.starts_with(own))
        }
    };
    merge(object, patch, ["", ""], Schema { kind: &id.kind, is_known, is_guessed: has_own_schema && !is_known })
}

/// The field by which the items of a list are matched. It is empty for a set of scalars.
fn merge_key([parent, key]: [&str; 2], patch: Node<'_>, schema: Schema<'_>) -> Option<&'static str> {
    if !schema.is_known {
        return (schema.is_guessed && patch.items().all(|item| item.get("name").is_set())).then_some("name");
    }
    Some(match (parent, key) {
        ("containers" | "initContainers", "ports") => "containerPort",
        ("spec", "ports") if schema.kind == "Service" => "port",
        ("spec", "containers" | "initContainers" | "ephemeralContainers" | "volumes" | "imagePullSecrets")
            if schema.kind != "CSINode" =>
        {
            "name"
        }
        ("", "webhooks" | "secrets") | (_, "env") => "name",
        (_, "volumeMounts") => "mountPath",
        (_, "volumeDevices") => "devicePath",
        (_, "hostAliases") => "ip",
        (_, "topologySpreadConstraints") => "topologyKey",
        ("metadata", "ownerReferences") => "uid",
        ("metadata", "finalizers") => "",
        _ => return None,
    })
}

/// `keys` are the last two on the way here. `None` removes the field.
fn merge(old: Node<'_>, patch: Node<'_>, keys: [&str; 2], schema: Schema<'_>) -> Option<Value> {
    match patch.literal_shape() {
        Shape::Null => None,
        Shape::Map => match text(patch, "$patch") {
            "delete" => None,
            "replace" => Some(patch.to_value().with(&["$patch"], None)),
            _ => Some(merge_maps(old, patch, keys[1], schema)),
        },
        Shape::List => {
            let is_directive = |item: &Node<'_>| item.entries().count() == 1 && item.get("$patch").is_set();
            let directive = patch.items().find(is_directive).map(|item| text(item, "$patch"));
            let items = patch.items().filter(|item| !is_directive(item));
            match (directive, merge_key(keys, patch, schema)) {
                (Some("delete"), _) => None,
                (None, None) => Some(patch.to_value()),
                (Some("replace"), _) | (_, None) => {
                    Some(Value::list(items.map(Node::to_value).collect(), patch.place()))
                }
                (_, Some(by)) => Some(merge_lists(old, items.collect(), by, keys, schema, patch)),
            }
        }
        _ if old.is_missing() => Some(patch.to_value()),
        // A patch finds a port by its number, so the two lines belong together.
        shape if shape == old.literal_shape() && keys[1] == "containerPort" => {
            Some(old.to_value().placed(old.place().via(patch.place(), "a patch names it too")))
        }
        shape if shape == old.literal_shape() => Some(old.to_value()),
        // The value keeps the quotes that the field had.
        Shape::Int(_) | Shape::Bool(_) | Shape::Float(_) if old.is_quoted() => {
            Some(Value::text(patch.written()?, set_in(old, patch).node().place()))
        }
        _ => Some(set_in(old, patch)),
    }
}

fn merge_maps(old: Node<'_>, patch: Node<'_>, parent: &str, schema: Schema<'_>) -> Value {
    let mut changes: HashMap<_, _> = patch.entries().map(|(key, value)| (key.written(), value)).collect();
    changes.remove(&Some("$patch"));
    let mut entries = Vec::new();
    for (key, value) in old.entries() {
        let name = key.written().unwrap_or_default();
        let merged = match changes.remove(&key.written()) {
            Some(change) => merge(value, change, [parent, name], schema),
            None => (!is_empty(value))
                .then(|| without_empty(value, [parent, name], schema).unwrap_or_else(|| value.to_value())),
        };
        entries.extend(merged.map(|merged| (key.to_value(), merged)));
    }
    for (key, value) in patch.entries().filter(|(key, _)| changes.contains_key(&key.written())) {
        let name = key.written().unwrap_or_default();
        entries.extend(merge(old.get(name), value, [parent, name], schema).map(|merged| (key.to_value(), merged)));
    }
    Value::map(entries, old.is_open() || patch.is_open(), if old.is_set() { old.place() } else { patch.place() })
}

/// A key with nothing after it, which a patch drops from all of its object.
fn is_empty(value: Node<'_>) -> bool {
    value.is_absent() && value.written() == Some("")
}

/// A JSON patch rewrites those as `null`, which stays.
pub(super) fn spelled_out(node: Node<'_>) -> Option<Value> {
    if is_empty(node) {
        return Some(Value::null(node.place()));
    }
    node.with_items(spelled_out).or_else(|| node.with_values(|_, value| spelled_out(value)))
}

fn without_empty(node: Node<'_>, keys: [&str; 2], schema: Schema<'_>) -> Option<Value> {
    if node.entries().any(|(_, value)| is_empty(value)) {
        return Some(merge_maps(node, Node::unset(), keys[1], schema));
    }
    let in_list = merge_key(keys, node, schema).and_then(|_| node.with_items(|item| without_empty(item, keys, schema)));
    in_list.or_else(|| node.with_values(|key, value| without_empty(value, [keys[1], key], schema)))
}

/// The patch's items come first.
fn merge_lists(
    old: Node<'_>,
    changes: Vec<Node<'_>>,
    by: &str,
    keys: [&str; 2],
    schema: Schema<'_>,
    patch: Node<'_>,
) -> Value {
    fn identity<'a>(item: Node<'a>, by: &str) -> Option<std::borrow::Cow<'a, str>> {
        let key = if by.is_empty() { item } else { item.get(by) };
        key.scalar().or(key.written().map(Into::into))
    }
    let mut unmatched: Vec<_> = old.items().map(Some).collect();
    let mut positions: HashMap<_, Vec<usize>> = HashMap::new();
    old.items().enumerate().for_each(|(at, item)| positions.entry(identity(item, by)).or_default().push(at));
    let mut items = Vec::new();
    for change in changes {
        let agrees = |item: Node<'_>| {
            ["protocol", "whenUnsatisfiable"].iter().all(|key| {
                item.get(key).written().zip(change.get(key).written()).is_none_or(|(one, other)| one == other)
            })
        };
        let found =
            positions.get(&identity(change, by)).into_iter().flatten().find(|&&at| unmatched[at].is_some_and(agrees));
        items.extend(merge(found.and_then(|&at| unmatched[at].take()).unwrap_or(Node::unset()), change, keys, schema));
    }
    items.extend(
        unmatched
            .into_iter()
            .flatten()
            .map(|item| without_empty(item, keys, schema).unwrap_or_else(|| item.to_value())),
    );
    Value::list(items, if old.is_set() { old.place() } else { patch.place() })
}
