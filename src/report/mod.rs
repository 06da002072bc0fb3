//! The outcome of a run, and the formats that it is written in.

mod concise;
mod coverage;
pub(crate) mod diff;
mod fold;
mod github;
mod gitlab;
mod human;
mod json;
mod junit;
mod markdown;
pub(crate) mod plan;
pub(crate) mod readiness;
mod runner;
mod sarif;
mod skips;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use coverage::{Clusters, Coverage, Tally};
pub(crate) use runner::{Syntax, defused, is_runner_command};

use crate::finding::{Baseline, Built, Finding, Severity, Unchecked, is_unprintable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Each finding with its lines, for people
    Human,
    /// A line a finding: file:line:column
    Concise,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for GitHub code scanning
    Sarif,
    /// GitHub Actions' workflow commands
    Github,
    /// GitLab's Code Quality report
    Gitlab,
    /// JUnit XML
    Junit,
    /// Tables in Markdown, for a job's summary
    Markdown,
}

/// What a report that stands alone says of a rule.
#[derive(Clone, Debug)]
pub(crate) struct RuleHelp {
    pub(crate) summary: String,
    pub(crate) page: String,
    pub(crate) severity: Severity,
}

/// What a run found, and what it could not judge.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) unchecked: Vec<Unchecked>,
    /// Some object, release or definition has a place in a named path.
    pub(crate) has_judged: bool,
    /// How many findings and skips the baseline holds back.
    baselined: usize,
    /// The rules that have findings.
    pub(crate) rules: BTreeMap<String, RuleHelp>,
    pub(crate) clusters: Clusters,
    /// The report for people names each unchecked entry, and not only each cause.
    pub(crate) lists_skips: bool,
    /// Empty but in the trial of a repair.
    pub(crate) built: Built,
    files: usize,
    documents: usize,
    working_dir: PathBuf,
    /// The git work tree that holds the working directory, else that directory.
    repository: PathBuf,
}

impl Report {
    /// The report as `ekslint check --format json` prints it.
    pub fn to_json(&self) -> String {
        json::render(&self.folded())
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    #[allow(clippy::disallowed_methods, reason = "names in a report start at the work tree on disk")]
    pub(crate) fn new(working_dir: PathBuf) -> Self {
        let repository = working_dir.ancestors().find(|folder| folder.join(".git").exists());
        Self {
            findings: Vec::new(),
            unchecked: Vec::new(),
            has_judged: false,
            baselined: 0,
            rules: BTreeMap::new(),
            clusters: Clusters::default(),
            lists_skips: false,
            built: Built::default(),
            files: 0,
            documents: 0,
            repository: repository.unwrap_or(&working_dir).to_owned(),
            working_dir,
        }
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

    /// Takes out what a baseline holds.
    pub(crate) fn subtract(&mut self, baseline: &Baseline) {
        self.baselined = baseline.subtract_from(&mut self.findings)
            + baseline.subtract_skips(&mut self.unchecked, |file| relative(file, &self.repository));
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    pub(crate) fn write(&self, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        let syntax = match format {
            Format::Human | Format::Concise => Syntax::Text,
            Format::Json | Format::Sarif | Format::Gitlab => Syntax::Json,
            Format::Junit | Format::Markdown => Syntax::Markup,
            Format::Github => Syntax::Commands,
        };
        let mut bytes = Vec::new();
        self.folded().write_plainly(format, colour, &mut bytes)?;
        out.write_all(defused(&String::from_utf8_lossy(&bytes), syntax).as_bytes())
    }

    fn write_plainly(&self, format: Format, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Human => human::write(self, colour, out),
            Format::Concise => concise::write(self, out),
            Format::Json => writeln!(out, "{}", self.to_json()),
            Format::Sarif => writeln!(out, "{:#}", sarif::render(self)),
            Format::Github => github::write(self, out),
            Format::Gitlab => writeln!(out, "{:#}", gitlab::render(self)),
            Format::Junit => junit::write(self, out),
            Format::Markdown => markdown::write(self, out),
        }
    }

    pub(crate) fn name(&self, path: &Path) -> String {
        relative(path, &self.working_dir)
    }

    pub(crate) fn name_in_repository(&self, path: &Path) -> String {
        relative(path, &self.repository)
    }

    /// "2 errors, 0 warnings, 1 info, 3 unchecked"
    fn totals(&self) -> String {
        let counts = [Severity::Error, Severity::Warning, Severity::Info]
            .map(|severity| counted(self.count(severity), severity.as_str()));
        format!("{}, {} unchecked", counts.join(", "), self.unchecked.len())
    }

    /// For a format that may have no room for all.
    fn gravest_first(&self) -> Vec<&Finding> {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        findings
    }

    /// A finding in plain lines, for formats that have one place and one text.
    fn describe(&self, finding: &Finding) -> String {
        let related = finding.related.iter();
        let related =
            related.map(|at| format!("\n{}:{}: {}", self.name_in_repository(&at.path), at.start.line, at.label));
        finding.message_with_help() + &related.collect::<String>()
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

/// `text`, or its start and `…`, in at most so many bytes.
fn clipped(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes - '…'.len_utf8())]).into()
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
