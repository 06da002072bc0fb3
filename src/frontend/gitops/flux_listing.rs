//! The kustomization that Flux writes for a folder that has none.

use std::path::{Path, PathBuf};

use crate::finding::Findings;
use crate::frontend::kustomize::is_kustomization;
use crate::frontend::paths::IgnoreFile;
use crate::project::{Entry, Mark, Project};
use crate::syntax::{Dialect, Shape};

/// Every YAML file below the folder, and each folder that has a kustomization, as a base.
pub(super) fn of(project: &Project, folder: &Path, findings: &mut Findings) -> Vec<PathBuf> {
    if is_kustomization(project, folder) {
        return vec![folder.to_owned()];
    }
    const IGNORE_FILE: &str = ".sourceignore";
    let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(&project.extent.root));
    let within = project.below(folder).iter().filter(|entry| entry.name() == IGNORE_FILE).map(|entry| entry.folder());
    let ignores: Vec<_> = above.chain(within).filter_map(|home| IgnoreFile::read(project, home, IGNORE_FILE)).collect();
    let mut listed: Vec<PathBuf> = Vec::new();
    for entry in project.below(folder).iter().filter(|entry| matches!(entry.extension(), "yaml" | "yml")) {
        if listed.last().is_some_and(|base| entry.path.starts_with(base))
            || ignores.iter().any(|ignore| ignore.holds(&entry.path))
        {
            continue;
        }
        let inner: Vec<_> = entry.folder().ancestors().take_while(|above| *above != folder).collect();
        match inner.iter().rfind(|above| is_kustomization(project, above)) {
            Some(base) => listed.push(base.to_path_buf()),
            None if inner.iter().any(|above| project.entry(&above.join("Chart.yaml")).is_ok()) => {}
            None if entry.has(Mark::ApiVersion) => listed.push(entry.path.clone()),
            None => report_stray(project, folder, entry, findings),
        }
    }
    listed
}

/// Flux leaves out the dot files of common tools by itself.
fn report_stray(project: &Project, folder: &Path, entry: &Entry, findings: &mut Findings) {
    let mut parts = entry.path.strip_prefix(folder).into_iter().flatten();
    let is_hidden = parts.any(|part| part.as_encoded_bytes().starts_with(b"."));
    let Some(file) = project.parse(entry).ok().filter(|_| !is_hidden && folder != project.extent.root) else { return };
    if let Some(stray) = file.documents(Dialect::Kustomize).find(|document| document.shape() == Shape::Map) {
        let message = "Flux takes every YAML file below its path, and this is no object: the build fails unless the source ignores it";
        let help = "move it, list it in `.sourceignore`, or give the folder a kustomization";
        findings.under("build-fails").warning(stray.place(), message).help(help);
    }
}
