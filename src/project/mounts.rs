//! Files that are read as if they were in the project: an archive's, or those that a reference leads to.
//!
//! What is remote gets a folder of its own for each of the user's lines that brings it in. So the path of any file in it
//! tells which line answers for it, and no path depends on where the cache is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use elsa::sync::FrozenMap;

use super::store::Listing;
use super::{Absence, Entry, Extent, PathKind, Project, Reach, Store, Unreadable};
use crate::finding::{Provider, digest};
use crate::source::archive::{self, Files, Refusal};
use crate::syntax::{MAX_FILE_BYTES, Place};

/// It only grows, so what it hands out stays valid while other threads add to it.
#[derive(Default)]
pub(super) struct Mounts {
    by_top: FrozenMap<PathBuf, Box<Mount>>,
    /// Most projects have none, and then no path needs to be taken apart.
    has_any: AtomicBool,
}

pub(super) struct Mount {
    store: Arc<dyn Store>,
    /// No path or link leads out of it.
    extent: Extent,
    provider: Option<Provider>,
    /// Where its top really is. Several mounts may show the same files.
    real_top: PathBuf,
    /// What is below each folder that has been asked about.
    listings: FrozenMap<PathBuf, Vec<Arc<Entry>>>,
}

/// Files where they really are.
#[derive(Clone)]
pub(super) struct Content {
    pub(super) store: Arc<dyn Store>,
    /// Nothing above this folder is read.
    pub(super) bound: PathBuf,
    /// The top of the chart, module or repository, at or below `bound`.
    pub(super) top: PathBuf,
}

fn bounded(root: &Path) -> Extent {
    Extent { root: root.to_owned(), reach: Reach::Bounded, named: Vec::new() }
}

/// The name of a folder that is not on disk, beside the file that it comes from.
fn beside(file: &Path, mark: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(format!("!{mark}"));
    name.into()
}

impl Content {
    /// The files of the archive that is saved at `path`.
    pub(super) fn of_archive(path: &Path, bytes: &[u8]) -> Result<Self, Refusal> {
        let top = beside(path, "");
        let files = archive::read(bytes)?.into_iter().map(|(path, contents)| (top.join(path), contents));
        Ok(Self { store: Arc::new(Memory(files.collect())), bound: top.clone(), top })
    }

    /// Likewise, for a packed chart. Helm drops the first part of every name, whatever it is.
    pub(super) fn of_chart(path: &Path, bytes: &[u8]) -> Result<Self, Unreadable> {
        let content = Self::of_archive(path, bytes).map_err(|refusal| Unreadable::Io(refusal.to_string()))?;
        let files = content.store.list(&bounded(&content.bound)).files;
        let mut charts = files.iter().filter(|file| file.ends_with("Chart.yaml")).filter_map(|file| file.parent());
        let top = charts.find(|folder| folder.parent() == Some(&content.bound));
        Ok(Self { top: top.ok_or_else(|| Unreadable::Io("the archive holds no chart".into()))?.to_owned(), ..content })
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>, Unreadable> {
        self.store.read(path, &bounded(&self.bound))
    }

    pub(super) fn files(&self) -> Vec<PathBuf> {
        self.store.list(&bounded(&self.top)).files
    }
}

impl Mounts {
    /// The innermost one that holds `path`.
    pub(super) fn holding(&self, path: &Path) -> Option<&Mount> {
        if !self.has_any.load(Ordering::Acquire) {
            return None;
        }
        path.ancestors().find_map(|above| self.by_top.get(above))
    }

    fn add(&self, (top, real_top): (&Path, PathBuf), store: Arc<dyn Store>, provider: Option<Provider>) {
        let mount = Mount { store, extent: bounded(top), provider, real_top, listings: FrozenMap::new() };
        self.by_top.insert(top.to_owned(), Box::new(mount));
        self.has_any.store(true, Ordering::Release);
    }
}

impl Project {
    /// The folder of the chart that is packed in the .tgz file at `path`. It is read like any folder of the project.
    pub(crate) fn unpack_chart(&self, path: &Path) -> Result<PathBuf, Unreadable> {
        let content = self.resolver.unpacked.get(path.to_owned(), || Content::of_chart(path, &self.bytes(path)?))?;
        // What holds the archive also answers for the files in it.
        self.mounts.add(
            (&content.bound, self.shared_path(&content.bound)),
            content.store,
            self.provider(path).cloned(),
        );
        Ok(content.top)
    }

