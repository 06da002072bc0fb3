//! Tables in Markdown, for a job's summary or a comment on a pull request.

use std::io::{self, Write};

use super::{Report, printable};

/// GitHub refuses a step's summary of more than 1 MiB.
const MOST_BYTES_A_TABLE: usize = 480 << 10;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "### ekslint\n\n{}.", report.totals())?;
    for line in report.clusters.lines() {
        writeln!(out, "\n{}", cell(&line))?;
    }
    write_tables(report, MOST_BYTES_A_TABLE, out)
}

/// The findings and the skips, each in a table of about `most_bytes` at most.
pub(super) fn write_tables(report: &Report, most_bytes: usize, out: &mut dyn Write) -> io::Result<()> {
    let findings = report.gravest_first().into_iter().map(|finding| {
        let place = format!("{}:{}", report.name_in_repository(&finding.location.path), finding.location.start.line);
        let help = finding.help.as_deref().unwrap_or_default();
        row(&[finding.severity.as_str(), &finding.rule, &place, &finding.message, help])
    });
    table(&["Severity", "Rule", "Place", "Finding", "Help"], findings, most_bytes, out)?;
    let skips = report.unchecked.iter().map(|skip| {
        row(&[&format!("{}:{}", report.name_in_repository(&skip.path), skip.line), &skip.reason, &skip.remedy])
    });
    table(&["Unchecked", "Reason", "Help"], skips, most_bytes, out)
}

fn table(
    head: &[&str],
    mut rows: impl ExactSizeIterator<Item = String>,
    most_bytes: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    if rows.len() == 0 {
        return Ok(());
    }
    writeln!(out, "\n{}\n|{}", row(head), " --- |".repeat(head.len()))?;
    let mut bytes = 0;
    while bytes < most_bytes
        && let Some(row) = rows.next()
    {
        bytes += row.len() + 1;
        writeln!(out, "{row}")?;
    }
    if rows.len() > 0 {
        writeln!(out, "\nAnd {} more, which `--format json` lists.", rows.len())?;
    }
    Ok(())
}

fn row(cells: &[&str]) -> String {
    format!("| {} |", cells.iter().map(|text| cell(text)).collect::<Vec<_>>().join(" | "))
}

/// Text for a cell of a table. What a message quotes in backticks is shown as code, and nothing else is markup.
pub(super) fn cell(text: &str) -> String {
    let text = printable(text);
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let (mut shown, mut is_code) = (String::new(), false);
    for character in text.chars() {
        match character {
            '`' if is_paired => {
                is_code = !is_code;
                shown.push_str(if is_code { "<code>" } else { "</code>" });
            }
            '`' | '\\' | '|' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' | '#' | '@' | '$' => {
                shown.extend(['\\', character]);
            }
            _ => shown.push(character),
        }
    }
    shown
}
