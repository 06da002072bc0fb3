//! The folder in which Terragrunt starts Terraform: the module, the unit's own files over it, and what `generate` writes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::session::{Alone, Guess, Session};
use super::{Applies, Unit, Units};
use crate::finding::{Cause, Findings};
use crate::frontend::manifest;
use crate::frontend::terraform::language::{Data, Keys, Val};
use crate::frontend::terraform::source::calls::Origin;
use crate::frontend::terraform::source::files;
use crate::frontend::terraform::source::module::Module;
use crate::frontend::terraform::source::variables::{self, Given, Setting};
use crate::syntax::hcl::{self, Body};
use crate::syntax::{HOLE, Truth};

pub(in crate::frontend::terraform::source) struct WorkingCopy {
    /// The folder of the module.
    pub(in crate::frontend::terraform::source) base: PathBuf,
    pub(in crate::frontend::terraform::source) module: Module,
    /// If the module's source is not at hand: the name of the call in `module` that stands for it.
    pub(in crate::frontend::terraform::source) wrapped: Option<String>,
    /// What comes before `inputs`.
    pub(in crate::frontend::terraform::source) given: Given,
    /// A hook or a `generate` block may write files that Terraform's functions read.
    pub(in crate::frontend::terraform::source) gains_files: bool,
    /// A hook may write any file, a `.tf` file too.
    pub(in crate::frontend::terraform::source) has_hooks: bool,
    pub(in crate::frontend::terraform::source) findings: Findings,
    pub(super) guess: Option<Guess>,
}

/// A file that a `generate` block writes.
struct Generated {
    name: String,
    contents: Val,
    /// It gives way to a file of its name.
    is_optional: bool,
}

impl WorkingCopy {
    pub(super) fn new(units: &Units<'_>, unit: &Unit) -> Self {
        let guess = guess(units, unit);
        let mut host = Alone::default();
        let mut session = Session::new(units, &unit.folder, guess.as_ref(), &mut host);
        // This finds the files that they read, and their faults.
        session.inputs(0);
        let blocks = session.generated(0);
        let generated: Option<Vec<_>> = blocks.entries().filter_map(|(_, block)| Generated::of(block)).collect();
        let is_whole = blocks.keys() == Some(Keys::Closed) && generated.is_some() && session.is_whole(0);
        let generated = generated.unwrap_or_default();

        let mut copy = Self::of_files(units, unit, &generated);
        copy.module.is_incomplete |= !is_whole;
        copy.given.add_automatic(units.project, &copy.base, &mut copy.findings);
        if copy.base != unit.folder {
            copy.given.add_automatic(units.project, &unit.folder, &mut copy.findings);
        }
        generated.iter().for_each(|file| copy.add_generated(file));
        copy.add_extra_arguments(&mut session);
        let terraform = session.merged_blocks(0, "terraform");
        copy.has_hooks =
            terraform.iter().flat_map(|(_, block)| &block.body.blocks).any(|it| it.kind.ends_with("_hook"));
        copy.gains_files |= copy.has_hooks;

        for (folder, place) in unit.dependencies.iter().filter(|(folder, _)| units.at(folder).is_none()) {
            files::report_absent(units.project, folder, place, "Terragrunt stops", &mut copy.findings);
        }
        copy.given.files.extend(session.files);
        copy.findings.append(session.findings);
        host.0.report(&mut copy.findings);
        Self { guess, ..copy }
    }

    /// The module's files and the unit's own, but for those that a generated one replaces.
    fn of_files(units: &Units<'_>, unit: &Unit, generated: &[Generated]) -> Self {
        let modules = units.modules;
        let mut findings = Findings::default();
        let (base, call) = match &unit.module {
            Applies::Source(block) => match modules.callee(Some(&unit.folder), block, None) {
                (_, Origin::Folder(folder)) => (folder, None),
                _ => (&*unit.folder, Some(block)),
            },
            Applies::OwnFolder | Applies::Unknown => (&*unit.folder, None),
        };
        let mut by_name = BTreeMap::new();
        let mut is_changed = false;
        for entry in modules
            .files(base)
            .into_iter()
            .chain(modules.files(&unit.folder).into_iter().filter(|_| base != unit.folder))
        {
            is_changed |= entry.folder() != base;
            by_name.insert(entry.name(), entry);
        }
        for file in generated.iter().filter(|file| !file.is_optional) {
            is_changed |= by_name.remove(file.name.as_str()).is_some();
        }
        let mut module = match modules.any(base).filter(|_| !is_changed) {
            Some((_, module)) => module.clone(),
            None => Module::read(units.project, &by_name.into_values().collect::<Vec<_>>()),
        };
        if let Applies::Unknown = unit.module {
            let remedy = "check a plan: `terragrunt show -json PLAN > plan.json`";
            findings.unchecked(&unit.head, Cause::UnknownValue, "a unit whose `source` is not known", remedy);
            module.is_incomplete = true;
        }
        let wrapped = call.map(|block| block.labels.join("."));
        module.calls.extend(wrapped.clone().zip(call.cloned()));
        Self {
            base: base.to_owned(),
            module,
            wrapped,
            given: Given::default(),
            gains_files: false,
            has_hooks: false,
            findings,
            guess: None,
        }
    }