    /// A name for what is at `path` that is the same whichever line has brought it in. It is not for reading.
    pub(crate) fn shared_path(&self, path: &Path) -> PathBuf {
        let within = |mount: &Mount| Some(mount.real_top.join(path.strip_prefix(&mount.extent.root).ok()?));
        self.mounts.holding(path).and_then(within).unwrap_or_else(|| path.to_owned())
    }

    /// What brings a file in, unless it is the user's own.
    pub(crate) fn provider(&self, path: &Path) -> Option<&Provider> {
        self.mounts.holding(path)?.provider.as_ref()
    }

    /// Makes what the line `at` refers to readable, and gives the folder at which its top appears.
    pub(super) fn mount(&self, content: &Content, title: String, at: &Place) -> PathBuf {
        // One user's line answers for all that it leads to, however indirectly. That also keeps a cycle finite.
        let at = at.path().and_then(|path| self.provider(path)).map_or(at, |outer| &outer.entrance);
        let (file, offset) = at.span().map_or((&*self.extent.root, 0), |span| (span.path(), span.range().start));
        let folder = beside(file, &format!("{offset}-{:.8}", digest(&content.top.to_string_lossy())));
        let alias = Alias { folder: folder.clone(), content: content.clone() };
        let top = alias.outward(content.top.clone());
        // Which overlay has come by first must not matter, so the lines that hang on the place are left out.
        let entrance = at.span().map(|span| span.file.place(span.range())).unwrap_or_default();
        self.mounts.add(
            (&folder, content.bound.clone()),
            Arc::new(alias),
            Some(Provider { title, entrance, top: top.clone() }),
        );
        top
    }

    /// The store that has `path`, and how far a link in it may lead.
    pub(super) fn store_at(&self, path: &Path) -> (&dyn Store, &Extent) {
        self.mounts.holding(path).map_or((&*self.store, &self.extent), |mount| (&*mount.store, &mount.extent))
    }

    /// [`Self::below`], for a folder in a mount. As in the project, its YAML and JSON files have been read.
    pub(super) fn mounted_below(&self, folder: &Path) -> Option<&[Arc<Entry>]> {
        let mount = self.mounts.holding(folder)?;
        if let Some(listed) = mount.listings.get(folder) {
            return Some(listed);
        }
        let files = if self.kind(folder).is_ok() { mount.store.list(&bounded(folder)).files } else { Vec::new() };
        let entries: Vec<_> = files.into_iter().map(|path| self.referred_entry(path)).collect();
        for entry in entries.iter().filter(|entry| entry.is_data()) {
            drop(self.source(entry));
        }
        Some(mount.listings.insert(folder.to_owned(), entries))
    }
}

/// Files under another folder's name.
struct Alias {
    folder: PathBuf,
    content: Content,
}

impl Alias {
    fn inward(&self, path: &Path) -> PathBuf {
        path_clean::clean(self.content.bound.join(path.strip_prefix(&self.folder).unwrap_or(path)))
    }

    /// A path that is outside stays as it is.
    fn outward(&self, path: PathBuf) -> PathBuf {
        path.strip_prefix(&self.content.bound).map(|inner| path_clean::clean(self.folder.join(inner))).unwrap_or(path)
    }
}

impl Store for Alias {
    fn list(&self, extent: &Extent) -> Listing {
        let files = self.content.store.list(&bounded(&self.inward(&extent.root))).files;
        Listing { files: files.into_iter().map(|path| self.outward(path)).collect(), ..Listing::default() }
    }

    fn absent(&self, _: &Path) -> BTreeMap<PathBuf, Absence> {
        BTreeMap::new()
    }

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable> {
        self.content.store.kind(&self.inward(path))
    }

    fn read(&self, path: &Path, _: &Extent) -> Result<Vec<u8>, Unreadable> {
        self.content.read(&self.inward(path))
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.outward(self.content.store.real_path(&self.inward(path)))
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
