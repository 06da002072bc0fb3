//! A cluster's folder that `flux bootstrap` has not filled in yet.

use std::path::Path;

use crate::project::{Mark, Project};
use crate::syntax::{File, Value};

/// The Kustomization that the bootstrap will write into `folder`, which applies the folder above.
pub(super) fn missing_sync(project: &Project, folder: &Path) -> Option<Value> {
    let sync = folder.ends_with("flux-system").then(|| folder.join("gotk-sync.yaml"))?;
    let entry = project.entry(&sync).ok().filter(|entry| !entry.has(Mark::Flux))?;
    let place = File::unparsed(project.source(&entry).ok()?).place(0..0);
    let above = folder.parent().and_then(|above| above.strip_prefix(&project.extent.root).ok());
    let path = above.unwrap_or(Path::new("")).to_string_lossy();
    let fields = [
        ("apiVersion", "kustomize.toolkit.fluxcd.io/v1"),
        ("kind", "Kustomization"),
        ("metadata.name", "flux-system"),
        ("metadata.namespace", "flux-system"),
        ("spec.interval", "10m"),
        ("spec.path", &path),
        ("spec.sourceRef.kind", "GitRepository"),
        ("spec.sourceRef.name", "flux-system"),
    ];
    let object = fields.iter().fold(Value::null(place.clone()), |object, (path, text)| {
        object.with(&path.split('.').collect::<Vec<_>>(), Some(Value::text(*text, place.clone())))
    });
    Some(object.with(&["spec", "prune"], Some(Value::bool(true, place))))
}
