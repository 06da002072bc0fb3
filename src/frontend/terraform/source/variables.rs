//! What a run is given from outside its `.tf` files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::environments::Environment;
use super::{json, module};
use crate::finding::{Cause, Findings};
use crate::frontend::manifest;
use crate::project::{Entry, Project, StatedCluster};
use crate::syntax::Fact;
use crate::syntax::hcl::{Body, Expr};

#[derive(Clone, Default)]
pub(super) struct Given {
    pub(super) values: HashMap<String, Setting>,
    /// A file could not be read, so nothing that it would override can be trusted.
    pub(super) is_incomplete: bool,
    /// Defaults are commonly overridden by something that is not read.
    pub(super) assumes_defaults: bool,
    /// The variables that the file of some environment sets. Their defaults may never be used.
    pub(super) contested: Arc<HashSet<String>>,
    pub(super) workspace: Option<Fact<String>>,
    pub(super) files: Vec<PathBuf>,
}

#[derive(Clone)]
pub(super) enum Setting {
    Written(Expr),
    /// In a file that is only taken to be part of the run.
    Assumed(Expr),
    Unknown,
}

/// Whether Terraform loads a file of this name from the root's own folder with no flag.
pub(super) fn is_automatic(name: &str) -> bool {
    let name = name.trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// `None` if it cannot be read, which is reported.
pub(super) fn parse(project: &Project, entry: &Entry, findings: &mut Findings) -> Option<Body> {
    manifest::is_readable(project, entry, findings).then(|| module::parse(project, entry, json::variables, findings))?
}

impl Given {
    pub(super) fn automatic(project: &Project, root: &Path, findings: &mut Findings) -> Self {
        let mut given = Self::default();
        given.add_automatic(project, root, findings);
        given
    }

    pub(super) fn add_automatic(&mut self, project: &Project, folder: &Path, findings: &mut Findings) {
        let first = ["terraform.tfvars", "terraform.tfvars.json"].map(|name| project.entry(&folder.join(name)));
        let is_later = |entry: &&Arc<Entry>| {
            entry.name().contains(".auto.") && is_automatic(entry.name()) && entry.folder() == folder
        };
        for entry in first.iter().flatten().chain(project.below(folder).iter().filter(is_later)) {
            self.add(project, entry, Setting::Written, findings);
        }
    }

    pub(super) fn add_stated(
        &mut self,
        project: &Project,
        root: &Path,
        stated: &StatedCluster,
        findings: &mut Findings,
    ) {
        self.workspace.clone_from(&stated.workspace);
        for file in &stated.var_files {
            match project.entry(&root.join(&file.value)).or_else(|_| project.entry(&stated.folder.join(&file.value))) {
                Ok(entry) => self.add(project, &entry, Setting::Written, findings),
                Err(cause) => {
                    let reason = format!("a var-file that is not read: {cause}");
                    findings.unchecked(&file.place, Cause::Unreadable, reason, "give its path from the Terraform root");
                    self.forget();
                }
            }
        }
    }

    pub(super) fn add_environment(
        &mut self,
        project: &Project,
        environment: &Environment<'_>,
        findings: &mut Findings,
    ) {
        self.contested = Arc::clone(&environment.contested);
        self.values.extend(environment.shared.iter().map(|name| (name.clone(), Setting::Unknown)));
        let setting = if environment.is_shown { Setting::Written } else { Setting::Assumed };
        for file in &environment.files {
            self.add(project, file, setting, findings);
        }
    }

    pub(super) fn add(
        &mut self,
        project: &Project,
        entry: &Entry,
        setting: fn(Expr) -> Setting,
        findings: &mut Findings,
    ) {
        self.files.push(entry.path.clone());
        match parse(project, entry, findings) {
            Some(body) => self.add_body(body, setting),
            None => self.forget(),
        }
    }

    pub(super) fn add_body(&mut self, body: Body, setting: fn(Expr) -> Setting) {
        self.values.extend(body.attributes.into_iter().map(|attribute| (attribute.name, setting(attribute.value))));
    }

    /// A file that is not read might set anything.
    pub(super) fn forget(&mut self) {
        self.values.clear();
        self.is_incomplete = true;
    }
}
