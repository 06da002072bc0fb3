//! Where the files of a reference are: in this tree, in a folder that `sources` names, or in the cache.
//!
//! This is the only place that decides what is remote.

#![allow(dead_code)]

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use path_clean::PathClean;

use super::substitute::{Substitute, Target};
use super::{Disk, Entry, Git, PathKind, Project, Reach, Unreadable};
use crate::finding::{Cause, Findings};
use crate::source::archive::Refusal;
use crate::source::{Address, Cache, Kind, Range, Reference, Remote, Wanted};
use crate::syntax::{Dialect, Place};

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

impl From<Refusal> for Unavailable {
    fn from(_: Refusal) -> Self {
        Self::Damaged
    }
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
            Self::UnknownAddress => (
                " that `ekslint fetch` cannot find by these files",
                "name it by a full address and version, in this tree",
            ),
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

/// Something that was looked for in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Need {
    /// As the tree names it.
    pub(crate) named: Remote,
    /// What to dial: the same, unless `sources` gives another address.
    pub(crate) dialled: Remote,
    /// Whether a flag gives that other address.
    pub(crate) is_by_flag: bool,
}

/// What a project remembers of its references.
#[derive(Default)]
pub(super) struct Resolver {
    own: OnceLock<Option<WorkTree>>,
    /// By what is dialled. Each is opened once, however many threads ask.
    cached: Mutex<HashMap<Remote, Arc<Lookup>>>,
    clones: Mutex<HashMap<PathBuf, Vec<Address>>>,
    /// The files that may be charts, by the folder of `sources` that holds them.
    shelves: Mutex<HashMap<PathBuf, Arc<[Arc<Entry>]>>>,
}

impl Resolver {
    /// Asking git for the remotes is slow, and they seldom change, so those stay.
    pub(super) fn forget(&mut self) {
        *self = Self { own: std::mem::take(&mut self.own), ..Self::default() };
    }
}

struct Lookup {
    need: Need,
    top: OnceLock<Result<PathBuf, Unavailable>>,
}

struct WorkTree {
    top: PathBuf,
    remotes: Vec<Address>,
}

/// The addresses of the remotes of the work tree at `top`.
fn remotes(top: &Path) -> Vec<Address> {
    let settings = Git::at(top).items(["config", "--local", "-z", "--get-regexp", r"^remote\..*\.(push)?url$"]);
    settings.unwrap_or_default().iter().filter_map(|item| Address::parse(item.split_once('\n')?.1)).collect()
}

/// Whether it names the branch that a work tree usually is, or is about to be merged into.
fn is_main_line(wanted: &Wanted) -> bool {
    matches!(wanted.text().trim_start_matches("refs/heads/"), "*" | "main" | "master")
}

impl Project {
    /// Finds what the file at `from` refers to. A packed chart is unpacked.
    pub(crate) fn resolve(&self, reference: &Reference, from: &Path) -> Result<Located, Unavailable> {
        let (remote, inner) = match reference {
            Reference::Remote(remote, inner) => (remote, inner),
            Reference::Local(path) => {
                let path = if path.extension().is_some_and(|extension| extension == "tgz") {
                    self.unpack_chart(path).map_err(Unavailable::Unreadable)?
                } else {
                    path.clone()
                };
                return Ok(Located { top: path.clone(), path, provenance: Provenance::Tree });
            }
        };
        let substitute = self.settings.substitute(&remote.address, from, &self.extent.root);
        let (top, provenance) = match substitute {
            Some((substitute @ Substitute { target: Target::Folder(folder), .. }, rest)) => {
                let top = self.in_stated_folder(remote, substitute, folder, rest)?;
                let provenance = if top == self.extent.root { Provenance::Tree } else { Provenance::Stated };
                (top, provenance)
            }
            _ if let Some(top) = self.own_top(remote).filter(|_| is_main_line(&remote.wanted)) => {
                (top.to_owned(), Provenance::Tree)
            }
            _ => (self.in_cache(need(remote, substitute))?, Provenance::Cache),
        };
        Ok(Located { path: top.join(inner).clean(), top, provenance })
    }

    /// [`Self::resolve`], for Flux and Argo CD, which mostly apply the very tree that names them.
    ///
    /// If the path is here, this tree also stands for its other revisions and for a repository of the same name, such as
    /// the one that it is a fork of. A tree with no remotes has only the path to go by.
    pub(crate) fn resolve_applied(
        &self,
        reference: &Reference,
        from: &Path,
        likeness: Likeness,
    ) -> Result<Located, Unavailable> {
        self.guess_applied(reference, from, likeness).map_or_else(|| self.resolve(reference, from), Ok)
    }

