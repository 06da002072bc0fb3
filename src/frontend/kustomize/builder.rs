//! Reading a folder's kustomization, and keeping the bases that are built.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::build::Build;
use super::layer::Layer;
use super::ownership::{NAMES, Ownership, file_in};
use super::spec;
use crate::frontend::manifest;
use crate::project::Project;
use crate::syntax::{Dialect, Node, Place, Value};

/// Builds each base once.
pub(in crate::frontend) struct Builder<'p> {
    pub(super) project: &'p Project,
    ownership: OnceLock<Ownership>,
    pub(super) bases: Mutex<HashMap<PathBuf, Arc<Build>>>,
}

impl<'p> Builder<'p> {
    pub(in crate::frontend) fn new(project: &'p Project) -> Self {
        Self { project, ownership: OnceLock::new(), bases: Mutex::default() }
    }

    pub(in crate::frontend) fn ownership(&self) -> &Ownership {
        self.ownership.get_or_init(|| Ownership::new(self.project))
    }

    pub(in crate::frontend) fn top(&self, folder: &Path) -> Build {
        let mut build = Build::default();
        if let Some(spec) = self.read(folder, &mut build) {
            Layer::top(self, folder, spec.node()).apply(&mut build);
            build.sort_options = Some(spec.node().get("sortOptions").to_value());
        }
        build
    }

    pub(super) fn read(&self, folder: &Path, build: &mut Build) -> Option<Value> {
        let entry = file_in(self.project, folder)?;
        let file = manifest::is_readable(self.project, &entry, &mut build.findings)
            .then(|| self.project.parse(&entry).ok())
            .flatten();
        file.iter().for_each(|file| manifest::report_faults(file, Dialect::Kustomize, &mut build.findings));
        if file.as_ref().is_none_or(|file| !file.faults.is_empty()) {
            build.unread.push(Place::default());
        }
        let file = file?;
        if NAMES.iter().filter(|name| self.project.entry(&folder.join(name)).is_ok()).count() > 1 {
            build.fail("build-fails", file.place(0..0), "the folder has several kustomization files", "keep one");
        }
        spec::check(&file, build);
        file.documents(Dialect::Kustomize).next().map(Node::to_value)
    }
}
