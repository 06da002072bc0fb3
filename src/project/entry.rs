//! One file of a project, with what has been read and parsed of it.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::Absence;
use super::marks::{Mark, Marks};
use crate::syntax::{File, MAX_FILE_BYTES, Source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Missing,
    NotAFile,
    Outside,
    /// The repository has it, or may have.
    NotCheckedOut(Absence),
    TooLarge,
    Io(String),
}

impl From<std::io::Error> for Unreadable {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        if matches!(error.kind(), NotFound | NotADirectory) { Self::Missing } else { Self::Io(error.to_string()) }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("no such file, or a link that leads nowhere"),
            Self::NotAFile => f.write_str("not a regular file"),
            Self::Outside => f.write_str("outside the project, or with `--isolated` outside the named paths"),
            Self::NotCheckedOut(absence) => absence.fmt(f),
            Self::TooLarge => write!(f, "larger than {} MiB", MAX_FILE_BYTES >> 20),
            Self::Io(error) => write!(f, "cannot be read: {error}"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Entry {
    /// Absolute.
    pub(crate) path: PathBuf,
    /// Every front end asks these of every file, and taking a path apart is slow.
    name: Box<str>,
    extension: Box<str>,
    text: OnceLock<Result<(Arc<Source>, Marks), Unreadable>>,
    tree: OnceLock<Result<Arc<File>, Unreadable>>,
    parsed: AtomicBool,
}

impl Entry {
    pub(crate) fn new(path: PathBuf) -> Self {
        let [name, extension] =
            [path.file_name(), path.extension()].map(|part| part.and_then(OsStr::to_str).unwrap_or_default().into());
        Self { path, name, extension, text: OnceLock::new(), tree: OnceLock::new(), parsed: AtomicBool::new(false) }
    }

    /// Empty if it is not Unicode.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn extension(&self) -> &str {
        &self.extension
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(crate) fn is_template(&self) -> bool {
        matches!(self.extension(), "j2" | "jinja" | "jinja2" | "tpl" | "tmpl" | "tftpl" | "template")
    }

    /// Whether its name says YAML, JSON or a template of them. Such files are read when the project is opened.
    pub(crate) fn is_data(&self) -> bool {
        self.is_template() || ["yaml", "yml", "json"].iter().any(|known| self.extension().eq_ignore_ascii_case(known))
    }

    /// Whether it is named as a catalogue names the JSON Schema of a kind: `widget_v1.json`, `widget-example-v1.json`.
    pub(crate) fn is_named_as_schema(&self) -> bool {
        let stem = self.name().strip_suffix(".json").filter(|stem| !stem.contains("crd"));
        let version = stem.and_then(|stem| stem.rsplit_once(['_', '-'])?.1.strip_prefix('v'));
        version.is_some_and(|number| number.starts_with(|first: char| first.is_ascii_digit()) && !number.contains('.'))
    }

    /// False for a file that has not been read.
    pub(crate) fn has(&self, mark: Mark) -> bool {
        matches!(self.text.get(), Some(Ok((_, marks))) if marks.has(mark))
    }

    /// Why reading it has failed, if it has.
    pub(crate) fn failure(&self) -> Option<&Unreadable> {
        self.text.get()?.as_ref().err()
    }

    pub(super) fn source(&self, read: impl FnOnce() -> Result<Source, Unreadable>) -> Result<Arc<Source>, Unreadable> {
        let marked = |source: Source| {
            let marks = Marks::of(&source.text);
            (Arc::new(source), marks)
        };
        self.text.get_or_init(|| read().map(marked)).clone().map(|(source, _)| source)
    }

    pub(super) fn keep(&self, parse: impl FnOnce() -> Result<Arc<File>, Unreadable>) -> Result<Arc<File>, Unreadable> {
        self.tree.get_or_init(parse).clone()
    }

    pub(super) fn is_kept(&self) -> bool {
        self.tree.get().is_some()
    }

    pub(super) fn is_read(&self) -> bool {
        self.text.get().is_some()
    }

    pub(crate) fn was_parsed(&self) -> bool {
        self.parsed.load(Ordering::Relaxed)
    }

    pub(super) fn first_parse(&self) -> bool {
        !self.parsed.swap(true, Ordering::Relaxed)
    }
}
