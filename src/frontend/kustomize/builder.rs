//! Reading a folder's kustomization, and keeping the bases that are built.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::build::{Build, FAILS};
use super::layer::Layer;
use super::ownership::{Ownership, file_in};
use crate::finding::Findings;
use crate::frontend::manifest;
use crate::project::Project;
use crate::spelling;
use crate::syntax::{Dialect, Node, Place, Shape, Value};

const LISTS: &str = "resources bases components crds configurations generators transformers validators patches patchesStrategicMerge \
    patchesJson6902 images imageTags replacements replicas vars labels configMapGenerator secretGenerator helmCharts \
    helmChartInflationGenerator buildMetadata";
const OTHER_KEYS: &str = "apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels commonAnnotations \
    sortOptions helmGlobals generatorOptions";

/// Builds each base once.
pub(in crate::frontend) struct Builder<'p> {
    pub(super) project: &'p Project,
    ownership: OnceLock<Ownership>,
    pub(super) bases: Mutex<HashMap<PathBuf, Arc<Build>>>,
}

impl<'p> Builder<'p> {
    pub(in crate::frontend) fn new(project: &'p Project) -> Self {
        Self { project, ownership: OnceLock::new(), bases: Mutex::default() }
    }

    pub(in crate::frontend) fn ownership(&self) -> &Ownership {
        self.ownership.get_or_init(|| Ownership::new(self.project))
    }

    pub(in crate::frontend) fn top(&self, folder: &Path) -> Build {
        let mut build = Build::default();
        if let Some(spec) = self.read(folder, &mut build) {
            Layer::top(self, folder, spec.node()).apply(&mut build);
            build.sort_options = Some(spec.node().get("sortOptions").to_value());
        }
        build
    }

    pub(super) fn read(&self, folder: &Path, build: &mut Build) -> Option<Value> {
        let entry = file_in(self.project, folder)?;
        let file = manifest::is_readable(self.project, &entry, &mut build.findings)
            .then(|| self.project.parse(&entry).ok())
            .flatten();
        file.iter().for_each(|file| manifest::report_faults(file, Dialect::Kustomize, &mut build.findings));
        if file.as_ref().is_none_or(|file| !file.faults.is_empty()) {
            build.unread.push(Place::default());
        }
        let spec = file?.documents(Dialect::Kustomize).next()?.to_value();
        check_keys(spec.node(), &mut build.findings);
        Some(spec)
    }
}

fn check_keys(spec: Node<'_>, findings: &mut Findings) {
    for (key, value, name) in spec.entries().filter_map(|(key, value)| Some((key, value, key.str()?))) {
        match spelling::nearest(name, LISTS.split(' ').chain(OTHER_KEYS.split(' '))) {
            Some((known, 0))
                if LISTS.split(' ').any(|list| list == known)
                    && !value.is_absent()
                    && !value.is_unknown()
                    && value.shape() != Shape::List =>
            {
                findings
                    .under("wrong-type")
                    .error(key.place(), format!("`{name}` must be a list: {FAILS}"))
                    .help("start each item with `- `");
            }
            Some((_, 0)) | None => {}
            Some((nearest, edits)) => {
                let condition = if edits <= 2 { "" } else { ", unless it is newer than ekslint's tables" };
                let message = format!("a kustomization has no field `{name}`: {FAILS}{condition}");
                let severity = crate::finding::Severity::error_if(condition.is_empty());
                findings
                    .under("unknown-field")
                    .report(severity, key.place(), message)
                    .help(format!("the nearest field is `{nearest}`"));
            }
        }
    }
}
