//! The `git` generator of an ApplicationSet: a result for each folder, or each file's contents, that its patterns match.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::parameters::{self, map_of, overlay};
use super::source::locate;
use crate::finding::Findings;
use crate::frontend::manifest;
use crate::frontend::walk::Walk;
use crate::project::Provenance;
use crate::syntax::{Dialect, Node, Place, Shape, Value};

/// `None` if the repository is not at hand, or a pattern is not known.
pub(super) fn generate(walk: &mut Walk<'_>, git: Node<'_>, is_go: bool, findings: &mut Findings) -> Option<Vec<Value>> {
    let wants_files = git.get("directories").is_absent();
    let items = git.get(if wants_files { "files" } else { "directories" }).items();
    let is_exclusion = |item: &Node<'_>| item.get("exclude").bool() == Some(true);
    let excluded = globs(items.clone().filter(is_exclusion), wants_files)?;
    let mut results = Vec::new();
    let mut seen = BTreeSet::new();
    for item in items.filter(|item| !is_exclusion(item)) {
        let pattern = item.get("path");
        let included = globs([item].into_iter(), wants_files)?;
        let fixed = Value::text(fixed_folder(pattern.str()?), pattern.place());
        walk.repositories.observe(git.get("repoURL"), fixed.node());
        let located = locate(walk, git, fixed.node().str()?).ok()?;
        let files =
            walk.project.below(&located.path).iter().filter_map(|entry| entry.path.strip_prefix(&located.top).ok());
        let candidates: BTreeSet<_> =
            if wants_files { files.collect() } else { files.flat_map(|file| file.ancestors().skip(1)).collect() };
        let is_hidden = |path: &Path| {
            path.as_os_str().is_empty() || path.iter().any(|part| part.to_string_lossy().starts_with('.'))
        };
        let is_taken =
            |path: &&Path| included.is_match(path) && !excluded.is_match(path) && (wants_files || !is_hidden(path));
        let matched: Vec<PathBuf> = candidates.into_iter().filter(is_taken).map(Path::to_owned).collect();
        if matched.is_empty() && located.provenance == Provenance::Guess {
            return None;
        }
        for path in matched.into_iter().filter(|path| seen.insert(path.clone())) {
            let own = of_path(&path, wants_files, git, is_go, &pattern.place());
            if wants_files {
                let contents = contents(walk, &located.top.join(&path), pattern.place(), findings);
                results.extend(contents.iter().map(|object| overlay(object.node(), own.node())));
            } else {
                results.push(own);
            }
        }
    }
    Some(results)
}

/// In a pattern for files, `*` crosses folders, as in `git ls-files`.
fn globs<'a>(items: impl Iterator<Item = Node<'a>>, wants_files: bool) -> Option<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for item in items {
        let pattern = item.get("path").str()?.trim_start_matches("./");
        set.add(GlobBuilder::new(pattern).literal_separator(!wants_files).build().ok()?);
    }
    set.build().ok()
}

/// The folder that holds all that the pattern matches.
fn fixed_folder(pattern: &str) -> &str {
    let fixed = pattern.trim_start_matches("./").split(['*', '?', '[', '{']).next().unwrap_or_default();
    fixed.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A file holds one map of parameters, or a list of them.
fn contents(walk: &mut Walk<'_>, path: &Path, pattern: Place, findings: &mut Findings) -> Vec<Value> {
    walk.route.reach.inputs.insert(path.to_owned());
    let entry = walk.project.entry(path).ok().filter(|entry| manifest::is_readable(walk.project, entry, findings));
    let file = entry.and_then(|entry| walk.project.parse(&entry).ok());
    if let Some(file) = &file {
        manifest::report_faults(file, Dialect::Kubectl, findings);
    }
    let Some(file) = file.filter(|file| file.faults.is_empty()) else { return vec![parameters::unknown(pattern)] };
    // The file is often a chart's values as well.
    file.documents(Dialect::Kubectl).for_each(|document| crate::frontend::helm::may_read(document, findings));
    match file.documents(Dialect::Kubectl).next() {
        None => vec![map_of::<&str>([], &pattern)],
        Some(list) if list.shape() == Shape::List => list.items().map(Node::to_value).collect(),
        Some(map) if map.shape() == Shape::Map => vec![map.to_value()],
        Some(_) => vec![parameters::unknown(pattern)],
    }
}

/// The parameters that describe a path. Go templates get them as a map, and the others under dotted names.
fn of_path(path: &Path, is_file: bool, git: Node<'_>, is_go: bool, place: &Place) -> Value {
    let path = path.to_string_lossy().replace('\\', "/");
    let (folder, file) = if is_file { path.rsplit_once('/').unwrap_or((".", &path)) } else { (path.as_str(), "") };
    let base = folder.rsplit('/').next().unwrap_or(folder);
    let text = |text: &str| Value::text(text, place.clone());
    let mut names = vec![("basename", text(base)), ("basenameNormalized", text(&normalize(base)))];
    if is_file {
        names.extend([("filename", text(file)), ("filenameNormalized", text(&normalize(file)))]);
    }
    let prefix = git.get("pathParamPrefix").written().filter(|prefix| !prefix.is_empty());
    if is_go {
        names.extend([
            ("path", text(folder)),
            ("segments", Value::list(folder.split('/').map(text).collect(), place.clone())),
        ]);
        let own = map_of([("path", map_of(names, place))], place);
        return prefix.map_or(own.clone(), |prefix| map_of([(prefix, own)], place));
    }
    let key = prefix.map_or("path".to_owned(), |prefix| format!("{prefix}.path"));
    let named = names.into_iter().map(|(name, value)| (format!("{key}.{name}"), value));
    let segments = folder.split('/').enumerate().map(|(at, part)| (format!("{key}[{at}]"), text(part)));
    map_of([(key.clone(), text(folder))].into_iter().chain(named).chain(segments), place)
}

/// Makes a text fit to be an object's name (`SanitizeName` in `applicationset/utils/utils.go`).
pub(super) fn normalize(name: &str) -> String {
    const LONGEST_NAME: usize = 253;
    let mut name = name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-");
    name.truncate(LONGEST_NAME);
    name.trim_matches(['-', '.']).to_owned()
}
