//! Which files each kustomization names, without building anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use rayon::prelude::*;

use super::charts::kept_chart;
use crate::frontend::helm;
use crate::frontend::survey::Name;
use crate::project::{Entry, Project, Unavailable};
use crate::source::Reference;
use crate::syntax::{Dialect, Node, Place};

pub(super) const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const MAX_WAYS: usize = 1000;

pub(crate) fn is_kustomization(project: &Project, folder: &Path) -> bool {
    file_in(project, folder).is_some()
}

pub(in crate::frontend) fn file_in(project: &Project, folder: &Path) -> Option<std::sync::Arc<Entry>> {
    NAMES.iter().find_map(|name| project.entry(&folder.join(name)).ok())
}

/// Where the file or the base is that the kustomization in `folder` names, on the line `at`.
pub(super) fn resolve(project: &Project, folder: &Path, name: &str, at: &Place) -> Result<PathBuf, Unavailable> {
    let path = project.followed(&folder.join(name));
    match Reference::kustomize(name, folder) {
        Some(Reference::Local(_)) => Ok(path),
        // A vendored copy may lie in folders that are named after its address.
        _ if project.kind(&path).is_ok() => Ok(path),
        Some(remote) => Ok(project.resolve(&remote, at)?.path),
        None => Err(Unavailable::UnknownAddress),
    }
}

struct Listed {
    /// The kustomization itself comes first.
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// Files that only its comments name.
    commented: Vec<PathBuf>,
    is_component: bool,
    /// How many kustomizations building it takes, each counted once for every way to it.
    ways: usize,
}

pub(in crate::frontend) struct Ownership {
    by_folder: BTreeMap<PathBuf, Listed>,
    /// A sparse checkout leaves out a kustomization, which may build on any that is here.
    pub(super) is_partial: bool,
}

impl Ownership {
    pub(super) fn new(project: &Project) -> Self {
        let in_chart = |entry: &Entry| {
            entry
                .folder()
                .ancestors()
                .any(|above| above.ends_with("templates") && project.entry(&above.with_file_name("Chart.yaml")).is_ok())
        };
        let found = project.entries().par_iter().filter(|entry| NAMES.contains(&entry.name()) && !in_chart(entry));
        let mut all: BTreeMap<_, _> =
            found.filter_map(|entry| Some((entry.folder().to_owned(), list(project, entry)?))).collect();
        // A base may be one that git ignores.
        let mut pending: Vec<_> = all.values().flat_map(|listed: &Listed| listed.folders.clone()).collect();
        while let Some(folder) = pending.pop() {
            if let Some(listed) = Some(&folder)
                .filter(|folder| !all.contains_key(*folder))
                .and_then(|folder| list(project, &*file_in(project, folder)?))
            {
                pending.extend(listed.folders.clone());
                all.insert(folder, listed);
            }
        }
        count_ways(&mut all);
        let is_partial = project.absent.keys().any(|path| NAMES.iter().any(|name| path.ends_with(name)));
        Self { by_folder: all, is_partial }
    }

    /// Whether the ways from a folder to its bases are far more than any tree of this size needs.
    pub(super) fn multiplies(&self, folder: &Path) -> bool {
        self.by_folder.get(folder).is_some_and(|listed| listed.ways > MAX_WAYS + 100 * self.by_folder.len())
    }

    pub(super) fn owned(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_folder.values().flat_map(|listed| &listed.files)
    }

    /// Whether a file that no kustomization lists is plainly kept for one: it is commented out, or is called a patch.
    pub(super) fn is_spare(&self, file: &Path) -> bool {
        file.ancestors().skip(1).any(|folder| {
            self.by_folder.get(folder).is_some_and(|listed| {
                Name::is_patch(file, folder) || listed.commented.iter().any(|named| named == file)
            })
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_folder.is_empty()
    }

    /// Each with whether it is built for its own sake. Of a cycle that nothing leads into, one is.
    pub(super) fn kustomizations(&self) -> impl Iterator<Item = (&Path, bool)> {
        let referred: BTreeSet<_> = self.by_folder.values().flat_map(|listed| &listed.folders).collect();
        let mut tops: BTreeSet<_> = self.by_folder.keys().filter(|folder| !referred.contains(folder)).collect();
        let mut reached = self.closure(tops.iter().map(|folder| folder.as_path()), BTreeSet::new());
        for folder in self.by_folder.keys() {
            if !reached.contains(folder.as_path()) {
                reached = self.closure([folder.as_path()], reached);
                tops.insert(folder);
            }
        }
        self.by_folder
            .iter()
            .map(move |(folder, listed)| (folder.as_path(), tops.contains(folder) && !listed.is_component))
    }

    fn closure<'a>(
        &'a self,
        starts: impl IntoIterator<Item = &'a Path>,
        mut reached: BTreeSet<&'a Path>,
    ) -> BTreeSet<&'a Path> {
        let mut pending: Vec<_> = starts.into_iter().collect();
        while let Some(folder) = pending.pop() {
            if reached.insert(folder) {
                pending.extend(
                    self.by_folder.get(folder).into_iter().flat_map(|listed| &listed.folders).map(PathBuf::as_path),
                );
            }
        }
        reached
    }

