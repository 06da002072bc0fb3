//! Reading an AWS resource in any tool's spelling.

use std::str::FromStr;

use super::Links;
use crate::syntax::{Fact, HOLE, Node, Shape, Truth, Value};

/// Keys match whatever their case and underscores: `ScalingConfig`, `scalingConfig`, `scaling_config`.
#[derive(Clone, Copy)]
pub(super) struct Properties<'a>(pub(super) Node<'a>, pub(super) &'a Links);

fn is_spelling_of(key: &str, name: &str) -> bool {
    key.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase()).eq(name.to_ascii_lowercase().bytes())
}

impl<'a> Properties<'a> {
    pub(super) fn unlinked(node: Node<'a>) -> Self {
        Self(node, &Links::None)
    }

    /// Follows keys that are separated by dots. `a|b` is whichever of the two is there.
    pub(super) fn at(self, path: &str) -> Self {
        path.split('.').fold(self, |outer, names| {
            // Terraform's nested block is a list, even where there can be only one.
            let Self(map, links) = outer.items().next().unwrap_or(outer);
            let is_wanted = |key: &str| names.split('|').any(|name| is_spelling_of(key, name));
            let found = map.entries().find(|(key, value)| key.written().is_some_and(is_wanted) && !value.is_absent());
            match found {
                Some((key, value)) => Self(value, links.field(key.written().unwrap_or_default())),
                None => Self::unlinked(map.get(names)),
            }
        })
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.0.items().enumerate().map(move |(at, item)| Self(item, self.1.item(at)))
    }

    /// The items of a list, or else the value itself.
    pub(super) fn each(self) -> impl Iterator<Item = Self> {
        self.items().chain((self.0.shape() != Shape::List && !self.is_unset()).then_some(self))
    }

    /// The resource that it is an attribute of.
    pub(super) fn source(self) -> Option<usize> {
        match self.1 {
            Links::To(at) => Some(*at),
            Links::Among(sources) if let [only] = sources[..] => Some(only),
            _ => None,
        }
    }

    /// Whether it is set. An unknown value may turn out to be empty, unless it is an attribute of a resource.
    pub(super) fn is_given(self) -> Truth {
        let is_blank = |text: &str| text.chars().all(|character| character == HOLE);
        match self.0.shape() {
            _ if self.is_unset() => Truth::No,
            Shape::List => Truth::any(self.items().map(Self::is_given)),
            _ if matches!(self.1, Links::To(_) | Links::Elsewhere) => Truth::Yes,
            _ if self.0.is_unknown() && self.0.masked().is_none_or(|text| is_blank(&text)) => Truth::Unknown,
            _ => Truth::Yes,
        }
    }

    /// A text that is set, with its unknown parts masked.
    pub(super) fn masked(self) -> Option<Fact<String>> {
        let text = self.0.masked().filter(|_| !self.is_unset())?;
        Some(Fact::new(text.into_owned(), self.0.place()))
    }

    /// Left out, in any of the ways that a tool writes that.
    pub(super) fn is_unset(self) -> bool {
        match self.0.shape() {
            Shape::List => self.0.items().len() == 0,
            shape => matches!(shape, Shape::Absent | Shape::Null | Shape::Text("")),
        }
    }

    pub(super) fn fact<T: FromStr>(self) -> Option<Fact<T>> {
        self.0.fact().filter(|_| !self.is_unset())
    }

    pub(super) fn fact_or<T: FromStr>(self, default: impl Into<T>) -> Option<Fact<T>> {
        if self.is_unset() { Some(Fact::by_default(default.into())) } else { self.fact() }
    }

    /// The known items of a list.
    pub(super) fn facts<T: FromStr>(self) -> Vec<Fact<T>> {
        self.items().filter_map(Self::fact).collect()
    }

    /// CloudFormation also takes a boolean as text.
    pub(super) fn switch(self, default: bool) -> Option<Fact<bool>> {
        self.0.bool().map(|on| Fact::new(on, self.0.place())).or_else(|| self.fact_or(default))
    }

    pub(super) fn value(self) -> Option<Value> {
        (!self.is_unset()).then(|| self.0.to_value())
    }

    /// Those of the settings that are set. Each is given as its name and its path.
    pub(super) fn settings(self, paths: &[(&'static str, &str)]) -> Vec<(&'static str, Value)> {
        paths.iter().filter_map(|&(name, path)| Some((name, self.at(path).value()?))).collect()
    }

    /// A map, which CloudFormation writes as a list of `Key` and `Value`.
    pub(super) fn pairs(self) -> Value {
        if self.0.shape() != Shape::List {
            return self.0.to_value();
        }
        let mut seen = std::collections::HashSet::new();
        let known = self.items().filter(|pair| pair.at("key").0.str().is_some_and(|key| seen.insert(key)));
        let entries: Vec<_> = known.map(|pair| (pair.at("key").0.to_value(), pair.at("value").0.to_value())).collect();
        let is_open = entries.len() < self.0.items().len();
        Value::map(entries, is_open, self.0.place())
    }
}
