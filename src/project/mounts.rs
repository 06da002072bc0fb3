//! Files that are read as if they were in the project: an archive's, or those of a folder that `sources` names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError};

use elsa::sync::FrozenMap;

use super::store::Listing;
use super::{Absence, Entry, Extent, PathKind, Project, Reach, Store, Unreadable};
use crate::source::Cache;
use crate::source::archive::{self, Files, Refusal};
use crate::syntax::MAX_FILE_BYTES;

/// It only grows, so what it hands out stays valid while other threads add to it.
#[derive(Default)]
pub(super) struct Mounts {
    by_top: FrozenMap<PathBuf, Box<Mount>>,
    /// Most projects have none, and then no path needs to be taken apart.
    has_any: AtomicBool,
}

pub(super) struct Mount {
    pub(super) store: Arc<dyn Store>,
    /// No path or link leads out of it.
    pub(super) extent: Extent,
    entries: OnceLock<Vec<Arc<Entry>>>,
}

impl Mounts {
    /// The innermost one that holds `path`.
    pub(super) fn holding(&self, path: &Path) -> Option<&Mount> {
        if !self.has_any.load(Ordering::Acquire) {
            return None;
        }
        path.ancestors().find_map(|above| self.by_top.get(above))
    }

    pub(super) fn has(&self, top: &Path) -> bool {
        self.by_top.get(top).is_some()
    }

    pub(super) fn add(&self, top: &Path, store: Arc<dyn Store>) {
        let extent = Extent { root: top.to_owned(), reach: Reach::Bounded, named: Vec::new() };
        self.by_top.insert(top.to_owned(), Box::new(Mount { store, extent, entries: OnceLock::new() }));
        self.has_any.store(true, Ordering::Release);
    }

    /// The files of the archive at `path` appear in a folder beside it, which this names.
    fn folder_of_archive(path: &Path) -> PathBuf {
        let mut name = path.as_os_str().to_owned();
        name.push("!");
        name.into()
    }

    /// `bytes` is asked only the first time.
    pub(super) fn add_archive<E: From<Refusal>>(
        &self,
        path: &Path,
        bytes: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<PathBuf, E> {
        let top = Self::folder_of_archive(path);
        if !self.has(&top) {
            let files = archive::read(&bytes()?)?.into_iter().map(|(path, contents)| (top.join(path), contents));
            self.add(&top, Arc::new(Memory(files.collect())));
        }
        Ok(top)
    }
}

impl From<Refusal> for Unreadable {
    fn from(refusal: Refusal) -> Self {
        Self::Io(refusal.to_string())
    }
}

impl Project {
    /// The folder of the chart that is packed in the .tgz file at `path`. It is read like any folder of the project.
    pub(crate) fn unpack_chart(&self, path: &Path) -> Result<PathBuf, Unreadable> {
        let top = self.mounts.add_archive(path, || self.bytes(path))?;
        // Helm drops the first part of every name, whatever it is.
        let files = self.mounts.holding(&top).map_or(&[][..], |mount| self.entries_of(mount));
        let chart = files.iter().find(|file| file.name() == "Chart.yaml" && file.folder().parent() == Some(&top));
        chart.map(|file| file.folder().to_owned()).ok_or_else(|| Unreadable::Io("the archive holds no chart".into()))
    }

    /// Drops all that was found by following a reference, since it may have changed. The cache's archives never do.
    pub(super) fn forget_references(&mut self) {
        let cache = Cache::locate();
        let is_cached = |path: &Path| cache.as_ref().is_some_and(|cache| path.starts_with(cache.folder()));
        self.mounts.by_top.as_mut().retain(|top, _| is_cached(top));
        self.referred.get_mut().unwrap_or_else(PoisonError::into_inner).retain(|path, _| is_cached(path));
        self.resolver.forget();
    }

    /// The store that has `path`, and how far a link in it may lead.
    pub(super) fn store_at(&self, path: &Path) -> (&dyn Store, &Extent) {
        self.mounts.holding(path).map_or((&*self.store, &self.extent), |mount| (&*mount.store, &mount.extent))
    }

    /// Sorted by path.
    pub(super) fn entries_of<'a>(&self, mount: &'a Mount) -> &'a [Arc<Entry>] {
        mount.entries.get_or_init(|| {
            mount.store.list(&mount.extent).files.into_iter().map(|path| self.referred_entry(path)).collect()
        })
    }

    /// [`Self::below`], for a folder in a mount. As in the project, its YAML and JSON files have been read.
    pub(super) fn mounted_below(&self, folder: &Path) -> Option<&[Arc<Entry>]> {
        let all = self.entries_of(self.mounts.holding(folder)?);
        let rest = &all[all.partition_point(|entry| entry.path.as_path() < folder)..];
        let below = &rest[..rest.partition_point(|entry| entry.path.starts_with(folder))];
        for entry in below.iter().filter(|entry| entry.is_data() && !entry.is_read()) {
            drop(self.source(entry));
        }
        Some(below)
    }
}

/// The files of an archive, by their absolute paths.
struct Memory(Files);

impl Store for Memory {
    fn list(&self, extent: &Extent) -> Listing {
        let from_root = self.0.range(extent.root.clone()..).map(|(path, _)| path);
        let files = from_root.take_while(|path| path.starts_with(&extent.root)).cloned().collect();
        Listing { files, ..Listing::default() }
    }

    fn absent(&self, _: &Path) -> BTreeMap<PathBuf, Absence> {
        BTreeMap::new()
    }

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable> {
        match self.0.range(path.to_owned()..).next() {
            Some((next, _)) if next == path => Ok(PathKind::File),
            Some((next, _)) if next.starts_with(path) => Ok(PathKind::Folder),
            _ => Err(Unreadable::Missing),
        }
    }

    fn read(&self, path: &Path, _: &Extent) -> Result<Vec<u8>, Unreadable> {
        let contents = self.0.get(path).ok_or(Unreadable::Missing)?;
        if contents.len() as u64 > MAX_FILE_BYTES { Err(Unreadable::TooLarge) } else { Ok(contents.to_vec()) }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path_clean::clean(path)
    }
}
