//! What `init` proposes for charts and helmfiles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::quoted;
use crate::frontend::{Name, Root};
use crate::report::relative;

/// What one item of `clusters` is to hold.
#[derive(Default)]
pub(super) struct Proposal {
    pub(super) roots: BTreeSet<String>,
    releases: BTreeSet<String>,
}

impl Proposal {
    pub(super) fn line(&self, name: &str) -> String {
        let lists =
            [("roots", &self.roots), ("releases", &self.releases)].into_iter().filter(|(_, list)| !list.is_empty());
        let lists: Vec<_> = lists
            .map(|(key, list)| format!(", {key}: [{}]", Vec::from_iter(list.iter().cloned()).join(", ")))
            .collect();
        format!("#   - {{name: {}{}}}", quoted(name), lists.concat())
    }
}

/// By the name of the environment: each that a helmfile has, and each that a chart has a values file for.
pub(super) fn by_environment(roots: &[Root<'_>], folder: &Path) -> BTreeMap<String, Proposal> {
    let mut found: BTreeMap<_, Proposal> = BTreeMap::new();
    let shown = |path: &Path| quoted(&relative(path, folder));
    for root in roots.iter().filter(|root| root.anchor.starts_with(folder)) {
        if let Some(environment) = root.cluster.clone().filter(|_| root.is_alternative) {
            found.entry(environment).or_default().roots.insert(shown(&root.anchor));
        }
        if let Some((file, environment)) =
            root.sample().and_then(|file| Some((file, Name::environment_of_values(file)?)))
        {
            let release = format!("{{chart: {}, values: [{}]}}", shown(&root.folder), shown(file));
            found.entry(environment).or_default().releases.insert(release);
        }
    }
    found
}
