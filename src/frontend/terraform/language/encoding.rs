//! To and from YAML and JSON.

use std::collections::BTreeMap;

use super::{Data, Keys, Outcome, Text, Val};
use crate::syntax::{Dialect, HOLE, Node, Place, Shape};

/// `None` if it is none of these functions, or its result is unknown.
pub(super) fn call(name: &str, arguments: &[Val], place: &Place) -> Option<Outcome> {
    let [value] = arguments else { return None };
    let data = match name {
        "jsonencode" => {
            let text = if value.is_known() { escaped(&json(value).to_string()) } else { HOLE.to_string() };
            Data::Text(Text::encoding(value, &text))
        }
        "yamlencode" | "provider::kubernetes::manifest_encode" => Data::Text(Text::encoding(value, &HOLE.to_string())),
        "yamldecode" | "jsondecode" | "provider::kubernetes::manifest_decode" => {
            return decoded(value).map(Ok);
        }
        "provider::kubernetes::manifest_decode_multi" => Data::list(decode(value)?),
        _ => return None,
    };
    Some(Ok(data.at(place)))
}

/// What is unknown becomes a string that is one hole.
pub(super) fn json(value: &Val) -> serde_json::Value {
    match &value.data {
        Data::Bool(value) => (*value).into(),
        Data::Number(number) => value.int().map_or((*number).into(), Into::into),
        Data::Text(text) => text.as_str().into(),
        Data::List(list) => list.items.iter().map(json).collect(),
        Data::Map(map) if map.keys == Keys::Closed => {
            map.entries.iter().map(|(key, value)| (key.as_str(), json(value))).collect()
        }
        Data::Null => serde_json::Value::Null,
        _ => HOLE.to_string().into(),
    }
}

/// As Go writes JSON.
fn escaped(json: &str) -> String {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

/// The only document in a string.
pub(crate) fn decoded(value: &Val) -> Option<Val> {
    <[Val; 1]>::try_from(decode(value)?).ok().map(|[only]| only)
}

/// The documents in a string. `None` if they are not known.
fn decode(value: &Val) -> Option<Vec<Val>> {
    let Data::Text(text) = &value.data else { return None };
    if let Some(encoded) = text.encoded() {
        return Some(vec![encoded.clone()]);
    }
    let file = text.parse(&value.place);
    (file.faults.is_empty() && !text.has_unknown_lines())
        .then(|| file.documents(Dialect::Kubectl).map(|document| Val::of_node(document, 0)).collect())
}

/// Splits YAML at its `---` lines, and leaves out the documents that are empty.
pub(super) fn documents(value: &Val) -> Data {
    let text = match &value.data {
        Data::Text(text) if !text.has_unknown_lines() => text,
        _ => return Data::Unknown,
    };
    let all = text.as_str();
    let mut start = 0;
    let ends = all.match_indices("\n---").map(|(at, _)| at + 1).chain([all.len()]);
    let has_content =
        |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#') && !line.starts_with("---");
    let ranges = ends.map(|end| std::mem::replace(&mut start, end)..end);
    let parts = text.cut(ranges.filter(|range| all[range.clone()].lines().any(has_content)));
    Data::list(parts.into_iter().map(|part| value.with(Data::Text(part))).collect())
}

impl Val {
    /// From parsed YAML or JSON. `depth` is how deep the node is already.
    pub(crate) fn of_node(node: Node<'_>, depth: usize) -> Self {
        let inner = |node| Self::of_node(node, depth + 1);
        let data = match node.literal_shape() {
            _ if depth >= super::MAX_VALUE_DEPTH => Data::Unknown,
            Shape::Absent | Shape::Null => Data::Null,
            Shape::Unknown => Data::Unknown,
            Shape::Bool(value) => Data::Bool(value),
            Shape::Int(value) => Data::Number(value as f64),
            Shape::Float(value) => Data::Number(value),
            Shape::Text(text) if text.strip_prefix(HOLE) == Some("") => Data::Unknown,
            Shape::Text(text) | Shape::Partial(text) => Data::text(text),
            Shape::List => Data::list(node.items().map(inner).collect()),
            Shape::Map => {
                let entries = node.entries().filter_map(|(key, value)| Some((key.written()?.to_owned(), inner(value))));
                let entries: BTreeMap<_, _> = entries.collect();
                let is_open = node.is_open() || entries.keys().any(|key| key.contains(HOLE));
                Data::map(entries, if is_open { Keys::Open } else { Keys::Closed })
            }
        };
        data.at(&node.place())
    }
}
