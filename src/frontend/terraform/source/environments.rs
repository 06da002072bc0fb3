//! The variable files that Terraform loads only by a flag. Each stands for an environment, and so for a run of its root.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::commands::Commands;
use super::folders::Modules;
use super::module::Module;
use super::variables::{self, Given};
use crate::finding::Findings;
use crate::frontend::Name;
use crate::project::{Entry, Project};

/// A file that could be for more roots than these is taken for none.
const MOST_ROOTS: usize = 8;

#[derive(Clone)]
pub(super) struct Environment<'p> {
    pub(super) name: String,
    /// In the order of their flags. None for the run with no flags.
    pub(super) files: Vec<&'p Entry>,
    /// A command in the tree shows that these are the files of a run.
    pub(super) is_shown: bool,
    /// The variables of files that may be loaded too.
    pub(super) shared: Vec<String>,
    /// The variables that any of the root's files sets.
    pub(super) contested: Arc<HashSet<String>>,
}

struct VariableFile<'p> {
    entry: &'p Entry,
    /// `None` if it cannot be read.
    keys: OnceLock<Option<Vec<String>>>,
}

pub(super) struct Environments<'p> {
    project: &'p Project,
    modules: &'p Modules<'p>,
    files: Vec<VariableFile<'p>>,
    /// The files that may be for a root, by position.
    by_root: HashMap<&'p Path, Vec<usize>>,
    /// The shared files in a folder.
    shared: HashMap<&'p Path, Vec<usize>>,
    commands: OnceLock<Commands>,
}

fn stem(entry: &Entry) -> Option<&str> {
    entry.name().trim_end_matches(".json").strip_suffix(".tfvars").map(|stem| stem.trim_end_matches(".auto"))
}

fn name_of(folder: &Path) -> &str {
    folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Those of `folders` that are below the nearest folder above `file` that holds any.
fn nearest<'p>(folders: &BTreeSet<&'p Path>, file: &'p Entry) -> Vec<&'p Path> {
    let below = |above: &'p Path| -> Vec<_> {
        folders.range(above..).take_while(|folder| folder.starts_with(above)).take(MOST_ROOTS + 1).copied().collect()
    };
    let found = file.folder().ancestors().map(below).find(|found| !found.is_empty()).unwrap_or_default();
    if found.len() > MOST_ROOTS { Vec::new() } else { found }
}

impl<'p> Environments<'p> {
    /// Nothing is read yet. Terragrunt loads the files of its `units` itself.
    pub(super) fn new(modules: &'p Modules<'p>, units: &HashSet<&Path>) -> Self {
        let project = modules.project;
        let folders: BTreeSet<&Path> = modules.folders().collect();
        let mut namesakes: HashMap<&str, BTreeSet<&Path>> = HashMap::new();
        for &folder in &folders {
            namesakes.entry(name_of(folder)).or_default().insert(folder);
        }
        let mut all = Self {
            project,
            modules,
            files: Vec::new(),
            by_root: HashMap::new(),
            shared: HashMap::new(),
            commands: OnceLock::new(),
        };
        for entry in project.entries().iter().filter(|entry| entry.name().contains(".tfvars")) {
            let Some(stem) = stem(entry) else { continue };
            let is_in_module = folders.contains(entry.folder());
            let is_loaded = is_in_module && variables::is_automatic(entry.name());
            if is_loaded || units.contains(entry.folder()) || Name::of(project, &entry.path).is_unused_variables() {
                continue;
            }
            let position = all.files.len();
            all.files.push(VariableFile { entry, keys: OnceLock::new() });
            if Name::of(project, &entry.path).is_shared_variables() {
                all.shared.entry(entry.folder()).or_default().push(position);
                continue;
            }
            // It is for the root that it is named after, or else the one that holds it, or else those beside it.
            let named = [stem, name_of(entry.folder())].into_iter().filter(|_| !is_in_module);
            let mut roots: Vec<_> =
                named.filter_map(|name| namesakes.get(name)).flat_map(|it| nearest(it, entry)).collect();
            match entry.folder().ancestors().find_map(|above| folders.get(above)) {
                Some(holder) => roots.push(holder),
                None if roots.is_empty() => roots = nearest(&folders, entry),
                None => {}
            }
            roots.sort_unstable();
            roots.dedup();
            roots.into_iter().for_each(|root| all.by_root.entry(root).or_default().push(position));
        }
        all
    }

