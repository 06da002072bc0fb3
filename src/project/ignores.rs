//! The items of `ignore`, with an index: a team that adopts ekslint may list thousands.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use super::config::Paths;
use crate::finding::Finding;
use crate::syntax::{Fact, Place};

/// An item of `ignore`. What it leaves out matches everything.
pub(crate) struct Ignore {
    pub(crate) place: Place,
    pub(crate) rule: Option<Fact<String>>,
    pub(crate) path: Option<Paths>,
    pub(crate) object: Option<WildMatch>,
    /// What the path of every finding that it matches starts with. Empty if it may be any.
    pub(super) path_start: PathBuf,
}

impl Ignore {
    pub(crate) fn matches(&self, finding: &Finding) -> bool {
        let is_object = |pattern: &WildMatch| finding.object.as_deref().is_some_and(|object| pattern.matches(object));
        self.rule.as_ref().is_none_or(|rule| rule.value == finding.rule)
            && self.path.as_ref().is_none_or(|paths| paths.matches(&finding.location.path))
            && self.object.as_ref().is_none_or(is_object)
    }
}

/// The folder or file that a pattern below `folder` names before its first wildcard.
pub(super) fn path_start(folder: &Path, pattern: &str) -> PathBuf {
    let is_plain = |part: &&str| !part.contains(['*', '?', '[', '{', '\\']);
    let parts = pattern.split('/').take_while(is_plain).filter(|part| !matches!(*part, "" | "."));
    parts.fold(folder.to_owned(), |path, part| path.join(part))
}

pub(super) struct Ignores {
    pub(super) items: Vec<Ignore>,
    /// Positions, by the start of the path and then by the object. An object with a wildcard is under the empty name.
    index: HashMap<PathBuf, HashMap<String, Vec<usize>>>,
}

impl Ignores {
    pub(super) fn new(items: Vec<Ignore>) -> Self {
        let mut index: HashMap<_, HashMap<_, Vec<_>>> = HashMap::new();
        for (position, item) in items.iter().enumerate() {
            let object = item.object.as_ref().map(ToString::to_string).filter(|name| !name.contains(['*', '?']));
            let by_object = index.entry(item.path_start.clone()).or_default();
            by_object.entry(object.unwrap_or_default()).or_default().push(position);
        }
        Self { items, index }
    }

    fn by_object(&self, path: &Path) -> impl Iterator<Item = &HashMap<String, Vec<usize>>> {
        let starts = path.ancestors().chain([Path::new("")]);
        starts.take_while(|_| !self.items.is_empty()).filter_map(|start| self.index.get(start))
    }

    pub(super) fn matching(&self, finding: &Finding) -> impl Iterator<Item = &Ignore> {
        let objects = [Some(""), finding.object.as_deref()];
        let lists = self.by_object(&finding.location.path);
        let positions = lists.flat_map(move |lists| objects.into_iter().filter_map(|object| lists.get(object?)));
        positions.flatten().map(|&position| &self.items[position]).filter(|item| item.matches(finding))
    }

    /// The items whose `path` is given, and matches.
    pub(super) fn with_path(&self, path: &Path) -> impl Iterator<Item = &Ignore> {
        let positions = path.ancestors().filter_map(|start| self.index.get(start)).flat_map(HashMap::values).flatten();
        let items = positions.map(|&position| &self.items[position]);
        items.filter(|item| item.path.as_ref().is_some_and(|paths| paths.matches(path)))
    }
}
