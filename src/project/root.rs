//! Which project a path belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::config::Config;
use super::{CONFIG_NAME, PathKind, Store};
use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// All below the root, and no path in a file leads out of it.
    Bounded,
    /// All below the root, and whatever those files refer to.
    Open,
    /// The files of the root itself, and whatever they refer to.
    Siblings,
    /// Nothing but the named paths.
    Named,
}

/// What a project covers. Its paths are absolute.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    pub(crate) root: PathBuf,
    pub(crate) reach: Reach,
    /// The paths that were asked about, sorted.
    pub(crate) named: Vec<PathBuf>,
}

impl Extent {
    pub(crate) fn isolated(named: Vec<PathBuf>, store: &dyn Store) -> Self {
        let start = named.first().map_or(Path::new("/"), |path| folder_of(path, store));
        let root = start.ancestors().find(|folder| named.iter().all(|path| path.starts_with(folder))).unwrap_or(start);
        Self { root: root.to_owned(), reach: Reach::Named, named }
    }

    /// Groups paths by their projects.
    pub(crate) fn locate(named: Vec<PathBuf>, working_dir: &Path, store: &dyn Store) -> Result<Vec<Self>, Error> {
        let home = std::env::home_dir().map(|home| store.real_path(&home));
        let counts = |folder: &&Path| folder.parent().is_some() && Some(*folder) != home.as_deref();
        let mut projects: BTreeMap<(PathBuf, Reach), Vec<PathBuf>> = BTreeMap::new();
        let mut enclosing = BTreeMap::new();
        for path in named {
            let folder = folder_of(&path, store).to_owned();
            if !enclosing.contains_key(&folder) {
                let marked = marked_root(&folder, &counts, store)?;
                let working = Some(working_dir).filter(|dir| counts(dir) && folder.starts_with(dir));
                enclosing.insert(folder.clone(), marked.or(working.map(|dir| (dir.to_owned(), Reach::Open))));
            }
            let reach = match () {
                () if folder == path => Reach::Open,
                () if counts(&folder.as_path()) => Reach::Siblings,
                () => Reach::Named,
            };
            projects.entry(enclosing[&folder].clone().unwrap_or((folder, reach))).or_default().push(path);
        }
        Ok(projects.into_iter().map(|((root, reach), named)| Self { root, reach, named }).collect())
    }

    /// Whether the path is in a named one.
    pub(crate) fn names(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.named.binary_search_by(|named| named.as_path().cmp(above)).is_ok())
    }

    /// Whether a walk of the project would come by this path.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        match self.reach {
            Reach::Bounded | Reach::Open => path.starts_with(&self.root),
            Reach::Siblings => path.parent() == Some(&self.root),
            Reach::Named => self.names(path),
        }
    }

    pub(super) fn may_reach(&self, path: &Path) -> bool {
        matches!(self.reach, Reach::Open | Reach::Siblings) || self.holds(path)
    }
}

fn folder_of<'a>(path: &'a Path, store: &dyn Store) -> &'a Path {
    if store.kind(path) == Ok(PathKind::Folder) { path } else { path.parent().unwrap_or(path) }
}

/// The project that `root: true`, a git work tree or a configuration file marks.
fn marked_root(
    folder: &Path,
    counts: &dyn Fn(&&Path) -> bool,
    store: &dyn Store,
) -> Result<Option<(PathBuf, Reach)>, Error> {
    let has_config = |folder: &&Path| store.kind(&folder.join(CONFIG_NAME)) == Ok(PathKind::File);
    let work_tree = super::work_tree(folder).filter(counts);
    for above in folder.ancestors().filter(has_config) {
        match Config::read(store, &above.join(CONFIG_NAME)) {
            Ok(config) if config.root => return Ok(Some((above.to_owned(), Reach::Bounded))),
            // A broken file outside the project is none of its business.
            Err(error) if counts(&above) && work_tree.is_none_or(|tree| above.starts_with(tree)) => return Err(error),
            _ => {}
        }
    }
    let outermost = || folder.ancestors().filter(counts).filter(has_config).last();
    Ok(work_tree.map(|tree| (tree.to_owned(), Reach::Bounded)).or_else(|| Some((outermost()?.to_owned(), Reach::Open))))
}
