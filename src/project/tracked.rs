//! The files that git tracks, as they are staged or as they were at the last commit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::store::Listing;
use super::{Disk, Extent, Git, PathKind, Store, Unreadable};
use crate::Error;
use crate::syntax::MAX_FILE_BYTES;

/// What git says of a work tree. Paths are absolute.
pub(crate) struct Status {
    top: PathBuf,
    tracked: BTreeSet<PathBuf>,
    /// Each change from the last commit to the index, after git's letter for it.
    staged: Vec<(String, PathBuf)>,
    /// Likewise from the index to the work tree.
    unstaged: Vec<(String, PathBuf)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Snapshot {
    WorkTree,
    Index,
    Head,
}

impl Status {
    pub(crate) fn of(folder: &Path) -> Result<Self, Error> {
        let git = Git::of(folder).map_err(|cause| Error::new(format!("`--staged` needs a git repository: {cause}")))?;
        let changes = |side: &[&str]| {
            let items =
                git.items([&["diff", "--name-status", "--no-renames", "--no-ext-diff", "-z"], side].concat())?;
            Ok::<_, Error>(items.chunks_exact(2).map(|item| (item[0].clone(), git.top.join(&item[1]))).collect())
        };
        let tracked = git.items(["ls-files", "-z", "--recurse-submodules"])?;
        Ok(Self {
            tracked: tracked.iter().map(|path| git.top.join(path)).collect(),
            staged: changes(&["--cached", "--ignore-submodules=dirty"])?,
            unstaged: changes(&["--ignore-submodules"])?,
            top: git.top,
        })
    }

    /// What is added, changed or deleted in the index.
    pub(crate) fn staged(&self) -> impl Iterator<Item = &Path> {
        self.staged.iter().map(|(_, path)| path.as_path())
    }

    pub(crate) fn store(&self, snapshot: Snapshot, disk: Disk) -> Tracked {
        let (mut files, mut differing) = (self.tracked.clone(), BTreeSet::new());
        let unstaged = self.unstaged.iter().filter(|_| snapshot != Snapshot::WorkTree);
        for (letter, path) in unstaged.chain(self.staged.iter().filter(|_| snapshot == Snapshot::Head)) {
            match letter.as_str() {
                "A" => files.remove(path),
                _ => differing.insert(path.clone()) | files.insert(path.clone()),
            };
        }
        // A file with an unresolved conflict has no one text in the index.
        let conflicts: BTreeSet<_> =
            self.staged.iter().filter(|(letter, _)| letter == "U").map(|(_, path)| path).collect();
        differing.retain(|path| files.contains(path) && !conflicts.contains(path) && !path.is_symlink());
        let revision = if snapshot == Snapshot::Head { "HEAD" } else { ":0" };
        Tracked { disk, git: Git { top: self.top.clone() }, revision, files, differing }
    }
}

/// Reads the disk wherever it has the same text, which is faster than git, and has git's filters applied.
pub(crate) struct Tracked {
    disk: Disk,
    git: Git,
    revision: &'static str,
    files: BTreeSet<PathBuf>,
    differing: BTreeSet<PathBuf>,
}

impl Tracked {
    fn counts(&self, path: &Path) -> bool {
        let holds = |path: &Path| self.files.range(path.to_owned()..).next().is_some_and(|next| next.starts_with(path));
        !path.starts_with(&self.git.top) || holds(path) || holds(&self.disk.real_path(path))
    }
}

impl Store for Tracked {
    fn list(&self, extent: &Extent) -> Listing {
        let mut listing = self.disk.list(extent);
        listing.files.retain(|path| self.files.contains(path));
        listing.failures.retain(|(path, _)| self.counts(path));
        listing.files.extend(self.differing.iter().filter(|path| extent.holds(path) && !path.exists()).cloned());
        listing.files.sort();
        listing.files.dedup();
        listing
    }

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable> {
        match self.differing.range(path.to_owned()..).next() {
            Some(next) if next == path && !path.is_dir() => Ok(PathKind::File),
            Some(next) if next.starts_with(path) => Ok(PathKind::Folder),
            _ if self.counts(path) => self.disk.kind(path),
            _ => Err(Unreadable::Missing),
        }
    }

    fn read(&self, path: &Path, extent: &Extent) -> Result<Vec<u8>, Unreadable> {
        if !self.differing.contains(path) || self.disk.unsaved.contains_key(path) {
            return self.disk.read(path, extent);
        }
        let name = path.strip_prefix(&self.git.top).unwrap_or(path).to_string_lossy();
        let object = format!("{}:{}", self.revision, name.replace(std::path::MAIN_SEPARATOR, "/"));
        match self.git.output(["cat-file", "blob", &object]) {
            Ok(bytes) if bytes.len() as u64 > MAX_FILE_BYTES => Err(Unreadable::TooLarge),
            read => read.map_err(|cause| Unreadable::Io(cause.to_string())),
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.disk.real_path(path)
    }
}
