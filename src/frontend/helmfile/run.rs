//! One run of helmfile: a file and all that it brings in, for one environment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::environments::DEFAULT;
use super::releases::{self, Listed};
use super::state::State;
use crate::finding::{Cause, Findings};
use crate::frontend::helm;
use crate::project::{Entry, Project};
use crate::syntax::{Dialect, HOLE, Node, Place, Value};

/// Patterns under `helmfiles` may multiply the files that are loaded.
const MAX_LOADS: usize = 2000;
const MAX_NESTING: usize = 20;

#[derive(Default)]
pub(in crate::frontend) struct Run {
    /// `None` for the default one, and for one whose name is not known.
    pub(super) environment: Option<String>,
    /// It names a file in a folder that is called as the environment, and there is no such folder.
    pub(super) lacks_folder: bool,
    /// In the order in which they are applied.
    pub(super) helmfiles: Vec<Helmfile>,
    /// The files that it takes in, as a helmfile, a base, values or text. None of them is a root, whatever it holds.
    pub(super) parts: BTreeSet<PathBuf>,
    /// The helmfiles, bases and values that it opens, even a helmfile that it then passes over.
    pub(super) files: BTreeSet<PathBuf>,
    /// What templates read or look for, and files that are named and not there.
    pub(super) looked_at: BTreeSet<PathBuf>,
    /// The lines that bring in releases which are not known.
    pub(super) unread: Vec<Place>,
    pub(super) findings: Findings,
    /// A template stops it on purpose, by `fail` or `required`.
    pub(super) is_refused: bool,
}

/// The releases of one file. `needs` does not reach beyond them.
pub(super) struct Helmfile {
    pub(super) releases: Vec<Listed>,
    /// It may have further releases.
    pub(super) is_open: bool,
}

pub(super) struct Loader<'p> {
    pub(super) project: &'p Project,
    /// It may have holes.
    pub(super) environment: &'p str,
    pub(super) run: Run,
    /// The helmfiles that are being loaded, the outermost first.
    stack: Vec<PathBuf>,
    loads: usize,
}

impl Run {
    pub(super) fn of(project: &Project, entry: &Entry, environment: &str) -> Self {
        let mut loader = Loader::new(project, environment);
        crate::error::working_on(&entry.path, || loader.apply(&entry.path, None, &[]));
        let mut run = loader.run;
        run.parts.extend(run.looked_at.iter().cloned());
        run.parts.remove(&entry.path);
        // What a template reads of a file is not followed, so all of it counts as used.
        let read = run.looked_at.iter().filter_map(|path| project.entry(path).ok()).filter(|entry| entry.is_data());
        for file in read.filter_map(|entry| project.parse(&entry).ok()) {
            file.documents(Dialect::Kustomize).for_each(|document| helm::may_read(document, &mut run.findings));
        }
        let is_named = environment != DEFAULT && !environment.contains(HOLE);
        Self { environment: is_named.then(|| environment.to_owned()), ..run }
    }
}

impl<'p> Loader<'p> {
    pub(super) fn new(project: &'p Project, environment: &'p str) -> Self {
        Self { project, environment, run: Run::default(), stack: Vec::new(), loads: 0 }
    }

    /// `above` is the helmfile that lists this one, with its item. `selectors` hold of the releases that are applied.
    fn apply(&mut self, path: &Path, above: Option<(&State, Node<'_>)>, selectors: &[Value]) {
        let before = std::mem::take(&mut self.run.findings);
        let state = self.load(path, above);
        let own = std::mem::replace(&mut self.run.findings, before);
        // helmfile passes over a file that does not know the environment.
        let is_given_values =
            above.is_some_and(|(_, item)| item.get("values").is_set() || item.get("inherits").is_set());
        if above.is_some() && !state.takes(self.environment, is_given_values) {
            return;
        }
        self.run.findings.append(own);
        self.run.parts.insert(path.to_owned());

        self.stack.push(path.to_owned());
        for item in state.list("helmfiles") {
            let own: Vec<_> = item.get("selectors").items().map(Node::to_value).collect();
            let inherits = item.get("selectorsInherited").bool() == Some(true);
            for inner in self.helmfiles_of(&state, item) {
                self.apply(&inner, Some((&state, item)), if inherits { selectors } else { &own });
            }
        }
        self.stack.pop();
        let releases = releases::of(self, path, &state, selectors);
        self.run.helmfiles.push(Helmfile { releases, is_open: state.is_open });
    }

    /// The files that an item of `helmfiles` names.
    pub(super) fn helmfiles_of(&mut self, state: &State, item: Node<'_>) -> Vec<PathBuf> {
        let name = if item.written().is_some() { item } else { item.get("path") };
        let Some(named) = self.find(&state.folder, name, state.may_lack_files(Node::unset())) else {
            self.run.unread.push(name.place());
            return Vec::new();
        };
        let project = self.project;
        let files = named.iter().flat_map(|path| {
            let is_listed = |entry: &&std::sync::Arc<Entry>| {
                entry.path == *path || (entry.folder() == path && (entry.is_data() || super::is_template(entry)))
            };
            project.below(path).iter().filter(is_listed).map(|entry| entry.path.clone()).collect::<Vec<_>>()
        });
        let mut files: Vec<_> = files.collect();
        if files.iter().any(|file| self.stack.contains(file)) {
            let message = "this brings in a helmfile that leads back here, so helmfile never ends or refuses it";
            self.run.findings.under("build-fails").error(name.place(), message).help("name only the other files");
            files.retain(|file| !self.stack.contains(file));
        }
        self.loads += files.len();
        if self.loads > MAX_LOADS || self.stack.len() > MAX_NESTING {
            let reason = format!("helmfiles that are more than {MAX_LOADS}, or nest more than {MAX_NESTING} deep");
            self.run.findings.unchecked(&name.place(), Cause::OverLimit, reason, "split them");
            self.run.unread.push(name.place());
            files.clear();
        }
        files
    }
}
