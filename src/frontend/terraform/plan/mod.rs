//! Plans, as `terraform show -json` prints them. A plan holds secrets in clear, so no line of it is ever shown.

mod configuration;
mod links;

use std::collections::BTreeMap;

use super::language::{Data, Keys, ResourceId, Val};
use super::program::{self, Program, Resource};
use crate::finding::Cause;
use crate::frontend::{Survey, manifest};
use crate::project::{Entry, Mark};
use crate::syntax::{Block, Dialect, Node, Shape};
use configuration::Configuration;

pub(super) fn programs(survey: &mut Survey<'_>) -> Vec<Program> {
    let mut programs = Vec::new();
    for entry in survey.unclaimed_with(Mark::TerraformPlan) {
        let Ok(file) = survey.project.parse_once(entry) else { continue };
        let is_plan = |plan: &Node<'_>| {
            plan.get("format_version").is_set()
                && (plan.get("planned_values").is_set() || plan.get("resource_changes").is_set())
        };
        let plan = file.documents(Dialect::Kubectl).find(is_plan);
        let text = file.text();
        let is_broken =
            !file.faults.is_empty() && entry.extension() == "json" && text.contains("\"terraform_version\"");
        if plan.is_some() || is_broken {
            survey.claim(&entry.path);
            file.source.conceal(0..text.len());
            file.source.mark_generated();
            manifest::report_faults(&file, Dialect::Kubectl, &mut survey.findings);
            if plan.is_some_and(|plan| {
                plan.get("resource_changes").is_absent()
                    && plan.at("planned_values.root_module").entries().next().is_some()
            }) {
                survey.findings.unchecked_file(
                    &entry.path,
                    Cause::Unsupported,
                    "a plan without `resource_changes`",
                    "save all that `terraform show -json` prints",
                );
            }
            programs.extend(plan.map(|plan| program(entry, plan)));
        }
    }
    programs
}

fn program(entry: &Entry, plan: Node<'_>) -> Program {
    let mut program =
        Program { folder: entry.folder().to_owned(), inputs: vec![entry.path.clone()], ..Program::default() };
    let configuration = Configuration::read(plan, &mut program.graph);
    let mut providers = BTreeMap::new();
    for change in plan.get("resource_changes").items() {
        let Some((address, kind)) = change.get("address").written().zip(change.get("type").written()) else { continue };
        let kind = if change.get("mode").str() == Some("data") { format!("data.{kind}") } else { kind.to_owned() };
        let (name, after) = (without_keys(address), change.at("change.after"));
        let vertex = program.graph.vertex(&name);
        if configuration.hides_edges(&name, after) {
            program.graph.hide_edges(vertex);
        }
        if !program::is_read(&kind) || after.shape() != Shape::Map {
            continue;
        }
        let head = change.get("address").place();
        if let Some((head, whole)) = head.span().zip(change.place().span()) {
            head.file.source.name_block(Block { head: head.range(), end: whole.range().end, name: address.to_owned() });
        }
        let mut values = merged(after, change.at("change.after_unknown"), change.at("change.after_sensitive"), 0);
        if after.get("postrender").shape() == Shape::List {
            values = as_blocks(&values);
        }
        let provider = configuration.provider_key(&name).map(|key| {
            *providers.entry(key).or_insert_with(|| {
                program.providers.push(configuration.provider(key));
                program.providers.len() - 1
            })
        });
        let exists = change.at("change.actions").items().all(|action| matches!(action.str(), Some("no-op" | "update")));
        let address = address.to_owned();
        let resource = Resource {
            kind,
            name,
            address,
            head,
            vertex,
            values,
            provider,
            possible: false,
            exists,
            ignored: Vec::new(),
        };
        program.resources.insert(ResourceId(program.resources.len()), resource);
    }
    links::link_resources(&configuration, &mut program);
    providers.into_iter().for_each(|(key, at)| links::connect(&configuration, key, at, &mut program));
    program
}

/// `module.a["x"].b.c[0]` is of the block `module.a.b.c`.
fn without_keys(address: &str) -> String {
    static KEY: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r#"\[("([^"\\]|\\.)*"|[0-9]+)\]"#).expect("the pattern is valid")
    });
    KEY.replace_all(address, "").into_owned()
}

/// The values after the change. What is sensitive counts as unknown, so that no message quotes it.
fn merged(after: Node<'_>, unknown: Node<'_>, sensitive: Node<'_>, depth: usize) -> Val {
    /// Deeper than any provider's schema.
    const DEEPEST: usize = 64;
    let data = match after.literal_shape() {
        _ if unknown.bool() == Some(true) || depth > DEEPEST => Data::Unknown,
        _ if sensitive.bool() == Some(true) && !after.is_absent() => Data::Unknown,
        Shape::List => {
            let (mut unknown, mut sensitive) = (unknown.items(), sensitive.items());
            let mark = |mark: Option<_>| mark.unwrap_or(Node::unset());
            Data::list(
                after
                    .items()
                    .map(|item| merged(item, mark(unknown.next()), mark(sensitive.next()), depth + 1))
                    .collect(),
            )
        }
        Shape::Map => {
            let mut parts: BTreeMap<&str, [Node<'_>; 3]> = BTreeMap::new();
            for (at, map) in [after, unknown, sensitive].into_iter().enumerate() {
                for (key, value) in map.entries() {
                    parts.entry(key.written().unwrap_or_default()).or_insert([Node::unset(); 3])[at] = value;
                }
            }
            let entry = |(key, [value, unknown, sensitive]): (&str, [Node<'_>; 3])| {
                let value = merged(value, unknown, sensitive, depth + 1);
                (key.to_owned(), if value.place.span().is_some() { value } else { value.data.at(&after.place()) })
            };
            Data::map(parts.into_iter().map(entry).collect(), Keys::Closed)
        }
        _ => return Val::of_node(after, depth),
    };
    data.at(&after.place())
}

/// For a release of helm provider 2, whose lists of maps are blocks.
fn as_blocks(values: &Val) -> Val {
    values.map_parts(&|part| match &part.data {
        Data::Map(map) => part.with(Data::map(map.entries.clone(), Keys::Block)),
        _ => part,
    })
}
