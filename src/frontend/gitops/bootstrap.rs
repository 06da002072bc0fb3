//! A cluster's folder that `flux bootstrap` has not filled in yet.

use std::path::Path;

use crate::finding::Findings;
use crate::frontend::Root;
use crate::model::{Object, StepId};
use crate::project::{Mark, Project};
use crate::syntax::{File, Value};

/// Adds the Kustomization that the bootstrap will write, which applies the folder above. Returns whether it did.
pub(super) fn complete<'p>(project: &'p Project, root: &mut Root<'p>) -> bool {
    let sync = Some(root.folder.join("gotk-sync.yaml")).filter(|_| root.folder.ends_with("flux-system"));
    let Some(entry) = sync.and_then(|path| project.entry(&path).ok()).filter(|entry| !entry.has(Mark::Flux)) else {
        return false;
    };
    let Ok(place) = project.source(&entry).map(|source| File::unparsed(source).place(0..0)) else { return false };
    let path = root
        .folder
        .parent()
        .and_then(|folder| folder.strip_prefix(&project.extent.root).ok())
        .unwrap_or(Path::new(""))
        .to_string_lossy();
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
    let object = object.with(&["spec", "prune"], Some(Value::bool(true, place)));
    let inner = std::mem::replace(&mut root.build, Box::new(|_| Default::default()));
    root.build = Box::new(move |findings: &mut Findings| {
        let mut applied = inner(findings);
        applied.objects.extend(Object::new(object.clone(), StepId::default().at(u32::MAX)));
        applied
    });
    true
}
