//! Where the files of a reference are: in this tree, in a folder that `sources` names, or in the cache.
//!
//! This is the only place that decides what is remote.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use path_clean::PathClean;

use super::mounts::Content;
use super::substitute::{Substitute, Target};
use super::{Git, PathKind, Project, Reach, Store, Unreadable};
use crate::finding::{Cause, Findings};
use crate::source::{Address, Cache, Kind, Memo, Reference, Remote, Wanted};
use crate::syntax::Place;

/// The files of a reference. They are read through the project, like any other.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    /// What the reference names. Nothing need be there.
    pub(crate) path: PathBuf,
    /// The top of its repository, chart or module.
    pub(crate) top: PathBuf,
    pub(crate) provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provenance {
    /// This tree, by a path or by its address. What is missing in it is a fault.
    Tree,
    /// Probably this tree: a fork, another branch, or a copy with no remotes. What is missing in it proves nothing.
    Guess,
    /// A folder that `sources` names.
    Stated,
    Cache,
}

/// What the tree's files say of whether an address is the tree's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    Shown,
    Unknown,
    /// They show another address to be its own.
    Excluded,
}

/// Why the files of a reference are not to be had.
#[derive(Clone, Debug)]
pub(crate) enum Unavailable {
    /// No reference could be made: the address has holes, or is of a form that is not read.
    UnknownAddress,
    NotFetched,
    Damaged,
    NotInFolder,
    FolderOutside,
    Unreadable(Unreadable),
}

impl Unavailable {
    /// Lists the reference at `place` as unchecked. `cause` is one of the four remote ones.
    pub(crate) fn report(&self, place: &Place, cause: Cause, findings: &mut Findings) {
        let (reason, remedy) = self.explain(cause);
        findings.unchecked(place, cause, reason, remedy);
    }

    /// The reason and the remedy of that entry.
    pub(crate) fn explain(&self, cause: Cause) -> (String, &'static str) {
        let what = match cause {
            Cause::RemoteChart => "remote chart",
            Cause::RemoteModule => "remote module",
            Cause::RemoteBase => "remote base",
            _ => "remote source",
        };
        let (detail, remedy) = match self {
            Self::NotFetched if cause == Cause::RemoteSource => {
                ("", "run `ekslint fetch`, or name its folder under `sources` in .ekslint.yaml")
            }
            Self::NotFetched => ("", "run `ekslint fetch`"),
            Self::UnknownAddress => {
                ("", "give its full address and version in this tree, so that `ekslint fetch` can find it")
            }
            Self::Damaged => (" whose copy in the cache is damaged", "run `ekslint fetch`"),
            Self::NotInFolder => {
                (" that is not in its folder of `sources`", "put it there, at a version that fits, or mend the entry")
            }
            Self::FolderOutside => (
                " whose folder of `sources` is outside the project, and is no clone of it",
                "name the folder with `--source`",
            ),
            Self::Unreadable(cause) => return (format!("{what} whose archive is refused: {cause}"), "pack it again"),
        };
        (format!("{what}{detail}"), remedy)
    }
}

/// Something remote that was looked for.
#[derive(Clone, Debug)]
pub(crate) struct Need {
    /// As the tree names it.
    pub(crate) named: Remote,
    /// The user's file that leads to it.
    pub(crate) from: PathBuf,
    pub(crate) supply: Supply,
}

