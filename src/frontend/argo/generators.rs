//! The generators of an ApplicationSet (`applicationset/generators` of argoproj/argo-cd).

use std::collections::HashMap;

use super::git_generator;
use super::parameters::{self, lookup, map_of, may_overlay, overlay};
use super::templating::Templating;
use crate::finding::Findings;
use crate::frontend::walk::Walk;
use crate::model::Selector;
use crate::syntax::{Dialect, Node, Shape, Truth, Value};

pub(super) const MAX_APPLICATIONS: usize = 10_000;
/// Of all generators of a set, with those that a selector drops. A matrix runs its second generator many times.
const MAX_RESULTS: usize = 10 * MAX_APPLICATIONS;
/// Argo CD's own schema allows a matrix or a merge within one other, and no more.
const MAX_NESTING: usize = 2;

pub(super) struct Generation<'g, 'w> {
    pub(super) walk: &'g mut Walk<'w>,
    pub(super) templating: Templating,
    pub(super) findings: Findings,
    /// There are more results than are followed.
    pub(super) is_cut: bool,
    /// How many results there have been so far.
    pub(super) results: usize,
}

impl Generation<'_, '_> {
    /// The parameters of each result.
    pub(super) fn generate(&mut self, generator: Node<'_>) -> Vec<Value> {
        self.nested(generator, Node::unset(), 0)
    }

    /// `outer` are the parameters of the generator before it in a matrix.
    fn nested(&mut self, generator: Node<'_>, outer: Node<'_>, depth: usize) -> Vec<Value> {
        let unknown = || vec![parameters::unknown(generator.place())];
        let Some((kind, fields)) = generator.entries().find(|(key, _)| key.str() != Some("selector")) else {
            return unknown();
        };
        let results = match kind.str() {
            Some("list") => self.list(fields),
            Some("git") => git_generator::generate(self.walk, fields, self.templating.is_go(), &mut self.findings)
                .unwrap_or_else(unknown),
            Some("clusters") => vec![any_cluster(fields)],
            Some("matrix") if depth < MAX_NESTING => self.matrix(fields, outer, depth + 1).unwrap_or_else(unknown),
            Some("merge") if depth < MAX_NESTING => self.merge(fields, outer, depth + 1),
            _ => unknown(),
        };
        self.results += results.len().max(1);
        let mut selected = Vec::new();
        for result in results {
            let result = self.with_values(result, outer, fields.get("values"));
            let result = if self.templating.is_go() { result } else { parameters::flattened(result.node()) };
            if !selects(generator.get("selector"), result.node()).is_no() {
                selected.push(result);
            }
        }
        selected
    }

    /// A generator's `values` may use its other parameters, and the outer ones.
    fn with_values(&mut self, result: Value, outer: Node<'_>, values: Node<'_>) -> Value {
        if values.is_absent() {
            return result;
        }
        result.with(&["values"], Some(self.templating.fill(values, overlay(outer, result.node()).node())))
    }

    fn list(&mut self, fields: Node<'_>) -> Vec<Value> {
        let elements = fields.get("elements");
        if !self.templating.is_go() {
            elements.items().for_each(|element| self.check_texts(element));
        }
        let mut results: Vec<_> = elements.items().map(Node::to_value).collect();
        let text = fields.get("elementsYaml");
        let parsed = text.embedded().filter(|file| file.faults.is_empty());
        let list = parsed.as_ref().and_then(|file| file.documents(Dialect::Kubectl).next());
        match list.filter(|list| list.shape() == Shape::List) {
            Some(list) => results.extend(list.items().map(Node::to_value)),
            None if text.is_unknown() || elements.is_unknown() => results.push(parameters::unknown(fields.place())),
            None => {}
        }
        results
    }

    fn check_texts(&mut self, element: Node<'_>) {
        let own = element.entries().filter(|(key, _)| key.str() != Some("values"));
        for (key, value) in own.chain(element.get("values").entries()) {
            if matches!(value.shape(), Shape::Bool(_) | Shape::Int(_) | Shape::Float(_) | Shape::List | Shape::Map) {
                let message = format!(
                    "`{}` is no string: without `goTemplate` the generator fails with `error parsing value as string`",
                    key.written().unwrap_or_default()
                );
                let help = "write it as a string in quotes, or use `goTemplate: true`";
                self.findings.under("wrong-type").error(value.key_place(), message).help(help);
            }
        }
    }

