//! The values that templates compute with: Go's, and the unknown.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::map::Entry;
use super::{Function, Map, Origin, Text};
use crate::syntax::Truth;

/// The Go type of a list, a map or a struct.
pub(crate) struct Type {
    /// As `typeOf` gives it.
    pub(crate) name: &'static str,
    /// As `kindOf` gives it. A `struct` or a `ptr` has no other fields than its own.
    pub(crate) kind: &'static str,
    /// Each gets the value itself as its first argument.
    pub(crate) methods: &'static [Function],
}

impl Type {
    pub(crate) const DICT: &Self = &Self { name: "map[string]interface {}", kind: "map", methods: &[] };
    pub(crate) const LIST: &Self = &Self { name: "[]interface {}", kind: "slice", methods: &[] };
    pub(crate) const STRING_MAP: &Self = &Self { name: "map[string]string", kind: "map", methods: &[] };
    pub(crate) const STRINGS: &Self = &Self { name: "[]string", kind: "slice", methods: &[] };
    pub(super) const INTS: &Self = &Self { name: "[]int", kind: "slice", methods: &[] };
}

#[derive(Clone, Default)]
pub(crate) enum Data {
    /// Nil in a map or a list. Reading a field of it fails.
    #[default]
    Nil,
    /// Nil as a pipeline yields it, which is Go's zero `reflect.Value`. A field of it is no value again.
    NoValue,
    Unknown,
    Bool(bool),
    Int(i64),
    /// Go does not take it where an `int` is wanted.
    Int64(i64),
    Float(f64),
    Text(Arc<Text>),
    List(Rc<List>),
    Map(Map),
}

#[derive(Clone, Default)]
pub(crate) struct Value {
    pub(crate) data: Data,
    pub(crate) origin: Origin,
}

pub(crate) struct List {
    pub(crate) items: Vec<Value>,
    pub(crate) of_type: &'static Type,
    /// Such an item may stand for any number of items.
    pub(super) has_unknown_item: bool,
    depth: usize,
}

impl Value {
    pub(crate) fn unknown() -> Self {
        Data::Unknown.into()
    }

    pub(crate) fn list(items: Vec<Self>) -> Self {
        Self::list_of(Type::LIST, items)
    }

    pub(crate) fn list_of(of_type: &'static Type, items: Vec<Self>) -> Self {
        let depth = 1 + items.iter().map(Self::depth).max().unwrap_or(0);
        let has_unknown_item = items.iter().any(Self::is_unknown);
        Data::List(Rc::new(List { items, of_type, has_unknown_item, depth })).into()
    }

    #[must_use]
    pub(crate) fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// Its origin, which for a string that was put together is that of all its pieces.
    pub(crate) fn whole_origin(&self) -> Origin {
        match &self.data {
            Data::Text(text) if !text.runs().is_empty() => Origin::of_text(text),
            _ => self.origin.clone(),
        }
    }

    /// How deep it was nested when it was made.
    pub(super) fn depth(&self) -> usize {
        match &self.data {
            Data::List(list) => list.depth,
            Data::Map(map) => map.depth(),
            _ => 0,
        }
    }

