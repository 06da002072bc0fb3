//! The way to a field, as the tables write it.

use serde::Deserialize;

use crate::syntax::{Node, Shape, Truth};

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub(super) struct Field(Vec<Step>);

#[derive(Debug)]
enum Step {
    /// Any of these keys.
    Keys(Vec<String>),
    /// Any number of keys, but for parts that are switched off.
    AnyDepth,
}

impl From<String> for Field {
    fn from(written: String) -> Self {
        let step = |step: &str| match step {
            "**" => Step::AnyDepth,
            _ => Step::Keys(step.split('|').map(|key| key.replace('\0', ".")).collect()),
        };
        Self(written.replace("\\.", "\0").split('.').map(step).collect())
    }
}

/// A value that a [`Field`] leads to. It may be unknown, and is never absent.
#[derive(Clone, Copy)]
pub(super) struct Reached<'a> {
    /// The map that it is in.
    pub(super) holder: Node<'a>,
    pub(super) value: Node<'a>,
}

impl Field {
    pub(super) fn reach<'a>(&self, top: Node<'a>) -> Vec<Reached<'a>> {
        let mut found = Vec::new();
        follow(&self.0, Reached { holder: top, value: top }, &mut found);
        found
    }

    pub(super) fn values<'a>(&self, top: Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.reach(top).into_iter().map(|reached| reached.value)
    }
}

fn follow<'a>(steps: &[Step], at: Reached<'a>, found: &mut Vec<Reached<'a>>) {
    let node = at.value;
    let inner = |value| Reached { holder: node, value };
    match (node.literal_shape(), steps) {
        (Shape::Absent | Shape::Null, _) => {}
        (Shape::List, _) => node.items().for_each(|value| follow(steps, Reached { value, ..at }, found)),
        (_, []) => found.push(at),
        (_, [Step::Keys(keys), rest @ ..]) => keys.iter().for_each(|key| follow(rest, inner(node.get(key)), found)),
        (Shape::Map, [Step::AnyDepth, rest @ ..]) if node.get("enabled").bool() != Some(false) => {
            follow(rest, at, found);
            node.entries().for_each(|(_, value)| follow(steps, inner(value), found));
        }
        _ => {}
    }
}

/// `FIELD` holds if the field is set, and `FIELD: VALUE` if it has that value.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub(super) struct Condition {
    field: Field,
    value: Option<String>,
}

impl From<String> for Condition {
    fn from(written: String) -> Self {
        match written.split_once(": ") {
            Some((field, value)) => Self { field: field.to_owned().into(), value: Some(value.to_owned()) },
            None => Self { field: written.into(), value: None },
        }
    }
}

impl Condition {
    pub(super) fn holds(&self, top: Node<'_>) -> Truth {
        Truth::any(self.field.values(top).map(|found| match &self.value {
            Some(value) => found.is(value),
            None if found.is_set() => Truth::Yes,
            None => Truth::Unknown,
        }))
    }

    pub(super) fn any(conditions: &[Self], top: Node<'_>) -> Truth {
        Truth::any(conditions.iter().map(|condition| condition.holds(top)))
    }
}
