//! What the first pass over a project yields: owners, cluster definitions, and roots that are built later.

use std::path::{Path, PathBuf};

use std::sync::Arc;

use super::infrastructure::Additions;
use super::kustomize::Builder;
use crate::finding::Findings;
use crate::model::{Applied, Cluster, Region, Session};
use crate::project::{Entry, Mark, Project};
use crate::syntax::Fact;

/// May be called more than once, from any thread, and must give the same each time.
pub(crate) type Build<'p> = Box<dyn Fn(&mut Findings) -> Applied + Send + Sync + 'p>;

/// Something that is applied and that nothing else in the tree applies. It becomes a scope.
pub(crate) struct Root<'p> {
    /// Configuration and cluster definitions apply to it by this folder.
    pub(crate) folder: PathBuf,
    /// The file or folder that a stated cluster's `roots` must hold for it to be that cluster's.
    pub(crate) anchor: PathBuf,
    /// The cluster that the front end knows it to be for: a stated one, a defined one, or one known only by this name.
    pub(crate) cluster: Option<String>,
    /// Its cluster's definition, by position among the survey's, where one program holds both.
    pub(crate) definition: Option<usize>,
    /// The region that it is deployed in, for want of a definition that says so.
    pub(crate) region: Option<Fact<Region>>,
    /// Every file and folder that it reads. `check FILE` builds only the roots that the file feeds.
    pub(crate) inputs: Vec<PathBuf>,
    /// kubectl or a cluster tool reads its files as they stand.
    pub(crate) is_plain: bool,
    pub(crate) build: Build<'p>,
}

impl<'p> Root<'p> {
    pub(super) fn new(
        folder: &Path,
        inputs: Vec<PathBuf>,
        build: impl Fn(&mut Findings) -> Applied + Send + Sync + 'p,
    ) -> Self {
        Self {
            folder: folder.to_owned(),
            anchor: folder.to_owned(),
            cluster: None,
            definition: None,
            region: None,
            inputs,
            is_plain: false,
            build: Box::new(build),
        }
    }
}

pub(crate) struct Survey<'p> {
    pub(crate) project: &'p Project,
    pub(crate) roots: Vec<Root<'p>>,
    pub(crate) clusters: Vec<Cluster>,
    pub(crate) sessions: Vec<Session>,
    /// Faults and skips that belong to no one root.
    pub(crate) findings: Findings,
    pub(super) additions: Additions,
    pub(super) kustomize: Arc<Builder<'p>>,
    /// By position among the project's entries.
    claimed: Vec<bool>,
}

impl<'p> Survey<'p> {
    pub(super) fn new(project: &'p Project) -> Self {
        let claimed = vec![false; project.entries().len()];
        Self {
            project,
            roots: Vec::new(),
            clusters: Vec::new(),
            sessions: Vec::new(),
            findings: Findings::default(),
            additions: Additions::default(),
            kustomize: Arc::new(Builder::new(project)),
            claimed,
        }
    }

    /// Takes a file, or all below a folder, away from the front ends that follow.
    pub(super) fn claim(&mut self, path: &Path) {
        self.claimed[self.project.positions(path)].fill(true);
    }

    pub(super) fn is_claimed(&self, file: &Path) -> bool {
        self.claimed[self.project.positions(file)].contains(&true)
    }

    pub(super) fn unclaimed(&self) -> impl Iterator<Item = &'p Entry> {
        self.project.entries().iter().zip(&self.claimed).filter(|(_, claimed)| !**claimed).map(|(entry, _)| &**entry)
    }

    pub(super) fn unclaimed_with(&self, mark: Mark) -> Vec<&'p Entry> {
        self.unclaimed().filter(|entry| entry.has(mark)).collect()
    }
}