    pub(crate) fn is_nil(&self) -> bool {
        matches!(self.data, Data::Nil | Data::NoValue)
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown)
    }

    /// Whether it is unknown, or a string with an unknown part.
    pub(crate) fn is_partial(&self) -> bool {
        self.is_unknown() || matches!(&self.data, Data::Text(text) if text.is_partial())
    }

    /// Whether it is an empty default that is left to the user.
    pub(super) fn is_unfilled(&self) -> bool {
        matches!(&self.data, Data::Text(text) if text.is_unfilled)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text.as_str()) } else { None }
    }

    pub(crate) fn as_map(&self) -> Option<&Map> {
        if let Data::Map(map) = &self.data { Some(map) } else { None }
    }

    pub(crate) fn as_list(&self) -> Option<&[Self]> {
        if let Data::List(list) = &self.data { Some(&list.items) } else { None }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        if let Data::Int(value) | Data::Int64(value) = self.data { Some(value) } else { None }
    }

    /// The string of an argument whose type has been checked.
    pub(crate) fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// Likewise its bytes, which need not be UTF-8.
    pub(crate) fn bytes(&self) -> &[u8] {
        if let Data::Text(text) = &self.data { text.as_bytes() } else { &[] }
    }

    /// Likewise for an integer.
    pub(super) fn int(&self) -> i64 {
        self.as_int().unwrap_or_default()
    }

    /// Likewise for a map.
    pub(crate) fn map(&self) -> Map {
        self.as_map().cloned().unwrap_or_default()
    }

    /// Some bytes of a string, with their origins.
    #[must_use]
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        if range == (0..self.str().len()) {
            return self.clone();
        }
        let mut part = Text::default();
        part.push_part(self, range);
        part.into()
    }

    /// As Go's `%v` prints it.
    #[must_use]
    pub(crate) fn printed(&self) -> Self {
        if self.as_str().is_some() {
            return self.clone();
        }
        let mut text = Text::default();
        text.push(self);
        text.into()
    }

    /// Whether `if` takes it.
    pub(crate) fn truth(&self) -> Truth {
        match &self.data {
            Data::Nil | Data::NoValue => Truth::No,
            Data::Unknown => Truth::Unknown,
            Data::Bool(value) => (*value).into(),
            Data::Int(value) | Data::Int64(value) => (*value != 0).into(),
            Data::Float(value) => (*value != 0.0).into(),
            Data::Text(text) if text.is_partial() && !text.has_content() => Truth::Unknown,
            Data::Text(text) => (!text.as_str().is_empty()).into(),
            Data::List(list) if !list.items.is_empty() && list.items.iter().all(Self::is_unknown) => Truth::Unknown,
            Data::List(list) => (!list.items.is_empty()).into(),
            Data::Map(map) if map.is_open() && map.len() == 1 => Truth::Unknown,
            Data::Map(map) => (map.len() > 0).into(),
        }
    }

    /// As Sprig's `typeOf` names it.
    pub(crate) fn type_name(&self) -> &'static str {
        match &self.data {
            Data::Nil | Data::NoValue | Data::Unknown => "<nil>",
            Data::Bool(_) => "bool",
            Data::Int(_) => "int",
            Data::Int64(_) => "int64",
            Data::Float(_) => "float64",
            Data::Text(_) => "string",
            Data::List(list) => list.of_type.name,
            Data::Map(map) => map.go_type().name,
        }
    }

    /// As Sprig's `kindOf` names it.
    pub(super) fn kind_name(&self) -> &'static str {
        match &self.data {
            Data::Nil | Data::NoValue => "invalid",
            Data::List(list) => list.of_type.kind,
            Data::Map(map) => map.go_type().kind,
            _ => self.type_name(),
        }
    }

    #[must_use]
    pub(crate) fn deep_copy(&self) -> Self {
        let copy = match &self.data {
            Data::Map(map) => map.deep_copy().into(),
            Data::List(list) if list.depth > 1 => {
                Self::list_of(list.of_type, list.items.iter().map(Self::deep_copy).collect())
            }
            _ => return self.clone(),
        };
        copy.with_origin(self.origin.clone())
    }

    /// Go's `reflect.DeepEqual`, for which `1` is not `1.0`.
    pub(super) fn equals(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Nil | Data::NoValue, Data::Nil | Data::NoValue) => true,
            (Data::Bool(one), Data::Bool(other)) => one == other,
            (Data::Int(one), Data::Int(other)) | (Data::Int64(one), Data::Int64(other)) => one == other,
            (Data::Float(one), Data::Float(other)) => one == other,
            (Data::Text(one), Data::Text(other)) => one.as_str() == other.as_str(),
            (Data::List(one), Data::List(other)) => {
                one.of_type.name == other.of_type.name
                    && one.items.len() == other.items.len()
                    && one.items.iter().zip(&other.items).all(|(one, other)| one.equals(other))
            }
            (Data::Map(one), Data::Map(other)) => {
                let has =
                    |(key, entry): (&Arc<str>, &Entry)| other.get(key).is_some_and(|own| own.equals(&entry.value));
                one.len() == other.len() && one.borrow().iter().all(has)
            }
            _ => false,
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, origin: Origin::default() }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Data::Bool(value).into()
    }
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        if truth == Truth::Unknown { Self::unknown() } else { truth.is_yes().into() }
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Data::Text(Arc::new(text)).into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Text::from(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Data::Map(map).into()
    }
}
