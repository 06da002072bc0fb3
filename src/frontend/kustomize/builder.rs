//! Reading a folder's kustomization, and keeping the bases that are built.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::build::Build;
use super::ownership::{NAMES, Ownership, file_in};
use super::spec;
use crate::fields::Reader;
use crate::frontend::manifest;
use crate::project::Project;
use crate::syntax::{Dialect, Node, Place, Value};

/// Builds each base once.
pub(in crate::frontend) struct Builder<'p> {
    pub(super) project: &'p Project,
    ownership: OnceLock<Arc<Ownership>>,
    pub(super) bases: Mutex<HashMap<PathBuf, Arc<Build>>>,
    takes_any_folder: AtomicBool,
}

/// What a kustomization file says.
pub(super) struct Written {
    /// Null if the file is empty or cannot be read.
    pub(super) spec: Value,
    /// The top of the file, if all of it was read.
    pub(super) start: Option<Place>,
}

impl Written {
    pub(super) fn check_not_empty(&self, build: &mut Build) {
        if let Some(start) = &self.start {
            spec::check_not_empty(self.spec.node(), start.clone(), build);
        }
    }
}

impl<'p> Builder<'p> {
    pub(in crate::frontend) fn new(project: &'p Project) -> Self {
        Self { project, ownership: OnceLock::new(), bases: Mutex::default(), takes_any_folder: AtomicBool::new(false) }
    }

    pub(in crate::frontend) fn ownership(&self) -> Arc<Ownership> {
        Arc::clone(self.ownership.get_or_init(|| Arc::new(Ownership::new(self.project))))
    }

    /// Says that the tree's kustomizations are built with `--load-restrictor LoadRestrictionsNone`, as Flux builds them.
    pub(in crate::frontend) fn take_any_folder(&self) {
        self.takes_any_folder.store(true, Ordering::Relaxed);
    }

    pub(super) fn takes_any_folder(&self) -> bool {
        self.takes_any_folder.load(Ordering::Relaxed)
    }

    /// Every file that a controller's build of `folder` reads. `parts` are the files and bases that it lists.
    pub(in crate::frontend) fn inputs(&self, folder: &Path, parts: Vec<PathBuf>, components: Node<'_>) -> Vec<PathBuf> {
        let components =
            components.items().filter_map(Node::written).map(|name| self.project.followed(&folder.join(name)));
        let read = |part: PathBuf| match self.ownership().inputs(&part) {
            inputs if inputs.is_empty() => vec![part],
            inputs => inputs,
        };
        parts.into_iter().chain(components).flat_map(read).collect()
    }

    pub(super) fn read(&self, folder: &Path, reader: &Reader, build: &mut Build) -> Written {
        let entry = file_in(self.project, folder)
            .filter(|entry| manifest::is_readable(self.project, entry, &mut build.findings));
        let Some(file) = entry.and_then(|entry| self.project.parse(&entry).ok()) else {
            build.unread.push(Place::default());
            return Written { spec: Value::null(Place::default()), start: None };
        };
        manifest::report_faults(&file, Dialect::Kustomize, &mut build.findings);
        if !file.faults.is_empty() {
            build.unread.push(Place::default());
        }
        if NAMES.iter().filter(|name| self.project.entry(&folder.join(name)).is_ok()).count() > 1 {
            build.fail("build-fails", file.place(0..0), "the folder has several kustomization files", "keep one");
        }
        spec::check(&file, reader, build);
        let spec = file.documents(Dialect::Kustomize).next().unwrap_or(Node::unset()).to_value();
        Written { spec, start: file.faults.is_empty().then(|| file.place(0..0)) }
    }
}
