//! The `configuration` of a plan: references, providers, and what it leaves out.

use std::collections::{HashMap, HashSet};

use super::without_keys;
use crate::frontend::terraform::graph::{Graph, Vertex};
use crate::frontend::terraform::language::{Data, Keys, Val};
use crate::frontend::terraform::program::Provider;
use crate::syntax::{Node, Place, Shape};

pub(super) struct Configuration<'a> {
    plan: Node<'a>,
    /// Each resource's block, and the prefix of its module, by its address.
    blocks: HashMap<String, (Node<'a>, String)>,
    /// The vertex of each variable and output.
    relays: HashMap<String, Vertex>,
}

/// The addresses that some expressions refer to, each with its place. A local has none.
fn references<'a>(expressions: Node<'a>, found: &mut Vec<(Option<String>, Node<'a>)>) {
    let mut longer = "";
    for reference in expressions.get("references").items().filter(|item| item.written().is_some()) {
        // Each reference is followed by its prefixes.
        let written = reference.written().unwrap_or_default();
        let is_prefix = longer.strip_prefix(written).is_some_and(|rest| rest.starts_with(['.', '[']));
        longer = written;
        if !is_prefix {
            found.push((target(written), reference));
        }
    }
    let inner =
        expressions.entries().filter(|(key, _)| key.written() != Some("constant_value")).map(|(_, value)| value);
    inner.chain(expressions.items()).for_each(|inner| references(inner, found));
}

/// What the addresses begin with in the module that a provider is configured in.
fn prefix_of(provider: Node<'_>) -> String {
    provider.get("module_address").written().map(|module| format!("{module}.")).unwrap_or_default()
}

fn target(reference: &str) -> Option<String> {
    let reference = without_keys(reference);
    Some(match reference.split('.').collect::<Vec<_>>()[..] {
        ["local", ..] => return None,
        ["module", name, output, ..] => format!("module.{name}.output.{output}"),
        [mode @ ("data" | "ephemeral"), kind, name, ..] => format!("{mode}.{kind}.{name}"),
        [kind, name, ..] => format!("{kind}.{name}"),
        _ => reference.clone(),
    })
}

impl<'a> Configuration<'a> {
    pub(super) fn read(plan: Node<'a>, graph: &mut Graph) -> Self {
        let mut configuration = Self { plan, blocks: HashMap::new(), relays: HashMap::new() };
        configuration.module(plan.at("configuration.root_module"), "", graph);
        for (key, provider) in plan.at("configuration.provider_config").entries() {
            let vertex = graph.vertex(&format!("provider.{}", key.written().unwrap_or_default()));
            wait(graph, vertex, &prefix_of(provider), provider);
        }
        configuration
    }

    fn module(&mut self, module: Node<'a>, prefix: &str, graph: &mut Graph) {
        let (start, whole) = (format!("{prefix}start"), graph.vertex(prefix.trim_end_matches('.')));
        let inside = |graph: &mut Graph, name: &str| {
            let (address, nowhere) = (format!("{prefix}{name}"), Place::default());
            let vertex = graph.vertex(&address);
            graph.need(vertex, &start, &nowhere, true);
            graph.need(whole, &address, &nowhere, true);
            (vertex, address)
        };
        for resource in module.get("resources").items() {
            let (vertex, address) = inside(graph, resource.get("address").written().unwrap_or_default());
            wait(graph, vertex, prefix, resource);
            if let Some(key) = resource.get("provider_config_key").written() {
                graph.need(vertex, &format!("provider.{key}"), &Place::default(), false);
            }
            self.blocks.insert(address, (resource, prefix.to_owned()));
        }
        for (name, output) in module.get("outputs").entries() {
            let (vertex, address) = inside(graph, &format!("output.{}", name.written().unwrap_or_default()));
            wait(graph, vertex, prefix, output);
            self.relays.insert(address, vertex);
        }
        for (name, call) in module.get("module_calls").entries() {
            let (_, address) = inside(graph, &format!("module.{}", name.written().unwrap_or_default()));
            let begins = graph.vertex(&format!("{address}.start"));
            graph.need(begins, &start, &Place::default(), true);
            ["count_expression", "for_each_expression"]
                .iter()
                .for_each(|key| wait(graph, begins, prefix, call.get(key)));
            depend(graph, begins, prefix, call);
            for (input, expression) in call.get("expressions").entries() {
                let variable = format!("{address}.var.{}", input.written().unwrap_or_default());
                let vertex = graph.vertex(&variable);
                wait(graph, vertex, prefix, expression);
                self.relays.insert(variable, vertex);
            }
            self.module(call.get("module"), &format!("{address}."), graph);
        }
    }

