//! Which folders are modules, which of those are worth parsing, and which are roots.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use elsa::sync::FrozenMap;
use rayon::prelude::*;
use regex::Regex;

use super::calls::Calls;
use super::module::Module;
use super::{known, terragrunt};
use crate::finding::Findings;
use crate::frontend::{Survey, manifest};
use crate::project::{Entry, Project};
use crate::source::Reference;

pub(super) type Folders<'p> = BTreeMap<&'p Path, Vec<&'p Entry>>;

const ENDINGS: [&str; 4] = [".tf", ".tofu", ".tf.json", ".tofu.json"];

static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "(aws_eks_|kubernetes_|kubectl_manifest|helm_release|flux_bootstrap_git)";
    let trusts = r#"iam-role-for-service-accounts|:sub"[[:ascii:]--}]*system:serviceaccount:"#;
    let pattern = format!(
        r#"(?-u)(resource|data)\s+"?{kinds}|"{kinds}\w*"\s*:\s*[\[{{]|/eks/aws|terraform-aws-eks|eks-blueprints|{trusts}|e\x00k\x00s\x00"#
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
    for entry in entries.filter(|entry| is_source(entry.name()) && !terragrunt::is_copy(entry)) {
        folders.entry(entry.folder()).or_default().push(entry);
    }
    for files in folders.values_mut() {
        let twins = files.iter().filter(|file| file.name().contains(".tofu"));
        let replaced: HashSet<_> = twins.map(|file| file.name().replace(".tofu", ".tf")).collect();
        files.retain(|file| !replaced.contains(file.name()));
    }
    folders
}

/// Whether a text names a cluster, something in one or a role for its pods.
pub(super) fn is_subject(text: &str) -> bool {
    SUBJECT.is_match(text)
}

/// The tree's modules and those of other people. Each is parsed when it is first asked for.
pub(super) struct Modules<'p> {
    pub(super) project: &'p Project,
    own: BTreeMap<&'p Path, (Vec<&'p Entry>, OnceLock<Module>)>,
    remote: FrozenMap<PathBuf, Box<(PathBuf, Module)>>,
    /// The files that links among the modules' files lead to.
    linked: OnceLock<HashSet<PathBuf>>,
}

impl<'p> Modules<'p> {
    pub(super) fn new(project: &'p Project, folders: Folders<'p>) -> Self {
        let own = folders.into_iter().map(|(folder, files)| (folder, (files, OnceLock::new()))).collect();
        Self { project, own, remote: FrozenMap::new(), linked: OnceLock::new() }
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &'p Path> {
        self.own.keys().copied()
    }

