//! A `module` block that its module refuses: for an argument too many or too few, or a `source` that leads nowhere.

use std::collections::BTreeSet;

use super::advice;
use crate::finding::{Findings, Severity};
use crate::frontend::terraform::source::calls::{Call, Origin};
use crate::frontend::terraform::source::files;
use crate::frontend::terraform::source::interface::{Absence, INPUTS, Names};
use crate::project::Project;
use crate::source::Reference;
use crate::syntax::hcl::Block;

const RULE: &str = "module-argument-refused";
/// The arguments that Terraform itself reads.
pub(super) const META: [&str; 6] = ["source", "version", "count", "for_each", "providers", "depends_on"];

/// The inputs of a module, as its source or the table has them.
pub(super) struct Inputs<'a> {
    callee: &'a Call<'a>,
    pub(super) names: BTreeSet<&'a str>,
    /// How a message names the module.
    pub(super) title: String,
}

impl<'a> Inputs<'a> {
    /// `None` if they are not known.
    pub(super) fn of(callee: &'a Call<'a>) -> Option<Self> {
        let (names, title) = match (&callee.origin, &callee.interface) {
            (Origin::Folder(_), _) if !callee.module.is_incomplete => {
                (callee.module.variables.keys().map(String::as_str).collect(), "the module".to_owned())
            }
            (_, Some(interface)) => (interface.names(INPUTS), interface.title()),
            _ => return None,
        };
        Some(Self { callee, names, title })
    }

    /// `None` if the module has this input, or may.
    pub(super) fn lack(&self, name: &str) -> Option<Absence> {
        if self.names.contains(name) {
            return None;
        }
        let is_slip = || advice::meant(name, &self.names).is_some();
        let listed = self.callee.interface.as_ref().and_then(|interface| interface.lacks(INPUTS, name, is_slip));
        match self.callee.origin {
            Origin::Folder(_) => {
                Some(Absence { is_certain: true, history: listed.and_then(|absence| absence.history) })
            }
            _ => listed,
        }
    }

    fn is_required(&self, name: &str) -> bool {
        match (&self.callee.origin, &self.callee.interface) {
            (Origin::Folder(_), _) => {
                self.callee.module.variables.get(name).is_some_and(|block| block.body.get("default").is_none())
            }
            (_, interface) => interface.as_ref().is_some_and(|interface| interface.always_has(Names::Required, name)),
        }
    }
}

pub(super) fn check(project: &Project, caller: &Call<'_>, callee: &Call<'_>, findings: &mut Findings) {
    check_source(project, caller, callee, findings);
    let Some(((_, block), inputs)) = callee.caller.zip(Inputs::of(callee)) else { return };
    let mut given: BTreeSet<_> = block.body.attributes.iter().map(|argument| argument.name.as_str()).collect();
    for argument in block.body.attributes.iter().filter(|argument| !META.contains(&argument.name.as_str())) {
        let name = &argument.name;
        let Some(absence) = inputs.lack(name) else { continue };
        let condition = if absence.is_certain { "" } else { ", unless another release is installed" };
        let history = absence.history.map(|history| format!(" ({history})")).unwrap_or_default();
        let message = format!(
            "{} has no input `{name}`{history}: Terraform stops with `Unsupported argument`{condition}",
            inputs.title
        );
        let place = advice::name_place(name, &argument.value.place);
        let finding = findings.under(RULE).report(Severity::error_if(absence.is_certain), place.clone(), message);
        if let Some(version) = block.body.get("version") {
            finding.related(version.place.clone(), "picks the release");
        }
        // The input that is meant is not missing as well.
        let meant = advice::meant(name, &inputs.names).filter(|meant| given.insert(meant));
        advice::advise(
            finding,
            &place,
            name,
            meant,
            "remove it, or see the module's upgrade guide for what has taken its place",
        );
    }
    // A file that is not read may override the block.
    if !caller.module.is_incomplete {
        check_required(block, &inputs, &given, findings);
    }
}

fn check_required(block: &Block, inputs: &Inputs<'_>, given: &BTreeSet<&str>, findings: &mut Findings) {
    let missing: Vec<_> = inputs.names.difference(given).copied().filter(|name| inputs.is_required(name)).collect();
    let Some(first) = missing.first() else { return };
    let message =
        format!("{} needs `{}`: Terraform stops with `Missing required argument`", inputs.title, missing.join("`, `"));
    let finding = findings.under(RULE).error(block.header.clone(), message);
    if let Some(variable) = inputs.callee.module.variables.get(*first).filter(|_| inputs.callee.stands_for().is_none())
    {
        finding.related(variable.header.clone(), "has no default");
    }
    finding.help("set it in this block");
}

pub(super) fn check_source(project: &Project, caller: &Call<'_>, callee: &Call<'_>, findings: &mut Findings) {
    let Some(written) = callee.caller.and_then(|(_, block)| block.body.get("source")) else { return };
    let (Some(source), Origin::Folder(folder)) = (written.literal(), &caller.origin) else { return };
    if let Some((address, (revision, inner))) =
        source.split_once("?ref=").and_then(|(address, rest)| Some((address, rest.split_once("//")?)))
    {
        let message = format!(
            "`//{inner}` stands after `?ref=`, so it is taken for part of the revision: `terraform init` fails"
        );
        findings
            .under(RULE)
            .error(written.place.clone(), message)
            .help(format!("write `{address}//{inner}?ref={revision}`"));
    }
    if let Some(Reference::Local(path)) = Reference::module(source, "", folder)
        && files::is_surely_absent(project, &path)
    {
        files::report_absent(project, &path, &written.place, "there is no module to load", findings);
    }
}