    /// Each result of the first generator with each of the second, which may use the first one's parameters.
    fn matrix(&mut self, fields: Node<'_>, outer: Node<'_>, depth: usize) -> Option<Vec<Value>> {
        let mut generators = fields.get("generators").items();
        let (first, second) = generators.next().zip(generators.next())?;
        let mut results = Vec::new();
        for one in self.nested(first, outer, depth) {
            if self.results > MAX_RESULTS {
                self.is_cut = true;
                break;
            }
            let second = self.interpolated(second, one.node());
            for other in self.nested(second.node(), one.node(), depth) {
                if results.len() == MAX_APPLICATIONS {
                    self.is_cut = true;
                    return Some(results);
                }
                if !self.templating.is_go() {
                    self.check_agreement(one.node(), other.node());
                }
                results.push(overlay(other.node(), one.node()));
            }
        }
        Some(results)
    }

    /// Its `values` and its `template` are filled in later, with its own parameters.
    fn interpolated(&mut self, generator: Node<'_>, parameters: Node<'_>) -> Value {
        let open = overlay(parameters, parameters::unknown(parameters.place()).node());
        let filled = generator.with_values(|_, fields| {
            fields.with_values(|key, field| {
                (!matches!(key, "values" | "template")).then(|| self.templating.fill(field, open.node()))
            })
        });
        filled.unwrap_or_else(|| generator.to_value())
    }

    fn check_agreement(&mut self, one: Node<'_>, other: Node<'_>) {
        let differs = |(key, value): &(Node<'_>, Node<'_>)| {
            let others = key.str().and_then(|name| other.get(name).scalar());
            value.scalar().zip(others).is_some_and(|(own, others)| own != others)
        };
        if let Some((key, value)) = one.entries().find(differs) {
            let name = key.written().unwrap_or_default();
            let message = format!(
                "both generators of the matrix set `{name}`, to different values: without `goTemplate` it fails with `found duplicate key`"
            );
            self.findings
                .under("conflicting-fields")
                .error(other.get(name).place(), message)
                .related(value.place(), "the other one")
                .help("rename one; a `git` generator takes a `pathParamPrefix`");
        }
    }

    /// The results of the first generator, each under those of the others that have the same `mergeKeys`.
    fn merge(&mut self, fields: Node<'_>, outer: Node<'_>, depth: usize) -> Vec<Value> {
        let key_of = |result: &Value| -> Option<Vec<String>> {
            let part = |key: Node<'_>| {
                let value = lookup(result.node(), key.str()?);
                if value.is_absent() { Some(String::new()) } else { value.scalar().map(String::from) }
            };
            fields.get("mergeKeys").items().map(part).collect()
        };
        let mut generators = fields.get("generators").items();
        let mut results = generators.next().map(|first| self.nested(first, outer, depth)).unwrap_or_default();
        for generator in generators {
            let mut keyed = HashMap::new();
            // All that a result may get: from the overrides with unknown keys, and from any at all.
            let mut from_unkeyed = map_of::<&str>([], &generator.place());
            let mut from_any = from_unkeyed.clone();
            for over in self.nested(generator, outer, depth) {
                from_any = may_overlay(from_any.node(), over.node());
                match key_of(&over) {
                    Some(key) => _ = keyed.insert(key, over),
                    None => from_unkeyed = may_overlay(from_unkeyed.node(), over.node()),
                }
            }
            for result in &mut results {
                *result = match key_of(result).map(|key| keyed.get(&key)) {
                    Some(Some(over)) => overlay(result.node(), over.node()),
                    Some(None) => may_overlay(result.node(), from_unkeyed.node()),
                    None => may_overlay(result.node(), from_any.node()),
                };
            }
        }
        results
    }
}

/// Argo CD's own secrets say which clusters there are.
fn any_cluster(fields: Node<'_>) -> Value {
    let place = fields.key_place();
    let names = ["name", "nameNormalized", "server", "project", "metadata", "clusters"];
    map_of(names.map(|name| (name, Value::unknown(place.clone()))), &place)
}

/// A generator's `selector` reads the parameters as labels, by their dotted names.
fn selects(selector: Node<'_>, parameters: Node<'_>) -> Truth {
    if selector.is_absent() {
        return Truth::Yes;
    }
    let in_expressions = selector.get("matchExpressions").items().map(|expression| expression.get("key"));
    let names = selector.get("matchLabels").entries().map(|(key, _)| key).chain(in_expressions);
    let mut labels = map_of::<&str>([], &selector.place());
    for name in names.filter_map(Node::written) {
        let value = lookup(parameters, name);
        if !value.is_missing() {
            let text = value.scalar().map(|text| Value::text(text, value.place()));
            labels = labels.with(&[name], Some(text.unwrap_or_else(|| Value::unknown(value.place()))));
        }
    }
    Selector::of_label_selector(selector).matches(labels.node())
}
