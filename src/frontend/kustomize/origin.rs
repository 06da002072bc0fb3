//! `buildMetadata`: the marks by which kustomize says where each object came from.

use std::path::Path;
use std::sync::Arc;

use super::build::Build;
use super::layer::Layer;
use super::ownership::file_in;
use crate::finding::Cause;
use crate::syntax::{HOLE, Value};

#[derive(Clone)]
pub(super) enum Origin {
    File(Arc<Path>),
    /// The kind of a built-in generator, and the folder of the kustomization that runs it.
    Generator(&'static str, Arc<Path>),
}

impl Layer<'_> {
    /// Only the kustomization at the top of a build has a say in this.
    pub(super) fn add_build_metadata(&self, build: &mut Build) {
        for option in self.list("buildMetadata") {
            if option.is("transformerAnnotations").is_yes() {
                let reason = "the annotation that `transformerAnnotations` adds";
                build.findings.unchecked(&option.place(), Cause::Unsupported, reason, "see it with `kustomize build`");
            }
            for resource in &mut build.resources {
                let (section, key, text) = match (option.written(), &resource.origin) {
                    (Some("managedByLabel"), _) => {
                        ("labels", "app.kubernetes.io/managed-by", format!("kustomize-{HOLE}"))
                    }
                    (Some("originAnnotations"), Some(origin)) => {
                        ("annotations", "config.kubernetes.io/origin", self.describe(origin))
                    }
                    _ => continue,
                };
                resource.value =
                    resource.value.with(&["metadata", section, key], Some(Value::text(text, option.place())));
            }
        }
    }

    fn describe(&self, origin: &Origin) -> String {
        let relative = |path: &Path| {
            pathdiff::diff_paths(path, self.folder).unwrap_or_default().to_string_lossy().replace('\\', "/")
        };
        match origin {
            Origin::File(path) => format!("path: {}\n", relative(path)),
            Origin::Generator(kind, folder) => {
                let file = file_in(self.builder.project, folder).map(|file| relative(&file.path)).unwrap_or_default();
                format!("configuredIn: {file}\nconfiguredBy:\n  apiVersion: builtin\n  kind: {kind}\n")
            }
        }
    }
}
