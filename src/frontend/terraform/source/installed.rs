//! The modules that `terraform init` has left in a root's `.terraform` folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::project::Project;
use crate::source::{Range, Reference, SemVer, Wanted};
use crate::syntax::Dialect;

pub(super) struct Installed {
    source: String,
    /// Only a module of a registry has one.
    pub(super) version: Option<String>,
    /// The top of its package.
    pub(super) folder: PathBuf,
}

/// By the prefix of each call: `module.a.module.b.`.
pub(super) fn read(project: &Project, root: &Path) -> HashMap<String, Installed> {
    let folder = root.join(".terraform/modules");
    let file = project.entry(&folder.join("modules.json")).and_then(|entry| project.parse(&entry));
    let documents = file.iter().flat_map(|file| file.documents(Dialect::Kubectl));
    let modules = documents.flat_map(|document| document.get("Modules").items()).filter_map(|module| {
        let key = module.get("Key").str()?;
        let installed = Installed {
            source: module.get("Source").str().unwrap_or_default().to_owned(),
            version: module.get("Version").str().map(str::to_owned),
            folder: folder.join(key),
        };
        Some((key.split('.').map(|name| format!("module.{name}.")).collect(), installed))
    });
    modules.collect()
}

impl Installed {
    /// Whether it is what the call asks for today. If not, Terraform wants another `init`.
    pub(super) fn fits(&self, wanted: &Reference) -> bool {
        // OpenTofu's registry mirrors Terraform's.
        let source = self.source.trim_start_matches("registry.opentofu.org/");
        let own = Reference::module(source, "", Path::new(""));
        let (Some(Reference::Remote(own, own_path)), Reference::Remote(remote, path)) = (own, wanted) else {
            return false;
        };
        let is_that_version = match (self.version.as_deref().and_then(SemVer::parse), &remote.wanted) {
            (Some(version), Wanted::Version(range)) => Range::parse(range).is_some_and(|range| range.holds(&version)),
            _ => own.wanted == remote.wanted,
        };
        own.address == remote.address && own_path == *path && is_that_version
    }
}
