//! The report for programs. A field may be added to it, and none may change.

use serde_json::{Value, json};

use super::{Coverage, Report};
use crate::finding::{Finding, Severity};

pub(super) fn render(report: &Report) -> String {
    let clusters = &report.clusters.0;
    let named = clusters.iter().filter_map(|(name, own)| Some(coverage(Some(name.as_ref()?), own)));
    let unnamed = clusters.get(&None);
    let whole = json!({
        "version": 1,
        "findings": findings(report),
        "unchecked": unchecked(report),
        "coverage": named.chain([coverage(None, unnamed.unwrap_or(&Coverage::default()))]).collect::<Value>(),
        "summary": {
            "files": report.files,
            "documents": report.documents,
            "errors": report.count(Severity::Error),
            "warnings": report.count(Severity::Warning),
            "infos": report.count(Severity::Info),
        },
    });
    format!("{whole:#}")
}

pub(super) fn findings(report: &Report) -> Value {
    report.findings.iter().map(|found| finding(report, found)).collect()
}

pub(super) fn unchecked(report: &Report) -> Value {
    let unchecked = report.unchecked.iter().map(|skip| {
        json!({
            "file": report.name(&skip.path),
            "line": skip.line,
            "cause": skip.cause,
            "reason": skip.reason,
            "help": skip.remedy,
        })
    });
    unchecked.collect()
}

fn coverage(cluster: Option<&str>, coverage: &Coverage) -> Value {
    let idle = coverage.idle.iter().map(|(rule, reason)| json!({"rule": rule, "reason": reason}));
    json!({
        "cluster": cluster,
        "objects": coverage.objects,
        "releases": coverage.releases,
        "modules": coverage.modules,
        "idle": idle.collect::<Value>(),
    })
}

fn finding(report: &Report, finding: &Finding) -> Value {
    let at = &finding.location;
    let related = finding.related.iter().map(|at| json!({"file": report.name(&at.path), "line": at.start.line, "column": at.start.column, "message": at.label}));
    json!({
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "file": report.name(&at.path),
        "line": at.start.line,
        "column": at.start.column,
        "end_line": at.end.line,
        "end_column": at.end.column,
        "help": finding.help,
        "object": finding.object,
        "clusters": finding.clusters,
        "fingerprint": finding.fingerprint,
        "related": related.collect::<Value>(),
    })
}
