//! The files of a git revision, read from git's objects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::objects::Objects;
use super::store::Listing;
use super::{Absence, Extent, Git, PathKind, Store, Unreadable, walk};
use crate::Error;

/// A longer chain of links is taken for a loop.
const MAX_LINKS: usize = 8;

/// git's modes for what is no regular file.
pub(super) const LINK_MODE: &str = "120000";
pub(super) const SUBMODULE_MODE: &str = "160000";

struct Blob {
    id: String,
    is_link: bool,
}

pub(crate) struct Revision {
    blobs: BTreeMap<PathBuf, Blob>,
    /// Their files are in other repositories.
    submodules: Vec<PathBuf>,
    objects: Objects,
    git: Git,
    id: String,
}

impl Revision {
    /// The revision of that name in the repository that holds `folder`.
    pub(crate) fn open(folder: &Path, name: &str) -> Result<Self, Error> {
        let git = Git::of(folder).map_err(|cause| Error::new(format!("`--base` needs a git repository: {cause}")))?;
        let tree = git.output(["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{tree}}")]);
        let tree = tree.map_err(|_| missing(&git, name))?;
        Self::of_object(git, String::from_utf8_lossy(&tree).trim())
    }

    /// The tree or the commit with this id.
    pub(super) fn of_object(git: Git, id: &str) -> Result<Self, Error> {
        let mut blobs = BTreeMap::new();
        let mut submodules = Vec::new();
        for item in git.items(["ls-tree", "-r", "-z", "--full-tree", id])? {
            let Some((head, path)) = item.split_once('\t') else { continue };
            let path = git.top.join(path);
            match head.split_once(" blob ") {
                Some((mode, id)) => _ = blobs.insert(path, Blob { id: id.to_owned(), is_link: mode == LINK_MODE }),
                None => submodules.push(path),
            }
        }
        Ok(Self { blobs, submodules, objects: Objects::of(git.clone()), git, id: id.to_owned() })
    }

    /// The tracked files and the submodules that differ in the work tree.
    pub(crate) fn changed(&self) -> Result<BTreeSet<PathBuf>, Error> {
        let names = self.git.items([
            "diff",
            "--no-ext-diff",
            "--no-renames",
            "--no-relative",
            "--name-only",
            "-z",
            "--ignore-submodules=dirty",
            &self.id,
            "--",
        ])?;
        Ok(names.into_iter().map(|name| self.git.top.join(name)).collect())
    }

    /// The path with its first link replaced by what that leads to. `None` if there is no link in it.
    fn through_link(&self, path: &Path) -> Option<PathBuf> {
        let (link, blob) = path.ancestors().find_map(|above| self.blobs.get_key_value(above))?;
        if !blob.is_link {
            return None;
        }
        let target = self.objects.read(&blob.id).ok()?;
        let target = link.with_file_name(&*String::from_utf8_lossy(&target));
        Some(target.join(path.strip_prefix(link).ok()?).clean())
    }
}

fn missing(git: &Git, name: &str) -> Error {
    let is_shallow = git.output(["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said.starts_with(b"true"));
    let remedy = match is_shallow {
        true => "this is a shallow clone, so fetch it first (`git fetch --unshallow`, or `fetch-depth: 0` in CI)",
        false => "check the name, or fetch it first",
    };
    Error::new(format!("`--base`: git knows no revision `{name}`; {remedy}"))
}

impl Store for Revision {
    fn list(&self, extent: &Extent) -> Listing {
        let below = self.blobs.range(extent.root.clone()..).take_while(|(path, _)| path.starts_with(&extent.root));
        let files = below.map(|(path, _)| path).filter(|path| walk::comes_by(extent, path));
        Listing { files: files.cloned().collect(), ..Listing::default() }
    }

    fn absent(&self, _: &Path) -> BTreeMap<PathBuf, Absence> {
        self.submodules.iter().map(|folder| (folder.clone(), Absence::Submodule)).collect()
    }

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable> {
        let path = self.real_path(path);
        match self.blobs.range(path.clone()..).next() {
            Some((next, blob)) if *next == path && !blob.is_link => Ok(PathKind::File),
            Some((next, _)) if *next != path && next.starts_with(&path) => Ok(PathKind::Folder),
            _ => Err(Unreadable::Missing),
        }
    }

    fn read(&self, path: &Path, _: &Extent) -> Result<Vec<u8>, Unreadable> {
        let blob = self.blobs.get(&self.real_path(path)).filter(|blob| !blob.is_link);
        self.objects.read(&blob.ok_or(Unreadable::Missing)?.id)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let steps = std::iter::successors(Some(path.clean()), |path| self.through_link(path));
        steps.take(MAX_LINKS + 1).last().unwrap_or_default()
    }

    fn is_past(&self) -> bool {
        true
    }
}
