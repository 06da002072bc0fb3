//! From the nodes of a YAML file to the values of a template.

use std::sync::Arc;

use super::map::Entry;
use super::{Data, Map, Origin, Rank, Text, Value, format};
use crate::syntax::{HOLE, Node, Shape};

/// How a program turns YAML into values.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    pub(crate) rank: Rank,
    /// Whole numbers stay integers. Helm reads its files by way of JSON, which makes every number a `float64`.
    pub(crate) keeps_integers: bool,
    /// Those stay integers that no file holds as such: `--set` makes them `int64`.
    pub(crate) keeps_built_integers: bool,
    /// They are defaults, and an empty string among them is left to the user.
    pub(crate) awaits_values: bool,
    /// Something fills in `${NAME}` and the like before the program sees them, so they are unknown.
    pub(crate) has_placeholders: bool,
}

impl Reading {
    pub(crate) fn value(self, node: Node<'_>) -> Value {
        self.value_with(node, &|node| Origin::of_node(node, self.rank))
    }

    pub(super) fn value_with(self, node: Node<'_>, origin_of: &dyn Fn(Node<'_>) -> Origin) -> Value {
        let value = match node.literal_shape() {
            Shape::Absent | Shape::Null => Value::default(),
            Shape::Unknown => Value::unknown(),
            Shape::Bool(value) => value.into(),
            Shape::Int(value) if self.keeps_integers => Data::Int(value).into(),
            Shape::Int(value) if self.keeps_built_integers && node.range().is_none() => Data::Int64(value).into(),
            Shape::Int(value) => Data::Float(value as f64).into(),
            Shape::Float(value) => Data::Float(value).into(),
            Shape::Text(text) | Shape::Partial(text) => self.string(node, text),
            Shape::List => Value::list(node.items().map(|item| self.value_with(item, origin_of)).collect()),
            Shape::Map => self.map(node, origin_of).into(),
        };
        value.with_origin(origin_of(node))
    }

    fn string(self, node: Node<'_>, written: &str) -> Value {
        let mut text = Text::from(written.to_owned());
        text.is_unfilled = self.awaits_values && written.is_empty();
        // `{{ … }}` reaches the chart as it is written, for `tpl`, and `$(NAME)` is for the kubelet.
        let may_be_filled = self.has_placeholders && !written.contains("{{") && !written.contains("$(");
        if (text.is_partial() || may_be_filled) && node.is_unknown() {
            let is_all_hole = |masked: &str| masked.chars().all(|character| character == HOLE);
            if node.masked().is_some_and(|masked| is_all_hole(&masked)) {
                return Value::unknown();
            }
            text.mark_partial();
        }
        text.into()
    }

    fn map(self, node: Node<'_>, origin_of: &dyn Fn(Node<'_>) -> Origin) -> Map {
        let map = Map::default();
        for (key, value) in node.entries() {
            let entry = Entry { key_origin: origin_of(key), value: self.value_with(value, origin_of) };
            map.insert_entry(key_name(key), entry);
        }
        // A parsed map is open only by a key such as `${NAME}`, which stands for that one key.
        if node.is_open() && node.range().is_none() {
            map.open();
        }
        map
    }
}

/// A key that YAML reads as a boolean or a number is named by that value: `yes` becomes `true`.
fn key_name(key: Node<'_>) -> Arc<str> {
    match key.literal_shape() {
        Shape::Bool(value) => value.to_string().into(),
        Shape::Int(value) => value.to_string().into(),
        Shape::Float(value) => format::shortest(value).into(),
        Shape::Unknown => HOLE.to_string().into(),
        _ => key.written().unwrap_or_default().into(),
    }
}
