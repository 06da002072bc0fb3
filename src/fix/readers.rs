//! Who else reads a value of Terraform, CloudFormation or Pulumi.
//!
//! Only the resources that are about a cluster are built, so no comparison shows that a local also counts a bucket. A
//! repair of a named value is safe only if each use of that name is one that the finding shows.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::trial::Candidate;
use crate::finding::{Edit, Finding};
use crate::syntax::hcl::{self, Body, Step};
use crate::syntax::{File, Source, Span};

/// Parses each folder once, when a repair first asks about it.
pub(super) struct Readers<'s> {
    sources: HashMap<&'s Path, Vec<&'s Arc<Source>>>,
    modules: HashMap<&'s Path, Module>,
}

#[derive(Default)]
struct Module {
    values: Vec<(Span, Holder)>,
    /// By `local.NAME` and `var.NAME`.
    uses: HashMap<String, Vec<Span>>,
}

/// What a value is written in, if that is not a resource.
#[derive(Clone)]
enum Holder {
    /// `local.NAME`, or the default of `var.NAME`.
    Own(String),
    /// `var.NAME` of a module that is called.
    Argument(String),
    Output,
}

fn is_terraform(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "tf" || ending == "tofu")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start <= b.end && b.start <= a.end
}

impl<'s> Readers<'s> {
    pub(super) fn new(terraform: &'s [Arc<Source>]) -> Self {
        let mut sources: HashMap<_, Vec<_>> = HashMap::new();
        for source in terraform {
            sources.entry(folder_of(&source.path)).or_default().push(source);
        }
        Self { sources, modules: HashMap::new() }
    }

    /// What else may read the value that a repair changes, in words.
    pub(super) fn others(&mut self, candidate: &Candidate<'_>) -> Option<String> {
        candidate.repair.edits.iter().find_map(|edit| self.of_edit(candidate.finding, edit))
    }

    fn of_edit(&mut self, finding: &Finding, edit: &Edit) -> Option<String> {
        let path = edit.source.path.as_path();
        let name = path.file_name()?.to_string_lossy();
        let shown = finding.locations().filter(|at| is_terraform(&at.path));
        let shown: BTreeSet<_> = shown.map(|at| folder_of(&at.path)).collect();
        if is_terraform(path) {
            let own = folder_of(path);
            let holds = |(span, _): &&(Span, Holder)| span.path() == path && overlap(&span.range(), &edit.range);
            return match self.module(own)?.values.iter().find(holds)?.1.clone() {
                Holder::Own(name) => self.of_name(finding, &name, [own]),
                Holder::Argument(name) => self.of_name(finding, &name, shown.into_iter().filter(|&other| other != own)),
                Holder::Output => Some("other modules may read this output".to_owned()),
            };
        }
        if name.ends_with(".tfvars") {
            let body = parse(&edit.source)?;
            let holds = |span: &Span| overlap(&span.range(), &edit.range);
            let variable = body.attributes.iter().find(|given| given.value.place.span().is_some_and(holds))?;
            // The root may be above the file, and above the module that has the fault.
            let roots = shown.into_iter().chain([path]).flat_map(Path::ancestors);
            return self.of_name(finding, &format!("var.{}", variable.name), roots.collect::<BTreeSet<_>>());
        }
        let is_in_resource = |at: usize| edit.source.block_at(at).is_some();
        let is_parameter = !is_in_resource(edit.range.start)
            && finding.locations().any(|at| at.path == path && is_in_resource(at.bytes.start));
        if is_parameter || name.ends_with(".tfvars.json") || name.ends_with(".hcl") {
            return Some("other resources may read this value".to_owned());
        }
        // A file of YAML or JSON that a local decodes.
        shown.into_iter().find_map(|folder| {
            let values = self.module(folder)?.values.iter().filter(|(span, _)| span.text().contains(&*name));
            let holders: Vec<_> = values.map(|(_, holder)| holder.clone()).collect();
            holders.into_iter().find_map(|holder| match holder {
                Holder::Own(name) => self.of_name(finding, &name, [folder]),
                Holder::Argument(_) | Holder::Output => None,
            })
        })
    }

    fn of_name<'f>(
        &mut self,
        finding: &Finding,
        name: &str,
        folders: impl IntoIterator<Item = &'f Path>,
    ) -> Option<String> {
        let is_accounted_for = |used: &Span| {
            let is_shown = finding.locations().any(|at| at.path == used.path() && overlap(&at.bytes, &used.range()));
            let goes_on = || {
                finding.locations().any(|at| is_terraform(&at.path) && folder_of(&at.path) != folder_of(used.path()))
            };
            // From another local, or from the call of a module that is read, it may go anywhere.
            let block = used.file.source.block_at(used.range().start);
            is_shown && block.is_some_and(|block| !block.name.starts_with("module.") || !goes_on())
        };
        folders.into_iter().find_map(|folder| {
            let other = self.module(folder)?.uses.get(name)?.iter().find(|used| !is_accounted_for(used))?;
            let line = other.file.source.position(other.range().start).line;
            Some(format!("`{name}` is also read at {}:{line}", other.path().file_name()?.display()))
        })
    }

    fn module(&mut self, folder: &Path) -> Option<&Module> {
        let (&folder, sources) = self.sources.get_key_value(folder)?;
        Some(self.modules.entry(folder).or_insert_with(|| {
            let mut module = Module::default();
            for body in sources.iter().filter_map(|source| parse(source)) {
                module.add_values(&body);
                module.add_uses(&body);
            }
            module
        }))
    }
}

fn parse(source: &Arc<Source>) -> Option<Body> {
    let file = File::unparsed(Arc::clone(source));
    let parser = std::thread::Builder::new().stack_size(hcl::STACK_BYTES).spawn(move || hcl::body(&file).ok());
    parser.ok()?.join().ok()?
}

impl Module {
    fn add_values(&mut self, body: &Body) {
        for block in &body.blocks {
            for attribute in &block.body.attributes {
                let holder = match (block.kind.as_str(), block.labels.first()) {
                    ("locals", _) => Holder::Own(format!("local.{}", attribute.name)),
                    ("variable", Some(name)) => Holder::Own(format!("var.{name}")),
                    ("module", _) => Holder::Argument(format!("var.{}", attribute.name)),
                    ("output", _) => Holder::Output,
                    _ => continue,
                };
                self.values.extend(attribute.value.place.span().map(|span| (span.clone(), holder)));
            }
        }
    }

    fn add_uses(&mut self, body: &Body) {
        for attribute in &body.attributes {
            attribute.value.references(&mut |start, steps, place| {
                if let ("local" | "var", Some(Step::Attribute(name))) = (start, steps.first()) {
                    self.uses.entry(format!("{start}.{name}")).or_default().extend(place.span().cloned());
                }
            });
        }
        body.blocks.iter().for_each(|block| self.add_uses(&block.body));
    }
}
