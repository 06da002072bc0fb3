//! Following the paths and patterns that a helmfile names (`resolveFile` in `pkg/state/storage.go`).

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use path_clean::PathClean;

use super::run::Loader;
use crate::finding::Cause;
use crate::frontend::paths;
use crate::project::Unreadable;
use crate::syntax::Node;

impl Loader<'_> {
    /// What `name` stands for in `folder`. `None`, with the cause among the findings, if that is not known.
    pub(super) fn find(&mut self, folder: &Path, name: Node<'_>, may_lack: bool) -> Option<Vec<PathBuf>> {
        let project = self.project;
        let findings = &mut self.run.findings;
        let Some(written) = name.scalar() else {
            let reason = "a file of helmfile whose path is not known";
            findings.unchecked(&name.place(), Cause::UnknownValue, reason, "give its path in the tree");
            return None;
        };
        if written.contains("://") || written.contains("::") {
            let remedy = "keep a copy in the tree, or check the output with `helmfile template | ekslint check -`";
            findings.unchecked(&name.place(), Cause::Unsupported, "a remote file of helmfile", remedy);
            return None;
        }
        let path = folder.join(&*written).clean();
        let fixed = path.ancestors().find(|above| folder.starts_with(above) || !is_pattern(above, folder));
        let matches = match fixed.filter(|fixed| *fixed != path) {
            Some(fixed) => self.matches(fixed, &path),
            None => Vec::from_iter(project.kind(&path).is_ok().then(|| path.clone())),
        };
        if !matches.is_empty() {
            return Some(matches);
        }
        self.run.looked_at.insert(path.clone());
        if may_lack && project.kind(&path) == Err(Unreadable::Missing) && !project.may_be_made(&path) {
            return Some(matches);
        }
        let is_own =
            |above: &Path| above.ends_with(self.environment) && project.kind(above) == Err(Unreadable::Missing);
        self.run.lacks_folder |= path.ancestors().any(is_own);
        paths::find(project, &path, name, "helmfile stops", &mut self.run.findings);
        None
    }

    fn matches(&self, fixed: &Path, pattern: &Path) -> Vec<PathBuf> {
        // Go's patterns have no `**`: it is two stars within one name.
        let rest = pattern.strip_prefix(fixed).unwrap_or(pattern).to_string_lossy().replace("**", "*");
        let Ok(glob) = GlobBuilder::new(&rest).literal_separator(true).build() else { return Vec::new() };
        let glob = glob.compile_matcher();
        let is_match = |path: &&Path| path.strip_prefix(fixed).is_ok_and(|rest| glob.is_match(rest));
        let found = self.project.below(fixed).iter().filter_map(|entry| entry.path.ancestors().find(is_match));
        let mut found: Vec<_> = found.map(Path::to_owned).collect();
        found.dedup();
        found
    }
}

/// The folders that hold the helmfile may have any character in their names.
fn is_pattern(path: &Path, folder: &Path) -> bool {
    let shared = folder.ancestors().find_map(|above| path.strip_prefix(above).ok());
    shared.unwrap_or(path).to_string_lossy().contains(['*', '?', '['])
}
