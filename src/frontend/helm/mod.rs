//! Helm. Every front end that installs a chart calls [`install`].

mod ownership;

use std::path::PathBuf;

pub(super) use ownership::{adopt, claim_charts};

use crate::finding::Findings;
use crate::model::{Applied, NamespaceCreator, Release, Unread};
use crate::project::Project;
use crate::syntax::{Fact, Place, Truth, Value};

/// Changes the rendered objects before Helm sends them.
pub(super) type PostRender<'a> = &'a dyn Fn(Vec<Value>, &mut Findings) -> Vec<Value>;

/// One `helm install`: `Install { folder, ..Install::new(release) }`.
pub(super) struct Install<'a> {
    pub(super) release: Release,
    /// The chart, if it is in the tree. The root's `inputs` must hold what [`adopt`] gives for it.
    pub(super) folder: Option<PathBuf>,
    /// `--create-namespace`, and the line that says so.
    pub(super) creates_namespace: Fact<Truth>,
    pub(super) post_render: Option<PostRender<'a>>,
}

impl Install<'_> {
    pub(super) fn new(release: Release) -> Self {
        Self { release, folder: None, creates_namespace: Fact::new(Truth::No, Place::default()), post_render: None }
    }
}

/// Adds a release to what is applied, with the namespace that it creates and, for a chart in the tree, its objects.
/// All of that goes into the release's step, at its rank and above. A chart that stays unknown is listed as unchecked.
pub(super) fn install(_project: &Project, applied: &mut Applied, install: Install<'_>, findings: &mut Findings) {
    let Install { mut release, creates_namespace, .. } = install;
    let start = release.slot;
    release.slot.rank += 2;
    if let Some(name) = release.namespace.node().masked().filter(|_| !creates_namespace.value.is_no()) {
        applied.implicit_namespaces.push(NamespaceCreator {
            name: name.into_owned(),
            slot: start.step.at(start.rank + 1),
            place: creates_namespace.place.via(release.place.clone(), "the release"),
            possible: release.possible || !creates_namespace.value.is_yes(),
        });
    }
    if !release.is_in_table() {
        findings.unchecked(&release.place, "remote chart", "check its output with `helm template … | ekslint check -`");
        applied.unread.push(Unread { step: start.step, place: release.place.clone() });
    }
    applied.releases.push(release);
}
