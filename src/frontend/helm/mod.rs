//! Helm. Every front end that installs a chart calls [`install`].

mod origins;
mod ownership;
mod render;
mod roots;
mod sequence;
mod unrendered;

use std::path::{Path, PathBuf};

pub(super) use ownership::{CHART_FILE, adopt, claim_charts, inputs};
use path_clean::PathClean;
pub(super) use render::render;
pub(super) use roots::{ChartRoot, survey};
pub(super) use sequence::{hooks, kind_rank};

use super::{Context, manifest, paths};
use crate::finding::{Cause, Findings};
use crate::model::{Applied, NamespaceCreator, Release};
use crate::project::Project;
use crate::syntax::{Dialect, Fact, Node, Place, Truth, Value};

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
pub(super) fn install(context: Context<'_>, applied: &mut Applied, install: Install<'_>, findings: &mut Findings) {
    let project = context.project;
    let Install { mut release, creates_namespace, folder, post_render } = install;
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
    match folder.as_ref().map(|folder| render(project, folder, &release, findings)) {
        Some(Some(mut rendered)) => {
            if let Some(change) = post_render {
                rendered.objects = change(rendered.objects, findings);
            }
            release.rendered = true;
            release.has_unread_parts = rendered.is_open;
            sequence::add(applied, rendered, &release, start);
        }
        Some(None) => {}
        None => {
            let remedy = "check its output with `helm template … | ekslint check -`";
            findings.unchecked(&release.place, Cause::RemoteChart, "remote chart", remedy);
        }
    }
    applied.releases.push(release);
}

/// The values in the file that `entry` names from `folder`. They are unknown if it cannot be read.
pub(super) fn values_file(project: &Project, folder: &Path, entry: Node<'_>, findings: &mut Findings) -> Value {
    let name = entry.written().filter(|name| !name.contains("://"));
    name.map_or_else(
        || Value::unknown(entry.place()),
        |name| values_at(project, &folder.join(name).clean(), entry, findings),
    )
}

pub(super) fn values_at(project: &Project, path: &Path, entry: Node<'_>, findings: &mut Findings) -> Value {
    let file =
        paths::find(project, path, entry, "the chart is not rendered", findings).and_then(|_| project.entry(path).ok());
    let file =
        file.filter(|file| manifest::is_readable(project, file, findings)).and_then(|file| project.parse(&file).ok());
    values_in(file, entry, findings)
}

/// The values in a parsed file or string, which `entry` stands for.
pub(super) fn values_in(
    file: Option<std::sync::Arc<crate::syntax::File>>,
    entry: Node<'_>,
    findings: &mut Findings,
) -> Value {
    file.iter().for_each(|file| manifest::report_faults(file, Dialect::Kubectl, findings));
    match file.filter(|file| file.faults.is_empty()) {
        Some(file) => {
            file.documents(Dialect::Kubectl).fold(Value::map(Vec::new(), false, entry.place()), |under, over| {
                Release::merge_values(under.node(), over)
            })
        }
        None => Value::unknown(entry.place()),
    }
}