    /// Every file that building the folder reads.
    pub(in crate::frontend) fn inputs(&self, folder: &Path) -> Vec<PathBuf> {
        let folders = self.closure([folder], BTreeSet::new()).into_iter();
        folders
            .filter_map(|folder| self.by_folder.get(folder))
            .flat_map(|listed| listed.files.iter().cloned())
            .collect()
    }
}

/// An entry that closes a cycle counts once.
fn count_ways(all: &mut BTreeMap<PathBuf, Listed>) {
    let mut pending: Vec<_> = all.keys().map(|folder| (folder.clone(), false)).collect();
    while let Some((folder, has_bases)) = pending.pop() {
        let Some(listed) = all.get(&folder).filter(|listed| has_bases || listed.ways == 0) else { continue };
        let bases = listed.folders.iter().filter_map(|base| all.get(base));
        let ways = if has_bases { bases.fold(1, |sum, base| base.ways.saturating_add(sum)) } else { 1 };
        if !has_bases {
            pending.push((folder.clone(), true));
            pending.extend(listed.folders.iter().map(|base| (base.clone(), false)));
        }
        all.entry(folder).and_modify(|listed| listed.ways = ways);
    }
}

/// `None` for an object of Flux's that has this file name.
fn list(project: &Project, entry: &Entry) -> Option<Listed> {
    let mut listed = Listed {
        files: vec![entry.path.clone()],
        folders: Vec::new(),
        commented: Vec::new(),
        is_component: false,
        ways: 0,
    };
    let Ok(file) = project.parse(entry) else { return Some(listed) };
    let comments = file.text().lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let names =
        comments.flat_map(str::split_whitespace).filter(|word| word.ends_with(".yaml") || word.ends_with(".yml"));
    listed.commented =
        names.map(|name| entry.folder().join(name).clean()).filter(|path| path.starts_with(entry.folder())).collect();
    let Some(document) = file.documents(Dialect::Kustomize).next() else { return Some(listed) };
    if document.get("spec").is_set()
        && document.get("apiVersion").written().is_some_and(|version| !version.starts_with("kustomize.config"))
    {
        return None;
    }
    listed.is_component = document.get("kind").is("Component").is_yes();
    let charts =
        document.get("helmCharts").items().filter_map(|chart| kept_chart(project, entry.folder(), document, chart));
    listed.files.extend(charts.flat_map(|chart| helm::inputs(project, &chart)));
    let mut pending: Vec<_> = named_paths(document).into_iter().map(|name| (name, true)).collect();
    while let Some(((name, place), may_name_more)) = pending.pop() {
        let Ok(path) = resolve(project, entry.folder(), &name, &place) else { continue };
        match project.entry(&path) {
            Err(_) if is_kustomization(project, &path) => listed.folders.push(path),
            Ok(named) => {
                // A transformer's file names patches in turn.
                let is_config =
                    may_name_more && project.source(&named).is_ok_and(|source| source.text.contains(": builtin"));
                for file in project.parse_once(&named).into_iter().filter(|_| is_config) {
                    pending.extend(file.documents(Dialect::Kustomize).flat_map(named_paths).map(|name| (name, false)));
                }
                listed.files.push(path);
            }
            // Its coming changes the build.
            Err(_) if project.kind(&path).is_err() => listed.files.push(path),
            Err(_) => {}
        }
    }
    Some(listed)
}

fn named_paths(document: Node<'_>) -> Vec<(String, Place)> {
    let list = |key| document.get(key).items();
    let direct = [
        "resources",
        "bases",
        "components",
        "crds",
        "configurations",
        "generators",
        "transformers",
        "validators",
        "patchesStrategicMerge",
        "patches",
        "paths",
    ];
    let indirect =
        ["patches", "patchesJson6902", "replacements"].into_iter().flat_map(list).map(|item| item.get("path"));
    let generators = ["configMapGenerator", "secretGenerator"].into_iter().flat_map(list).chain([document]);
    let sources = generators.flat_map(|generator| {
        generator.get("files").items().chain(generator.get("envs").items()).chain([generator.get("env")])
    });
    let values = list("helmCharts")
        .flat_map(|chart| chart.get("additionalValuesFiles").items().chain([chart.get("valuesFile")]));
    let names = direct
        .into_iter()
        .flat_map(list)
        .chain(indirect)
        .chain(values)
        .chain([document.get("path"), document.at("openapi.path")]);
    let sources = sources.filter_map(|node| {
        let source = node.written()?;
        Some((source.split_once('=').map_or(source, |(_, path)| path), node))
    });
    names
        .filter_map(|node| Some((node.written()?, node)))
        .chain(sources)
        .filter(|(name, _)| !name.contains('\n') && !name.is_empty())
        .map(|(name, node)| (name.to_owned(), node.place()))
        .collect()
}
