//! Which of Flux's sources are this tree.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::walk::Walk;
use crate::frontend::paths::repository_with;
use crate::syntax::{Node, Value};

impl Walk<'_> {
    /// Whether it refers to something that a later unit may yet apply.
    pub(super) fn lacks_source(&self, object: Node<'_>) -> bool {
        let spec = object.get("spec");
        let artifact = Some(spec.get("sourceRef")).filter(|source| source.get("kind").is("ExternalArtifact").is_yes());
        object.get("kind").is("HelmRelease").is_yes()
            || spec
                .at("postBuild.substituteFrom")
                .items()
                .chain(artifact)
                .any(|reference| self.referent(object, reference).is_none())
    }

    /// The folder at `path` of a source, if that is here.
    pub(super) fn folder_in_source(&self, owner: Node<'_>, source: Node<'_>, path: Node<'_>) -> Option<PathBuf> {
        let mut inner = Path::new(path.str_or("")?.trim_start_matches('/')).clean();
        let mut is_other_branch = false;
        match source.get("kind").str()? {
            "ExternalArtifact" => inner = original(self.referent(owner, source)?.node(), &inner)?,
            "HelmRepository" => return None,
            _ if source.get("name").is("flux-system").is_yes() => {}
            // Any repository has a top folder.
            _ if inner == Path::new(".") => return None,
            _ => {
                let own = [("kind", "GitRepository"), ("name", "flux-system"), ("namespace", "flux-system")];
                let own = own.iter().fold(Value::null(source.place()), |map, (key, text)| {
                    map.with(&[key], Some(Value::text(*text, source.place())))
                });
                let [named, own] = [source, own.node()].map(|reference| self.referent(owner, reference));
                url(&named).zip(url(&own)).is_none_or(|(one, other)| one == other).then_some(())?;
                is_other_branch = branch(&named).is_some_and(|named| match branch(&own) {
                    Some(own) => own != named,
                    None => !matches!(named, "main" | "master"),
                });
            }
        }
        let from = if path.is_set() { path } else { source }.place();
        let top = repository_with(self.project, from.path()?, inner.to_str()?)?;
        // A folder of that name somewhere inside this tree says little of another branch.
        (!is_other_branch || top == self.project.extent.root).then(|| top.join(inner).clean())
    }
}

/// The last part of a source's URL.
fn url(source: &Option<Value>) -> Option<&str> {
    source.as_ref()?.node().at("spec.url").str()?.trim_end_matches(".git").rsplit(['/', ':']).next()
}

fn branch(source: &Option<Value>) -> Option<&str> {
    source.as_ref()?.node().at("spec.ref.branch").str()
}

/// Where in the repository an ArtifactGenerator takes a path from. `None` unless its copies keep the layout, since a
/// kustomization's relative paths would otherwise lead elsewhere.
fn original(artifact: Node<'_>, path: &Path) -> Option<PathBuf> {
    let mut tops = artifact.get("copy").items().map(|copy| {
        let [from, to] =
            ["from", "to"].map(|key| copy.get(key).str().map(|path| path.split_once('/').map_or("", |(_, rest)| rest)));
        let (from, to) = (from?.strip_suffix("**")?.trim_end_matches('/'), to?.trim_end_matches('/'));
        from.strip_suffix(to).filter(|_| copy.get("exclude").is_absent()).map(|top| top.trim_end_matches('/'))
    });
    let top = tops.next()??;
    tops.all(|other| other == Some(top)).then(|| Path::new(top).join(path).clean())
}
