//! The open files and their projects, kept from one check to the next so that only what changed is read again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use rayon::prelude::*;

use crate::project::{CONFIG_NAME, Disk, Extent, Project, Reach, Settings, Store, work_tree};
use crate::report::Report;
use crate::{Error, Options, engine, error};

type Stamp = Option<(SystemTime, u64)>;
type Stamps = HashMap<PathBuf, Stamp>;

struct Kept {
    project: Project,
    seen: Seen,
    /// Files whose text is no longer what the project has read.
    changed: BTreeSet<PathBuf>,
    /// Files have come or gone, or the configuration has changed.
    needs_listing: bool,
}

pub(super) struct Workspace {
    pub(super) folders: Vec<PathBuf>,
    texts: BTreeMap<PathBuf, Vec<u8>>,
    projects: BTreeMap<(PathBuf, Reach), Kept>,
    /// What the last check asked about beyond the listed files, such as a base that git ignores.
    referred: Stamps,
}

#[allow(clippy::disallowed_methods, reason = "it watches the disk for changes")]
fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

fn stamped(paths: impl IntoParallelIterator<Item = PathBuf>) -> Stamps {
    paths.into_par_iter().map(|path| (stamp(&path), path)).map(|(stamp, path)| (path, stamp)).collect()
}

/// One thread is enough, and lets the others sleep.
fn has_changed(stamps: &Stamps) -> bool {
    stamps.iter().any(|(path, old)| stamp(path) != *old)
}

/// A project's files as they were on the disk when it was last listed.
struct Seen {
    files: Stamps,
    /// Its folders, and git's index. A file can neither come nor go unless one of these changes.
    lists: Stamps,
}

impl Seen {
    fn of(extent: &Extent) -> Self {
        let mut listing = Disk::default().list(extent);
        listing.folders.extend(work_tree(&extent.root).map(|top| top.join(".git/index")));
        Self { files: stamped(listing.files), lists: stamped(listing.folders) }
    }
}

impl Kept {
    fn note_change(&mut self, path: &PathBuf) {
        let is_listed = self.project.below(path).first().is_some_and(|entry| entry.path == *path);
        self.needs_listing |= path.ends_with(CONFIG_NAME) || (self.project.extent.holds(path) && !is_listed);
        self.changed.insert(path.clone());
    }
}

impl Workspace {
    pub(super) fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, texts: BTreeMap::new(), projects: BTreeMap::new(), referred: Stamps::new() }
    }

    pub(super) fn open_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.texts.keys()
    }

    /// The project that the last check judged an open file in.
    pub(super) fn project_of(&self, file: &Path) -> Option<&Project> {
        self.projects.values().map(|kept| &kept.project).rfind(|project| project.extent.names(file))
    }

    /// `None` closes the file.
    pub(super) fn set_text(&mut self, path: PathBuf, text: Option<String>) {
        for kept in self.projects.values_mut() {
            kept.note_change(&path);
            kept.needs_listing |= text.is_none();
        }
        match text {
            Some(text) => self.texts.insert(path, text.into_bytes()),
            None => self.texts.remove(&path),
        };
    }

    /// Returns whether a file that is not open has changed, come or gone.
    pub(super) fn look_at_disk(&mut self) -> bool {
        let mut is_stale = has_changed(&self.referred);
        for kept in self.projects.values_mut() {
            if !has_changed(&kept.seen.lists) && !has_changed(&kept.seen.files) {
                continue;
            }
            let old = std::mem::replace(&mut kept.seen, Seen::of(&kept.project.extent)).files;
            let paths = old.keys().chain(kept.seen.files.keys()).filter(|path| !self.texts.contains_key(*path));
            let changed: Vec<_> = paths.filter(|path| old.get(*path) != kept.seen.files.get(*path)).cloned().collect();
            for path in &changed {
                kept.note_change(path);
                kept.needs_listing |= !kept.seen.files.contains_key(path);
                is_stale = true;
            }
        }
        is_stale
    }

    /// What `ekslint check` would say of the open files, and why it would fail.
    pub(super) fn check(&mut self) -> (Report, Vec<Error>) {
        let (asked, answered) = mpsc::channel();
        let disk = Disk { unsaved: self.texts.clone(), asked: Some(asked), ..Disk::default() };
        let store: Arc<dyn Store> = Arc::new(disk);
        let mut by_folder: BTreeMap<_, Vec<PathBuf>> = BTreeMap::new();
        for path in self.texts.keys() {
            let folder = self.folders.iter().filter(|folder| path.starts_with(folder)).max();
            by_folder.entry(folder.cloned().unwrap_or_default()).or_default().push(path.clone());
        }
        let (mut report, mut errors) = (Report::new(PathBuf::new()), Vec::new());
        let mut earlier = std::mem::take(&mut self.projects);
        for (folder, named) in by_folder {
            let extents = Extent::locate(named, &folder, &*store).map_err(|error| errors.push(error));
            for extent in extents.unwrap_or_default() {
                let key = (extent.root.clone(), extent.reach);
                let kept = earlier.remove(&key).or_else(|| self.projects.remove(&key));
                let checked = error::guarded(|| {
                    let kept = self.renew(kept, extent, &store)?;
                    let project = &self.projects.entry(key).or_insert(kept).project;
                    engine::check_project(project, &Options::default(), &mut report)
                });
                errors.extend(checked.err());
            }
        }
        // A half-typed configuration is soon mended, and the rest of its project is as it was.
        self.projects.extend(earlier.into_iter().filter(|_| !errors.is_empty()));
        // The folders of a project are watched already, and change with each save.
        let is_watched = |path: &PathBuf| self.projects.values().any(|kept| kept.seen.lists.contains_key(path));
        self.referred = stamped(answered.try_iter().filter(|path| !is_watched(path)).collect::<BTreeSet<_>>());
        (report.sorted(), errors)
    }

    fn renew(&self, kept: Option<Kept>, extent: Extent, store: &Arc<dyn Store>) -> Result<Kept, Error> {
        let settings = || Settings::new(Default::default(), None, &**store);
        let (mut project, seen) = match kept {
            Some(kept) => {
                let settings = kept.needs_listing.then(settings).transpose()?;
                (kept.project.renewed(extent, Arc::clone(store), settings, &kept.changed)?, kept.seen)
            }
            None => {
                let seen = Seen::of(&extent);
                (Project::open(extent, Arc::clone(store), settings()?)?, seen)
            }
        };
        project.keeps_trees = true;
        Ok(Kept { project, seen, changed: BTreeSet::new(), needs_listing: false })
    }
}
