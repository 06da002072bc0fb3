//! A folder of JSON Schemas under `schemas`, as the public catalogues lay them out. A file is read only if an object needs it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::model::{Applied, Object, StepId};
use crate::project::{Entry, Project};
use crate::syntax::{Dialect, Value};

/// By the file's name without its ending, after its folder's name if that is a group's.
pub(super) struct Catalogue(HashMap<String, Listed>);

struct Listed {
    entry: Arc<Entry>,
    /// The CRD that the schema stands for.
    read: OnceLock<Applied>,
}

impl Catalogue {
    pub(super) fn new(files: Vec<Arc<Entry>>) -> Self {
        let listed = files.into_iter().map(|entry| {
            let folder = entry.folder().file_name().unwrap_or_default().to_string_lossy();
            let stem = entry.name().trim_end_matches(".json");
            let is_in_group = folder.contains('.') && stem.contains('_');
            let name = if is_in_group { format!("{folder}/{stem}") } else { stem.to_owned() };
            (name.to_lowercase(), Listed { entry, read: OnceLock::new() })
        });
        Self(listed.collect())
    }

    pub(super) fn definition(&self, project: &Project, object: &Object) -> Option<&Applied> {
        let (group, version) = object.api_version().split_once('/').filter(|_| !self.0.is_empty())?;
        let kind = object.kind().to_lowercase();
        let short_group = group.split('.').next().unwrap_or(group);
        // The layout of datreeio/CRDs-catalog, and the two that kubeconform's converter writes.
        let names = [
            format!("{group}/{kind}_{version}"),
            format!("{kind}-{short_group}-{version}"),
            format!("{kind}_{version}"),
        ];
        let listed = names.iter().find_map(|name| self.0.get(name))?;
        Some(listed.read.get_or_init(|| {
            let mut applied = Applied::default();
            applied.objects.extend(as_definition(project, &listed.entry, [group, version, object.kind()]));
            applied
        }))
    }
}

fn as_definition(project: &Project, entry: &Entry, [group, version, kind]: [&str; 3]) -> Option<Object> {
    let file = project.parse(entry).ok().filter(|file| file.faults.is_empty())?;
    let schema = file.documents(Dialect::Kubectl).next()?;
    let place = schema.place();
    let text = |text: &str| Some(Value::text(text, place.clone()));
    let served = Value::null(place.clone())
        .with(&["name"], text(version))
        .with(&["schema", "openAPIV3Schema"], Some(schema.to_value()));
    let definition = Value::null(place.clone())
        .with(&["apiVersion"], text("apiextensions.k8s.io/v1"))
        .with(&["kind"], text("CustomResourceDefinition"))
        .with(&["spec", "group"], text(group))
        .with(&["spec", "names", "kind"], text(kind))
        .with(&["spec", "versions"], Some(Value::list(vec![served], place.clone())));
    Object::new(definition, StepId::default().at(0))
}
