//! Owned values: a node of a parsed file, or one that a front end built, which may refer to others.

use std::sync::Arc;

use super::node::Repr;
use super::{Dialect, File, Node, Place};

#[derive(Debug)]
pub(super) enum Content {
    Unknown,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Box<str>),
    List(Vec<Value>),
    /// Keys are distinct. An open map may have further, unknown ones.
    Map {
        entries: Vec<(Value, Value)>,
        open: bool,
    },
    /// Another value, in a new place.
    Moved(Value),
}

#[derive(Debug)]
pub(super) struct Built {
    pub(super) content: Content,
    pub(super) place: Place,
}

#[derive(Clone, Debug)]
pub(super) enum Owned {
    Parsed { file: Arc<File>, index: u32, dialect: Dialect },
    Built(Arc<Built>),
}

/// Cheap to clone. A change makes a new value that shares all that is unchanged. Read it through [`Value::node`].
///
/// Whoever builds one keeps it within [`super::MAX_DEPTH`].
#[derive(Clone, Debug)]
pub(crate) struct Value(pub(super) Owned);

impl Value {
    fn built(content: Content, place: Place) -> Self {
        Self(Owned::Built(Arc::new(Built { content, place })))
    }

    pub(crate) fn unknown(place: Place) -> Self {
        Self::built(Content::Unknown, place)
    }

    pub(crate) fn null(place: Place) -> Self {
        Self::built(Content::Null, place)
    }

    pub(crate) fn bool(value: bool, place: Place) -> Self {
        Self::built(Content::Bool(value), place)
    }

    pub(crate) fn int(value: i64, place: Place) -> Self {
        Self::built(Content::Int(value), place)
    }

    pub(crate) fn float(value: f64, place: Place) -> Self {
        Self::built(Content::Float(value), place)
    }

    /// Put [`super::HOLE`] for each part that is unknown.
    pub(crate) fn text(text: impl Into<Box<str>>, place: Place) -> Self {
        Self::built(Content::Text(text.into()), place)
    }

    pub(crate) fn list(items: Vec<Self>, place: Place) -> Self {
        Self::built(Content::List(items), place)
    }

    /// The keys must be distinct. `open` says that there may be further, unknown ones.
    pub(crate) fn map(entries: Vec<(Self, Self)>, open: bool, place: Place) -> Self {
        Self::built(Content::Map { entries, open }, place)
    }

    pub(crate) fn node(&self) -> Node<'_> {
        match &self.0 {
            Owned::Parsed { file, index, dialect } => Node::parsed(file, *index, *dialect),
            Owned::Built(built) => Node::new(Repr::Built(built)),
        }
    }

    /// The same value in another place. What is inside it keeps its own places.
    #[must_use]
    pub(crate) fn placed(&self, place: Place) -> Self {
        Self::built(Content::Moved(self.node().unmoved().to_value()), place)
    }

    /// This map with the field at `path` set, or with `None` removed. Maps on the way are made if they are missing.
    #[must_use]
    pub(crate) fn with(&self, path: &[&str], value: Option<Self>) -> Self {
        let node = self.node();
        let Some((&name, deeper)) = path.split_first() else { return value.unwrap_or_else(|| self.clone()) };
        if node.is_unknown() || (value.is_none() && node.get(name).is_missing()) {
            return self.clone();
        }
        let value = if deeper.is_empty() { value } else { Some(node.get(name).to_value().with(deeper, value)) };
        let mut entries: Vec<_> = node.entries().map(|(key, value)| (key.to_value(), value.to_value())).collect();
        match (entries.iter().position(|(key, _)| key.node().written() == Some(name)), value) {
            (Some(at), Some(value)) => entries[at].1 = value,
            (Some(at), None) => drop(entries.remove(at)),
            (None, Some(value)) => entries.push((Self::text(name, value.node().place()), value)),
            (None, None) => {}
        }
        Self::map(entries, node.is_open(), node.place())
    }
}
