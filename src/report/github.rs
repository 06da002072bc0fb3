//! Workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{self, Write};

use super::skips::Skips;
use super::{Report, clipped, printable};
use crate::finding::Severity;

/// Of each level, a step shows only its first ten (actions/toolkit, `docs/problem-matchers.md`).
const MOST_SHOWN: usize = 10;
/// The runner cuts a message off there.
const LONGEST_MESSAGE: usize = 4096;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for finding in &report.findings {
        let (start, end) = (finding.location.start, finding.location.end);
        let command = if finding.severity == Severity::Info { "notice" } else { finding.severity.as_str() };
        // GitHub takes columns only for a place on one line.
        let extent = if start.line == end.line {
            format!("col={},endColumn={}", start.column, end.column)
        } else {
            format!("endLine={}", end.line)
        };
        let file = report.name_in_repository(&finding.location.path);
        let text = data(&clipped(&report.describe(finding), LONGEST_MESSAGE));
        let title = property(&format!("ekslint {}", finding.rule));
        writeln!(out, "::{command} file={},line={},{extent},title={title}::{text}", property(&file), start.line)?;
    }
    let causes = report.skips_by_cause();
    for Skips { typical, count, .. } in &causes {
        let file = property(&report.name_in_repository(&typical.path));
        let more = if *count > 1 { format!(", and {} more of this cause", count - 1) } else { String::new() };
        let text = data(&format!("{}{more}\nhelp: {}", typical.reason, typical.remedy));
        writeln!(out, "::notice file={file},line={},title=ekslint unchecked::{text}", typical.line)?;
    }
    let notices = report.count(Severity::Info) + causes.len();
    if notices.max(report.count(Severity::Error)).max(report.count(Severity::Warning)) > MOST_SHOWN {
        writeln!(out, "ekslint: {}. GitHub annotates only the first {MOST_SHOWN} of each kind.", report.totals())?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
