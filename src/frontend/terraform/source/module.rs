//! The blocks of one folder's files, by their names.

use std::collections::btree_map::Entry as Slot;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::json;
use crate::finding::Findings;
use crate::frontend::manifest;
use crate::project::{Entry, Mark, Project};
use crate::syntax::hcl::{self, Block, Body, Expr};
use crate::syntax::{self, Dialect, Encoding, File};

/// A file that has one of these and does not parse is not shown.
const SECRET_WORDS: [&str; 6] =
    ["kubernetes_secret", "kind: secret", "\"secret\"", "password", "secret_key", "sensitive"];

#[derive(Clone, Default)]
pub(super) struct Module {
    pub(super) variables: BTreeMap<String, Block>,
    pub(super) locals: BTreeMap<String, Expr>,
    pub(super) outputs: BTreeMap<String, Block>,
    /// By `TYPE.NAME` or `data.TYPE.NAME`.
    pub(super) resources: BTreeMap<String, Block>,
    pub(super) calls: BTreeMap<String, Block>,
    /// By `NAME` or `NAME.ALIAS`.
    pub(super) providers: BTreeMap<String, Block>,
    /// The blocks that `import` gives something that exists: `module.a.TYPE.NAME`.
    pub(super) imports: BTreeSet<String>,
    /// The `backend` or `cloud` block.
    pub(super) backend: Option<Block>,
    /// It has a `terraform` block.
    pub(super) has_settings: bool,
    pub(super) files: Vec<PathBuf>,
    /// What is wrong with their text.
    pub(super) faults: Findings,
    /// A file could not be read, so it may hold anything more.
    pub(super) is_incomplete: bool,
}

/// A file in HCL's own syntax or in JSON. `None` if it cannot be read, which is reported if it is a fault of the text.
pub(super) fn parse(
    project: &Project,
    entry: &Entry,
    of_json: fn(syntax::Node<'_>) -> Body,
    findings: &mut Findings,
) -> Option<Body> {
    let source = project.source(entry).ok().filter(|_| !entry.has(Mark::Encrypted))?;
    if entry.extension() == "json" {
        let file = project.parse(entry).ok()?;
        if matches!(source.encoding, Encoding::Utf16 | Encoding::Utf8WithBom) {
            let message = "the file has a byte order mark, which Terraform refuses in JSON: `Invalid start of value`";
            findings.under("syntax").error(file.place(0..0), message).help("save it as UTF-8 with no byte order mark");
        }
        manifest::report_faults(&file, Dialect::Kubectl, findings);
        return file.documents(Dialect::Kubectl).next().filter(|_| file.faults.is_empty()).map(of_json);
    }
    project.count_parsed(entry, 0);
    let file = File::unparsed(source);
    if let Some(fault) = hcl::encoding_fault(&file) {
        manifest::report_fault(&file, &fault, findings);
    }
    let report = |fault: syntax::Fault| {
        let text = file.text().to_ascii_lowercase();
        if SECRET_WORDS.iter().any(|word| text.contains(word)) || entry.extension() == "tfvars" {
            file.source.conceal(0..text.len());
        }
        manifest::report_fault(&file, &fault, findings);
    };
    crate::error::working_on(&entry.path, || hcl::body(&file)).map_err(report).ok()
}

fn is_override(name: &str) -> bool {
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

impl Module {
    pub(super) fn read(project: &Project, files: &[&Entry]) -> Self {
        let mut module = Self::default();
        let mut files = files.to_vec();
        files.sort_by_key(|file| is_override(file.name()));
        for file in files {
            module.files.push(file.path.clone());
            match parse(project, file, json::module, &mut module.faults) {
                Some(body) => module.add_file(file.name(), body),
                None => module.is_incomplete = true,
            }
        }
        for (name, block) in module
            .resources
            .iter()
            .map(|(name, block)| (name.clone(), block))
            .chain(module.calls.iter().map(|(name, block)| (format!("module.{name}"), block)))
        {
            if let Some(span) = block.header.span() {
                span.file.source.name_block(syntax::Block { head: span.range(), end: block.end, name });
            }
        }
        module
    }

    pub(super) fn add(&mut self, body: Body) {
        self.add_file("", body);
    }

    /// An override file is laid over a block that is there already. Terraform refuses any other repeat, and here the
    /// later block is taken, so that two alternatives are never mixed.
    pub(super) fn add_file(&mut self, file_name: &str, body: Body) {
        for block in body.blocks {
            let labels = block.labels.join(".");
            let (blocks, name) = match (block.kind.as_str(), block.labels.len()) {
                ("locals", _) => {
                    self.locals.extend(block.body.attributes.into_iter().map(|local| (local.name, local.value)));
                    continue;
                }
                ("import", _) => {
                    self.imports.extend(block.body.get("to").and_then(Expr::dotted));
                    continue;
                }
                ("terraform", _) => {
                    self.has_settings = true;
                    let backend =
                        block.body.blocks.into_iter().find(|it| matches!(it.kind.as_str(), "backend" | "cloud"));
                    self.backend = backend.or(self.backend.take());
                    continue;
                }
                ("variable", 1) => (&mut self.variables, labels),
                ("output", 1) => (&mut self.outputs, labels),
                ("module", 1) => (&mut self.calls, labels),
                ("resource", 2) => (&mut self.resources, labels),
                ("data" | "ephemeral", 2) => (&mut self.resources, format!("{}.{labels}", block.kind)),
                ("provider", 1) => match block.body.get("alias").and_then(Expr::dotted) {
                    Some(alias) => (&mut self.providers, format!("{labels}.{alias}")),
                    None => (&mut self.providers, labels),
                },
                _ => continue,
            };
            match blocks.entry(name) {
                Slot::Vacant(slot) => drop(slot.insert(block)),
                Slot::Occupied(mut slot) if is_override(file_name) => lay_over(&mut slot.get_mut().body, block.body),
                Slot::Occupied(mut slot) => drop(slot.insert(block)),
            }
        }
    }
}

/// What a nested block makes, be it `dynamic` or not.
pub(super) fn made_by(block: &Block) -> &str {
    block.labels.first().filter(|_| block.kind == "dynamic").unwrap_or(&block.kind)
}

/// An argument replaces the one of its name, and nested blocks all those of their kind.
fn lay_over(body: &mut Body, over: Body) {
    let names = over.attributes.iter().map(|attribute| attribute.name.as_str()).chain(over.blocks.iter().map(made_by));
    let replaced: std::collections::HashSet<_> = names.collect();
    body.attributes.retain(|attribute| !replaced.contains(attribute.name.as_str()));
    body.blocks.retain(|block| !replaced.contains(made_by(block)));
    body.attributes.extend(over.attributes);
    body.blocks.extend(over.blocks);
}
