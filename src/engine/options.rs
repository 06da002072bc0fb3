//! What to check, and how.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Error;
use crate::finding::Baseline;
use crate::model::Facts;
use crate::project::{Disk, PathKind, STDIN_NAME, Store, Substitute};

/// The paths to check, and what the flags of `ekslint check` would say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    paths: Vec<PathBuf>,
    working_dir: Option<PathBuf>,
    pub(crate) config: Option<PathBuf>,
    pub(crate) isolated: bool,
    pub(crate) select: Vec<String>,
    pub(crate) ignore: Vec<String>,
    pub(crate) cluster: Option<String>,
    /// The git revision that the change is judged against.
    pub(crate) base: Option<String>,
    pub(crate) facts: Facts,
    pub(crate) sources: Vec<Substitute>,
    /// For `--staged`, with the files that pre-commit offers.
    pub(crate) staged: Option<Vec<PathBuf>>,
    pub(crate) baseline: Option<Arc<Baseline>>,
    pub(crate) verbose: bool,
    /// Texts that stand in for files, by their absolute paths.
    pub(crate) unsaved: BTreeMap<PathBuf, Vec<u8>>,
    /// A repair is being tried, so the whole of each project is wanted.
    pub(crate) is_trial: bool,
    /// Standard input, and the file that it stands in for.
    pub(crate) stdin: Option<(Vec<u8>, Option<PathBuf>)>,
}

impl Options {
    /// Checks these files and folders.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Starts relative paths, the report's too, at `folder` and not at the process's working directory.
    #[must_use]
    pub fn in_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { working_dir: Some(folder.into()), ..self }
    }

    #[allow(clippy::disallowed_methods, reason = "the working directory comes before any store")]
    pub(crate) fn working_dir(&self) -> Result<PathBuf, Error> {
        let folder = self.working_dir.as_deref().unwrap_or(Path::new("."));
        folder.canonicalize().map_err(|cause| Error::at(folder, cause))
    }

    /// Every rule, on all that a repair might break.
    pub(crate) fn for_trial(&self) -> Self {
        Self { select: Vec::new(), ignore: Vec::new(), cluster: None, baseline: None, is_trial: true, ..self.clone() }
    }

    pub(crate) fn runs(&self, rule: &str) -> bool {
        let lists = |names: &[String]| names.iter().any(|name| name == rule);
        (self.select.is_empty() || lists(&self.select)) && !lists(&self.ignore)
    }

    /// Absolute, sorted and distinct. Standard input is laid over `disk`.
    pub(crate) fn named_paths(&self, working_dir: &Path, disk: &mut Disk) -> Result<Vec<PathBuf>, Error> {
        // A link to a file keeps its name, since that is where it is applied from.
        let in_real_folder = |path: PathBuf| match path.parent().zip(path.file_name()) {
            Some((folder, name)) => disk.real_path(folder).join(name),
            None => path,
        };
        let mut named = Vec::new();
        for given in &self.paths {
            let path = working_dir.join(given);
            named.push(match disk.kind(&path).map_err(|cause| Error::at(given, cause))? {
                PathKind::Folder => disk.real_path(&path),
                PathKind::File => in_real_folder(path),
            });
        }
        if let Some((bytes, name)) = &self.stdin {
            let path = in_real_folder(working_dir.join(name.as_deref().unwrap_or(Path::new(STDIN_NAME))));
            disk.unsaved.insert(path.clone(), bytes.clone());
            named.push(path);
        }
        disk.unsaved.extend(self.unsaved.clone());
        named.sort();
        named.dedup();
        Ok(named)
    }
}
