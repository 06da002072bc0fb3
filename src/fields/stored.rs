//! A value as an expression in the API server sees it: defaults filled in, zero values dropped, formats parsed.

use base64::Engine;

use super::types::{Record, Type};
use super::{Reading, Zero};
use crate::expression::{Datum, Map};
use crate::model::Quantity;
use crate::syntax::{Node, Shape};

impl Reading<'_> {
    /// With `is_judged`, the evaluator notes which of its fields it reads.
    pub(crate) fn stored(&self, node: Node<'_>, expected: &Type, is_judged: bool) -> Datum {
        let mut bare = expected.bare();
        while let Type::Either(choices) = bare {
            bare = choices.first().map_or(&Type::Any, Type::bare);
        }
        // Those of built-in kinds reach an expression as JSON.
        let is_typed = self.reader.zero_values != Zero::Unset;
        let format = if let Type::Formatted(format) = bare { format.name } else { "" };
        match (node.shape(), bare) {
            (Shape::Unknown | Shape::Partial(_), _) => Datum::UNKNOWN,
            (Shape::Absent | Shape::Null, _) => Datum::Null,
            (_, Type::Formatted(format)) if format.takes_numbers => {
                node.scalar().and_then(|text| canonical(&text)).map_or(Datum::UNKNOWN, |text| Datum::Text(text.into()))
            }
            // The walk reports it, or the applier converts it.
            (Shape::Text(_), Type::Bool | Type::Number) | (Shape::Int(_) | Shape::Bool(_), Type::Text) => {
                Datum::UNKNOWN
            }
            (Shape::Text(_), Type::Int) if matches!(expected.bare(), Type::Int) => Datum::UNKNOWN,
            (Shape::Bool(value), _) => Datum::Bool(value),
            (Shape::Int(value), Type::Number) => Datum::Float(value as f64),
            (Shape::Int(value), _) => Datum::Int(value),
            (Shape::Float(value), Type::Number) => Datum::Float(value),
            (Shape::Float(value), _) => node.int().map_or(Datum::Float(value), Datum::Int),
            (Shape::Text(text), _) => match format {
                "date-time" if is_typed => text.parse().map_or(Datum::UNKNOWN, Datum::Time),
                "any-duration" if is_typed => Datum::duration(text).unwrap_or(Datum::UNKNOWN),
                "bytes" if is_typed => {
                    base64::prelude::BASE64_STANDARD.decode(text).map_or(Datum::UNKNOWN, |raw| Datum::Bytes(raw.into()))
                }
                "date" => Datum::UNKNOWN,
                _ => text.into(),
            },
            (Shape::List, _) => {
                let expected = if let Type::List(item) = bare { item } else { &Type::Any };
                Datum::List(node.items().map(|item| self.stored(item, expected, is_judged)).collect())
            }
            (Shape::Map, Type::Record(record)) => self.stored_map(node, record, is_judged),
            (Shape::Map, _) => self.stored_map(node, &Record::default(), is_judged),
        }
    }

    fn stored_map(&self, node: Node<'_>, record: &Record, is_judged: bool) -> Datum {
        let origin = (is_judged && node.place().span().is_some()).then(|| node.to_value());
        let mut map = Map { is_open: node.is_open(), origin, ..Map::default() };
        for (key, value) in node.entries() {
            let Some(name) = key.scalar() else {
                map.is_open = true;
                continue;
            };
            let field = record.field(&name, self.version);
            let expected = field.map(|field| &field.expected).or(record.rest.as_ref()).unwrap_or(&Type::Any);
            let is_dropped = match field {
                Some(field) if self.reader.zero_values == Zero::Unset => value.is_absent() || field.is_unset_by(value),
                _ => value.is_absent() && !expected.is_nullable(),
            };
            if !is_dropped {
                map.entries.insert((&*name).into(), self.stored(value, expected, is_judged));
            }
        }
        for field in record.fields(self.version).filter(|_| !map.is_open) {
            if let Some(default) = field.default.as_ref().filter(|_| !map.entries.contains_key(&*field.name)) {
                map.entries.insert((&*field.name).into(), self.stored(default.node(), &field.expected, false));
            }
        }
        map.into()
    }
}

/// A quantity as the API server prints it: a whole number with the largest suffix of its own system.
fn canonical(text: &str) -> Option<String> {
    let Quantity(value) = text.parse().ok().filter(|_| !text.contains(['e', 'n', 'u']))?;
    let (mut digits, step, suffixes) = match text.ends_with('i') {
        true => (value, 1024.0, ["", "Ki", "Mi", "Gi", "Ti", "Pi"]),
        false => ((value * 1e6).round() / 1e3, 1000.0, ["m", "", "k", "M", "G", "T"]),
    };
    if digits.fract() != 0.0 || digits == 0.0 {
        return (digits == 0.0).then(|| "0".to_owned());
    }
    for suffix in suffixes {
        if digits % step != 0.0 {
            return Some(format!("{digits}{suffix}"));
        }
        digits /= step;
    }
    None
}
