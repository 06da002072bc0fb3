//! The files of a git revision, read from git's objects.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::git::{Git, cannot_start};
use super::store::Listing;
use super::{Extent, PathKind, Store, Unreadable, walk};
use crate::Error;
use crate::syntax::MAX_FILE_BYTES;

/// A longer chain of links is taken for a loop.
const MAX_LINKS: usize = 8;

struct Blob {
    id: String,
    is_link: bool,
}

pub(crate) struct Revision {
    blobs: BTreeMap<PathBuf, Blob>,
    reader: Mutex<ObjectReader>,
}

impl Revision {
    /// The revision of that name in the repository that holds `folder`.
    pub(crate) fn open(folder: &Path, name: &str) -> Result<Self, Error> {
        let git = Git::of(folder).map_err(|cause| Error::new(format!("`--base` needs a git repository: {cause}")))?;
        let tree = git.output(["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{tree}}")]);
        let tree = tree.map_err(|_| missing(&git, name))?;
        let items = git.items(["ls-tree", "-r", "-z", "--full-tree", String::from_utf8_lossy(&tree).trim()])?;
        let blobs = items.iter().filter_map(|item| {
            let (head, path) = item.split_once('\t')?;
            let (mode, id) = head.split_once(" blob ")?;
            Some((git.top.join(path), Blob { id: id.to_owned(), is_link: mode == "120000" }))
        });
        Ok(Self { blobs: blobs.collect(), reader: Mutex::new(ObjectReader::start(&git)?) })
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
        let is_read =
            |path: &Path| !path.strip_prefix(&extent.root).is_ok_and(|own| own.iter().any(walk::is_never_read));
        let files = self.blobs.keys().filter(|path| extent.holds(path) && is_read(path));
        Listing { files: files.cloned().collect(), failures: Vec::new() }
    }

    fn kind(&self, path: &Path) -> Result<PathKind, Unreadable> {
        match self.blobs.range(path.to_owned()..).next() {
            Some((next, _)) if next == path => Ok(PathKind::File),
            Some((next, _)) if next.starts_with(path) => Ok(PathKind::Folder),
            _ => Err(Unreadable::Missing),
        }
    }

    fn read(&self, path: &Path, _: &Extent) -> Result<Vec<u8>, Unreadable> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let blob = self.blobs.get(&path).ok_or(Unreadable::Missing)?;
            let bytes = self.reader.lock().unwrap_or_else(PoisonError::into_inner).read(&blob.id)?;
            if !blob.is_link {
                return Ok(bytes);
            }
            path = path_clean::clean(path.with_file_name(&*String::from_utf8_lossy(&bytes)));
        }
        Err(Unreadable::Missing)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path_clean::clean(path)
    }

    fn is_past(&self) -> bool {
        true
    }
}

/// One `git cat-file` serves all files.
struct ObjectReader {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    fn start(git: &Git) -> Result<Self, Error> {
        let mut command = git.command();
        command.args(["cat-file", "--batch=%(objectsize)"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn().map_err(cannot_start)?;
        let (requests, answers) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, requests, answers: BufReader::new(answers) })
    }

    fn read(&mut self, id: &str) -> Result<Vec<u8>, Unreadable> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut head = String::new();
        self.answers.read_line(&mut head)?;
        let size: u64 = head.trim().parse().map_err(|_| Unreadable::Io("this clone does not hold it".into()))?;
        // A line end follows the contents.
        let mut contents = (&mut self.answers).take(size + 1);
        if size > MAX_FILE_BYTES {
            io::copy(&mut contents, &mut io::sink())?;
            return Err(Unreadable::TooLarge);
        }
        let mut bytes = Vec::new();
        contents.read_to_end(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // It may have ended by itself.
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}
