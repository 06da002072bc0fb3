//! References that Terraform refuses before it evaluates anything, so even inside `try` or a branch that is not taken.
//!
//! Source: `internal/terraform/evaluate_valid.go` and `internal/addrs/parse_ref.go` of hashicorp/terraform.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::advice;
use crate::finding::{Cause, Draft, Findings, Severity};
use crate::frontend::terraform::source::calls::{Call, Origin};
use crate::frontend::terraform::source::module::{Module, made_by};
use crate::frontend::terraform::source::runs::{Layout, Run, Setup};
use crate::project::{Project, Reach};
use crate::syntax::hcl::{Block, Body, Expr, Form, Step};
use crate::syntax::{HOLE, Place};

/// These take keywords, types or the names of providers, and no references.
const NOT_EXPRESSIONS: [&str; 7] = ["alias", "iterator", "on_failure", "provider", "providers", "type", "when"];
/// A module that lacks more names than these lacks a file, which something adds before the run.
const MOST_UNDEFINED: usize = 3;

/// When Terraform looks at a reference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Always,
    /// It is in the content of a `dynamic` block, which is passed over while there are no items.
    WithAnItem,
}

impl Moment {
    fn severity(self) -> Severity {
        Severity::error_if(self == Self::Always)
    }

    fn condition(self) -> &'static str {
        if self == Self::Always { "" } else { ", once its `dynamic` block has an item" }
    }
}

struct References<'a> {
    module: &'a Module,
    /// `count`, `each`, and the iterators of `dynamic` blocks.
    bound: Vec<String>,
    /// Each name that stands for nothing, and where it is used.
    undefined: BTreeMap<String, Vec<(Place, Moment)>>,
    moment: Moment,
    findings: &'a mut Findings,
}

pub(super) fn check(layout: &Layout<'_>, setup: &Setup<'_>, call: &Call<'_>, findings: &mut Findings) {
    let module = call.module;
    let mut references =
        References { module, bound: Vec::new(), undefined: BTreeMap::new(), moment: Moment::Always, findings };
    for value in module.locals.values().filter(|value| !is_json(&value.place)) {
        references.expr(value);
    }
    for blocks in [&module.resources, &module.calls, &module.outputs, &module.providers] {
        blocks.values().filter(|block| !is_json(&block.header)).for_each(|block| references.top_level(block));
    }
    let undefined = references.undefined;
    let Origin::Folder(folder) = call.origin else { return };
    let Some((first, _)) = undefined.values().flatten().next() else { return };
    if module.is_incomplete || may_gain_files(layout, setup, call, folder) {
        return;
    }
    if undefined.len() > MOST_UNDEFINED {
        let remedy = "add the files that declare them before ekslint runs, or list the folder under `exclude`";
        return findings.unchecked(
            first,
            Cause::NotCheckedOut,
            "a module with many names that nothing declares",
            remedy,
        );
    }
    for (name, mut places) in undefined {
        places.sort_by_key(|&(_, moment)| moment);
        report_undefined(module, &name, &places, findings);
    }
}

/// In JSON, a nested block cannot be told from an argument.
fn is_json(place: &Place) -> bool {
    place.path().is_some_and(|path| path.extension().is_some_and(|extension| extension == "json"))
}

/// Whether the files that are read may be only some of those that Terraform is run with.
fn may_gain_files(layout: &Layout<'_>, setup: &Setup<'_>, call: &Call<'_>, folder: &Path) -> bool {
    let project = layout.project;
    let module = call.module;
    let is_plain_root = call.caller.is_none() && !matches!(setup.run, Run::Unit(_));
    // With none of these it may be a snippet.
    let is_whole = module.has_settings || !module.providers.is_empty() || !module.variables.is_empty();
    let is_part_of_another =
        || layout.units.may_apply(folder) || module.files.iter().any(|file| layout.modules.is_linked_to(file));
    let mut unseen = project.absent.keys().chain(&project.excluded);
    project.extent.reach == Reach::Named
        || (is_plain_root && (!is_whole || is_part_of_another()))
        || matches!(setup.run, Run::Unit(unit) if layout.units.working_copy(unit).has_hooks)
        || unseen.any(|file| file.parent() == Some(folder) && file.extension().is_some_and(|ending| ending == "tf"))
        || ignores_sources(project, folder)
}

/// Whether a `.gitignore` keeps `.tf` files that may declare something out of the walk.
fn ignores_sources(project: &Project, folder: &Path) -> bool {
    let is_source = |line: &str| {
        line.ends_with(".tf")
            && !line.starts_with(['#', '!'])
            && !line.ends_with("override.tf")
            && !line.contains("backend")
    };
    let files = folder.ancestors().filter_map(|above| project.entry(&above.join(".gitignore")).ok());
    files.filter_map(|file| project.source(&file).ok()).any(|source| source.text.lines().map(str::trim).any(is_source))
}

