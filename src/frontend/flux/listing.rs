//! The kustomization that Flux writes for a folder that has none (`scanManifests` in fluxcd/pkg, `kustomize/kustomize_generator.go`).

use std::path::{Path, PathBuf};

use crate::finding::Findings;
use crate::frontend::kustomize::is_kustomization;
use crate::frontend::manifest;
use crate::frontend::paths::IgnoreFile;
use crate::frontend::walk::{Taker, is_unserved};
use crate::project::{Entry, Located, Project};
use crate::syntax::{Dialect, Node, Shape};

const IGNORE_FILE: &str = ".sourceignore";

/// Every YAML file below the folder, and each folder that has a kustomization, as a base. `source` is Flux's object for it.
pub(super) fn of(project: &Project, located: &Located, source: Node<'_>, findings: &mut Findings) -> Vec<PathBuf> {
    let folder = located.path.as_path();
    let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(&located.top));
    let within = project.below(folder).iter().filter(|entry| entry.name() == IGNORE_FILE).map(|entry| entry.folder());
    let files = above.chain(within).filter_map(|home| IgnoreFile::read(project, home, IGNORE_FILE));
    let stated = source.at("spec.ignore").written().and_then(|patterns| IgnoreFile::of(&located.top, patterns));
    let ignores: Vec<_> = files.chain(stated).collect();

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
            None if manifest::may_hold_manifests(project, entry) => listed.push(entry.path.clone()),
            None => report_stray(project, folder, entry, findings),
        }
    }
    listed
}

/// Reports the configuration of other tools among the listed files, which a build passes over.
pub(super) fn report_foreign(project: &Project, listed: &[PathBuf], taker: &Taker, findings: &mut Findings) {
    for file in listed.iter().filter_map(|path| project.parse(&*project.entry(path).ok()?).ok()) {
        for document in file.documents(Dialect::Kustomize).filter(|document| is_unserved(*document)) {
            // Flux itself leaves kustomize's own kinds out.
            let is_left_out = document.get("apiVersion").str().is_some_and(|version| version.starts_with("kustomize."))
                || document.at("metadata.annotations").get("config.kubernetes.io/local-config").is_set();
            if !is_left_out {
                taker.report(document, findings);
            }
        }
    }
}

/// Flux leaves out the dot files of common tools by itself.
fn report_stray(project: &Project, folder: &Path, entry: &Entry, findings: &mut Findings) {
    let mut parts = entry.path.strip_prefix(folder).into_iter().flatten();
    let is_hidden = parts.any(|part| part.as_encoded_bytes().starts_with(b"."));
    let Some(file) = project.parse(entry).ok().filter(|_| !is_hidden && folder != project.extent.root) else { return };
    if let Some(stray) = file.documents(Dialect::Kustomize).find(|document| document.shape() == Shape::Map) {
        let message = "Flux takes every YAML file below its path, and this is no object: the build fails unless the source ignores it";
        findings.under("build-fails").warning(stray.place(), message).help(HOW_TO_LEAVE_OUT);
    }
}

pub(super) const HOW_TO_LEAVE_OUT: &str = "move it, list it in `.sourceignore`, or give the folder a kustomization";
