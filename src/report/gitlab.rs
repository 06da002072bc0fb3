//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::Report;
use crate::finding::{Severity, digest};

pub(super) fn render(report: &Report) -> Value {
    let findings = report.findings.iter().map(|finding| {
        let at = &finding.location;
        let severity = match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "minor",
            Severity::Info => "info",
        };
        json!({
            "description": finding.message_with_help(),
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": severity,
            "location": {"path": report.name_in_repository(&at.path), "lines": {"begin": at.start.line, "end": at.end.line}},
        })
    });
    let skips = report.unchecked.iter().map(|skip| {
        let path = report.name_in_repository(&skip.path);
        json!({
            "description": format!("unchecked: {}\nhelp: {}", skip.reason, skip.remedy),
            "check_name": "unchecked",
            "fingerprint": digest(&format!("{path}\0{}\0{}", skip.line, skip.reason)),
            "severity": "info",
            "location": {"path": path, "lines": {"begin": skip.line}},
        })
    });
    findings.chain(skips).collect()
}
