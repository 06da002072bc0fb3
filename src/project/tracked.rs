//! The files that git tracks: as they are saved, as they are staged, or as they were before the change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::checkout::{self, Index};
use super::objects::Objects;
use super::revision::{LINK_MODE, SUBMODULE_MODE};
use super::store::Listing;
use super::{Absence, Disk, Extent, Git, PathKind, Revision, Store, Unreadable, walk};
use crate::Error;

/// What git says of a work tree. Paths are absolute.
pub(crate) struct Status {
    git: Git,
    index: Index,
    /// From the commit before the change to the index.
    staged: Vec<Change>,
    /// From the index to the work tree.
    unstaged: Vec<Change>,
}

/// One record of `git diff --raw`.
struct Change {
    path: PathBuf,
    /// git's letter: `A` for added, `D` for deleted, `U` for an unresolved conflict.
    letter: String,
    old_mode: String,
    old_id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Snapshot {
    WorkTree,
    Index,
    BeforeChange,
}

impl Status {
    /// The change starts at the last commit, or where the two revisions of `range` part.
    pub(crate) fn of(folder: &Path, range: Option<&[String; 2]>) -> Result<Self, Error> {
        let git = Git::of(folder).map_err(|cause| Error::new(format!("`--staged` needs a git repository: {cause}")))?;
        let start = range.map(|[from, to]| match git.output(["merge-base", "--end-of-options", from, to]) {
            Ok(fork) => String::from_utf8_lossy(&fork).trim().to_owned(),
            // The two share no commit, at least in this clone.
            Err(_) => from.clone(),
        });
        let mut since_start = vec!["--cached", "--end-of-options"];
        since_start.extend(start.as_deref());
        Ok(Self { index: Index::read(&git)?, staged: changes(&git, &since_start)?, unstaged: changes(&git, &[])?, git })
    }

    /// What the change adds, alters or deletes.
    pub(crate) fn staged(&self) -> impl Iterator<Item = &Path> {
        self.staged.iter().map(|change| change.path.as_path())
    }

