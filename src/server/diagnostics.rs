//! Findings as diagnostics, and a rule's page on hover.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use lsp_server::Notification;
use serde_json::{Value, json};

use super::{Server, path_of};
use crate::finding::{Finding, Location, Severity, Unchecked};
use crate::syntax::{Source, redact};
use crate::{Error, rules};

/// The protocol counts from 0, and in UTF-16.
pub(super) fn position(source: &Source, offset: usize) -> lsp::Position {
    let line = source.position(offset).line;
    lsp::Position { line: line as u32 - 1, character: source.utf16_column(offset) as u32 }
}

pub(super) fn range(source: &Source, bytes: &std::ops::Range<usize>) -> lsp::Range {
    lsp::Range { start: position(source, bytes.start), end: position(source, bytes.end) }
}

/// Where a file shows a finding: at its first place in that file.
pub(super) fn shown_at<'f>(finding: &'f Finding, path: &Path) -> Option<&'f Location> {
    finding.locations().find(|location| location.path == path)
}

/// A hint on the whole line, so that an object with no findings is not taken for a sound one.
fn hint(skip: &Unchecked) -> lsp::Diagnostic {
    let line = skip.line as u32 - 1;
    lsp::Diagnostic {
        range: lsp::Range {
            start: lsp::Position { line, character: 0 },
            end: lsp::Position { line: line + 1, character: 0 },
        },
        severity: Some(lsp::DiagnosticSeverity::Hint),
        code: Some(lsp::Code::String("unchecked".to_owned())),
        source: Some("ekslint".to_owned()),
        message: format!("unchecked: {}\nhelp: {}", skip.reason, skip.remedy).into(),
        ..lsp::Diagnostic::default()
    }
}

impl Server {
    pub(super) fn diagnostic(&self, finding: &Finding, at: &Location) -> lsp::Diagnostic {
        let related = finding.locations().filter(|other| other.key() != at.key()).filter_map(|other| {
            let location = lsp::Location { uri: self.uri(&other.path)?, range: range(&other.source, &other.bytes) };
            let message = if other.label.is_empty() { &finding.message } else { &other.label };
            Some(lsp::DiagnosticRelatedInformation { location, message: message.clone() })
        });
        lsp::Diagnostic {
            range: range(&at.source, &at.bytes),
            severity: Some(match finding.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
                Severity::Info => lsp::DiagnosticSeverity::Information,
            }),
            code: Some(lsp::Code::String(finding.rule.clone())),
            source: Some("ekslint".to_owned()),
            message: finding.message_with_help().into(),
            related_information: Some(related.collect()),
            ..lsp::Diagnostic::default()
        }
    }

    /// Sends what has changed, for each open file and each file that a finding of theirs is about.
    pub(super) fn publish(&mut self, errors: &[Error]) {
        let open = self.workspace.open_files();
        let mut now: BTreeMap<PathBuf, Vec<_>> = open.map(|path| (path.clone(), Vec::new())).collect();
        for finding in &self.findings {
            now.entry(finding.location.path.clone()).or_default();
        }
        for finding in &self.findings {
            let first_in_each: BTreeMap<_, _> = finding.locations().rev().map(|at| (&at.path, at)).collect();
            for (path, at) in first_in_each {
                now.entry(path.clone()).and_modify(|shown| shown.push(self.diagnostic(finding, at)));
            }
        }
        for skip in &self.unchecked {
            now.entry(skip.path.clone()).and_modify(|shown| shown.push(hint(skip)));
        }
        for (error, (path, at)) in errors.iter().filter_map(|error| Some((error, error.place()?))) {
            let line = at.line as u32 - 1;
            let (start, end) = (lsp::Position { line, character: 0 }, lsp::Position { line: line + 1, character: 0 });
            now.entry(path.to_owned()).or_default().push(lsp::Diagnostic {
                range: lsp::Range { start, end },
                severity: Some(lsp::DiagnosticSeverity::Error),
                source: Some("ekslint".to_owned()),
                message: format!("{}; nothing is checked until this is mended", redact(error.cause(), [])).into(),
                ..lsp::Diagnostic::default()
            });
        }
        let gone = self.published.keys().filter(|path| !now.contains_key(*path)).map(|path| (path, &[][..]));
        let changed = now.iter().filter(|(path, shown)| self.published.get(*path) != Some(shown));
        for (path, diagnostics) in changed.map(|(path, shown)| (path, shown.as_slice())).chain(gone) {
            let params = json!({"uri": self.uri(path), "diagnostics": diagnostics});
            self.send(Notification::new("textDocument/publishDiagnostics".to_owned(), params));
        }
        self.published = now;
    }

    /// The findings that a file shows on the lines of `within`.
    pub(super) fn findings_at(&self, uri: &lsp::Uri, within: lsp::Range) -> Vec<(&Finding, &Location)> {
        let Some(path) = path_of(uri) else { return Vec::new() };
        let shown = self.findings.iter().filter_map(|finding| Some((finding, shown_at(finding, &path)?)));
        let lines = within.start.line as usize + 1..=within.end.line as usize + 1;
        shown.filter(|(_, at)| at.start.line <= *lines.end() && *lines.start() <= at.end.line).collect()
    }

    pub(super) fn hover(&self, params: &lsp::HoverParams) -> Option<Value> {
        let at = &params.text_document_position_params;
        let found = self.findings_at(&at.text_document.uri, lsp::Range { start: at.position, end: at.position });
        let mut names: Vec<_> = found.iter().map(|(finding, _)| finding.rule.as_str()).collect();
        names.dedup();
        let pages: Vec<_> =
            names.iter().filter_map(|name| Some(rules::find(name).ok()?.page().markdown(name))).collect();
        (!pages.is_empty()).then(|| json!({"contents": {"kind": "markdown", "value": pages.join("\n\n---\n\n")}}))
    }
}