    fn guess_applied(&self, reference: &Reference, from: &Path, likeness: Likeness) -> Option<Located> {
        let Reference::Remote(remote, inner) = reference else { return None };
        let is_stated = self.settings.substitute(&remote.address, from, &self.extent.root).is_some();
        let own_top = self.own_top(remote);
        if is_stated || (own_top.is_some() && is_main_line(&remote.wanted)) {
            return None;
        }
        self.stand_in(&remote.address, inner, from, likeness)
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
            let path = top.join(inner).clean();
            let is_here = self.kind(&path) == Ok(PathKind::Folder);
            is_here.then(|| Located { path, top: top.to_owned(), provenance: Provenance::Guess })
        })
    }

    /// All that has been looked for in the cache so far, whether it was there or not.
    pub(crate) fn needs(&self) -> Vec<Need> {
        let cached = self.resolver.cached.lock().unwrap_or_else(PoisonError::into_inner);
        cached.values().map(|lookup| lookup.need.clone()).collect()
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

    fn in_cache(&self, need: Need) -> Result<PathBuf, Unavailable> {
        let lookup = {
            let mut cached = self.resolver.cached.lock().unwrap_or_else(PoisonError::into_inner);
            let new = || Arc::new(Lookup { need: need.clone(), top: OnceLock::new() });
            Arc::clone(cached.entry(need.dialled.clone()).or_insert_with(new))
        };
        let open = || {
            // `--isolated` reads nothing but the named paths.
            let cache = Cache::locate().filter(|_| self.extent.reach != Reach::Named).ok_or(Unavailable::NotFetched)?;
            let record = cache.record(&need.dialled).ok_or(Unavailable::NotFetched)?;
            let bytes = || cache.archive(&record).ok_or(Unavailable::Damaged);
            Ok(self.mounts.add_archive(&cache.archive_path(&record), bytes)?.join(&record.top).clean())
        };
        lookup.top.get_or_init(open).clone()
    }

    /// `rest` is the part of the address that follows the substitute's prefix.
    fn in_stated_folder(
        &self,
        remote: &Remote,
        substitute: &Substitute,
        folder: &Path,
        rest: &str,
    ) -> Result<PathBuf, Unavailable> {
        let folder = self.store.real_path(folder);
        let path = folder.join(rest).clean();
        if !path.starts_with(&folder) {
            return Err(Unavailable::NotInFolder);
        }
        if substitute.is_flag || folder.starts_with(&self.extent.root) || self.is_clone(&folder, &substitute.prefix) {
            // A folder around the project cannot be opened whole.
            self.open_folder(if self.extent.root.starts_with(&folder) { &path } else { &folder });
        } else if self.is_clone(&path, &remote.address) {
            self.open_folder(&path);
        } else {
            return Err(if folder.is_dir() { Unavailable::FolderOutside } else { Unavailable::NotInFolder });
        }
        match (remote.kind, self.kind(&path)) {
            (Kind::Chart, _) => self.chart_in_folder(remote, &folder, &path),
            (Kind::Archive, Ok(PathKind::File)) => self.unpack_chart(&path).map_err(Unavailable::Unreadable),
            (Kind::File, Ok(PathKind::File)) | (_, Ok(PathKind::Folder)) => Ok(path),
            _ => Err(Unavailable::NotInFolder),
        }
    }

    fn is_clone(&self, folder: &Path, address: &Address) -> bool {
        let mut clones = self.resolver.clones.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || if folder.join(".git").exists() { remotes(folder) } else { Vec::new() };
        clones.entry(folder.to_owned()).or_insert_with(read).contains(address)
    }

    /// Makes a folder readable that the walk has not entered: it is outside, excluded, or ignored by git.
    fn open_folder(&self, folder: &Path) {
        if self.mounts.has(folder) || self.extent.root.starts_with(folder) || !self.positions(folder).is_empty() {
            return;
        }
        let is_in_store = folder.starts_with(&self.extent.root) && self.store.kind(folder).is_ok();
        self.mounts.add(folder, if is_in_store { Arc::clone(&self.store) } else { Arc::new(Disk::default()) });
    }

    /// `NAME-VERSION.tgz`, `NAME-VERSION/` or `NAME/`, in `folder` or where the rest of the address leads, which is `path`.
    fn chart_in_folder(&self, remote: &Remote, folder: &Path, path: &Path) -> Result<PathBuf, Unavailable> {
        let name = remote.address.name();
        let is_named = |place: &Path| {
            let own = place.file_name().and_then(|own| own.to_str()).unwrap_or_default();
            let is_version =
                |rest: &str| rest.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
            let is_beside = place.parent() == Some(folder) || place.parent() == path.parent();
            place == path
                || (is_beside
                    && (own == name
                        || own.strip_prefix(name).and_then(|rest| rest.strip_prefix('-')).is_some_and(is_version)))
        };
        let listed = self.shelf(folder);
        let candidates = listed.iter().filter_map(|entry| {
            if entry.name() == "Chart.yaml" && is_named(entry.folder()) {
                let file = self.parse(entry).ok()?;
                let version = file.documents(Dialect::Kubectl).next()?.get("version").written()?.to_owned();
                Some((version, entry.folder()))
            } else {
                let version = entry.name().strip_suffix(".tgz")?.strip_prefix(name)?.strip_prefix('-')?;
                is_named(&entry.path).then(|| (version.to_owned(), entry.path.as_path()))
            }
        });
        // In an OCI tag, `_` stands for `+`.
        let wanted = remote.wanted.text().replace('_', "+");
        let (_, found) = Range::pick(&wanted, candidates, |(version, _)| version).ok_or(Unavailable::NotInFolder)?;
        self.resolve(&Reference::Local(found.to_owned()), folder).map(|located| located.path)
    }

    /// The archives and the `Chart.yaml` files below a folder, even those that git ignores.
    fn shelf(&self, folder: &Path) -> Arc<[Arc<Entry>]> {
        let list = || {
            let is_chart =
                |path: &PathBuf| path.ends_with("Chart.yaml") || path.extension().is_some_and(|own| own == "tgz");
            self.even_if_ignored(folder)
                .into_iter()
                .filter(is_chart)
                .filter_map(|path| self.entry(&path).ok())
                .collect()
        };
        let mut shelves = self.resolver.shelves.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(shelves.entry(folder.to_owned()).or_insert_with(list))
    }
}

fn need(remote: &Remote, substitute: Option<(&Substitute, &str)>) -> Need {
    let mut need = Need { named: remote.clone(), dialled: remote.clone(), is_by_flag: false };
    if let Some((Substitute { target: Target::Address(address), is_flag, .. }, rest)) = substitute {
        need.dialled.address = address.join(rest);
        need.is_by_flag = *is_flag;
    }
    need
}