    /// The name under which a folder is one of the tree's modules, if it is.
    pub(super) fn listed(&self, folder: &Path) -> Option<&'p Path> {
        let found = self.own.get_key_value(folder);
        found.or_else(|| self.own.get_key_value(self.project.real_path(folder).as_path())).map(|(&folder, _)| folder)
    }

    /// The folder that a `source` names, if it is in the tree.
    pub(super) fn called(&self, from: &Path, source: &str) -> Option<&'p Path> {
        self.listed(&self.project.resolve_in_tree(&Reference::module(source, "", from)?, from)?.path)
    }

    pub(super) fn own(&self, folder: &Path) -> Option<(&'p Path, &Module)> {
        let (&folder, (files, module)) = self.own.get_key_value(folder)?;
        Some((folder, module.get_or_init(|| Module::read(self.project, files))))
    }

    /// The module in a folder that is not the tree's own. `None` if it has no files.
    pub(super) fn remote(&self, folder: &Path) -> Option<(&Path, &Module)> {
        let (folder, module) = match self.remote.get(folder) {
            Some(known) => known,
            None => {
                let files = Some(self.files(folder)).filter(|files| !files.is_empty())?;
                // What its text has wrong is not the user's fault. It leaves the module incomplete.
                let module = Module { faults: Findings::default(), ..Module::read(self.project, &files) };
                self.remote.insert(folder.to_owned(), Box::new((folder.to_owned(), module)))
            }
        };
        Some((folder, module))
    }

    pub(super) fn any(&self, folder: &Path) -> Option<(&Path, &Module)> {
        self.own(folder).or_else(|| self.remote(folder).filter(|_| self.project.provider(folder).is_some()))
    }

    pub(super) fn files(&self, folder: &Path) -> Vec<&'p Entry> {
        match self.own.get(folder) {
            Some((files, _)) => files.clone(),
            None if self.project.provider(folder).is_none() => Vec::new(),
            None => {
                by_folder(self.project.below(folder).iter().map(|entry| &**entry)).remove(folder).unwrap_or_default()
            }
        }
    }

    /// Whether another module has a link to this file, and so the file as one of its own.
    pub(super) fn is_linked_to(&self, file: &Path) -> bool {
        let targets = || {
            let files = self.own.values().flat_map(|(files, _)| files);
            files
                .filter_map(|file| Some(self.project.real_path(&file.path)).filter(|real| *real != file.path))
                .collect()
        };
        self.linked.get_or_init(targets).contains(file)
    }

    /// Whether the text of a module has one of these words. Nothing is parsed.
    pub(super) fn mentions(&self, folder: &Path, words: &[&str]) -> bool {
        let mut sources = self.files(folder).into_iter().filter_map(|file| self.project.source(file).ok());
        sources.any(|source| words.iter().any(|word| source.text.contains(word)))
    }

    /// The folders whose text is about clusters, and those that may call them. Only one that calls a remote module is parsed.
    pub(super) fn about_clusters(&self, findings: &mut Findings) -> BTreeSet<&'p Path> {
        let mut callers: HashMap<&Path, Vec<&Path>> = HashMap::new();
        let mut pending = Vec::new();
        let scans: Vec<_> =
            self.own.par_iter().map(|(&folder, (files, _))| (folder, self.scan(folder, files))).collect();
        for (folder, scan) in scans {
            scan.callees.into_iter().for_each(|callee| callers.entry(callee).or_default().push(folder));
            pending.extend(scan.is_about_clusters.then_some(folder));
            findings.append(scan.skips);
        }
        let mut relevant = BTreeSet::new();
        while let Some(folder) = pending.pop() {
            if relevant.insert(folder) {
                pending.extend(callers.remove(folder).unwrap_or_default());
            }
        }
        relevant
    }

    fn scan(&self, folder: &Path, files: &[&Entry]) -> Scan<'p> {
        static SOURCE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"source"?[ \t]*[=:][ \t]*"([^"\n]*)""#).expect("the pattern is valid"));
        let mut skips = Findings::default();
        let readable = files.iter().filter(|file| manifest::is_readable(self.project, file, &mut skips));
        let sources: Vec<_> = readable.filter_map(|file| self.project.source(file).ok()).collect();
        let mut callees = Vec::new();
        let mut calls_remote = false;
        for found in sources.iter().flat_map(|source| SOURCE.captures_iter(&source.text)) {
            let callee = self.called(folder, &found[1]);
            let is_remote = || Reference::module(&found[1], "", folder).is_some_and(|own| own.remote().is_some());
            calls_remote |= callee.is_none() && is_remote() && !known::is_inert(&found[1]);
            callees.extend(callee);
        }
        // A root may say nothing of clusters itself, and leave all that to a module of another repository.
        let is_about_clusters = sources.iter().any(|source| is_subject(&source.text))
            || (calls_remote
                && self.own(folder).is_some_and(|(folder, module)| self.leads_to_clusters(folder, module)));
        Scan { is_about_clusters, callees, skips }
    }

    /// Whether a module, or any that it calls, is about clusters.
    pub(super) fn leads_to_clusters(&self, folder: &Path, module: &Module) -> bool {
        let calls = Calls::new(self, folder, module, &mut Findings::default());
        let files = calls.0.iter().flat_map(|call| &call.module.files);
        let mut sources = files.filter_map(|path| self.project.source(&*self.project.entry(path).ok()?).ok());
        sources.any(|source| is_subject(&source.text))
    }

    /// Those that nothing calls, and one of each ring of modules that only call each other. `taken` are no roots.
    pub(super) fn roots<'a>(&self, among: &BTreeSet<&'p Path>, taken: impl Iterator<Item = &'a Path>) -> Vec<&'p Path> {
        let callees_of = |&folder: &&'p Path| {
            let calls = self.own(folder).into_iter().flat_map(|(_, module)| module.calls.values());
            let sources = calls.filter_map(|call| call.body.get("source")?.literal());
            (folder, sources.filter_map(|source| self.called(folder, source)).collect::<Vec<_>>())
        };
        let callees: HashMap<_, _> = among.par_iter().map(callees_of).collect();
        let called: HashSet<_> = callees.values().flatten().collect();
        let mut reached = HashSet::new();
        // Says whether the folder had not been reached before.
        let mut reach = |first: &'p Path| {
            let is_new = !reached.contains(first);
            let mut pending = vec![first];
            while let Some(folder) = pending.pop() {
                if reached.insert(folder) {
                    pending.extend(callees.get(folder).into_iter().flatten());
                }
            }
            is_new
        };
        for folder in taken.filter_map(|folder| among.get(folder)) {
            reach(folder);
        }
        let mut candidates: Vec<_> = among.iter().copied().collect();
        candidates.sort_by_key(|folder| (called.contains(folder), callees[folder].is_empty()));
        candidates.retain(|&root| reach(root));
        candidates
    }
}

/// What the text of a folder's files shows.
struct Scan<'p> {
    is_about_clusters: bool,
    callees: Vec<&'p Path>,
    skips: Findings,
}
