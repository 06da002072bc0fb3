//! A release's values: how Helm merges and sets them.

use std::collections::HashMap;

use super::Release;
use crate::syntax::{MAX_DEPTH, Node, Place, Shape, Value};

/// Helm refuses a larger index in a `--set` path.
const LARGEST_INDEX: usize = 65536;

enum Segment {
    Key(String),
    Index(usize),
}

impl Release {
    /// Lays a file or a block over the values so far.
    pub(crate) fn add_values(&mut self, layer: Value) {
        self.values = Self::merge_values(self.values.node(), layer.node());
        self.layers.push(layer);
    }

    /// Every map that gives it values: each layer, and what they and all single settings add up to.
    pub(crate) fn given_values(&self) -> impl Iterator<Item = Node<'_>> {
        self.layers.iter().chain([&self.values]).map(Value::node)
    }

    /// Lays values over others as Helm does: maps merge, and all else replaces. What is unknown may replace any key.
    pub(crate) fn merge_values(under: Node<'_>, over: Node<'_>) -> Value {
        if over.is_missing() {
            return under.to_value();
        }
        if under.is_absent() || over.shape() != Shape::Map {
            return over.to_value();
        }
        let mut entries = Vec::new();
        let mut positions = HashMap::new();
        for (key, value) in under.entries().filter(|_| !over.is_open()) {
            positions.insert(key.written(), (entries.len(), value));
            entries.push((key.to_value(), value.to_value()));
        }
        for (key, value) in over.entries() {
            match positions.get(&key.written()) {
                Some(&(at, below)) => entries[at] = (key.to_value(), Self::merge_values(below, value)),
                None if under.is_open() => entries
                    .push((key.to_value(), Self::merge_values(under.get(key.written().unwrap_or_default()), value))),
                None => entries.push((key.to_value(), value.to_value())),
            }
        }
        Value::map(entries, under.is_open() || over.is_open(), over.place())
    }

    /// Sets one value as `--set` does. `path` is like `a.b[0].c`, and `\.` in it is a dot within a key.
    /// A path that is not known may set anything.
    pub(crate) fn set_value(values: &Value, path: Node<'_>, value: Value) -> Value {
        match path.scalar().as_deref().and_then(segments) {
            Some(segments) => set(values.node(), &segments, value, &path.place()),
            None => Value::unknown(path.place()),
        }
    }

    /// What `--set`, or with `is_text` `--set-string`, makes of all that follows the `=`: `{a,b}` is a list, and a
    /// backslash takes the next character as it is (`pkg/strvals/parser.go` of helm/helm).
    pub(crate) fn set_argument(value: Node<'_>, is_text: bool) -> Value {
        let Some(written) = value.written().filter(|text| !text.starts_with("{{")) else { return value.to_value() };
        let inside = written
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'))
            .filter(|_| !value.is_unknown() || written.contains(','));
        if inside.is_none() && !written.contains('\\') {
            return if is_text { value.to_value() } else { Self::typed_value(value) };
        }
        let mut parts = Vec::new();
        let mut part = String::new();
        let mut characters = inside.unwrap_or(written).chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => part.extend(characters.next()),
                ',' if inside.is_some() => parts.push(std::mem::take(&mut part)),
                _ => part.push(character),
            }
        }
        let item = |part: String| {
            let text = Value::text(part, value.place());
            if is_text { text } else { Self::typed_value(text.node()) }
        };
        match inside {
            Some(_) => Value::list(parts.into_iter().chain([part]).map(item).collect(), value.place()),
            None => item(part),
        }
    }

    /// What `--set` makes of a text: a boolean, null or a whole number if it looks like one.
    pub(crate) fn typed_value(value: Node<'_>) -> Value {
        let (Some(text), place) = (value.str(), value.place()) else { return value.to_value() };
        match text.to_ascii_lowercase().as_str() {
            "true" => Value::bool(true, place),
            "false" => Value::bool(false, place),
            "null" => Value::null(place),
            _ => match text.parse() {
                Ok(number) if text == "0" || !text.starts_with('0') => Value::int(number, place),
                _ => value.to_value(),
            },
        }
    }
}

fn segments(path: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    let mut key = String::new();
    let mut characters = path.chars();
    while let Some(character) = characters.next() {
        if matches!(character, '.' | '[') && !key.is_empty() {
            segments.push(Segment::Key(std::mem::take(&mut key)));
        }
        match character {
            '\\' => key.extend(characters.next()),
            '[' => {
                let digits: String = characters.by_ref().take_while(|&character| character != ']').collect();
                segments.push(Segment::Index(digits.parse().ok().filter(|&index| index <= LARGEST_INDEX)?));
            }
            '.' => {}
            _ => key.push(character),
        }
    }
    segments.extend((!key.is_empty()).then_some(Segment::Key(key)));
    (1..MAX_DEPTH / 2).contains(&segments.len()).then_some(segments)
}

/// `written` is the place of what is left of the path.
fn set(under: Node<'_>, path: &[Segment], value: Value, written: &Place) -> Value {
    let place = value.node().place();
    match path.split_first() {
        None => value,
        Some((Segment::Key(key), deeper)) => {
            let key_place = written.narrow(&key.replace('.', "\\.")).unwrap_or_else(|| written.clone());
            let rest = key_place.span().zip(written.span()).map(|(own, all)| own.range().end..all.range().end);
            let rest =
                rest.filter(|rest| !rest.is_empty()).map_or_else(|| written.clone(), |rest| written.with_range(rest));
            let entry = (Value::text(key.as_str(), key_place), set(under.get(key), deeper, value, &rest));
            let mut entries: Vec<_> = under.entries().map(|(key, value)| (key.to_value(), value.to_value())).collect();
            match entries.iter().position(|(own, _)| own.node().written() == Some(key)) {
                Some(at) => entries[at] = entry,
                None => entries.push(entry),
            }
            Value::map(entries, under.is_open(), if under.shape() == Shape::Map { under.place() } else { place })
        }
        Some((Segment::Index(_), _)) if under.is_unknown() => Value::unknown(place),
        Some((&Segment::Index(index), deeper)) => {
            let mut items: Vec<_> = under.items().map(Node::to_value).collect();
            items.resize(items.len().max(index + 1), Value::null(place.clone()));
            items[index] = set(items[index].node(), deeper, value, written);
            Value::list(items, place)
        }
    }
}
