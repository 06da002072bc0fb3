//! Replacing files, so that each is at all times either wholly old or wholly new.
#![allow(clippy::disallowed_methods, reason = "it compares and replaces the files on disk")]

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::interruption;
use super::texts::{Texts, encoded};
use crate::Error;
use crate::syntax::Source;

/// Why the file that `source` was read from cannot be replaced now.
pub(super) fn obstacle(source: &Source) -> Option<String> {
    match fs::metadata(&source.path).and_then(|metadata| Ok((metadata, fs::read(&source.path)?))) {
        Err(cause) => Some(cause.to_string()),
        Ok((metadata, _)) if metadata.permissions().readonly() => Some("it is read-only".to_owned()),
        Ok((_, bytes)) if bytes != encoded(&source.text, source).as_bytes() => {
            Some("it has changed since it was read or staged".to_owned())
        }
        Ok(_) => None,
    }
}

impl Texts {
    /// A repair may span files, so none is replaced until the new text of all is on the disk.
    pub(crate) fn write(&self) -> Result<(), Error> {
        interruption::put_off(|is_interrupted| self.write_unless(is_interrupted))
    }

    fn write_unless(&self, is_interrupted: &dyn Fn() -> bool) -> Result<(), Error> {
        let untouched =
            |path: &Path, cause: String| Error::at(path, format!("cannot be replaced: {cause}; no file was changed"));
        let mut ready = Vec::new();
        for (path, change) in &self.0 {
            if is_interrupted() {
                return Err(untouched(path, "interrupted".to_owned()));
            }
            let text = encoded(&change.after, &change.before);
            ready.push(beside(path, text.as_bytes()).map_err(|cause| untouched(path, cause.to_string()))?);
        }
        for (path, change) in &self.0 {
            obstacle(&change.before).map_or(Ok(()), |cause| Err(untouched(path, cause)))?;
        }
        ready.into_iter().try_for_each(|(new, path)| new.persist(&path).map_err(|cause| Error::at(&path, cause.error)))
    }
}

/// Writes a file, which may be new, in one step.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if !path.is_file() {
        return fs::write(path, bytes);
    }
    interruption::put_off(|_| {
        let (new, path) = beside(path, bytes)?;
        Ok(new.persist(path)?)
    })
}

/// A temporary file that can take the place of `path`, and that place: a link stays a link.
fn beside(path: &Path, bytes: &[u8]) -> io::Result<(TempPath, PathBuf)> {
    let path = path.canonicalize()?;
    let metadata = path.metadata()?;
    let (mut file, name) =
        tempfile::Builder::new().prefix(".ekslint-").tempfile_in(path.parent().unwrap_or(&path))?.into_parts();
    file.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and root in a container is who would otherwise take it.
        let _ = fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
    }
    file.set_permissions(metadata.permissions())?;
    file.sync_all()?;
    Ok((name, path))
}
