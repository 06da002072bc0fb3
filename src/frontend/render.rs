//! The objects that applying one folder yields.

use std::path::Path;

use super::kustomize::{self, Builder};
use super::{helm, kubectl};
use crate::finding::Findings;
use crate::project::Project;
use crate::syntax::Value;

/// For each folder: as `kustomize build`, else as `helm template`, else as `kubectl apply -f` has it.
pub(crate) fn render<'f>(
    project: &Project,
    folders: impl Iterator<Item = &'f Path>,
    findings: &mut Findings,
) -> Vec<Value> {
    let builder = Builder::new(project);
    let applied = folders.map(|folder| match () {
        () if kustomize::is_kustomization(project, folder) => {
            kustomize::apply(project, builder.top(folder), folder, findings)
        }
        () if project.entry(&folder.join(helm::CHART_FILE)).is_ok() => helm::apply_alone(project, folder, findings),
        () => {
            let is_read =
                |entry: &&crate::project::Entry| entry.path == folder || (entry.folder() == folder && entry.is_data());
            kubectl::build(
                project,
                &project.below(folder).iter().map(|entry| &**entry).filter(is_read).collect::<Vec<_>>(),
                findings,
            )
        }
    });
    applied.flat_map(|applied| applied.objects).map(|object| object.value).collect()
}
