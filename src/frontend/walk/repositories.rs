//! What the files themselves show of this tree's address. A mirror or a copy has no remote that tells.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::project::{Likeness, Located, Project, Provenance, Unavailable};
use crate::source::{Address, Reference};
use crate::syntax::{Node, Place};

pub(in crate::frontend) struct Repositories<'a> {
    project: &'a Project,
    evidence: HashMap<Address, Evidence>,
    /// The addresses that the evidence speaks for.
    shown: HashSet<Address>,
    /// An object names the address of one of this tree's remotes, so the tree needs no other name.
    names_remote: bool,
}

/// The paths that are named in one repository, and how many of them are here.
#[derive(Default)]
struct Evidence {
    paths: HashSet<PathBuf>,
    found: usize,
}

impl<'a> Repositories<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, evidence: HashMap::new(), shown: HashSet::new(), names_remote: false }
    }

    /// Takes in that something names `path` in the repository at `url`.
    ///
    /// One path of the same name shows nothing. The address is this tree's if the folder names it too, as that of an app
    /// of apps does, or if several of its paths are here, and at least half.
    pub(in crate::frontend) fn observe(&mut self, url: Node<'_>, path: Node<'_>) {
        let Some((written, path)) = url.str().zip(path.str()) else { return };
        let Some(address) = Address::parse(written).filter(|address| !self.shown.contains(address)) else { return };
        self.names_remote |= self.project.has_remote(&address);
        let inner = Path::new(path.trim_start_matches('/')).clean();
        let evidence = self.evidence.entry(address.clone()).or_default();
        // Any repository has a top folder.
        if self.names_remote || inner == Path::new(".") || !evidence.paths.insert(inner.clone()) {
            return;
        }
        let Some(located) = url.place().path().and_then(|from| self.project.guess(&inner, from)) else { return };
        evidence.found += 1;
        let names_address = || {
            let files = self.project.below(&located.path).iter().filter(|entry| entry.is_data());
            files.filter_map(|entry| self.project.source(entry).ok()).any(|source| source.text.contains(written))
        };
        if (evidence.found >= 2 && 2 * evidence.found >= evidence.paths.len()) || names_address() {
            self.shown.insert(address);
        }
    }

    pub(in crate::frontend) fn likeness(&self, reference: &Reference) -> Likeness {
        match reference.remote() {
            _ if self.names_remote || self.shown.is_empty() => Likeness::Unknown,
            Some(remote) if self.shown.contains(&remote.address) => Likeness::Shown,
            Some(remote) if self.shown.iter().any(|own| own.name() == remote.address.name()) => Likeness::Shown,
            _ => Likeness::Excluded,
        }
    }

    /// Finds the folder that the line `at` names.
    pub(in crate::frontend) fn locate(
        &self,
        reference: &Reference,
        at: &Place,
        likeness: Likeness,
    ) -> Result<Located, Unavailable> {
        let located = self.project.resolve_applied(reference, at, likeness)?;
        // A folder of this tree may stand for a repository of its own, as an example does.
        if let Reference::Remote(_, inner) = reference
            && located.provenance == Provenance::Tree
            && self.project.kind(&located.path).is_err()
            && let Some(nested) = at.path().and_then(|from| self.project.guess(inner, from))
        {
            return Ok(nested);
        }
        Ok(located)
    }

    /// Like [`Self::locate`], where the revision is not known. Only this tree can stand in for that.
    pub(in crate::frontend) fn locate_in_tree(
        &self,
        reference: &Reference,
        from: &Path,
    ) -> Result<Located, Unavailable> {
        let Reference::Remote(remote, inner) = reference else { return Err(Unavailable::UnknownAddress) };
        self.project.stand_in(&remote.address, inner, from, self.likeness(reference)).ok_or(Unavailable::UnknownAddress)
    }

    /// Finds a folder of a repository whose address is not known, which leaves only the path to go by.
    pub(in crate::frontend) fn locate_by_path(&self, path: &str, from: &Path) -> Result<Located, Unavailable> {
        let inner = Path::new(path.trim_start_matches('/')).clean();
        self.project.guess(&inner, from).filter(|_| inner != Path::new(".")).ok_or(Unavailable::UnknownAddress)
    }
}