    fn add_generated(&mut self, file: &Generated) {
        let names: HashSet<_> = self.module.files.iter().filter_map(|path| path.file_name()).collect();
        if file.is_optional && names.contains(Path::new(&file.name).as_os_str()) {
            return;
        }
        let is_variables = variables::is_automatic(&file.name);
        if !is_variables && ![".tf", ".tofu"].iter().any(|ending| file.name.ends_with(ending)) {
            self.module.is_incomplete |= file.name.ends_with(".tf.json");
            self.gains_files = true;
            return;
        }
        let (body, is_whole) = parse(&file.contents, &mut self.findings);
        if !is_whole {
            let remedy = "check a plan: `terragrunt show -json PLAN > plan.json`";
            self.findings.unchecked(
                &file.contents.place,
                Cause::UnknownValue,
                "a generated file that is not wholly known",
                remedy,
            );
        }
        match (is_variables, is_whole) {
            (true, true) => self.given.add_body(body, Setting::Written),
            (true, false) => self.given.forget(),
            (false, _) => {
                self.module.add_file(&file.name, body);
                self.module.is_incomplete |= !is_whole;
            }
        }
    }

    /// The flags and variables of `extra_arguments`, which beat `inputs`.
    fn add_extra_arguments(&mut self, session: &mut Session<'_>) {
        let mut by_label = Vec::new();
        for (frame, terraform) in session.merged_blocks(0, "terraform").into_iter().rev() {
            for block in terraform.body.blocks_of("extra_arguments") {
                by_label.retain(|(label, _)| *label != &block.labels);
                by_label.push((&block.labels, session.attributes(frame, block)));
            }
        }
        for (_, extra) in by_label {
            let commands = extra.get("commands");
            if commands.is_known() && !commands.items().iter().any(|command| command.str().as_deref() == Some("apply"))
            {
                continue;
            }
            let variables = extra.get("env_vars");
            for name in variables.entries().filter_map(|(name, _)| name.strip_prefix("TF_VAR_")) {
                self.given.values.entry(name.to_owned()).or_insert(Setting::Unknown);
            }
            self.add_flags(session, extra.get("arguments").each());
            for name in ["required_var_files", "optional_var_files"] {
                for path in extra.get(name).each() {
                    self.add_variable_file(session, path.str().as_deref(), name.starts_with("optional"));
                }
            }
        }
    }

    fn add_flags(&mut self, session: &Session<'_>, flags: &[Val]) {
        let mut words = flags.iter().map(|flag| flag.masked().unwrap_or_default());
        while let Some(word) = words.next() {
            let (flag, value) =
                word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value.to_owned())));
            let mut value = || value.clone().or_else(|| words.next().map(Into::into)).unwrap_or_default();
            match flag.trim_start_matches('-') {
                "var-file" => {
                    self.add_variable_file(session, Some(&*value()).filter(|path| !path.contains(HOLE)), false)
                }
                "var" => {
                    let name = value().split('=').next().unwrap_or_default().to_owned();
                    self.given.values.insert(name, Setting::Unknown);
                }
                _ if flag.starts_with(HOLE) => self.given.forget(),
                _ => {}
            }
        }
    }

    fn add_variable_file(&mut self, session: &Session<'_>, path: Option<&str>, is_optional: bool) {
        let project = session.units.project;
        let Some(path) = path else { return self.given.forget() };
        let [own, in_module] = [&session.frames[0].folder, &self.base].map(|folder| folder.join(path).clean());
        let setting = if session.guess.is_some() { Setting::Assumed } else { Setting::Written };
        match project.entry(&own).or_else(|_| project.entry(&in_module)) {
            Ok(entry) => self.given.add(project, &entry, setting, &mut self.findings),
            Err(_) if is_optional && files::is_surely_absent(project, &own) => {}
            Err(_) => self.given.forget(),
        }
    }
}

impl Generated {
    /// Nothing for a block that is switched off, and `Some(None)` if what it writes is not known.
    fn of(block: &Val) -> Option<Option<Self>> {
        let is_disabled = block.get("disable").truth();
        if is_disabled.is_yes() {
            return None;
        }
        let name = block
            .get("path")
            .str()
            .filter(|_| is_disabled == Truth::No)
            .map(|path| path.trim_start_matches("./").to_owned());
        let is_optional = block.get("if_exists").str().as_deref() == Some("skip");
        Some(name.map(|name| Self { name, contents: block.get("contents"), is_optional }))
    }
}

/// The HCL in a generated file, and whether that is all of it.
fn parse(contents: &Val, findings: &mut Findings) -> (Body, bool) {
    let Data::Text(text) = &contents.data else { return (Body::default(), false) };
    let file = text.unparsed(&contents.place);
    let has_unknown_lines = file.text().lines().any(|line| line.trim().strip_prefix(HOLE) == Some(""));
    match hcl::body(&file) {
        Ok(body) => (body, !has_unknown_lines),
        Err(_) if file.text().contains(HOLE) => (Body::default(), false),
        Err(fault) => {
            manifest::report_fault(&file, &fault, findings);
            (Body::default(), false)
        }
    }
}

/// Where an environment variable picks a file, as in `"${get_env("STAGE")}.tfvars"`, and a folder above the unit has
/// the name of such a file, the variable is taken to be that name.
fn guess(units: &Units<'_>, unit: &Unit) -> Option<Guess> {
    /// More variables than these are not tried.
    const MOST_TRIED: usize = 4;
    let attempt = |guess: Option<&Guess>| {
        let mut host = Alone::default();
        let mut session = Session::new(units, &unit.folder, guess, &mut host);
        session.inputs(0);
        (session.files.len(), if session.has_unknown_path { session.asked } else { Default::default() })
    };
    let (read, asked) = attempt(None);
    let inner = unit.folder.strip_prefix(&units.project.extent.root).ok()?;
    let mut guesses = asked.iter().take(MOST_TRIED).flat_map(|variable| {
        inner.iter().filter_map(|name| Some(Guess { variable: variable.clone(), value: name.to_str()?.to_owned() }))
    });
    let mut reads_more = |guess: &Guess| attempt(Some(guess)).0 > read;
    let first = guesses.find(&mut reads_more)?;
    guesses.all(|other| !reads_more(&other)).then_some(first)
}
