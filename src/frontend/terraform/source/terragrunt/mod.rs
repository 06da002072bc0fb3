//! Terragrunt's units. Their files are evaluated, and nothing in them is ever run.
//!
//! Source: Terragrunt's HCL reference, and `pkg/config` of gruntwork-io/terragrunt at 1.0.

mod address;
mod config;
mod cycles;
mod functions;
mod merge;
mod session;
mod working_copy;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;
use regex::Regex;

use super::calls::Origin;
use super::folders::{self, Modules};
use super::states::StateAddress;
use crate::finding::{Cause, Findings};
use crate::frontend::terraform::language::Val;
use crate::project::{Entry, Project};
use crate::syntax::Place;
use crate::syntax::hcl::Block;
use config::Configs;
pub(super) use session::Host;
use session::{Alone, Session};
use working_copy::WorkingCopy;

const UNIT_FILE: &str = "terragrunt.hcl";
/// Files that make units and are not read, and why.
const UNREAD_FILES: [(&str, &str); 2] = [
    ("terragrunt.stack.hcl", "a Terragrunt stack, whose units are generated"),
    ("terragrunt.hcl.json", "a Terragrunt unit that is written in JSON"),
];

/// A folder with a `terragrunt.hcl` that no other includes: one run of Terraform.
pub(super) struct Unit {
    pub(super) folder: PathBuf,
    /// The line of its own file that says what it applies.
    pub(super) head: Place,
    module: Applies,
    /// The folder of each unit that it waits for, and the line that says so.
    pub(super) dependencies: Vec<(PathBuf, Place)>,
    includes: Vec<PathBuf>,
    is_skipped: bool,
    working_copy: OnceLock<WorkingCopy>,
}

enum Applies {
    /// It has no `source`.
    OwnFolder,
    /// Its `source`, as the `module` block that would call the same.
    Source(Block),
    Unknown,
}

pub(super) struct Units<'p> {
    project: &'p Project,
    modules: &'p Modules<'p>,
    configs: Configs,
    by_folder: BTreeMap<PathBuf, Unit>,
    /// The last names in the addresses of modules that are not in the tree. `None` for a source that is not known.
    addressed: HashSet<Option<String>>,
}

/// Terragrunt keeps copies of modules and units in these.
pub(super) fn is_copy(entry: &Entry) -> bool {
    entry.path.iter().any(|part| part == ".terragrunt-cache" || part == ".terragrunt-stack")
}

pub(super) fn unit_files(project: &Project) -> impl Iterator<Item = &Entry> {
    project.entries().iter().map(|entry| &**entry).filter(|entry| entry.name() == UNIT_FILE && !is_copy(entry))
}

pub(super) fn is_used(project: &Project) -> bool {
    project.entries().iter().any(|entry| entry.name().starts_with("terragrunt."))
}

/// Whether the address of a module, or a file that names modules, has a word that says it is about a cluster.
fn names_a_cluster(text: &str) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(^|[/_\x22 -])(eks|k8s|kubernetes|helm|karpenter)([/_\x22?. -]|$)")
            .expect("the pattern is valid")
    });
    WORD.is_match(text)
}

impl<'p> Units<'p> {
    /// Evaluates no more of each unit than what it applies and what it waits for.
    pub(super) fn find(modules: &'p Modules<'p>) -> Self {
        let project = modules.project;
        let mut units = Self {
            project,
            modules,
            configs: Configs::default(),
            by_folder: BTreeMap::new(),
            addressed: HashSet::new(),
        };
        let files: Vec<_> = unit_files(project).collect();
        let mut found: Vec<_> = files.into_par_iter().map(|file| units.outline(file)).collect();
        let included: HashSet<_> = found.iter().flat_map(|unit| unit.includes.clone()).collect();
        found.retain(|unit| {
            let own = unit.folder.join(UNIT_FILE);
            !included.contains(&own)
                || unit.includes.contains(&own)
                || (!unit.includes.is_empty() && unit.source().is_some())
        });
        for unit in found {
            match &unit.module {
                Applies::Unknown => drop(units.addressed.insert(None)),
                Applies::Source(_) if units.module_folder(&unit).is_none() => {
                    units.addressed.insert(unit.source().map(address::last_name));
                }
                Applies::Source(_) | Applies::OwnFolder => {}
            }
            units.by_folder.insert(unit.folder.clone(), unit);
        }
        units
    }

