//! Which folders are modules, which of those are worth parsing, and which are roots.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use elsa::sync::FrozenMap;
use rayon::prelude::*;
use regex::Regex;

use super::known;
use super::module::Module;
use crate::finding::{Cause, Findings};
use crate::frontend::{Survey, manifest};
use crate::project::{Entry, Project};
use crate::source::Reference;

pub(super) type Folders<'p> = BTreeMap<&'p Path, Vec<&'p Entry>>;

const TERRAGRUNT: &str = "terragrunt.hcl";
const ENDINGS: [&str; 4] = [".tf", ".tofu", ".tf.json", ".tofu.json"];

static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "(aws_eks_|kubernetes_|kubectl_manifest|helm_release|flux_bootstrap_git)";
    let trusts = r#"iam-role-for-service-accounts|:sub"[[:ascii:]--}]*system:serviceaccount:"#;
    let pattern = format!(
        r#"(?-u)(resource|data)\s+"?{kinds}|"{kinds}\w*"\s*:\s*[\[{{]|/eks/aws|terraform-aws-eks|eks-blueprints|{trusts}"#
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) fn list<'p>(survey: &Survey<'p>) -> Folders<'p> {
    by_folder(survey.unclaimed())
}

/// Terraform passes over hidden files, and OpenTofu over a `.tf` file that has a `.tofu` twin.
fn by_folder<'p>(entries: impl Iterator<Item = &'p Entry>) -> Folders<'p> {
    let mut folders = Folders::new();
    let is_source = |name: &str| ENDINGS.iter().any(|ending| name.ends_with(ending)) && !name.starts_with('.');
    for entry in entries.filter(|entry| is_source(entry.name())) {
        folders.entry(entry.folder()).or_default().push(entry);
    }
    for files in folders.values_mut() {
        let twins = files.iter().filter(|file| file.name().contains(".tofu"));
        let replaced: HashSet<_> = twins.map(|file| file.name().replace(".tofu", ".tf")).collect();
        files.retain(|file| !replaced.contains(file.name()));
    }
    folders
}

/// The folder that a module's `source` names, if it is in the tree.
pub(super) fn called<'p, T>(
    project: &Project,
    all: &BTreeMap<&'p Path, T>,
    from: &Path,
    source: &str,
) -> Option<&'p Path> {
    let path = project.resolve_in_tree(&Reference::module(source, "", from)?, from)?.path;
    let found = all.get_key_value(path.as_path()).or_else(|| all.get_key_value(project.real_path(&path).as_path()));
    found.map(|(&folder, _)| folder)
}

/// Whether a module's text names a cluster, something in one or a role for its pods.
pub(super) fn is_about_clusters(project: &Project, module: &Module) -> bool {
    let sources = module.files.iter().filter_map(|path| project.source(&*project.entry(path).ok()?).ok());
    sources.into_iter().any(|source| SUBJECT.is_match(&source.text))
}

/// The folders whose text is about clusters, and those that may call them.
///
/// Nothing is parsed but by `calls_one`, which says of a folder that calls remote modules whether one is about clusters.
pub(super) fn about_clusters<'p>(
    project: &Project,
    folders: &Folders<'p>,
    calls_one: impl Fn(&'p Path) -> bool + Sync,
    findings: &mut Findings,
) -> BTreeSet<&'p Path> {
    static SOURCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"source"?[ \t]*[=:][ \t]*"([^"\n]*)""#).expect("the pattern is valid"));
    let scan = |(&folder, files): (&&'p Path, &Vec<&'p Entry>)| {
        let mut findings = Findings::default();
        let readable = files.iter().filter(|file| manifest::is_readable(project, file, &mut findings));
        let sources: Vec<_> = readable.filter_map(|file| project.source(file).ok()).collect();
        let written = sources.iter().flat_map(|source| SOURCE.captures_iter(&source.text));
        let mut callees = Vec::new();
        let mut calls_remote = false;
        for found in written {
            let callee = called(project, folders, folder, &found[1]);
            let is_remote = || Reference::module(&found[1], "", folder).is_some_and(|own| own.remote().is_some());
            calls_remote |= callee.is_none() && is_remote() && !known::is_inert(&found[1]);
            callees.extend(callee);
        }
        let is_about = sources.iter().any(|source| SUBJECT.is_match(&source.text));
        (folder, is_about || (calls_remote && calls_one(folder)), callees, findings)
    };
    for entry in project.entries().iter().filter(|entry| entry.name() == TERRAGRUNT) {
        if project.source(entry).is_ok_and(|source| SUBJECT.is_match(&source.text)) {
            findings.unchecked_file(
                &entry.path,
                Cause::Unsupported,
                "Terragrunt's inputs are not read: state `region` and `kubernetes-version`",
                "put those in .ekslint.yaml, or check a plan: `terragrunt show -json PLAN > plan.json`",
            );
        }
    }
    let mut callers: HashMap<&Path, Vec<&Path>> = HashMap::new();
    let mut pending = Vec::new();
    for (folder, is_about, callees, skips) in folders.par_iter().map(scan).collect::<Vec<_>>() {
        callees.into_iter().for_each(|callee| callers.entry(callee).or_default().push(folder));
        pending.extend(is_about.then_some(folder));
        findings.append(skips);
    }
    let mut relevant = BTreeSet::new();
    while let Some(folder) = pending.pop() {
        if relevant.insert(folder) {
            pending.extend(callers.remove(folder).unwrap_or_default());
        }
    }
    relevant
}

