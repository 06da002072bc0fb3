//! A line a finding, in the form that editors and `grep` take.

use std::io::{self, Write};

use super::{Report, printable};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for finding in &report.findings {
        let (file, at) = (report.name(&finding.location.path), finding.location.start);
        let line = format!(
            "{file}:{}:{}: {}[{}]: {}",
            at.line,
            at.column,
            finding.severity.as_str(),
            finding.rule,
            finding.message
        );
        writeln!(out, "{}", printable(&line))?;
    }
    for skip in &report.unchecked {
        writeln!(
            out,
            "{}",
            printable(&format!("{}:{}:1: unchecked: {}", report.name(&skip.path), skip.line, skip.reason))
        )?;
    }
    Ok(())
}
