//! What a root is given from outside its `.tf` files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{json, module};
use crate::finding::{Cause, Findings};
use crate::frontend::manifest;
use crate::project::{Entry, Project, StatedCluster};
use crate::syntax::Fact;
use crate::syntax::hcl::Expr;

#[derive(Default)]
pub(super) struct Given {
    pub(super) values: HashMap<String, Expr>,
    /// A file could not be read, so no default can be trusted.
    pub(super) is_incomplete: bool,
    /// Defaults are commonly overridden by something that is not read.
    pub(super) assumes_defaults: bool,
    pub(super) workspace: Option<Fact<String>>,
    pub(super) files: Vec<PathBuf>,
}

/// The stated clusters that a root is evaluated for, each with its own variables. `None` is a run with no flags.
pub(super) fn stated_for<'p>(project: &'p Project, root: &Path) -> Vec<Option<&'p StatedCluster>> {
    let has_flags = |stated: &StatedCluster| !stated.var_files.is_empty() || stated.workspace.is_some();
    let has_files = |stated: &StatedCluster| {
        !stated.var_files.is_empty()
            && stated.var_files.iter().all(|file| project.entry(&root.join(&file.value)).is_ok())
    };
    let mut stated: Vec<_> = project.settings.clusters().filter(|stated| stated.holds(root)).collect();
    if stated.is_empty() {
        stated.extend(project.settings.clusters().filter(|stated| has_files(stated)));
    }
    if stated.iter().any(|stated| has_flags(stated)) { stated.into_iter().map(Some).collect() } else { vec![None] }
}

impl Given {
    pub(super) fn read(
        project: &Project,
        root: &Path,
        stated: Option<&StatedCluster>,
        is_driven_from_outside: bool,
        findings: &mut Findings,
    ) -> Self {
        let workspace = stated.and_then(|stated| stated.workspace.clone());
        let mut given =
            Self { workspace, assumes_defaults: is_driven_from_outside && stated.is_none(), ..Self::default() };
        let first = ["terraform.tfvars", "terraform.tfvars.json"]
            .into_iter()
            .filter_map(|name| project.entry(&root.join(name)).ok());
        let is_automatic = |entry: &&Arc<Entry>| {
            entry.name().trim_end_matches(".json").ends_with(".auto.tfvars") && entry.folder() == root
        };
        for entry in first.chain(project.below(root).iter().filter(is_automatic).cloned()) {
            given.add(project, &entry, findings);
        }
        for (stated, file) in stated.iter().flat_map(|stated| stated.var_files.iter().map(move |file| (stated, file))) {
            match project.entry(&root.join(&file.value)).or_else(|_| project.entry(&stated.folder.join(&file.value))) {
                Ok(entry) => given.add(project, &entry, findings),
                Err(cause) => {
                    findings.unchecked(
                        &file.place,
                        Cause::Unreadable,
                        format!("a var-file that is not read: {cause}"),
                        "give its path from the Terraform root",
                    );
                    given.forget();
                }
            }
        }
        given
    }

    fn add(&mut self, project: &Project, entry: &Entry, findings: &mut Findings) {
        self.files.push(entry.path.clone());
        let is_readable = manifest::is_readable(project, entry, findings);
        match is_readable.then(|| module::parse(project, entry, json::variables, findings)).flatten() {
            Some(body) => {
                self.values.extend(body.attributes.into_iter().map(|attribute| (attribute.name, attribute.value)))
            }
            None => self.forget(),
        }
    }

    /// A file that is not read might set anything.
    fn forget(&mut self) {
        self.values.clear();
        self.is_incomplete = true;
    }
}
