//! The walk down a value and its type. It allocates nothing until something is wrong.

use std::collections::HashMap;
use std::fmt;

use super::demands::Subject;
use super::types::{Field, Limited, Record, Type};
use super::{Case, Reading, Response, Zero};
use crate::finding::{Cause, Findings, Severity};
use crate::syntax::{Node, Shape};

/// Placing a fault may search the map that holds it, so their number is bounded.
const MAX_FAULTS: usize = 100;

pub(super) struct Walk<'a> {
    pub(super) reading: Reading<'a>,
    pub(super) findings: &'a mut Findings,
}

/// The way from the object to a value.
#[derive(Clone, Copy)]
pub(super) struct Trail<'a> {
    above: Option<&'a Trail<'a>>,
    step: Step<'a>,
    /// The nearest record above the value that has fields of its own, and the way to it.
    pub(super) parent: Option<(&'a Record, &'a Trail<'a>)>,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Item(usize),
    /// To a key of a map, and not to its value.
    KeyItself,
}

impl<'a> Trail<'a> {
    pub(super) const ROOT: Self = Self { above: None, step: Step::Key(""), parent: None };

    pub(super) fn then(&'a self, step: Step<'a>) -> Self {
        Self { above: Some(self), step, parent: self.parent }
    }

    fn write_path(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(above) = self.above else { return Ok(()) };
        above.write_path(f)?;
        match self.step {
            // A wrong indent makes a key of a line of a secret.
            Step::Key(key) => {
                let shown = key.split_inclusive('=').next().unwrap_or(key);
                let (dot, cut) = (if above.above.is_some() { "." } else { "" }, if shown == key { "" } else { "…" });
                write!(f, "{dot}{shown}{cut}")
            }
            Step::Item(position) => write!(f, "[{position}]"),
            Step::KeyItself => Ok(()),
        }
    }
}

impl fmt::Display for Trail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.above.is_none() {
            return f.write_str("the top level");
        }
        f.write_str(if matches!(self.step, Step::KeyItself) { "a key of `" } else { "`" })?;
        self.write_path(f)?;
        f.write_str("`")
    }
}

fn has_shape(node: Node<'_>, shape: Shape<'_>, expected: &Type) -> bool {
    match (expected.bare(), shape) {
        (Type::Any, _)
        | (Type::Null, Shape::Null)
        | (Type::Bool, Shape::Bool(_))
        | (Type::Int, Shape::Int(_))
        | (Type::Number, Shape::Int(_) | Shape::Float(_))
        | (Type::Text | Type::Enum { .. } | Type::Formatted(_), Shape::Text(_))
        | (Type::List(_), Shape::List)
        | (Type::Record(_), Shape::Map) => true,
        (Type::Int, Shape::Float(_)) => node.int().is_some(),
        (Type::Formatted(format), Shape::Int(_) | Shape::Float(_)) => format.takes_numbers,
        (Type::Either(choices), _) => choices.iter().any(|choice| has_shape(node, shape, choice)),
        _ => false,
    }
}

/// Whether a scalar of another type can be turned into what is expected.
fn converts(node: Node<'_>, shape: Shape<'_>, expected: &Type) -> bool {
    let converted = match shape {
        Shape::Text(text) => text
            .parse()
            .map(Shape::Int)
            .ok()
            .or(text.parse().map(Shape::Bool).ok())
            .or(text.parse().map(Shape::Float).ok()),
        Shape::Bool(_) | Shape::Int(_) | Shape::Float(_) => Some(Shape::Text("")),
        _ => None,
    };
    converted.is_some_and(|shape| has_shape(node, shape, expected))
}

