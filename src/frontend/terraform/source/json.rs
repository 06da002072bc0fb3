//! Terraform's JSON syntax. Without a provider's schema, a nested block is read as an argument.

use crate::syntax::hcl::{Attribute, Block, Body, Strings, json_expression};
use crate::syntax::{Node, Shape};

pub(super) fn module(document: Node<'_>) -> Body {
    let mut blocks = Vec::new();
    for (key, value) in document.written_entries() {
        let kind = key.written().unwrap_or_default();
        let labels = match kind {
            "resource" | "data" | "ephemeral" => 2,
            "variable" | "output" | "module" | "provider" => 1,
            _ => 0,
        };
        collect(kind, Vec::new(), labels, value, &mut blocks);
    }
    Body { attributes: Vec::new(), blocks }
}

/// A `.tfvars.json` file.
pub(super) fn variables(document: Node<'_>) -> Body {
    body(document, |_| Strings::Literal)
}

fn collect(kind: &str, labels: Vec<String>, wanted: usize, node: Node<'_>, blocks: &mut Vec<Block>) {
    if node.literal_shape() == Shape::List {
        return node.items().for_each(|item| collect(kind, labels.clone(), wanted, item, blocks));
    }
    if labels.len() < wanted {
        for (key, value) in node.written_entries().filter(|(key, _)| key.written() != Some("//")) {
            let labels = labels.iter().cloned().chain(key.written().map(str::to_owned)).collect();
            collect(kind, labels, wanted, value, blocks);
        }
        return;
    }
    let strings = |name: &str| match (kind, name) {
        ("variable", "type") | ("resource" | "data" | "module" | "output", "depends_on") => Strings::Expressions,
        ("variable", _) => Strings::Literal,
        _ => Strings::Templates,
    };
    let end = node.place().span().map_or(0, |span| span.range().end);
    blocks.push(Block { kind: kind.to_owned(), labels, body: body(node, strings), header: node.key_place(), end });
}

fn body(node: Node<'_>, strings: impl Fn(&str) -> Strings) -> Body {
    let named = node.entries().filter_map(|(key, value)| Some((key.written().filter(|&name| name != "//")?, value)));
    let attribute =
        |(name, value): (&str, _)| Attribute { name: name.to_owned(), value: json_expression(value, strings(name)) };
    Body { attributes: named.map(attribute).collect(), blocks: Vec::new() }
}