pub(super) struct Modules<'p> {
    pub(super) by_folder: BTreeMap<&'p Path, Module>,
    /// Those of other people, which are parsed when a call leads to them.
    remote: FrozenMap<PathBuf, Box<(PathBuf, Module)>>,
    callees: HashMap<&'p Path, Vec<&'p Path>>,
    has_terragrunt: bool,
    project_root: &'p Path,
}

impl<'p> Modules<'p> {
    /// Parses some folders and all that they call.
    pub(super) fn read(
        project: &'p Project,
        folders: &Folders<'p>,
        first: &BTreeSet<&'p Path>,
        findings: &mut Findings,
    ) -> Self {
        let has_terragrunt = project.entries().iter().any(|entry| entry.name() == TERRAGRUNT);
        let mut modules = Self {
            by_folder: BTreeMap::new(),
            remote: FrozenMap::new(),
            callees: HashMap::new(),
            has_terragrunt,
            project_root: &project.extent.root,
        };
        let mut wave = first.clone();
        while !wave.is_empty() {
            let read: Vec<_> =
                wave.par_iter().map(|&folder| (folder, Module::read(project, &folders[folder]))).collect();
            wave.clear();
            for (folder, (module, faults)) in read {
                let sources = module.calls.values().filter_map(|call| call.body.get("source")?.literal());
                let callees: Vec<_> = sources.filter_map(|source| called(project, folders, folder, source)).collect();
                wave.extend(&callees);
                modules.callees.insert(folder, callees);
                modules.by_folder.insert(folder, module);
                findings.append(faults);
            }
            wave.retain(|folder| !modules.by_folder.contains_key(folder));
        }
        modules
    }

    /// The module in a folder that is not the tree's own. `None` if it has no files.
    pub(super) fn remote(&self, project: &Project, folder: &Path) -> Option<(&Path, &Module)> {
        let (folder, module) = match self.remote.get(folder) {
            Some(known) => known,
            None => {
                let files = by_folder(project.below(folder).iter().map(|entry| &**entry)).remove(folder)?;
                // What its text has wrong is not the user's fault. It leaves the module incomplete.
                let (module, _) = Module::read(project, &files);
                self.remote.insert(folder.to_owned(), Box::new((folder.to_owned(), module)))
            }
        };
        Some((folder, module))
    }

    /// Those that nothing calls, and one of each ring of modules that only call each other.
    pub(super) fn roots(&self, among: &BTreeSet<&'p Path>) -> Vec<&'p Path> {
        let called: HashSet<_> = self.callees.values().flatten().collect();
        let mut candidates: Vec<_> = among.iter().copied().collect();
        candidates.sort_by_key(|folder| (called.contains(folder), self.callees[folder].is_empty()));
        let mut reached = HashSet::new();
        candidates.retain(|&root| {
            let is_root = !reached.contains(root);
            let mut pending = vec![root];
            while let Some(folder) = pending.pop() {
                if reached.insert(folder) {
                    pending.extend(&self.callees[folder]);
                }
            }
            is_root
        });
        candidates
    }

    /// Whether something that is not read gives the root its inputs: Terragrunt, or a caller in another repository.
    pub(super) fn is_driven_from_outside(&self, root: &Path) -> bool {
        let is_library =
            root.strip_prefix(self.project_root).is_ok_and(|path| path.iter().any(|part| part == "modules"));
        self.has_terragrunt || (is_library && self.by_folder[root].providers.is_empty())
    }
}
