//! The outcome of a run, and the formats that it is written in.

mod concise;
mod human;
mod json;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::finding::{Finding, Severity, Unchecked, is_unprintable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Each finding with its lines, for people
    Human,
    /// A line a finding: file:line:column
    Concise,
    /// One JSON object
    Json,
}

/// What a run found, and what it could not judge.
#[derive(Debug)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) unchecked: Vec<Unchecked>,
    /// Some object, release or definition has a place in a named path.
    pub(crate) has_judged: bool,
    files: usize,
    documents: usize,
    working_dir: PathBuf,
}

impl Report {
    /// The report as `ekslint check --format json` prints it.
    pub fn to_json(&self) -> String {
        json::render(self)
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    pub(crate) fn new(working_dir: PathBuf) -> Self {
        Self { findings: Vec::new(), unchecked: Vec::new(), has_judged: false, files: 0, documents: 0, working_dir }
    }

    pub(crate) fn add(
        &mut self,
        mut findings: Vec<Finding>,
        mut unchecked: Vec<Unchecked>,
        (files, documents): (usize, usize),
    ) {
        self.findings.append(&mut findings);
        self.unchecked.append(&mut unchecked);
        self.files += files;
        self.documents += documents;
    }

    /// Sorts by the names as they are shown. Nested projects may both have found one fault.
    #[must_use]
    pub(crate) fn sorted(mut self) -> Self {
        let working_dir = &self.working_dir;
        self.findings.sort_by_cached_key(|finding| {
            (relative(&finding.location.path, working_dir), finding.location.start, finding.rule.clone())
        });
        self.findings
            .dedup_by(|a, b| (a.location.key(), &a.rule, &a.message) == (b.location.key(), &b.rule, &b.message));
        self.unchecked.sort_by_cached_key(|skip| (relative(&skip.path, working_dir), skip.clone()));
        self.unchecked.dedup();
        self
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    pub(crate) fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Human => human::write(self, colour, out),
            Format::Concise => concise::write(self, out),
            Format::Json => writeln!(out, "{}", self.to_json()),
        }
    }

    fn name(&self, path: &Path) -> String {
        relative(path, &self.working_dir)
    }
}

/// A path as reports name it: from `base`, with `/`.
pub(crate) fn relative(path: &Path, base: &Path) -> String {
    let path = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if name.is_empty() { ".".to_owned() } else { name }
}

/// Text for one line of a terminal, with whatever it would act on written as an escape.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    text.chars().map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}
