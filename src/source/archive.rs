//! Reading a .tgz archive into memory, within limits. Nothing is ever unpacked on disk.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use path_clean::PathClean;

/// How large an archive may be, unpacked. Helm has the same limit (`MaxDecompressedChartSize`).
pub(crate) const MAX_BYTES: u64 = 100 << 20;
pub(crate) const MAX_FILES: usize = 100_000;
/// A longer chain of links is taken for a loop.
const MAX_LINKS: usize = 8;

/// By their relative, clean paths.
pub(crate) type Files = BTreeMap<PathBuf, Arc<[u8]>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Broken(String),
    Escapes(PathBuf),
    TooLarge,
    TooManyFiles,
}

impl From<io::Error> for Refusal {
    fn from(cause: io::Error) -> Self {
        Self::Broken(cause.to_string())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broken(cause) => write!(f, "the archive cannot be read: {cause}"),
            Self::Escapes(path) => write!(f, "the archive's entry {path:?} leads out of its folder"),
            Self::TooLarge => write!(f, "the archive unpacks to more than {} MiB", MAX_BYTES >> 20),
            Self::TooManyFiles => write!(f, "the archive holds more than {MAX_FILES} files"),
        }
    }
}

/// The files of a .tgz archive. A link stands for what it leads to, and is left out if that is not in the archive.
pub(crate) fn read(bytes: &[u8]) -> Result<Files, Refusal> {
    // The limit is on the stream, since headers and long names can swell as well as files.
    let mut archive = tar::Archive::new(MultiGzDecoder::new(bytes).take(MAX_BYTES + 1));
    let mut unpacked = Unpacked::default();
    let outcome = unpacked.add_entries(&mut archive);
    if archive.into_inner().limit() == 0 {
        return Err(Refusal::TooLarge);
    }
    outcome.and_then(|()| unpacked.finish())
}

/// Gathers files and links, and holds them to the limits.
#[derive(Default)]
pub(crate) struct Unpacked {
    files: Files,
    /// Each with the path that it leads to.
    links: Vec<(PathBuf, PathBuf)>,
    bytes: u64,
}

impl Unpacked {
    fn add_entries(&mut self, archive: &mut tar::Archive<impl Read>) -> Result<(), Refusal> {
        for entry in archive.entries()? {
            let entry = entry?;
            let path = entry.path()?.into_owned();
            let target = entry.link_name()?.unwrap_or_default().into_owned();
            match entry.header().entry_type() {
                tar::EntryType::Regular => self.add_file(&path, entry)?,
                tar::EntryType::Symlink => self.add_link(&path, &target)?,
                // The target of a hard link starts at the archive's top.
                tar::EntryType::Link => self.links.push((inside(&path)?, target.clean())),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn add_file(&mut self, path: &Path, contents: impl Read) -> Result<(), Refusal> {
        let mut bytes = Vec::new();
        contents.take(MAX_BYTES - self.bytes + 1).read_to_end(&mut bytes)?;
        self.insert(inside(path)?, bytes.into())
    }

    pub(crate) fn add_link(&mut self, path: &Path, target: &Path) -> Result<(), Refusal> {
        let path = inside(path)?;
        self.links.push((path.clone(), path.with_file_name("").join(target).clean()));
        Ok(())
    }

    fn insert(&mut self, path: PathBuf, contents: Arc<[u8]>) -> Result<(), Refusal> {
        self.bytes += (contents.len() + path.as_os_str().len()) as u64;
        self.files.insert(path, contents);
        if self.bytes > MAX_BYTES {
            Err(Refusal::TooLarge)
        } else if self.files.len() + self.links.len() > MAX_FILES {
            Err(Refusal::TooManyFiles)
        } else {
            Ok(())
        }
    }

    /// Puts copies in the place of links. One that leads to another link waits for the next round.
    pub(crate) fn finish(mut self) -> Result<Files, Refusal> {
        for _ in 0..MAX_LINKS {
            for (link, target) in std::mem::take(&mut self.links) {
                let below = self.files.range(target.clone()..).map_while(|(path, contents)| {
                    Some((link.join(path.strip_prefix(&target).ok()?).clean(), Arc::clone(contents)))
                });
                let copies: Vec<_> = below.collect();
                if copies.is_empty() {
                    self.links.push((link, target));
                }
                copies.into_iter().try_for_each(|(path, contents)| self.insert(path, contents))?;
            }
        }
        Ok(self.files)
    }
}

/// An archive that was made on Windows may have backslashes, which Helm takes for slashes.
fn inside(path: &Path) -> Result<PathBuf, Refusal> {
    let clean = Path::new(&path.to_string_lossy().replace('\\', "/")).clean();
    let stays = clean.components().all(|part| matches!(part, Component::Normal(_)));
    if stays { Ok(clean) } else { Err(Refusal::Escapes(path.to_owned())) }
}

/// A .tgz archive of these files. The same files always give the same bytes.
pub(crate) fn write(files: &Files) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, path, &**contents)?;
    }
    archive.into_inner()?.finish()
}
