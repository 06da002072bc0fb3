//! A run: one `terraform apply`, with the module that it applies and the values that it is given.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::calls::{Call, Calls};
use super::environments::{Environment, Environments};
use super::folders::Modules;
use super::states::States;
use super::terragrunt::{Unit, Units};
use super::variables::Given;
use crate::finding::Findings;
use crate::frontend::Name;
use crate::project::{Project, StatedCluster};

#[derive(Clone)]
pub(super) enum Run<'m> {
    /// A root, with no flags.
    Plain(&'m Path),
    /// A root, with the flags that the configuration states for this cluster.
    Stated(&'m Path, &'m StatedCluster),
    /// A root, with the variable files of one environment.
    Environment(&'m Path, Environment<'m>),
    Unit(&'m Unit),
}

impl<'m> Run<'m> {
    /// Where it is started.
    pub(super) fn folder(&self) -> &'m Path {
        match self {
            Self::Plain(root) | Self::Stated(root, _) | Self::Environment(root, _) => root,
            Self::Unit(unit) => &unit.folder,
        }
    }

    /// What tells it from the other runs of its root.
    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Self::Stated(_, stated) => Some(&stated.name.value),
            Self::Environment(_, environment) => Some(&environment.name),
            Self::Plain(_) | Self::Unit(_) => None,
        }
    }
}

/// A run that is ready to be evaluated.
pub(super) struct Setup<'m> {
    pub(super) run: Run<'m>,
    /// The folder of its root module, which relative paths start at.
    pub(super) base: &'m Path,
    pub(super) calls: Calls<'m>,
    pub(super) given: Given,
    /// For a unit whose module is not at hand: the call that stands for that module, and so takes the run's values.
    pub(super) wrapped: Option<usize>,
}

impl<'m> Setup<'m> {
    pub(super) fn root(&self) -> &Call<'m> {
        &self.calls.0[0]
    }

    /// Every file that it is read from.
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.calls.0.iter().flat_map(|call| &call.module.files).chain(&self.given.files)
    }
}

/// All of a project's Terraform. Each part is read when something first asks for it.
pub(super) struct Layout<'m> {
    pub(super) project: &'m Project,
    pub(super) modules: &'m Modules<'m>,
    pub(super) units: &'m Units<'m>,
    pub(super) environments: &'m Environments<'m>,
    pub(super) states: States,
}

impl<'m> Layout<'m> {
    /// The runs of the units and roots that are about clusters. `relevant` are the modules that are.
    pub(super) fn runs(&self, relevant: &BTreeSet<&'m Path>, findings: &mut Findings) -> Vec<Run<'m>> {
        let units = self.units.about_clusters(relevant, findings);
        // The defaults of a module that units apply are no run, and neither is a file that they copy into theirs.
        let copied: HashSet<_> = units.par_iter().flat_map_iter(|unit| self.units.copied_folders(unit)).collect();
        let taken = self.units.module_folders().chain(copied.iter().map(PathBuf::as_path));
        let roots = self.modules.roots(relevant, taken);
        let mut runs: Vec<_> = roots.into_par_iter().flat_map_iter(|root| self.runs_of(root)).collect();
        runs.extend(units.into_iter().map(Run::Unit));
        runs
    }

    pub(super) fn runs_of(&self, root: &'m Path) -> Vec<Run<'m>> {
        let stated = self.stated_for(root);
        if stated.iter().any(|stated| !stated.var_files.is_empty() || stated.workspace.is_some()) {
            return stated.into_iter().map(|stated| Run::Stated(root, stated)).collect();
        }
        // All runs of a root that is stated to be one cluster's would be taken for parts of that cluster.
        let environments = if stated.is_empty() { self.environments.of(root) } else { Vec::new() };
        if environments.is_empty() {
            return vec![Run::Plain(root)];
        }
        environments.into_iter().map(|environment| Run::Environment(root, environment)).collect()
    }

    /// The stated clusters that hold a root, or else those whose variable files are all in it.
    fn stated_for(&self, root: &Path) -> Vec<&'m StatedCluster> {
        let clusters = || self.project.settings.clusters();
        let holding: Vec<_> = clusters().filter(|stated| stated.holds(root)).collect();
        if !holding.is_empty() {
            return holding;
        }
        let has_files = |stated: &&StatedCluster| {
            !stated.var_files.is_empty()
                && stated.var_files.iter().all(|file| self.project.entry(&root.join(&file.value)).is_ok())
        };
        clusters().filter(has_files).collect()
    }

    /// `None` if there is no module to apply.
    pub(super) fn set_up(&self, run: Run<'m>, findings: &mut Findings) -> Option<Setup<'m>> {
        let project = self.project;
        if let Run::Unit(unit) = run {
            let working = self.units.working_copy(unit);
            findings.append(working.findings.clone());
            let calls = Calls::new(self.modules, &working.base, &working.module, findings);
            let wrapped = working.wrapped.as_deref().and_then(|name| calls.0[0].callees.get(name).copied());
            return Some(Setup { run, base: &working.base, calls, given: working.given.clone(), wrapped });
        }
        let (root, module) = self.modules.own(run.folder())?;
        let mut given = Given::automatic(project, root, findings);
        match &run {
            Run::Stated(_, stated) => given.add_stated(project, root, stated, findings),
            Run::Environment(_, environment) => given.add_environment(project, environment, findings),
            Run::Plain(_) | Run::Unit(_) => {}
        }
        given.assumes_defaults = !matches!(run, Run::Stated(..)) && self.is_driven_from_outside(root);
        let calls = Calls::new(self.modules, root, module, findings);
        Some(Setup { run, base: root, calls, given, wrapped: None })
    }

    /// Whether something that is not read may give a root its inputs: a caller in another repository, or a unit that
    /// names it by an address.
    fn is_driven_from_outside(&self, root: &Path) -> bool {
        let has_provider = self.modules.own(root).is_some_and(|(_, module)| !module.providers.is_empty());
        (Name::of(self.project, root).is_module_library() && !has_provider) || self.units.may_apply(root)
    }
}
