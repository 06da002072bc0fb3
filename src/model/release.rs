//! A Helm chart as something installs it.

use std::collections::HashMap;

use super::Slot;
use crate::syntax::{Node, Place, Shape, Value};

/// The values may be unknown, and are null where they are not given.
#[derive(Clone, Debug)]
pub(crate) struct Release {
    /// The head of whatever installs it.
    pub(crate) place: Place,
    /// How a finding names it: `HelmRelease/api`.
    pub(crate) label: String,
    pub(crate) name: Value,
    /// The chart's name, with no repository before it.
    pub(crate) chart: Value,
    /// A version or a range.
    pub(crate) version: Value,
    pub(crate) repository: Value,
    pub(crate) namespace: Value,
    /// All that the user supplies, merged; the chart's defaults are not among them.
    pub(crate) values: Value,
    pub(crate) slot: Slot,
    /// It only possibly exists: it may be a creator, and is never a culprit.
    pub(crate) possible: bool,
    /// Its objects are among those of its scope, so nothing about it need be taken from a table.
    pub(crate) rendered: bool,
}

impl Release {
    /// Lays values over others as Helm does: maps merge, and all else replaces. What is unknown may replace any key.
    pub(crate) fn merge_values(under: Node<'_>, over: Node<'_>) -> Value {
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
}
