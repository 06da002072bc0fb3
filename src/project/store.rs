//! Where a project's bytes come from.
#![allow(clippy::disallowed_methods, reason = "this is the store of the disk")]

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use super::checkout::Indexes;
use super::{Absence, Extent, Unreadable, walk};
use crate::syntax::MAX_FILE_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PathKind {
    File,
    Folder,
}

#[derive(Default)]
pub(crate) struct Listing {
    /// Sorted, and distinct.
    pub(crate) files: Vec<PathBuf>,
    /// The folders that were entered on the disk.
    pub(crate) folders: Vec<PathBuf>,
    /// What could not be entered, and why.
    pub(crate) failures: Vec<(PathBuf, String)>,
}

/// All reading goes through one of these. Paths are absolute and clean.
pub(crate) trait Store: Send + Sync {
    /// The files that count without being referred to.
    fn list(&self, extent: &Extent) -> Listing;

    /// The submodules and the files that the repository of `root` has, and this store lacks.
    fn absent(&self, root: &Path) -> BTreeMap<PathBuf, Absence>;

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable>;

    /// Refuses a link that leads where `extent` may not reach.
    fn read(&self, path: &Path, extent: &Extent) -> Result<Vec<u8>, Unreadable>;

    /// The path with its links resolved, as far as it exists.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// Whether it holds files as they once were.
    fn is_past(&self) -> bool {
        false
    }
}

/// The file system, under text that is not saved: standard input, an editor's buffers.
#[derive(Default)]
pub(crate) struct Disk {
    pub(crate) unsaved: BTreeMap<PathBuf, Vec<u8>>,
    /// The rest of the project is read only where a file refers to it.
    pub(crate) lists_only_named: bool,
    pub(crate) indexes: Indexes,
    /// Where to note each path that is asked about, for a caller that must see it change.
    pub(crate) asked: Option<Sender<PathBuf>>,
}

impl Store for Disk {
    fn list(&self, extent: &Extent) -> Listing {
        let named = Extent { reach: super::Reach::Named, ..extent.clone() };
        let mut listing = walk::list(if self.lists_only_named { &named } else { extent }, &self.indexes);
        listing.files.extend(self.unsaved.keys().filter(|path| extent.holds(path)).cloned());
        listing.files.sort();
        listing.files.dedup();
        listing
    }

    fn absent(&self, root: &Path) -> BTreeMap<PathBuf, Absence> {
        self.indexes.absent(root)
    }

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable> {
        if self.unsaved.contains_key(path) {
            return Ok(PathKind::File);
        }
        if let Some(asked) = &self.asked {
            drop(asked.send(path.to_owned()));
        }
        match fs::metadata(path)? {
            found if found.is_dir() => Ok(PathKind::Folder),
            found if found.is_file() => Ok(PathKind::File),
            _ => Err(Unreadable::NotAFile),
        }
    }

    fn read(&self, path: &Path, extent: &Extent) -> Result<Vec<u8>, Unreadable> {
        if let Some(bytes) = self.unsaved.get(path) {
            return if bytes.len() as u64 > MAX_FILE_BYTES { Err(Unreadable::TooLarge) } else { Ok(bytes.clone()) };
        }
        // Look before opening: opening a pipe waits for a writer.
        let mut metadata = fs::symlink_metadata(path)?;
        if metadata.is_symlink() {
            metadata = fs::metadata(path)?;
            if !extent.may_reach(&self.real_path(path)) && !extent.named.iter().any(|named| named == path) {
                return Err(Unreadable::Outside);
            }
        }
        if !metadata.is_file() {
            return Err(Unreadable::NotAFile);
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let existing = path.ancestors().find_map(|above| Some((fs::canonicalize(above).ok()?, above)));
        let resolved = existing.and_then(|(real, above)| Some(real.join(path.strip_prefix(above).ok()?)));
        path_clean::clean(resolved.as_deref().unwrap_or(path))
    }
}
