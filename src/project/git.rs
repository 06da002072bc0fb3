//! Asking git, which never changes the work tree or the index and never goes to the network.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Error;

/// What git sets for a hook, to name the repository of the commit and the index that it is made from.
const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// A git work tree.
#[derive(Clone)]
pub(crate) struct Git {
    /// Absolute. The paths that git prints start here.
    pub(crate) top: PathBuf,
    obeys_hook_variables: bool,
}

impl Git {
    /// The work tree that holds `folder`.
    pub(crate) fn of(folder: &Path) -> Result<Self, Error> {
        let inside = Self { top: folder.to_owned(), obeys_hook_variables: true };
        let above = inside.output(["rev-parse", "--show-cdup"])?;
        Ok(Self { top: path_clean::clean(folder.join(String::from_utf8_lossy(&above).trim_end())), ..inside })
    }

    /// The work tree whose `.git` is in `top`, even during a hook of another repository.
    pub(super) fn at(top: &Path) -> Self {
        Self { top: top.to_owned(), obeys_hook_variables: false }
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.args(["-c", "core.fsmonitor=false"]).current_dir(&self.top).stdin(Stdio::null());
        // A committed folder can pose as a bare repository, with a `config` that names programs to run.
        // https://git-scm.com/docs/git-config#Documentation/git-config.txt-safebareRepository
        command.args(["-c", "safe.bareRepository=explicit"]);
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_OPTIONAL_LOCKS", "0");
        if !self.obeys_hook_variables {
            for name in HOOK_VARIABLES {
                command.env_remove(name);
            }
        }
        command
    }

    /// What a command prints. If it fails, the error holds git's own words.
    pub(crate) fn output(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, Error> {
        let output = self.command().args(args).output().map_err(cannot_start)?;
        if !output.status.success() {
            return Err(Error::at(&self.top, format!("git: {}", String::from_utf8_lossy(&output.stderr).trim())));
        }
        Ok(output.stdout)
    }

    /// The items that a command with `-z` prints.
    pub(crate) fn items(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<String>, Error> {
        Ok(String::from_utf8_lossy(&self.output(args)?).split_terminator('\0').map(String::from).collect())
    }
}

pub(super) fn cannot_start(cause: std::io::Error) -> Error {
    Error::new(format!("git cannot be started: {cause}"))
}