    /// Whether a resource has blocks that no expression accounts for: `dynamic` ones, which a plan leaves out.
    pub(super) fn hides_edges(&self, name: &str, after: Node<'_>) -> bool {
        fn has_dynamic(after: Node<'_>, expressions: Node<'_>) -> bool {
            after.entries().any(|(key, value)| {
                let is_blocks = value.items().any(|item| item.shape() == Shape::Map);
                let written =
                    if is_blocks { expressions.get(key.written().unwrap_or_default()) } else { return false };
                written.shape() != Shape::Map
                    && (written.items().len() != value.items().len()
                        || value.items().zip(written.items()).any(|(block, written)| has_dynamic(block, written)))
            })
        }
        self.blocks.get(name).is_none_or(|(block, _)| has_dynamic(after, block.get("expressions")))
    }

    /// The resources that an argument is taken from, through variables and outputs.
    pub(super) fn sources(&self, name: &str, path: &str, graph: &Graph) -> Vec<String> {
        let Some((block, prefix)) = self.blocks.get(name) else { return Vec::new() };
        let step = |node: Node<'a>, key| node.items().next().unwrap_or(node).get(key);
        self.follow(path.split('.').fold(block.get("expressions"), step), prefix, graph)
    }

    /// The same, for an expression in the module that has this prefix.
    fn follow(&self, expression: Node<'a>, prefix: &str, graph: &Graph) -> Vec<String> {
        let mut found = Vec::new();
        references(expression, &mut found);
        let mut pending: Vec<_> =
            found.into_iter().filter_map(|(target, _)| Some(format!("{prefix}{}", target?))).collect();
        let (mut seen, mut sources) = (HashSet::new(), Vec::new());
        while let Some(address) = pending.pop() {
            match self.relays.get(&address) {
                _ if !seen.insert(address.clone()) => {}
                Some(&relay) => pending.extend(graph.needed_by(relay).map(|needed| graph.address(needed).to_owned())),
                None => sources.push(address),
            }
        }
        sources
    }

    pub(super) fn provider_key(&self, name: &str) -> Option<&'a str> {
        self.blocks.get(name)?.0.get("provider_config_key").written()
    }

    /// Of its arguments, only the region and the retries.
    pub(super) fn provider(&self, key: &str) -> Provider {
        let provider = self.plan.at("configuration.provider_config").get(key);
        let value = |name: &str| {
            let expression = provider.get("expressions").get(name);
            let mut references = expression.get("references").items();
            let variable =
                references.next().filter(|_| references.len() == 0 && provider.get("module_address").is_absent());
            let variable = variable.and_then(|reference| reference.written()?.strip_prefix("var."));
            let given = variable
                .map_or(expression.get("constant_value"), |name| self.plan.get("variables").get(name).get("value"));
            (name.to_owned(), Val::of_node(given, 0))
        };
        let text = |name| provider.get(name).written().unwrap_or_default();
        let values = Data::map(["region", "apply_retry_count"].map(value).into(), Keys::Block).at(&provider.place());
        Provider { kind: text("name").to_owned(), alias: prefix_of(provider) + text("alias"), values }
    }

    /// What one argument of a provider's connection is taken from, and where that is written.
    pub(super) fn connection(&self, key: &str, name: &str, graph: &Graph) -> (Vec<String>, Place) {
        let provider = self.plan.at("configuration.provider_config").get(key);
        let (own, nested) = (provider.get("expressions"), provider.at("expressions.kubernetes"));
        // Helm provider 3 has one expression for the whole connection.
        let expression = match nested.items().next() {
            None if nested.is_set() => nested,
            block => block.unwrap_or(own).get(name),
        };
        let place = expression.get("references").items().next().unwrap_or(expression).place();
        (self.follow(expression, &prefix_of(provider), graph), place)
    }

    /// The line that names a block, if that is of this kind.
    pub(super) fn head(&self, name: &str, kind: &str) -> Option<Place> {
        let address = self.blocks.get(name)?.0.get("address");
        (address.written()?.rsplit_once('.')?.0 == kind).then(|| address.place())
    }
}

/// Adds the edges of a block. A local is not in the plan, and may hide any.
fn wait(graph: &mut Graph, vertex: Vertex, prefix: &str, block: Node<'_>) {
    let mut found = Vec::new();
    references(block, &mut found);
    for (target, reference) in found {
        match target {
            Some(target) => graph.need(vertex, &format!("{prefix}{target}"), &reference.place(), true),
            None => graph.hide_edges(vertex),
        }
    }
    depend(graph, vertex, prefix, block);
}

fn depend(graph: &mut Graph, vertex: Vertex, prefix: &str, block: Node<'_>) {
    for item in block.get("depends_on").items() {
        match item.written().and_then(target) {
            Some(target) => graph.need(vertex, &format!("{prefix}{target}"), &item.place(), true),
            None => graph.hide_edges(vertex),
        }
    }
}