impl Need {
    /// What is dialled for it, if anything is.
    pub(crate) fn remote(&self) -> &Remote {
        if let Supply::Cache { dialled, .. } = &self.supply { dialled } else { &self.named }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Supply {
    /// The cache has it, or would have: from its own address, or the one that `sources` gives.
    Cache { dialled: Remote, is_by_flag: bool },
    /// Its folder of `sources` should have it, and fails to.
    Lacking(Unavailable),
}

/// What a project remembers of its references.
#[derive(Default)]
pub(super) struct Resolver {
    own: OnceLock<Option<WorkTree>>,
    needs: Mutex<Vec<Need>>,
    /// The archives of the cache, by their paths, which name their digests.
    cached: Memo<PathBuf, Option<Content>>,
    /// Packed charts elsewhere.
    pub(super) unpacked: Memo<PathBuf, Result<Content, Unreadable>>,
    /// The remotes of other work trees.
    pub(super) clones: Memo<PathBuf, Vec<Address>>,
    /// The charts in each folder of `sources`.
    pub(super) charts: Memo<PathBuf, Arc<[PathBuf]>>,
    pub(super) disk: OnceLock<Arc<dyn Store>>,
}

impl Resolver {
    /// Drops what may have changed since the last check. Remotes seldom do, and the cache's archives never.
    pub(super) fn forget(&mut self) {
        self.cached.retain(Option::is_some);
        *self =
            Self { own: std::mem::take(&mut self.own), cached: std::mem::take(&mut self.cached), ..Self::default() };
    }
}

struct WorkTree {
    top: PathBuf,
    remotes: Vec<Address>,
}

/// The addresses of the remotes of the work tree at `top`.
pub(super) fn remotes(top: &Path) -> Vec<Address> {
    let settings = Git::at(top).items(["config", "--local", "-z", "--get-regexp", r"^remote\..*\.(push)?url$"]);
    settings.unwrap_or_default().iter().filter_map(|item| Address::parse(item.split_once('\n')?.1)).collect()
}

/// Whether it names the branch that a work tree usually is, or is about to be merged into.
fn is_main_line(wanted: &Wanted) -> bool {
    matches!(wanted.text().trim_start_matches("refs/heads/"), "*" | "main" | "master")
}

impl Project {
    /// Finds what the line `at` refers to. A packed chart is unpacked.
    ///
    /// Unless the files are this tree's own, a finding in them will stand on that line.
    pub(crate) fn resolve(&self, reference: &Reference, at: &Place) -> Result<Located, Unavailable> {
        let from = at.path().unwrap_or(&self.extent.root);
        if let Some(located) = self.resolve_in_tree(reference, from) {
            return Ok(located);
        }
        let (remote, inner) = match reference {
            Reference::Remote(remote, inner) => (remote, inner),
            Reference::Local(archive) => {
                let top = self.unpack_chart(archive).map_err(Unavailable::Unreadable)?;
                return Ok(Located { path: top.clone(), top, provenance: Provenance::Tree });
            }
        };
        let note = |supply: Supply| {
            let from = self.provider(from).and_then(|outer| outer.entrance.path()).unwrap_or(from).to_owned();
            let mut needs = self.resolver.needs.lock().unwrap_or_else(PoisonError::into_inner);
            needs.push(Need { named: remote.clone(), from, supply });
        };
        let ((content, version), provenance) = match self.settings.substitute(&remote.address, from) {
            Some((substitute @ Substitute { target: Target::Folder(folder), .. }, rest)) => {
                let found = self.in_stated_folder(remote, &self.stated_folder(substitute, folder, rest));
                (found.inspect_err(|cause| note(Supply::Lacking(cause.clone())))?, Provenance::Stated)
            }
            Some((Substitute { target: Target::Address(address), is_flag, .. }, rest)) => {
                let dialled = Remote { address: address.join(rest), ..remote.clone() };
                note(Supply::Cache { dialled: dialled.clone(), is_by_flag: *is_flag });
                (self.in_cache(&dialled)?, Provenance::Cache)
            }
            None => {
                note(Supply::Cache { dialled: remote.clone(), is_by_flag: false });
                (self.in_cache(remote)?, Provenance::Cache)
            }
        };
        let top = self.mount(&content, remote.title(version.as_deref()), at);
        Ok(Located { path: top.join(inner).clean(), top, provenance })
    }

    /// What the file at `from` refers to, if that is among this tree's own files.
    pub(crate) fn resolve_in_tree(&self, reference: &Reference, from: &Path) -> Option<Located> {
        let (remote, inner) = match reference {
            Reference::Remote(remote, inner) => (remote, inner),
            Reference::Local(path) if path.extension().is_some_and(|extension| extension == "tgz") => return None,
            Reference::Local(path) => {
                let path = self.followed(path);
                return Some(Located { top: path.clone(), path, provenance: Provenance::Tree });
            }
        };
        let (top, provenance) = match self.settings.substitute(&remote.address, from) {
            // A chart that is kept in the tree is still its maker's, and not the user's to mend.
            _ if matches!(remote.kind, Kind::Chart | Kind::Archive) => return None,
            Some((substitute @ Substitute { target: Target::Folder(folder), .. }, rest)) => {
                let top = self.stated_folder(substitute, folder, rest).path;
                let is_walked = !self.positions(&top).is_empty();
                let provenance = if self.extent.root.starts_with(&top) { Provenance::Tree } else { Provenance::Stated };
                is_walked.then_some((top, provenance))?
            }
            _ => (self.own_top(remote).filter(|_| is_main_line(&remote.wanted))?.to_owned(), Provenance::Tree),
        };
        Some(Located { path: self.followed(&top.join(inner)), top, provenance })
    }

    /// [`Self::resolve`], for what another tool has downloaded to the folder `top`. An entry of `sources` goes before it.
    pub(crate) fn resolve_installed(
        &self,
        reference: &Reference,
        (top, version): (&Path, Option<&str>),
        at: &Place,
    ) -> Result<Located, Unavailable> {
        let from = at.path().unwrap_or(&self.extent.root);
        let Reference::Remote(remote, inner) = reference else { return self.resolve(reference, at) };
        let is_stated = matches!(
            self.settings.substitute(&remote.address, from),
            Some((Substitute { target: Target::Folder(_), .. }, _))
        );
        if is_stated || self.resolve_in_tree(reference, from).is_some() || self.kind(top) != Ok(PathKind::Folder) {
            return self.resolve(reference, at);
        }
        let real = self.real_path(top);
        let content = Content { store: self.store_of(&real), bound: real.clone(), top: real };
        let top = self.mount(&content, remote.title(version), at);
        Ok(Located { path: top.join(inner).clean(), top, provenance: Provenance::Cache })
    }

    /// [`Self::resolve`], for Flux and Argo CD, which mostly apply the very tree that names them.
    ///
    /// If the path is here, this tree also stands for its other revisions and for a repository of the same name, such as
    /// the one that it is a fork of. A tree with no remotes has only the path to go by.
    pub(crate) fn resolve_applied(
        &self,
        reference: &Reference,
        at: &Place,
        likeness: Likeness,
    ) -> Result<Located, Unavailable> {
        let guessed = at.path().and_then(|from| self.guess_applied(reference, from, likeness));
        guessed.map_or_else(|| self.resolve(reference, at), Ok)
    }

    fn guess_applied(&self, reference: &Reference, from: &Path, likeness: Likeness) -> Option<Located> {
        let Reference::Remote(remote, inner) = reference else { return None };
        let is_stated = self.settings.substitute(&remote.address, from).is_some();
        let own_top = self.own_top(remote);
        if is_stated || (own_top.is_some() && is_main_line(&remote.wanted)) {
            return None;
        }
        // A folder of that name somewhere inside this tree says little of another branch.
        let is_telling = |located: &Located| located.top == self.extent.root || is_main_line(&remote.wanted);
        self.stand_in(&remote.address, inner, from, likeness).filter(is_telling)
    }

    /// The folder of this tree that stands for `inner` in some revision of the repository at `address`.
    pub(crate) fn stand_in(&self, address: &Address, inner: &Path, from: &Path, likeness: Likeness) -> Option<Located> {
        let located = self.guess(inner, from)?;
        let name = address.name();
        let remotes = self.work_tree().map_or(&[][..], |tree| &tree.remotes);
        // The project's own folder may be called anything.
        let is_namesake = remotes.iter().any(|own| own.name().eq_ignore_ascii_case(name))
            || (located.top != self.extent.root && located.top.ends_with(name));
        let is_this_tree = match likeness {
            Likeness::Shown => true,
            // Any repository has a top folder, so that path shows nothing.
            Likeness::Unknown => is_namesake || (remotes.is_empty() && !inner.as_os_str().is_empty()),
            Likeness::Excluded => is_namesake,
        };
        is_this_tree.then_some(located)
    }

    pub(crate) fn has_remote(&self, address: &Address) -> bool {
        self.work_tree().is_some_and(|tree| tree.remotes.contains(address))
    }

    /// The folder at `inner` in a repository whose address is not known, if this tree has such a folder. The
    /// repository's top is taken to be the outermost folder above `from` that holds it.
    pub(crate) fn guess(&self, inner: &Path, from: &Path) -> Option<Located> {
        let inner = inner.strip_prefix("/").unwrap_or(inner);
        let root = self.extent.root.as_path();
        let above: Vec<_> = from.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).collect();
        [root].into_iter().chain(above.into_iter().rev()).find_map(|top| {
            let path = self.followed(&top.join(inner));
            let is_here = self.kind(&path) == Ok(PathKind::Folder);
            is_here.then(|| Located { path, top: top.to_owned(), provenance: Provenance::Guess })
        })
    }

    /// All that has been looked for so far, some of it many times.
    pub(crate) fn needs(&self) -> Vec<Need> {
        self.resolver.needs.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn work_tree(&self) -> Option<&WorkTree> {
        let find = || {
            let top = super::work_tree(&self.extent.root)?;
            Some(WorkTree { remotes: remotes(top), top: top.to_owned() })
        };
        self.resolver.own.get_or_init(find).as_ref()
    }

    /// The top of this work tree, if that is a clone of `remote`.
    fn own_top(&self, remote: &Remote) -> Option<&Path> {
        let tree = (remote.kind == Kind::Git).then(|| self.work_tree())??;
        tree.remotes.contains(&remote.address).then_some(&tree.top)
    }

    fn in_cache(&self, remote: &Remote) -> Result<(Content, Option<String>), Unavailable> {
        // `--isolated` reads nothing but the named paths.
        let cache = Cache::locate().filter(|_| self.extent.reach != Reach::Named).ok_or(Unavailable::NotFetched)?;
        let record = cache.record(remote).ok_or(Unavailable::NotFetched)?;
        let path = cache.archive_path(&record);
        let content =
            self.resolver.cached.get(path.clone(), || Content::of_archive(&path, &cache.archive(&record)?).ok());
        let content = content.ok_or(Unavailable::Damaged)?;
        let top = Some(content.bound.join(&record.top).clean()).filter(|top| top.starts_with(&content.bound));
        Ok((Content { top: top.ok_or(Unavailable::Damaged)?, ..content }, record.version))
    }
}