    pub(crate) fn store(&self, snapshot: Snapshot, disk: Disk) -> Tracked {
        let mut store = Tracked {
            disk,
            top: self.git.top.clone(),
            files: self.index.files().collect(),
            objects: Objects::of(self.git.clone()),
            older_files: BTreeMap::new(),
            older_submodules: BTreeMap::new(),
            not_checked_out: self.index.not_checked_out.iter().cloned().collect(),
        };
        if snapshot == Snapshot::WorkTree {
            for deleted in self.unstaged.iter().filter(|change| change.letter == "D") {
                store.files.remove(&deleted.path);
            }
            return store;
        }
        // A file with an unresolved conflict has no one text in the index.
        let conflicts = self.staged.iter().filter(|change| change.letter == "U");
        let conflicts: BTreeSet<_> = conflicts.map(|change| &change.path).collect();
        let staged = self.staged.iter().filter(|_| snapshot == Snapshot::BeforeChange);
        for change in self.unstaged.iter().chain(staged).filter(|change| !conflicts.contains(&change.path)) {
            store.undo(change);
        }
        store
    }
}

fn changes(git: &Git, sides: &[&str]) -> Result<Vec<Change>, Error> {
    let options = ["diff", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty", "-z"];
    let items = git.items(options.iter().chain(sides).chain(&["--"]))?;
    let changes = items.chunks_exact(2).filter_map(|record| {
        let fields: Vec<_> = record[0].trim_start_matches(':').split(' ').map(str::to_owned).collect();
        let [old_mode, _, old_id, _, letter] = fields.try_into().ok()?;
        Some(Change { path: git.top.join(&record[1]), letter, old_mode, old_id })
    });
    Ok(changes.collect())
}

/// Reads the disk wherever it has the same text, which is faster than git, and has git's filters applied.
pub(crate) struct Tracked {
    disk: Disk,
    top: PathBuf,
    files: BTreeSet<PathBuf>,
    objects: Objects,
    /// The files whose text is not the disk's, with the id of their object.
    older_files: BTreeMap<PathBuf, String>,
    /// The submodules whose commit is not the one on disk. `None` if this clone does not have that commit.
    older_submodules: BTreeMap<PathBuf, Option<Revision>>,
    not_checked_out: BTreeSet<PathBuf>,
}

impl Tracked {
    fn undo(&mut self, change: &Change) {
        let path = &change.path;
        if self.not_checked_out.contains(path) {
            return;
        }
        if change.letter == "A" {
            // It may be a submodule, with all its files. A folder that a file has replaced is restored by later records.
            self.forget_below(path);
            self.older_files.remove(path);
            self.older_submodules.remove(path);
        } else if change.old_mode == SUBMODULE_MODE {
            self.forget_below(path);
            let git = Some(Git::at(path)).filter(|_| checkout::work_tree(path) == Some(path));
            let revision = git.and_then(|git| Revision::of_object(git, &change.old_id).ok());
            self.older_submodules.insert(path.clone(), revision);
        } else if change.old_mode != LINK_MODE {
            self.files.insert(path.clone());
            self.older_files.insert(path.clone(), change.old_id.clone());
        }
    }

    fn forget_below(&mut self, folder: &Path) {
        let below: Vec<_> = self.at_or_below(folder).cloned().collect();
        for file in below {
            self.files.remove(&file);
        }
    }

    fn at_or_below(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        self.files.range(path.to_owned()..).take_while(move |file| file.starts_with(path))
    }

    fn older_submodule(&self, path: &Path) -> Option<&Revision> {
        let (folder, revision) = self.older_submodules.range(..=path.to_owned()).next_back()?;
        revision.as_ref().filter(|_| path.starts_with(folder))
    }
}

impl Store for Tracked {
    fn list(&self, extent: &Extent) -> Listing {
        let mut files: Vec<_> =
            self.at_or_below(&extent.root).filter(|file| walk::comes_by(extent, file)).cloned().collect();
        for revision in self.older_submodules.values().flatten() {
            files.append(&mut revision.list(extent).files);
        }
        files.sort();
        files.dedup();
        Listing { files, ..Listing::default() }
    }

    fn absent(&self, _: &Path) -> BTreeMap<PathBuf, Absence> {
        // The index lists a submodule that is not active under its own name, and without its files.
        let lacks_files = |folder: &Path| {
            self.older_submodule(folder).is_none() && self.at_or_below(folder).all(|file| file == folder)
        };
        let mut absent = checkout::submodules(&self.top, &lacks_files);
        absent.extend(self.not_checked_out.iter().map(|file| (file.clone(), Absence::Sparse)));
        absent
    }

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable> {
        if self.older_files.contains_key(path) {
            return Ok(PathKind::File);
        }
        let real = self.real_path(path);
        if let Some(revision) = self.older_submodule(&real) {
            return revision.kind(&real);
        }
        let first = self.at_or_below(&real).next();
        let holds_submodule = || self.older_submodules.keys().any(|folder| folder.starts_with(&real));
        match first {
            Some(file) if *file != real => Ok(PathKind::Folder),
            Some(_) => self.disk.kind(path),
            None if holds_submodule() => Ok(PathKind::Folder),
            None if real.starts_with(&self.top) && real != self.top => Err(Unreadable::Missing),
            None => self.disk.kind(path),
        }
    }

    fn read(&self, path: &Path, extent: &Extent) -> Result<Vec<u8>, Unreadable> {
        if self.disk.unsaved.contains_key(path) {
            return self.disk.read(path, extent);
        }
        if let Some(revision) = self.older_submodule(path) {
            return revision.read(path, extent);
        }
        match self.older_files.get(path) {
            Some(id) => self.objects.read(id),
            None => self.disk.read(path, extent),
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.disk.real_path(path)
    }
}