    fn outline(&self, file: &Entry) -> Unit {
        let mut host = Alone::default();
        let mut session = Session::new(self, file.folder(), None, &mut host);
        let head = session.head();
        let module = session.applies(&head);
        Unit {
            folder: file.folder().to_owned(),
            module,
            dependencies: session.dependencies(),
            includes: session.included_files(),
            is_skipped: session.is_skipped(),
            head,
            working_copy: OnceLock::new(),
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Unit> {
        self.by_folder.values()
    }

    pub(super) fn at(&self, folder: &Path) -> Option<&Unit> {
        self.by_folder.get(folder).or_else(|| self.by_folder.get(&self.project.real_path(folder)))
    }

    /// The module that a unit applies, if it is in the tree.
    fn module_folder(&self, unit: &Unit) -> Option<&'p Path> {
        match &unit.module {
            Applies::OwnFolder => self.modules.listed(&unit.folder),
            Applies::Source(_) => self.modules.called(&unit.folder, unit.source()?),
            Applies::Unknown => None,
        }
    }

    /// The folders whose `.tf` files are applied through units.
    pub(super) fn module_folders(&self) -> impl Iterator<Item = &Path> {
        self.all().flat_map(|unit| self.module_folder(unit).into_iter().chain([unit.folder.as_path()]))
    }

    /// The folders whose `.tf` files a unit reads as text, to generate its own from.
    pub(super) fn copied_folders(&self, unit: &Unit) -> Vec<PathBuf> {
        let read =
            self.working_copy(unit).given.files.iter().filter(|file| file.extension().is_some_and(|it| it == "tf"));
        read.filter_map(|file| file.parent().map(Path::to_owned)).collect()
    }

    /// Whether a unit whose module is not found in the tree may apply this folder all the same, at a tag for one.
    pub(super) fn may_apply(&self, folder: &Path) -> bool {
        let name = folder.file_name().map(|name| name.to_string_lossy().into_owned());
        self.addressed.contains(&None) || self.addressed.contains(&name)
    }

    /// The units to judge. `relevant` are the tree's modules that are about clusters.
    pub(super) fn about_clusters(&self, relevant: &BTreeSet<&Path>, findings: &mut Findings) -> Vec<&Unit> {
        let all: Vec<_> = self.all().filter(|unit| !unit.is_skipped).collect();
        let chosen: Vec<_> = all.into_par_iter().filter(|unit| self.is_about_clusters(unit, relevant)).collect();
        cycles::report(self, &chosen, findings);
        for entry in self.project.entries().iter().filter(|entry| !is_copy(entry)) {
            let Some((_, reason)) = UNREAD_FILES.iter().find(|(name, _)| *name == entry.name()) else { continue };
            if self.project.source(entry).is_ok_and(|source| names_a_cluster(&source.text)) {
                let remedy = "check a plan: `terragrunt show -json PLAN > plan.json`";
                findings.unchecked_file(&entry.path, Cause::Unsupported, *reason, remedy);
            }
        }
        chosen
    }

    fn is_about_clusters(&self, unit: &Unit, relevant: &BTreeSet<&Path>) -> bool {
        let folder = self.module_folder(unit);
        if folder.into_iter().chain([&*unit.folder]).any(|folder| relevant.contains(folder)) {
            return true;
        }
        let own = self.project.entry(&unit.folder.join(UNIT_FILE)).and_then(|entry| self.project.source(&entry));
        let text = own.as_ref().map_or("", |source| &source.text);
        match &unit.module {
            Applies::Source(block) if folder.is_none() => {
                let source = unit.source().unwrap_or_default();
                match self.modules.callee(Some(&unit.folder), block, None) {
                    (module, Origin::Folder(folder)) => self.modules.leads_to_clusters(folder, module),
                    (_, Origin::Unread(..)) => names_a_cluster(source),
                    (_, Origin::Table(..) | Origin::Inert) => folders::is_subject(source),
                }
            }
            // What it would apply cannot be seen, so only the name of its folder and its words tell.
            Applies::Unknown => {
                let quoted = text.split('"').filter(|part| part.starts_with("../") || part.starts_with("./"));
                quoted
                    .filter_map(|path| self.modules.called(&unit.folder, path))
                    .any(|folder| relevant.contains(folder))
                    || names_a_cluster(text)
                    || unit.folder.file_name().is_some_and(|name| names_a_cluster(&name.to_string_lossy()))
            }
            // It may generate all that it applies.
            Applies::OwnFolder | Applies::Source(_) => folder.is_none() && folders::is_subject(text),
        }
    }

    /// What Terragrunt lays out for a unit before it starts Terraform.
    pub(super) fn working_copy<'a>(&self, unit: &'a Unit) -> &'a WorkingCopy {
        unit.working_copy.get_or_init(|| WorkingCopy::new(self, unit))
    }

    /// A unit's `inputs`, merged with those that it includes. `host` gives the outputs of its dependencies.
    pub(super) fn inputs(&self, unit: &Unit, host: &mut dyn Host) -> Val {
        let guess = self.working_copy(unit).guess.as_ref();
        let inputs = Session::new(self, &unit.folder, guess, host).inputs(0);
        let is_guessed = matches!(&unit.module, Applies::Source(block) if block.header.is_assumed());
        if is_guessed { inputs.assumed() } else { inputs }
    }

    pub(super) fn state_of(&self, unit: &Unit) -> Option<StateAddress> {
        let state = Session::new(self, &unit.folder, None, &mut Alone::default()).remote_state(0);
        StateAddress::of_values(&state.get("backend"), &state.get("config"), &unit.folder)
    }
}

impl Unit {
    fn source(&self) -> Option<&str> {
        if let Applies::Source(block) = &self.module { block.body.get("source")?.literal() } else { None }
    }
}