impl Walk<'_> {
    pub(super) fn value(&mut self, node: Node<'_>, expected: &Type, trail: &Trail<'_>) {
        let shape = node.literal_shape();
        if has_shape(node, shape, expected) {
            self.shaped(node, shape, expected, trail);
        } else if shape == Shape::Null {
            match (trail.step, self.reading.reader.zero_values) {
                (Step::Item(_), Zero::Judged) => self.wrong_type(node, expected, trail),
                (Step::Item(_), Zero::Unset) => self.null_item(node, expected, trail),
                (Step::Item(_), Zero::Passed) => self.empty_item(node, trail),
                _ => {}
            }
        } else if !(node.is_unknown() || (self.reading.reader.converts_scalars && converts(node, shape, expected))) {
            self.wrong_type(node, expected, trail);
        }
    }

    fn empty_item(&mut self, node: Node<'_>, trail: &Trail<'_>) {
        let message = format!("{trail} is empty: {} takes it for an item with nothing set", self.reading.reader.name);
        self.findings.under("wrong-type").warning(node.place(), message).help("fill the item in, or remove its `-`");
    }

    /// Go makes it the zero value of its type.
    fn null_item(&mut self, node: Node<'_>, expected: &Type, trail: &Trail<'_>) {
        match expected.bare() {
            Type::Record(record) => self.record(node, record, trail),
            Type::Text | Type::Enum { .. } | Type::Formatted(_) => self.shaped(node, Shape::Text(""), expected, trail),
            _ => {}
        }
    }

    /// For a value that has the shape of its type.
    fn shaped(&mut self, node: Node<'_>, shape: Shape<'_>, expected: &Type, trail: &Trail<'_>) {
        match (expected, shape) {
            (Type::Named(definition), _) => self.shaped(node, shape, definition.body(), trail),
            (Type::Either(choices), _) => {
                if let Some(choice) = choices.iter().find(|choice| has_shape(node, shape, choice)) {
                    self.shaped(node, shape, choice, trail);
                }
            }
            (_, Shape::Text("")) if self.reading.reader.zero_values == Zero::Passed => {}
            (Type::Limited(limited), _) => {
                let before = self.findings.mark();
                self.limits(node, shape, limited, trail);
                self.shaped(node, shape, &limited.inner, trail);
                if self.findings.since(before).all(|(rule, _)| matches!(rule, "crd-rule-failed" | "repeated-key")) {
                    self.validations(node, limited, trail);
                }
            }
            (Type::Enum { values, may_grow }, Shape::Text(text))
                if !values.iter().any(|value| value == text) && !node.is_unknown() =>
            {
                self.not_in_enum(node, values, *may_grow, trail);
            }
            (Type::Formatted(format), Shape::Text(text)) if !(format.form.fits)(text) && !node.is_unknown() => {
                self.invalid(node, trail, &format!("is not {}", format.form.what)).help(format.form.help);
            }
            (Type::Formatted(format), Shape::Int(..=0))
                if node.scalar().is_some_and(|text| !(format.form.fits)(&text)) =>
            {
                self.invalid(node, trail, &format!("is not {}", format.form.what)).help("write a larger number");
            }
            (Type::List(item), _) => self.items(node, item, trail),
            (Type::Record(record), _) => self.record(node, record, trail),
            (Type::Any, Shape::List) => self.items(node, expected, trail),
            (Type::Any, Shape::Map) => {
                self.repeated_keys(node);
                node.entries().for_each(|(_, value)| self.value(value, expected, trail));
            }
            _ => {}
        }
    }

    fn items(&mut self, list: Node<'_>, expected: &Type, trail: &Trail<'_>) {
        for (position, item) in list.items().enumerate() {
            self.value(item, expected, &trail.then(Step::Item(position)));
        }
    }

    fn limits(&mut self, node: Node<'_>, shape: Shape<'_>, limited: &Limited, trail: &Trail<'_>) {
        let (measure, unit) = match shape {
            Shape::Int(value) => (value as f64, ""),
            Shape::Float(value) => (value, ""),
            Shape::Text(text) => (text.chars().count() as f64, "characters"),
            Shape::List => (node.items().len() as f64, "items"),
            Shape::Map => (node.entries().count() as f64, "keys"),
            _ => return,
        };
        if !limited.bounds.contains(&measure) && !node.is_open() {
            self.out_of_bounds(node, measure, unit, &limited.bounds, trail);
        } else if let (Some(pattern), Shape::Text(text)) = (&limited.pattern, shape)
            && pattern.refuses(text)
            && !node.is_unknown()
        {
            self.invalid(node, trail, &format!("does not match `{}`", pattern.text));
        } else if let (Some(step), Shape::Int(value)) = (limited.multiple_of, shape)
            && value % step != 0
        {
            self.invalid(node, trail, &format!("is no multiple of {step}"));
        }
    }

    fn record(&mut self, map: Node<'_>, record: &Record, trail: &Trail<'_>) {
        self.repeated_keys(map);
        // The fields that unknown keys stand for. They are not also reported as missing.
        let mut meant = Vec::new();
        let (before, drops_zeros) = (self.findings.mark(), self.reading.reader.zero_values == Zero::Unset);
        for (key, value) in map.entries() {
            let name = key.written().unwrap_or_default();
            let below = trail.then(Step::Key(name));
            match (self.field(record, name), &record.rest) {
                (Some(field), _) if drops_zeros && field.is_unset_by(value) => {
                    if field.is_required {
                        self.missing_field(map, field, trail);
                    }
                }
                (Some(field), _) => {
                    self.value(value, &field.expected, &Trail { parent: Some((record, trail)), ..below })
                }
                (None, Some(rest)) => {
                    if let (Some(keys), Shape::Text(_)) = (&record.keys, key.literal_shape()) {
                        self.value(key, keys, &trail.then(Step::KeyItself));
                    }
                    self.value(value, rest, &below);
                }
                (None, None) if key.is_unknown() => {}
                (None, None) if self.findings.since(before).len() > MAX_FAULTS => return self.give_up(key),
                (None, None) => meant.extend(self.unknown_field(map, key, record, trail)),
            }
        }
        for field in record.required(self.reading.version) {
            if map.get(&field.name).is_absent() && !meant.contains(&&*field.name) {
                self.missing_field(map, field, trail);
            }
        }
        // An applier that lets an unknown field through leaves the API server to judge what remains.
        let judges_rest = matches!(self.reading.reader.unknown_field, Response::Tolerates(_))
            && (self.reading.is_exact || !meant.is_empty());
        let is_misread = |(rule, severity)| match rule {
            "unknown-field" => !judges_rest || severity == Severity::Error,
            rule => matches!(rule, "wrong-type" | "missing-field"),
        };
        let is_whole = !self.findings.since(before).any(is_misread);
        for constraint in &record.constraints {
            self.constraint(constraint, Subject { map, record, trail }, is_whole);
        }
    }

    fn give_up(&mut self, key: Node<'_>) {
        let reason = format!("the rest of a map with more than {MAX_FAULTS} faults");
        self.findings.unchecked(&key.place(), Cause::OverLimit, reason, "mend those first");
    }

    fn field<'r>(&self, record: &'r Record, name: &str) -> Option<&'r Field> {
        let Reading { reader, version, .. } = self.reading;
        record.field(name, version).or_else(|| {
            let ignores_case = record.is_lenient || reader.letter_case == Case::Ignored;
            record.fields(version).find(|field| ignores_case && field.name.eq_ignore_ascii_case(name))
        })
    }

    fn repeated_keys(&mut self, map: Node<'_>) {
        let reader = self.reading.reader;
        if !map.is_irregular() || reader.repeated_key == Response::Accepts {
            return;
        }
        let (mut seen, before) = (HashMap::new(), self.findings.mark());
        for (key, value) in map.written_entries() {
            let keys: Vec<_> = match key.is_merge() {
                false => vec![key],
                true if reader.merged_keys_repeat => {
                    value.merged().flat_map(Node::entries).map(|(key, _)| key).collect()
                }
                true => continue,
            };
            if self.findings.since(before).len() > MAX_FAULTS {
                return self.give_up(key);
            }
            for named in keys {
                if let Some(earlier) = seen.insert(named.written(), (named, key.is_merge())) {
                    self.repeated_key(earlier, (named, key.is_merge()));
                }
            }
        }
    }
}