fn report_undefined(module: &Module, name: &str, places: &[(Place, Moment)], findings: &mut Findings) {
    /// More places than these help no reader.
    const SHOWN: usize = 8;
    let Some(((first, moment), others)) = places.split_first() else { return };
    let named = [("var", &module.variables), ("module", &module.calls)];
    let mut declared: Vec<_> =
        named.iter().flat_map(|(kind, blocks)| blocks.keys().map(move |own| format!("{kind}.{own}"))).collect();
    declared.extend(module.locals.keys().map(|own| format!("local.{own}")).chain(module.resources.keys().cloned()));
    // The same name of another kind, as in `var.name` for `local.name`, is the likeliest.
    let last = name.rsplit('.').next().unwrap_or(name);
    let mut namesakes = [format!("var.{last}"), format!("local.{last}"), format!("data.{name}")].into_iter();
    let known: BTreeSet<_> = declared.iter().map(String::as_str).collect();
    let meant =
        advice::slip_of(name, &known).or_else(|| namesakes.find_map(|other| known.get(other.as_str()).copied()));
    let (message, otherwise) = match name.split_once('.').map_or(name, |(kind, _)| kind) {
        "each" => ("`each` is used in a block with no `for_each`".to_owned(), "add `for_each`, or use another value"),
        "count" => ("`count` is used in a block with no `count`".to_owned(), "add `count`, or use another value"),
        _ if !name.contains('.') => {
            (format!("`{name}` is no reference"), "quote it if it is text, or begin it with `var.` or `local.`")
        }
        _ => (format!("nothing in this module declares `{name}`"), "declare it, or mend the name"),
    };
    let message = format!("{message}: Terraform stops before the plan{}", moment.condition());
    let finding = findings.under("undefined-reference").report(moment.severity(), first.clone(), message);
    for (other, _) in others.iter().take(SHOWN) {
        finding.related(other.clone(), "used here too");
    }
    advice::advise(finding, first, name, meant, otherwise);
}

impl References<'_> {
    fn top_level(&mut self, block: &Block) {
        let meta = [("count", "count"), ("for_each", "each")].into_iter();
        self.bound =
            meta.filter(|(argument, _)| block.body.get(argument).is_some()).map(|(_, name)| name.to_owned()).collect();
        self.body(&block.body);
    }

    fn body(&mut self, body: &Body) {
        for attribute in &body.attributes {
            let is_keyword = matches!(attribute.value.form, Form::Name(_)) || attribute.name.starts_with("provider");
            let is_type = attribute.name == "type" && matches!(attribute.value.form, Form::Call { .. });
            if !(NOT_EXPRESSIONS.contains(&attribute.name.as_str()) && (is_keyword || is_type)) {
                self.expr(&attribute.value);
            }
        }
        for block in body.blocks.iter().filter(|block| block.kind != "lifecycle") {
            let outer = self.bound.len();
            if block.kind == "dynamic" {
                self.bound.push(
                    block.body.get("iterator").and_then(Expr::dotted).unwrap_or_else(|| made_by(block).to_owned()),
                );
            }
            let moment = self.moment;
            if block.kind == "content" {
                self.moment = Moment::WithAnItem;
            }
            self.body(&block.body);
            self.moment = moment;
            self.bound.truncate(outer);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        expr.references(&mut |name, steps, place| self.reference(name, steps, place));
    }

    fn reference(&mut self, name: &str, steps: &[Step], place: &Place) {
        if self.bound.iter().any(|bound| bound == name) || name.contains(HOLE) {
            return;
        }
        let module = self.module;
        let (address, is_declared) = match (name, steps) {
            ("path" | "terraform" | "tofu" | "self" | "resource", _) => return,
            ("each" | "count", _) | (_, []) => (name.to_owned(), false),
            ("var", [Step::Attribute(own), ..]) => (format!("var.{own}"), module.variables.contains_key(own)),
            ("local", [Step::Attribute(own), ..]) => (format!("local.{own}"), module.locals.contains_key(own)),
            ("module", [Step::Attribute(own), ..]) => (format!("module.{own}"), module.calls.contains_key(own)),
            ("data" | "ephemeral", [Step::Attribute(kind), Step::Attribute(own), rest @ ..]) => {
                self.resource(format!("{name}.{kind}.{own}"), rest, place)
            }
            (_, [Step::Attribute(own), rest @ ..]) => self.resource(format!("{name}.{own}"), rest, place),
            _ => return,
        };
        if !is_declared {
            self.undefined.entry(address).or_default().push((place.clone(), self.moment));
        }
    }

    fn mismatch(&mut self, place: &Place, message: String) -> &mut Draft {
        let message = message + self.moment.condition();
        self.findings.under("instance-key-mismatch").report(self.moment.severity(), place.clone(), message)
    }

    /// Gives the address back, and whether it is declared. If it is, `rest` must fit the way that it is repeated.
    fn resource(&mut self, address: String, rest: &[Step], place: &Place) -> (String, bool) {
        let Some(block) = self.module.resources.get(&address) else { return (address, false) };
        let repeat = ["count", "for_each"].into_iter().find_map(|name| Some((name, block.body.get(name)?)));
        let is_index = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
        match (repeat, rest.first()) {
            (Some((meta, written)), Some(Step::Attribute(name))) if !is_index(name) => {
                let message = format!(
                    "{address} has `{meta}`, so `{name}` must be read from one instance: `Missing resource instance key`"
                );
                let help = match meta {
                    "count" => {
                        format!("write `{address}[0].{name}`, or `one({address}[*].{name})` if there may be none")
                    }
                    _ => format!("write `{address}[KEY].{name}`, or `values({address})[*].{name}` for all"),
                };
                let finding = self.mismatch(place, message);
                finding.related(written.place.clone(), "makes it a collection").discriminator(&address).help(help);
            }
            (None, Some(Step::Index(Expr { form: Form::Number(_) | Form::Text(_), .. })))
                if !self.module.is_incomplete =>
            {
                let message = format!(
                    "{address} has no `count` or `for_each`, so it takes no index: `Unexpected resource instance key`"
                );
                let finding = self.mismatch(place, message);
                finding
                    .related(block.header.clone(), "a single instance")
                    .discriminator(&address)
                    .help("remove the index");
            }
            _ => {}
        }
        (address, true)
    }
}
