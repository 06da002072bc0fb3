//! Changing a value, so that the result shares all that is unchanged.

use super::{Dialect, Node, Place, Shape, Value, scalar};

impl Value {
    /// What this text is if it stands without quotes.
    pub(crate) fn plain(text: &str, place: Place) -> Self {
        match scalar::resolve(text, Dialect::Kustomize) {
            Shape::Bool(value) => Self::bool(value, place),
            Shape::Int(value) => Self::int(value, place),
            Shape::Float(value) => Self::float(value, place),
            _ => Self::text(text, place),
        }
    }
}

impl<'a> Node<'a> {
    /// The list with each item that `change` gives another for. `None` if it gives none.
    pub(crate) fn with_items(self, mut change: impl FnMut(Self) -> Option<Value>) -> Option<Value> {
        let mut items: Option<Vec<Value>> = None;
        for (at, item) in self.items().enumerate() {
            if let Some(new) = change(item) {
                items.get_or_insert_with(|| self.items().map(Self::to_value).collect())[at] = new;
            }
        }
        Some(Value::list(items?, self.key_place()))
    }

    /// Likewise for the values of a map.
    pub(crate) fn with_values(self, mut change: impl FnMut(&str, Self) -> Option<Value>) -> Option<Value> {
        let mut entries: Option<Vec<(Value, Value)>> = None;
        for (at, (key, value)) in self.entries().enumerate() {
            if let Some(new) = change(key.written().unwrap_or_default(), value) {
                entries.get_or_insert_with(|| {
                    self.entries().map(|(key, value)| (key.to_value(), value.to_value())).collect()
                })[at]
                    .1 = new;
            }
        }
        Some(Value::map(entries?, self.is_open(), self.place()))
    }

    /// Whether it is at most so deep, and has at most so many nodes.
    pub(crate) fn fits(self, depth: usize, mut nodes: usize) -> bool {
        fn count(node: Node<'_>, depth: usize, left: &mut usize) -> Option<()> {
            *left = left.checked_sub(1)?;
            node.items()
                .chain(node.entries().map(|(_, value)| value))
                .try_for_each(|child| count(child, depth.checked_sub(1)?, left))
        }
        count(self, depth, &mut nodes).is_some()
    }

    /// Whether it is a string that is written in quotes.
    pub(crate) fn is_quoted(self) -> bool {
        matches!(self.literal_shape(), Shape::Text(_))
            && self.place().span().is_some_and(|span| span.text().starts_with(['"', '\'']))
    }
}
