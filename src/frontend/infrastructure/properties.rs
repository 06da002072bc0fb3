//! Reading an AWS resource in any tool's spelling.

use std::str::FromStr;

use crate::syntax::{Fact, Node, Shape, Value};

/// Keys match whatever their case and underscores: `ScalingConfig`, `scalingConfig`, `scaling_config`.
#[derive(Clone, Copy)]
pub(super) struct Properties<'a>(pub(super) Node<'a>);

fn is_spelling_of(key: &str, name: &str) -> bool {
    key.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase()).eq(name.to_ascii_lowercase().bytes())
}

impl<'a> Properties<'a> {
    /// Follows keys that are separated by dots. `a|b` is whichever of the two is there.
    pub(super) fn at(self, path: &str) -> Self {
        path.split('.').fold(self, |Self(node), names| {
            // Terraform's nested block is a list, even where there can be only one.
            let map = node.items().next().unwrap_or(node);
            let is_wanted = |key: &str| names.split('|').any(|name| is_spelling_of(key, name));
            let found = map.entries().find(|(key, value)| key.written().is_some_and(is_wanted) && !value.is_absent());
            Self(found.map_or_else(|| map.get(names), |(_, value)| value))
        })
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.0.items().map(Self)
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
