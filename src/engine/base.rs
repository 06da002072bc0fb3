//! `--base`: a git revision of a project, and which clusters the change since then bears on.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Options;
use super::bind::{Planned, Site, Sites};
use super::judge::Focus;
use super::world::World;
use crate::finding::{Cause, Findings};
use crate::frontend::{Shelves, Survey};
use crate::model::{Cluster, Defined, Snapshot, Snapshots};
use crate::project::{CONFIG_NAME, Project, Revision};
use crate::{Error, frontend};

pub(super) struct Change {
    /// The project as it was.
    pub(super) past: Project,
    revision: String,
    /// The files that were added, removed or edited since.
    changed: BTreeSet<PathBuf>,
}

/// Some clusters, by their names. `None` stands for all that is applied to no known cluster.
pub(super) struct Touched(BTreeSet<Option<String>>);

/// What a run compares its clusters with.
#[derive(Clone, Copy, Default)]
pub(super) struct Comparison<'a> {
    pub(super) definitions: &'a [Cluster],
    pub(super) snapshots: Option<&'a Snapshots>,
    /// For `diff`: only these are built, and a snapshot of each is kept.
    pub(super) only: Option<&'a Touched>,
}

impl Touched {
    pub(super) fn holds(&self, site: &Site<'_>) -> bool {
        site.iter().flat_map(Planned::clusters_named).any(|name| self.0.contains(&name))
    }

    pub(super) fn names(&self, name: &Option<String>) -> bool {
        self.0.contains(name)
    }
}

impl Change {
    pub(super) fn since(project: &Project, revision: &str, options: &Options) -> Result<Self, Error> {
        let store = Arc::new(Revision::open(&project.extent.root, revision)?);
        let mut changed = store.changed()?;
        // The old configuration shows the old facts. But under one that states other clusters, no cluster could be paired.
        let stated = |project: &Project| Vec::from_iter(project.settings.clusters().map(|own| own.name.value.clone()));
        let has_new_settings = changed.iter().any(|path| path.ends_with(CONFIG_NAME)) && options.config.is_none();
        let as_configured = has_new_settings
            .then(|| super::open_extent(project.extent.clone(), store.clone(), options, None).ok())
            .flatten()
            .filter(|past| stated(past) == stated(project));
        let past = as_configured.unwrap_or_else(|| project.as_in(store));
        let untracked = project.entries().iter().filter(|entry| past.below(&entry.path).is_empty());
        changed.extend(untracked.map(|entry| entry.path.clone()));
        Ok(Self { past, revision: revision.to_owned(), changed })
    }

    pub(super) fn has_changed(&self, file: &Path) -> bool {
        self.changed.contains(file)
    }

    /// The clusters that a changed file feeds, in either revision.
    pub(super) fn touched(&self, surveys: [&Survey<'_>; 2]) -> Touched {
        let changed = Focus::new(self.changed.iter().map(PathBuf::as_path));
        let mut names = BTreeSet::new();
        for survey in surveys {
            let settings = &survey.project.settings;
            let library = settings.library_paths().map(|path| path.value.as_path());
            let takes_all = settings.files().chain(library).any(|path| changed.touches(path));
            let sites = Sites::new(survey.project, &survey.roots, &survey.clusters);
            let fed =
                sites.scopes().filter(|planned| takes_all || planned.inputs().any(|input| changed.touches(input)));
            names.extend(fed.flat_map(Planned::clusters_named));
            let is_fed =
                |defined: &&Defined<'_>| takes_all || defined.cluster.inputs.iter().any(|input| changed.touches(input));
            names.extend(sites.definitions.iter().filter(is_fed).map(|defined| defined.name.map(str::to_owned)));
        }
        Touched(names)
    }

    /// The old definitions, and what the clusters that the change bears on got then.
    pub(super) fn build_past(&self, present: &Survey<'_>) -> (Vec<Cluster>, Snapshots) {
        let survey = frontend::survey(&self.past);
        let touched = self.touched([&survey, present]);
        let shelves = Shelves::new(&self.past);
        let built = World::new(&survey, &shelves).visit(
            |site| touched.holds(site),
            |planned, scope, _| (planned.clusters_named(), Snapshot::of_scope(scope)),
        );
        let mut snapshots = Snapshots::new();
        for (names, snapshot) in built {
            names.into_iter().for_each(|name| snapshots.entry(name).or_default().add(snapshot.clone()));
        }
        (survey.clusters, snapshots)
    }

    /// Lists the files whose old text cannot be read.
    pub(super) fn list_unreadable(&self, findings: &mut Findings) {
        for entry in self.past.entries() {
            if let Some(cause) = entry.failure() {
                let reason = format!("its text at `{}`: {cause}", self.revision);
                findings.unchecked_file(&entry.path, Cause::NotCheckedOut, reason, "fetch that revision in full");
            }
        }
    }
}

/// Pairs within a file first, so that of several definitions of one name each finds its own past. What is left is
/// paired by name, which follows a renamed file, and last by the file alone, which shows a renamed cluster.
pub(super) fn pair<'a>(definitions: &mut [Defined<'a>], past: &'a [Cluster]) {
    let mut taken = HashSet::new();
    for (by_file, by_name) in [(true, true), (false, true), (true, false)] {
        let key = |cluster: &'a Cluster| {
            let file = cluster.place.path().filter(|_| by_file || cluster.name.is_none());
            let region = cluster.region.as_ref().map(|region| region.value.to_string());
            (discriminant(&cluster.definition), &cluster.stated, file, by_name.then(|| (cluster.name(), region)))
        };
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, old) in past.iter().enumerate().rev().filter(|(position, _)| !taken.contains(position)) {
            waiting.entry(key(old)).or_default().push(position);
        }
        for defined in definitions.iter_mut().filter(|defined| defined.before.is_none()) {
            if let Some(position) = waiting.get_mut(&key(defined.cluster)).and_then(Vec::pop) {
                taken.insert(position);
                *if by_name { &mut defined.before } else { &mut defined.replaces } = Some(&past[position]);
            }
        }
    }
}
