//! The type that a CRD's `openAPIV3Schema` describes. What is not known of the schema lets anything pass.

use std::collections::HashSet;

use super::types::{ALL_VERSIONS, Field, Limited, Name, Pattern, Record, Type};
use crate::syntax::Node;

impl Type {
    /// `metadata` makes the type of that field, which a CRD leaves to the API server.
    pub(crate) fn of_custom_resource(schema: Node<'_>, metadata: &dyn Fn() -> Self) -> Self {
        Conversion { metadata }.object(schema, true)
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
        // The API server puts the default in place of a null.
        match is_on(schema, "nullable") || schema.get("default").is_set() {
            true => Type::Either(vec![converted, Type::Null]),
            false => converted,
        }
    }

    fn object(&self, schema: Node<'_>, is_resource: bool) -> Type {
        let field = |name: Name, expected, is_required| Field { name, expected, is_required, versions: ALL_VERSIONS };
        let required: HashSet<_> = schema.get("required").items().filter_map(Node::str).collect();
        let properties = schema.get("properties");
        let named = properties.entries().filter_map(|(key, property)| Some((key.written()?, property)));
        let own = named.filter(|(name, _)| !(is_resource && matches!(*name, "apiVersion" | "kind" | "metadata")));
        let converted = own.map(|(name, property)| {
            let may_lack = is_on(property, "nullable") || !property.get("default").is_absent();
            field(name.to_owned().into(), self.convert(property), required.contains(name) && !may_lack)
        });
        let mut fields: Vec<_> = converted.collect();
        if is_resource {
            let head = [("apiVersion", Type::Text), ("kind", Type::Text), ("metadata", (self.metadata)())];
            fields.extend(head.map(|(name, expected)| field(name.into(), expected, false)));
        }
        let others = schema.get("additionalProperties");
        let rest = if is_on(schema, "additionalProperties") {
            Some(self.convert(others))
        } else {
            (is_on(schema, "x-kubernetes-preserve-unknown-fields") || properties.is_open()).then_some(Type::Any)
        };
        Type::Record(Box::new(Record::new(fields, rest)))
    }
}

fn text(schema: Node<'_>) -> Type {
    let values: Option<Vec<Name>> =
        schema.get("enum").items().map(|value| Some(value.scalar()?.into_owned().into())).collect();
    match values.filter(|values| !values.is_empty()) {
        Some(values) => Type::Enum { values, may_grow: true },
        None => limit(Type::Text, schema, ["minLength", "maxLength"]),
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
    if low.is_none() && high.is_none() && pattern.is_none() {
        return inner;
    }
    Type::Limited(Box::new(Limited { inner, bounds: low.unwrap_or(f64::MIN)..=high.unwrap_or(f64::MAX), pattern }))
}
