//! The environments that a helmfile may be run for.

use std::collections::BTreeSet;
use std::path::Path;

use path_clean::PathClean;

use super::run::Loader;
use super::state::State;
use crate::project::{Entry, Project};
use crate::syntax::{HOLE, Node};

pub(super) const DEFAULT: &str = "default";
/// The name under which a file is loaded to see its environments. It shows where the file takes any name.
const PROBE: &str = "0any0environment0";

pub(super) fn of(project: &Project, entry: &Entry) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    add(&mut Loader::new(project, PROBE), &entry.path, &mut BTreeSet::new(), &mut names);
    if names.is_empty() {
        names.insert(DEFAULT.to_owned());
    }
    names
}

fn add(loader: &mut Loader<'_>, path: &Path, seen: &mut BTreeSet<Box<Path>>, names: &mut BTreeSet<String>) {
    const MAX_FILES: usize = 200;
    if seen.len() >= MAX_FILES || !seen.insert(path.into()) {
        return;
    }
    let state = loader.load(path, None);
    let mut takes_any = false;
    for (name, _) in state.environments() {
        match name.scalar().filter(|name| name != PROBE) {
            Some(name) => _ = names.insert(name.into_owned()),
            None => takes_any = true,
        }
    }
    if takes_any {
        names.extend(named_by_files(loader.project, &state));
    }
    if names.is_empty() && (takes_any || state.is_open) {
        names.insert(HOLE.to_string());
    }
    if state.environments().next().is_none() && !state.is_open {
        for item in state.list("helmfiles") {
            for inner in loader.helmfiles_of(&state, item) {
                add(loader, &inner, seen, names);
            }
        }
    }
}

/// With `values: [env/{{ .Environment.Name }}.yaml]`, each file that fits is an environment.
fn named_by_files(project: &Project, state: &State) -> Vec<String> {
    let listed = state.environments().flat_map(|(_, spec)| spec.get("values").items()).filter_map(Node::str);
    let mut patterns = listed.filter(|name| name.contains(PROBE));
    let Some(pattern) = patterns.next().map(|name| state.folder.join(name).clean()) else { return Vec::new() };
    let folder = pattern.ancestors().find(|folder| !folder.to_string_lossy().contains(PROBE)).unwrap_or(&state.folder);
    let pattern = pattern.to_string_lossy();
    let Some((before, after)) = pattern.split_once(PROBE) else { return Vec::new() };
    let name_in = |entry: &Entry| {
        let name = entry.path.to_str()?.strip_prefix(before)?.strip_suffix(after)?;
        // A file that every environment reads is none itself.
        let is_shared = |own: &str| state.folder.join(own).clean() == entry.path;
        let mut others = state.environments().flat_map(|(_, spec)| spec.get("values").items()).filter_map(Node::str);
        (!name.is_empty() && !name.contains(['/', '\\', '.']) && !others.any(is_shared)).then(|| name.to_owned())
    };
    project.below(folder).iter().filter_map(|entry| name_in(entry)).collect()
}
