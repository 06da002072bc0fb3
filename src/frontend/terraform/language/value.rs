//! From Terraform's values to the trees that rules read.

use super::{Data, Keys, Val, encoding};
use crate::syntax::{HOLE, Place, Value};

impl Val {
    /// `head` is the resource that it ends up in.
    pub(crate) fn to_value(&self, head: &Place) -> Value {
        let place = self.trail_to(head);
        match &self.data {
            Data::Unknown | Data::Gap | Data::Resource(_) | Data::Module(_) => Value::unknown(place),
            Data::Null => Value::null(place),
            Data::Bool(value) => Value::bool(*value, place),
            Data::Number(number) => match self.int() {
                Some(whole) => Value::int(whole, place),
                None => Value::float(*number, place),
            },
            // JSON is YAML too, so a rule that parses the string finds all that is known of it.
            Data::Text(text) if let Some(encoded) = text.encoded().filter(|_| !self.is_known()) => {
                Value::text(encoding::json(encoded).to_string(), place)
            }
            Data::Text(text) => Value::text(text.as_str(), place),
            Data::List(list) => Value::list(list.items.iter().map(|item| item.to_value(head)).collect(), place),
            Data::Map(map) => {
                let entry = |(key, value): (&String, &Self)| (value.key(key), value.to_value(head));
                let known = map.entries.iter().filter(|(key, _)| !key.contains(HOLE));
                Value::map(known.map(entry).collect(), map.keys == Keys::Open, place)
            }
        }
    }

    /// A key for it, on the line where it is used.
    pub(crate) fn key(&self, key: &str) -> Value {
        Value::text(key, self.used.as_ref().unwrap_or(&self.place).clone())
    }

    /// Its trail, and the resource that it ends up in if it is written outside that.
    pub(crate) fn trail_to(&self, head: &Place) -> Place {
        let block = |place: &Place| {
            let span = place.span()?;
            Some((span.file.source.block_at(span.range().start)?.head, std::sync::Arc::as_ptr(&span.file.source)))
        };
        let trail = if head.is_assumed() { self.trail().assumed() } else { self.trail() };
        if block(&self.place) == block(head) { trail } else { trail.via(head.clone(), "ends up here") }
    }

    /// The same value with each part of it changed, the innermost first.
    pub(crate) fn map_parts(&self, change: &impl Fn(Self) -> Self) -> Self {
        let data = match &self.data {
            Data::List(list) => {
                Data::sequence(list.items.iter().map(|item| item.map_parts(change)).collect(), list.is_set)
            }
            Data::Map(map) => Data::map(
                map.entries.iter().map(|(key, value)| (key.clone(), value.map_parts(change))).collect(),
                map.keys,
            ),
            other => other.clone(),
        };
        change(Self { given_type: self.given_type.clone(), ..self.with(data) })
    }

    /// One that is commonly overridden from outside the tree.
    pub(crate) fn assumed(&self) -> Self {
        self.map_parts(&|part| Self { place: part.place.assumed(), ..part })
    }

    /// Keeps the text that it is written with out of every report.
    pub(crate) fn conceal(&self) {
        self.items().iter().chain(self.entries().map(|(_, value)| value)).for_each(Self::conceal);
        let pieces = match &self.data {
            Data::Text(text) => {
                text.encoded().into_iter().for_each(Self::conceal);
                Some(text.places())
            }
            Data::Number(_) => None,
            // Such as `base64encode("…")`. A reference leads to a line that holds no value.
            Data::Unknown if self.used.is_none() && self.origin.is_none() => None,
            _ => return,
        };
        for span in pieces.into_iter().flatten().chain([&self.place]).filter_map(Place::span) {
            span.file.source.conceal(span.range());
        }
    }
}
