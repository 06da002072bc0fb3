//! What a CRD demands of a value beyond its structure: rules in CEL, and `oneOf` with its kin.

use std::sync::OnceLock;

use super::faults::place;
use super::types::{Limited, Pattern};
use super::walk::{Trail, Walk};
use crate::expression::{Datum, Evaluator, Expression, Halt};
use crate::finding::Cause;
use crate::syntax::{Node, Shape, Truth, Value};

pub(super) const COMBINATORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// An item of `x-kubernetes-validations`.
pub(super) struct Validation {
    written: Value,
    /// With whether it compares with the object's former state.
    parsed: OnceLock<(Expression, bool)>,
}

impl Validation {
    pub(super) fn new(written: Node<'_>) -> Self {
        Self { written: written.to_value(), parsed: OnceLock::new() }
    }
}

impl Walk<'_> {
    /// For a value whose structure is right: the API server goes no further with any other.
    pub(super) fn validations(&mut self, node: Node<'_>, limited: &Limited, trail: &Trail<'_>) {
        if let Some(schema) = limited.combined.as_ref().map(Value::node)
            && let Some(word) = COMBINATORS.into_iter().find(|word| combines(node, schema, word).is_no())
        {
            self.refused("crd-rule-failed", node, format!("{trail} does not satisfy the `{word}` of its CRD"))
                .related(schema.get(word).key_place(), "the choices")
                .help("set the fields of one of these choices");
        }
        if limited.validations.is_empty() {
            return;
        }
        let own = self.reading.stored(node, &limited.inner, true);
        for validation in &limited.validations {
            let written = validation.written.node();
            let (rule, is_transition) = validation.parsed.get_or_init(|| {
                let rule = Expression::parse(written.get("rule").written().unwrap_or_default());
                let is_transition = rule.mentions("oldSelf") && written.get("optionalOldSelf").bool() != Some(true);
                (rule, is_transition)
            });
            let mut evaluator = Evaluator::new(vec![("self", own.clone()), ("oldSelf", Datum::Optional(None))]);
            match if *is_transition { Ok(true) } else { evaluator.holds(rule) } {
                Ok(true) | Err(Halt::Unknown) => {}
                Ok(false) => self.rule_failed(node, written, &evaluator.last_read, &own, trail),
                Err(halt) => self.findings.unchecked(
                    &place(node),
                    Cause::Unsupported,
                    format!("a rule of its CRD cannot be evaluated: {halt}"),
                    "ask the cluster, with `kubectl apply --dry-run=server`",
                ),
            }
        }
    }

    fn rule_failed(
        &mut self,
        node: Node<'_>,
        rule: Node<'_>,
        last_read: &Option<Value>,
        own: &Datum,
        trail: &Trail<'_>,
    ) {
        let [source, stated, computed, path] =
            ["rule", "message", "messageExpression", "fieldPath"].map(|key| rule.get(key).written());
        let (source, computed) = (source.unwrap_or_default().trim(), computed.map(Expression::parse));
        let computed = computed.as_ref().and_then(|text| Evaluator::new(vec![("self", own.clone())]).message(text));
        let message = computed.or(stated.map(str::to_owned)).unwrap_or_else(|| format!("failed rule: {source}"));
        let at = path.map(|path| node.at(path.trim_start_matches('.'))).filter(|field| field.is_set());
        let finding = self.findings.under("crd-rule-failed");
        let finding = finding.error(place(at.unwrap_or(node)), format!("{trail} breaks a rule of its CRD: {message}"));
        if let Some(field) = last_read {
            finding.related(place(field.node()), "the rule reads this last");
        }
        finding.related(rule.get("rule").place(), "the rule").discriminator(source);
        finding.help("change the value so that the rule holds: the API server refuses it as it is");
    }
}

fn combines(node: Node<'_>, schema: Node<'_>, word: &str) -> Truth {
    let choices = schema.get(word);
    let each = choices.items().map(|choice| satisfies(node, choice));
    match word {
        _ if choices.is_absent() => Truth::Yes,
        _ if choices.is_unknown() => Truth::Unknown,
        "not" => !satisfies(node, choices),
        "allOf" => Truth::all(each),
        "anyOf" => Truth::any(each),
        _ => {
            let count = |wanted| each.clone().filter(|answer| *answer == wanted).count();
            match (count(Truth::Yes), count(Truth::Unknown)) {
                (1, 0) => Truth::Yes,
                (0, 0) | (2.., _) => Truth::No,
                _ => Truth::Unknown,
            }
        }
    }
}

fn satisfies(node: Node<'_>, schema: Node<'_>) -> Truth {
    if node.is_unknown() || schema.is_open() {
        return Truth::Unknown;
    }
    Truth::all(schema.entries().map(|(key, wanted)| match (key.written().unwrap_or_default(), node.literal_shape()) {
        ("required", Shape::Map) => Truth::all(wanted.items().map(|name| {
            let field = node.get(name.written().unwrap_or_default());
            if field.is_unknown() { Truth::Unknown } else { field.is_set().into() }
        })),
        ("properties", Shape::Map) => Truth::all(wanted.entries().map(|(name, inner)| {
            let field = node.get(name.written().unwrap_or_default());
            if field.is_absent() { Truth::Yes } else { satisfies(field, inner) }
        })),
        ("enum", Shape::Text(text)) => Truth::any(wanted.items().map(|value| value.is(text))),
        ("pattern", Shape::Text(text)) if wanted.written().is_some_and(|own| Pattern::new(own).refuses(text)) => {
            Truth::No
        }
        (word, _) if COMBINATORS.contains(&word) => combines(node, schema, word),
        _ => Truth::Unknown,
    }))
}
