//! How a checkout differs from its repository: files that git tracks and ignores, and files that are not checked out.
#![allow(clippy::disallowed_methods, reason = "it asks what the checkout on disk is like, for the stores")]

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use path_clean::PathClean;

use super::Git;
use crate::Error;

/// Why something that the repository has is not there to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absence {
    Submodule,
    Sparse,
}

impl Absence {
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Submodule => "run `git submodule update --init`, or list it under `exclude`",
            Self::Sparse => "add its folder with `git sparse-checkout add`",
        }
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Submodule => "a submodule that is not checked out",
            Self::Sparse => "left out by the sparse checkout",
        })
    }
}

/// The files that git tracks in a work tree and in its submodules.
pub(super) struct Index {
    top: PathBuf,
    /// As git names them, sorted. Taking every name apart into a path would cost more than the rest of a small check.
    names: Vec<String>,
    /// What a sparse checkout leaves out.
    pub(super) not_checked_out: Vec<PathBuf>,
}

impl Index {
    pub(super) fn read(git: &Git) -> Result<Self, Error> {
        let mut index = Self { top: git.top.clone(), names: Vec::new(), not_checked_out: Vec::new() };
        for item in git.items(["ls-files", "-z", "-t", "--recurse-submodules"])? {
            let Some((tag, name)) = item.split_once(' ') else { continue };
            // People also set the bit `skip-worktree` by hand, on a file that is there.
            if tag == "S" && !git.top.join(name).exists() {
                index.not_checked_out.push(git.top.join(name));
            } else {
                index.names.push(name.to_owned());
            }
        }
        index.names.sort();
        Ok(index)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().map(|name| self.top.join(name))
    }

    pub(super) fn tracks(&self, file: &Path) -> bool {
        self.name(file).is_some_and(|name| self.names.binary_search(&name).is_ok())
    }

    pub(super) fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        let Some(prefix) = self.name(folder).map(|name| name + "/") else { return Vec::new() };
        let from_first = &self.names[self.names.partition_point(|name| *name < prefix)..];
        from_first.iter().take_while(|name| name.starts_with(&prefix)).map(|name| self.top.join(name)).collect()
    }

    fn name(&self, path: &Path) -> Option<String> {
        Some(path.strip_prefix(&self.top).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/"))
    }
}

/// Asks git for each work tree's index at most once, and only when the disk leaves a question open.
#[derive(Default)]
pub(crate) struct Indexes(Mutex<HashMap<PathBuf, Result<Arc<Index>, String>>>);

impl Indexes {
    /// The index of the work tree that holds `folder`. `None` outside of one, and in one that has never had a file added.
    pub(super) fn of(&self, folder: &Path) -> Option<Result<Arc<Index>, String>> {
        let top = work_tree(folder).filter(|top| top.join(".git").is_file() || top.join(".git/index").is_file())?;
        let read = || Index::read(&Git::at(top)).map(Arc::new).map_err(|cause| cause.to_string());
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Some(known.entry(top.to_owned()).or_insert_with(read).clone())
    }

    /// What the checkout that holds `root` lacks.
    pub(super) fn absent(&self, root: &Path) -> BTreeMap<PathBuf, Absence> {
        let top = work_tree(root).unwrap_or(root);
        let is_empty = |folder: &Path| !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
        let mut absent = submodules(top, &is_empty);
        // Where `.git` is a file, the patterns are in a folder elsewhere.
        let may_be_sparse = top.join(".git").is_file() || top.join(".git/info/sparse-checkout").is_file();
        if may_be_sparse && let Some(Ok(index)) = self.of(top) {
            absent.extend(index.not_checked_out.iter().map(|file| (file.clone(), Absence::Sparse)));
        }
        absent
    }
}

/// The top of the work tree that holds `folder`.
pub(crate) fn work_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// The submodules of a work tree, at any depth, that `is_absent` is true of.
pub(super) fn submodules(top: &Path, is_absent: &dyn Fn(&Path) -> bool) -> BTreeMap<PathBuf, Absence> {
    let mut absent = BTreeMap::new();
    let mut pending = vec![top.to_owned()];
    while let Some(parent) = pending.pop() {
        let file = parent.join(".gitmodules");
        let text = if file.is_file() { fs::read_to_string(file).unwrap_or_default() } else { String::new() };
        let names = text.lines().filter_map(|line| line.trim().strip_prefix("path")?.trim_start().strip_prefix('='));
        let folders = names.map(|name| parent.join(name.trim().trim_matches('"')).clean());
        for folder in folders.filter(|folder| folder.starts_with(&parent) && *folder != parent) {
            if is_absent(&folder) {
                absent.insert(folder, Absence::Submodule);
            } else if folder.join(".git").exists() && folder.canonicalize().is_ok_and(|real| real == folder) {
                pending.push(folder);
            }
        }
    }
    absent
}
