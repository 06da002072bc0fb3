//! The type that a CRD's `openAPIV3Schema` describes. What is not known of the schema lets anything pass.

use std::collections::HashSet;

use super::constraint::{Constraint, Demand};
use super::format;
use super::types::{Field, Limited, Name, Pattern, Record, Type};
use super::validations::{COMBINATORS, Validation};
use crate::syntax::Node;

impl Type {
    /// `metadata` makes the type of that field, which a CRD leaves to the API server.
    pub(crate) fn of_custom_resource(schema: Node<'_>, metadata: &dyn Fn() -> Self) -> Self {
        validated(Conversion { metadata }.object(schema, true), schema)
    }
}

struct Conversion<'a> {
    metadata: &'a dyn Fn() -> Type,
}

fn is_on(schema: Node<'_>, switch: &str) -> bool {
    schema.get(switch).bool_or(false) != Some(false)
}

impl Conversion<'_> {
    fn convert(&self, schema: Node<'_>) -> Type {
        let converted = match schema.get("type").str() {
            _ if is_on(schema, "x-kubernetes-int-or-string") => {
                Type::Either(vec![limit(Type::Int, schema, ["minimum", "maximum"]), text(schema)])
            }
            Some("boolean") => Type::Bool,
            Some("integer") => limit(Type::Int, schema, ["minimum", "maximum"]),
            Some("number") => limit(Type::Number, schema, ["minimum", "maximum"]),
            Some("string") => text(schema),
            Some("array") => {
                limit(Type::List(Box::new(self.convert(schema.get("items")))), schema, ["minItems", "maxItems"])
            }
            Some("object") => {
                let object = self.object(schema, is_on(schema, "x-kubernetes-embedded-resource"));
                limit(object, schema, ["minProperties", "maxProperties"])
            }
            _ => Type::Any,
        };
        let converted = validated(converted, schema);
        match is_on(schema, "nullable") {
            true => Type::Either(vec![converted, Type::Null]),
            false => converted,
        }
    }

    fn object(&self, schema: Node<'_>, is_resource: bool) -> Type {
        let required: HashSet<_> = schema.get("required").items().filter_map(Node::str).collect();
        let properties = schema.get("properties");
        let named = properties.entries().filter_map(|(key, property)| Some((key.written()?, property)));
        let own = named.filter(|(name, _)| !(is_resource && matches!(*name, "apiVersion" | "kind" | "metadata")));
        let converted = own.map(|(name, property)| {
            let may_lack = is_on(property, "nullable") || !property.get("default").is_absent();
            // The API server drops the `status` of a new object.
            let expected = if is_resource && name == "status" { Type::Any } else { self.convert(property) };
            Field {
                is_required: required.contains(name) && !may_lack,
                default: Some(property.get("default")).filter(|own| !own.is_absent()).map(Node::to_value),
                ..Field::new(name.to_owned().into(), expected)
            }
        });
        let mut fields: Vec<_> = converted.collect();
        if is_resource {
            let head = [("apiVersion", Type::Text), ("kind", Type::Text), ("metadata", (self.metadata)())];
            fields.extend(head.map(|(name, expected)| Field::new(name.into(), expected)));
        }
        let others = schema.get("additionalProperties");
        let rest = if is_on(schema, "additionalProperties") {
            Some(self.convert(others))
        } else {
            (is_on(schema, "x-kubernetes-preserve-unknown-fields") || properties.is_open()).then_some(Type::Any)
        };
        let mut record = Record::new(fields, rest);
        record.constraints = properties.entries().filter_map(|(key, list)| uniqueness(key.str()?, list)).collect();
        Type::Record(Box::new(record))
    }
}

fn uniqueness(name: &str, list: Node<'_>) -> Option<Constraint> {
    let keys = list.get("x-kubernetes-list-map-keys").items().map(|key| Some(key.str()?.to_owned().into()));
    list.get("x-kubernetes-list-type").str().filter(|kind| matches!(*kind, "set" | "map"))?;
    Some(Constraint::always(Demand::Unique(name.to_owned().into(), keys.collect::<Option<_>>()?)))
}

fn validated(inner: Type, schema: Node<'_>) -> Type {
    let validations: Vec<_> = schema.get("x-kubernetes-validations").items().map(Validation::new).collect();
    // A default may supply a field that a choice requires.
    let has_defaults = || schema.get("properties").entries().any(|(_, own)| !own.get("default").is_absent());
    let is_combined = COMBINATORS.iter().any(|word| schema.get(word).is_set()) && !has_defaults();
    if validations.is_empty() && !is_combined {
        return inner;
    }
    let combined = is_combined.then(|| schema.to_value());
    Type::Limited(Box::new(Limited { validations, combined, ..Limited::new(inner) }))
}

fn text(schema: Node<'_>) -> Type {
    let values: Option<Vec<Name>> =
        schema.get("enum").items().map(|value| Some(value.scalar()?.into_owned().into())).collect();
    match values.filter(|values| !values.is_empty()) {
        Some(values) => Type::Enum { values, may_grow: true },
        None => {
            let format = schema.get("format").str().and_then(|name| match name {
                "byte" => format::named("bytes"),
                "duration" => format::named("any-duration"),
                "cidr" => format::named("range"),
                "ipv4" | "ipv6" => format::named("ip"),
                "date" | "date-time" | "uri" | "uuid" => format::named(name),
                _ => None,
            });
            let text = limit(format.map_or(Type::Text, Type::Formatted), schema, ["minLength", "maxLength"]);
            // The API server lets a list pass for a string that has a format.
            if schema.get("format").is_set() { Type::Either(vec![text, Type::List(Box::new(Type::Any))]) } else { text }
        }
    }
}

fn limit(inner: Type, schema: Node<'_>, [low, high]: [&str; 2]) -> Type {
    let bound = |key, exclusive, step: fn(f64) -> f64| {
        let value = schema.get(key).fact::<f64>()?.value;
        Some(if schema.get(exclusive).bool() == Some(true) { step(value) } else { value })
    };
    let (low, high) = (bound(low, "exclusiveMinimum", f64::next_up), bound(high, "exclusiveMaximum", f64::next_down));
    // A pattern's `$` and braces are its own, and no holes.
    let pattern = schema.get("pattern").written().map(Pattern::new);
    let multiple_of = schema.get("multipleOf").int().filter(|step| *step > 0);
    if low.is_none() && high.is_none() && pattern.is_none() && multiple_of.is_none() {
        return inner;
    }
    let bounds = low.unwrap_or(f64::MIN)..=high.unwrap_or(f64::MAX);
    Type::Limited(Box::new(Limited { bounds, pattern, multiple_of, ..Limited::new(inner) }))
}
