//! The open files and their projects, kept from one check to the next so that only what changed is read again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::finding::Finding;
use crate::project::{CONFIG_NAME, Disk, Extent, Project, Reach, Renderer, Settings, Store, Timing};
use crate::report::Report;
use crate::{Error, Options, engine, error};

type Stamps = HashMap<PathBuf, Option<(SystemTime, u64)>>;

struct Kept {
    project: Project,
    stamps: Stamps,
    /// Files whose text is no longer what the project has read.
    changed: BTreeSet<PathBuf>,
    /// Files have come or gone, or the configuration has changed.
    needs_listing: bool,
}

pub(super) struct Workspace {
    pub(super) folders: Vec<PathBuf>,
    texts: BTreeMap<PathBuf, Vec<u8>>,
    projects: BTreeMap<(PathBuf, Reach), Kept>,
    renderer: Arc<Renderer>,
}

fn stamps(extent: &Extent) -> Stamps {
    let stamp = |path: PathBuf| {
        let stamp = path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len())));
        (path, stamp.ok())
    };
    Disk::default().list(extent).files.into_par_iter().map(stamp).collect()
}

impl Kept {
    fn note_change(&mut self, path: &PathBuf) {
        let is_listed = self.project.below(path).first().is_some_and(|entry| entry.path == *path);
        self.needs_listing |= path.ends_with(CONFIG_NAME) || (self.project.extent.holds(path) && !is_listed);
        self.changed.insert(path.clone());
    }
}

impl Workspace {
    pub(super) fn new(folders: Vec<PathBuf>, is_trusted: bool) -> Self {
        let renderer = Arc::new(Renderer::new(if is_trusted { Timing::Deferred } else { Timing::Never }));
        Self { folders, texts: BTreeMap::new(), projects: BTreeMap::new(), renderer }
    }

    pub(super) fn renderer(&self) -> Arc<Renderer> {
        Arc::clone(&self.renderer)
    }

    pub(super) fn open_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.texts.keys()
    }

    pub(super) fn has_unsaved_text(&self) -> bool {
        self.texts.iter().any(|(path, text)| std::fs::read(path).ok().as_ref() != Some(text))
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
        let mut has_changed = false;
        for kept in self.projects.values_mut() {
            let old = std::mem::replace(&mut kept.stamps, stamps(&kept.project.extent));
            let paths = old.keys().chain(kept.stamps.keys()).filter(|path| !self.texts.contains_key(*path));
            let changed: Vec<_> = paths.filter(|path| old.get(*path) != kept.stamps.get(*path)).cloned().collect();
            for path in &changed {
                kept.note_change(path);
                kept.needs_listing |= !kept.stamps.contains_key(path);
                has_changed = true;
            }
        }
        has_changed
    }

    /// What `ekslint check` would say of the open files, and why it would fail.
    pub(super) fn check(&mut self) -> (Vec<Finding>, Vec<Error>) {
        let store: Arc<dyn Store> = Arc::new(Disk { unsaved: self.texts.clone(), ..Disk::default() });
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
        (report.sorted().findings, errors)
    }

    fn renew(&self, kept: Option<Kept>, extent: Extent, store: &Arc<dyn Store>) -> Result<Kept, Error> {
        let settings = || Settings::new(Default::default(), None, &**store);
        let (mut project, stamps) = match kept {
            Some(kept) => {
                let settings = kept.needs_listing.then(settings).transpose()?;
                (kept.project.renewed(extent, Arc::clone(store), settings, &kept.changed)?, kept.stamps)
            }
            None => {
                let stamps = stamps(&extent);
                (Project::open(extent, Arc::clone(store), settings()?)?, stamps)
            }
        };
        (project.keeps_trees, project.renderer) = (true, self.renderer());
        Ok(Kept { project, stamps, changed: BTreeSet::new(), needs_listing: false })
    }
}
