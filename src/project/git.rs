//! Asking git, which never changes the work tree or the index and never goes to the network.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Error;

/// A git work tree.
pub(crate) struct Git {
    /// Absolute. The paths that git prints start here.
    pub(crate) top: PathBuf,
}

impl Git {
    /// The work tree that holds `folder`.
    pub(crate) fn of(folder: &Path) -> Result<Self, Error> {
        let above = Self { top: folder.to_owned() }.output(["rev-parse", "--show-cdup"])?;
        Ok(Self { top: path_clean::clean(folder.join(String::from_utf8_lossy(&above).trim_end())) })
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.args(["-c", "core.fsmonitor=false"]).current_dir(&self.top).stdin(Stdio::null());
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_OPTIONAL_LOCKS", "0");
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