    fn keys<'a>(&self, file: &'a VariableFile<'_>) -> Option<&'a [String]> {
        let read = || {
            let body = variables::parse(self.project, file.entry, &mut Findings::default())?;
            Some(body.attributes.into_iter().map(|attribute| attribute.name).collect())
        };
        file.keys.get_or_init(read).as_deref()
    }

    /// Whether a file is one of the root's: at least half of what it sets is declared there.
    fn fits(&self, file: &VariableFile<'_>, root: &Path, module: &Module) -> bool {
        if Name::is_for_tests(&file.entry.path, root) {
            return false;
        }
        // The run of a file in the root that cannot be read says why.
        let Some(keys) = self.keys(file) else { return file.entry.path.starts_with(root) };
        let declared = keys.iter().filter(|key| module.variables.contains_key(*key)).count();
        declared > 0 && declared * 2 >= keys.len()
    }

    /// The runs of a root. None if it has no such files.
    pub(super) fn of(&self, root: &Path) -> Vec<Environment<'p>> {
        let Some((positions, (_, module))) = self.by_root.get(root).zip(self.modules.own(root)) else {
            return Vec::new();
        };
        let files: Vec<_> =
            positions.iter().map(|&at| &self.files[at]).filter(|file| self.fits(file, root, module)).collect();
        if files.is_empty() {
            return Vec::new();
        }
        let contested: HashSet<_> = files.iter().filter_map(|file| self.keys(file)).flatten().cloned().collect();
        let contested = Arc::new(contested);
        let mut seen = HashSet::new();
        let mut all: Vec<_> = files.iter().map(|file| self.environment(root, file, &files, &contested)).collect();
        all.retain(|environment| {
            seen.insert(environment.files.iter().map(|file| &*file.path).collect::<Vec<&'p Path>>())
        });
        if self.runs_with_no_flag(root, module) {
            let shared = self.keys_of(self.shared_above(root));
            all.push(Environment { name: String::new(), files: Vec::new(), is_shown: false, shared, contested });
        }
        all
    }

    fn environment(
        &self,
        root: &Path,
        file: &VariableFile<'p>,
        all: &[&VariableFile<'p>],
        contested: &Arc<HashSet<String>>,
    ) -> Environment<'p> {
        let entry = file.entry;
        let stem = stem(entry).unwrap_or_default();
        let is_plain = Name::says_no_environment(stem) || stem == name_of(root);
        let name = if is_plain { name_of(entry.folder()) } else { stem }.to_owned();
        let mut shared: Vec<_> = self.shared_above(entry.folder()).collect();
        shared.extend(self.shared.get(root).into_iter().flatten().map(|&at| &self.files[at]));
        let others = shared.iter().chain(all).map(|file| file.entry);
        let commands = self.commands.get_or_init(|| Commands::read(self.project));
        let contested = Arc::clone(contested);
        match commands.files_with(entry, others) {
            Some(files) => Environment { name, files, is_shown: true, shared: Vec::new(), contested },
            None => {
                let shared = self.keys_of(shared.into_iter());
                Environment { name, files: vec![entry], is_shown: false, shared, contested }
            }
        }
    }

    fn shared_above<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a VariableFile<'p>> {
        folder.ancestors().filter_map(|above| self.shared.get(above)).flatten().map(|&at| &self.files[at])
    }

    fn keys_of<'a>(&self, files: impl Iterator<Item = &'a VariableFile<'a>>) -> Vec<String> {
        files.filter_map(|file| self.keys(file)).flatten().cloned().collect()
    }

    /// Whether the defaults and the files that load by themselves leave no variable without a value.
    fn runs_with_no_flag(&self, root: &Path, module: &Module) -> bool {
        let given = Given::automatic(self.project, root, &mut Findings::default());
        module
            .variables
            .iter()
            .all(|(name, block)| block.body.get("default").is_some() || given.values.contains_key(name))
    }
}
