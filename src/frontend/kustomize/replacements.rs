//! `replacements`: a field of one object is copied into fields of others.

use super::build::Build;
use super::layer::Layer;
use super::resource::{Pattern, Resource, text};
use crate::syntax::{MAX_DEPTH, Node, Shape, Value};

const RULE: &str = "patch-not-applicable";
const MAX_COPIED: usize = 10_000;
const LONGEST_TEXT: usize = 1 << 20;

/// At dots, but for those after a backslash or within brackets. Only `[key=value]` keeps its brackets.
pub(super) fn split(path: &str) -> Vec<String> {
    let mut is_bracketed = false;
    let path = path.trim_start_matches('.').replace("\\.", "\0");
    let parts = path.split(|c| {
        is_bracketed = c == '[' || (is_bracketed && c != ']');
        c == '.' && !is_bracketed
    });
    let bare = parts.map(|part| {
        part.strip_prefix('[').and_then(|key| key.strip_suffix(']')).filter(|key| !key.contains('=')).unwrap_or(part)
    });
    bare.take(MAX_DEPTH / 2).map(|part| part.replace('\0', ".")).collect()
}

fn filter(segment: &str) -> Option<(&str, &str)> {
    segment.strip_prefix('[')?.strip_suffix(']')?.split_once('=')
}

fn selects(segment: &str, at: usize, item: Node<'_>) -> bool {
    match filter(segment) {
        Some((key, wanted)) => (if key.is_empty() { item } else { item.get(key) })
            .written()
            .is_some_and(|own| Pattern::new(wanted).matches(own)),
        None => segment == "*" || segment.parse() == Ok(at),
    }
}

pub(super) fn look_up<'a>(object: Node<'a>, path: &[String]) -> Node<'a> {
    path.iter().fold(object, |node, segment| {
        node.items()
            .enumerate()
            .find(|&(at, item)| selects(segment, at, item))
            .map_or_else(|| node.get(segment), |(_, item)| item)
    })
}

/// `None` if the path matches nothing.
fn put(node: Node<'_>, path: &[String], creates: bool, new: &dyn Fn(Node<'_>) -> Value) -> Option<Value> {
    let Some((segment, deeper)) = path.split_first() else { return Some(new(node)) };
    let is_item = filter(segment).is_some() || segment.parse::<usize>().is_ok() || segment == "*";
    match node.literal_shape() {
        Shape::List | Shape::Absent | Shape::Null if is_item => {
            let mut positions = 0..;
            let changed = node.with_items(|item| {
                selects(segment, positions.next()?, item).then(|| put(item, deeper, creates, new)).flatten()
            });
            changed.or_else(|| {
                let is_next = filter(segment).is_some() || segment.parse() == Ok(node.items().len());
                let bare = Some(Value::null(node.place())).filter(|_| creates && is_next)?;
                let item = filter(segment)
                    .map_or(bare.clone(), |(key, value)| bare.with(&[key], Some(Value::text(value, node.place()))));
                Some(Value::list(
                    node.items().map(Node::to_value).chain(put(item.node(), deeper, creates, new)).collect(),
                    node.place(),
                ))
            })
        }
        Shape::Map | Shape::Absent | Shape::Null if creates || !node.get(segment).is_missing() => {
            Some(node.to_value().with(&[segment], Some(put(node.get(segment), deeper, creates, new)?)))
        }
        // The path goes on into YAML or JSON within a string.
        Shape::Text(_) | Shape::Unknown => Some(Value::unknown(node.place())),
        _ => None,
    }
}

impl Layer<'_> {
    pub(super) fn replace(&self, list: Node<'_>, build: &mut Build) {
        for entry in list.items() {
            let documents = if entry.get("path").is_set() {
                self.documents(entry.get("path"), build)
            } else {
                vec![entry.to_value()]
            };
            for replacement in documents.iter().flat_map(|document| document.node().merged()) {
                build.is_patched = true;
                if let Some(value) = build.source(replacement) {
                    replacement.get("targets").items().for_each(|target| build.copy(value.node(), target));
                }
            }
        }
    }
}

impl Build {
    fn source(&mut self, replacement: Node<'_>) -> Option<Value> {
        let source = replacement.get("source");
        if !source.is_set() {
            return Some(replacement.get("sourceValue").to_value());
        }
        let found: Vec<_> =
            self.resources.iter().filter(|resource| resource.ids().any(|id| id.is_selected_by(source))).collect();
        let path = source.get("fieldPath").written().unwrap_or("metadata.name");
        let fault = match found[..] {
            [only] => match look_up(only.node(), &split(path)) {
                field if field.is_absent() => format!("{} has no `{path}`", only.label()),
                // It must not turn up in a message about another object.
                field if only.id.kind == "Secret" && !path.starts_with("metadata") => {
                    return Some(Value::unknown(source.place())).filter(|_| !field.is_absent());
                }
                field => {
                    return part_of(field, source.get("options"))
                        .filter(|value| value.node().fits(MAX_DEPTH / 2, MAX_COPIED));
                }
            },
            [] => "the replacement's source selects no object".to_owned(),
            _ => "the replacement's source selects several objects".to_owned(),
        };
        if self.is_open() {
            return Some(Value::unknown(source.place()));
        }
        self.fail(RULE, source.key_place(), fault, "select exactly one object, and a field that it has");
        None
    }

    fn copy(&mut self, value: Node<'_>, target: Node<'_>) {
        let is_picked = |resource: &Resource, by: Node<'_>| {
            resource.ids().any(|id| id.is_selected_by(by)) && resource.has_marks(by)
        };
        let default = Value::text("metadata.name", target.place());
        let paths = target.get("fieldPaths").items();
        let paths: Vec<_> = if paths.len() == 0 { vec![default.node()] } else { paths.collect() };
        let (options, mut missed) = (target.get("options"), Vec::new());
        for resource in &mut self.resources {
            if !is_picked(resource, target.get("select"))
                || target.get("reject").items().any(|reject| is_picked(resource, reject))
            {
                continue;
            }
            for path in &paths {
                let creates = options.get("create").bool() == Some(true);
                match put(resource.node(), &split(path.written().unwrap_or_default()), creates, &|field| {
                    copied(value, field, options)
                }) {
                    Some(changed) => resource.replace(changed),
                    None => missed.push((path.place(), resource.label())),
                }
            }
        }
        for (place, label) in missed.into_iter().filter(|_| self.unread.is_empty()).collect::<Vec<_>>() {
            self.fail(
                RULE,
                place,
                format!("{label} has no such field"),
                "mend the path, narrow `select`, or set `options: {create: true}`",
            )
            .object(label);
        }
    }
}

fn part_of(field: Node<'_>, options: Node<'_>) -> Option<Value> {
    let Some((whole, delimiter)) =
        field.written().zip(options.get("delimiter").written().filter(|mark| !mark.is_empty()))
    else {
        return Some(field.to_value());
    };
    Some(Value::text(
        whole.split(delimiter).nth(usize::try_from(options.get("index").int_or(0)?).ok()?)?,
        field.place(),
    ))
}

/// A scalar takes the type of the field that it is put in.
fn copied(value: Node<'_>, field: Node<'_>, options: Node<'_>) -> Value {
    let place = value.place().via(field.place(), "it is copied here");
    let Some(new) = value.written().map(Into::into).or_else(|| value.scalar()) else {
        return value.to_value().placed(place);
    };
    let delimiter = text(options, "delimiter");
    if !delimiter.is_empty() {
        let mut parts: Vec<_> = field.written().unwrap_or_default().split(delimiter).collect();
        match usize::try_from(options.get("index").int_or(0).unwrap_or(0)) {
            Err(_) => parts.insert(0, &new),
            Ok(at) if at >= parts.len() => parts.push(&new),
            Ok(at) => parts[at] = &new,
        }
        let joined = Some(parts.join(delimiter)).filter(|joined| joined.len() <= LONGEST_TEXT);
        return joined.map_or(Value::unknown(place.clone()), |joined| {
            Value::text(joined, field.place().via(value.place(), "a part of it comes from here"))
        });
    }
    if matches!(field.literal_shape(), Shape::Text(_)) { Value::text(new, place) } else { Value::plain(&new, place) }
}
