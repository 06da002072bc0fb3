//! SARIF 2.1.0, as GitHub code scanning takes it.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, RuleHelp, clipped, counted};
use crate::finding::{Finding, Location, Severity};

// GitHub rejects a file that is past its limits ("SARIF support for code scanning").
const MOST_RESULTS: usize = 25_000;
/// It shows the first 100 locations of a result.
const MOST_RELATED: usize = 99;
/// Each link repeats a label in the result's message.
const LONGEST_LINK: usize = 200;

pub(super) fn render(report: &Report) -> Value {
    let fits = report.findings.len() <= MOST_RESULTS;
    let findings = if fits { report.findings.iter().collect() } else { report.gravest_first() };
    let cut = (!fits).then(|| {
        let text = format!("only the gravest {MOST_RESULTS} findings are listed, of {}", report.totals());
        json!({"level": "warning", "message": message(&text)})
    });
    let skips = report.unchecked.iter().map(|skip| {
        json!({
            "level": "note",
            "message": message(&format!("unchecked: {}\nhelp: {}", skip.reason, skip.remedy)),
            "locations": [physical(report, &skip.path, json!({"startLine": skip.line}))],
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": report.rules.iter().map(|(name, help)| rule(name, help)).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": cut.into_iter().chain(skips).collect::<Value>()}],
            "results": findings.into_iter().take(MOST_RESULTS).map(|finding| result(report, finding)).collect::<Value>(),
        }],
    })
}

fn rule(name: &str, help: &RuleHelp) -> Value {
    json!({
        "id": name,
        "name": name,
        "shortDescription": {"text": help.summary},
        "fullDescription": {"text": help.summary},
        "help": {"text": help.page, "markdown": help.page},
        "defaultConfiguration": {"level": level(help.severity)},
    })
}

fn result(report: &Report, finding: &Finding) -> Value {
    let (shown, rest) = finding.related.split_at(finding.related.len().min(MOST_RELATED));
    let related = (1..).zip(shown).map(|(id, at)| {
        let mut related = location(report, at);
        related["id"] = id.into();
        related["message"] = message(&at.label);
        related
    });
    // GitHub shows a related place only where the message links to it.
    let links = (1..).zip(shown).map(|(id, at)| {
        let label = if at.label.is_empty() { "related place" } else { &at.label };
        format!("\n[{}]({id})", escaped(&clipped(label, LONGEST_LINK)))
    });
    let links = links.chain((!rest.is_empty()).then(|| format!("\nand {}", counted(rest.len(), "more place"))));
    json!({
        "ruleId": finding.rule,
        "ruleIndex": report.rules.keys().position(|name| *name == finding.rule),
        "level": level(finding.severity),
        "message": {"text": escaped(&finding.message_with_help()) + &links.collect::<String>()},
        "locations": [location(report, &finding.location)],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {
            "ekslint/v1": finding.fingerprint,
            // This is the only one by which GitHub knows an alert again.
            "primaryLocationLineHash": format!("{}:1", finding.fingerprint),
        },
    })
}

fn location(report: &Report, at: &Location) -> Value {
    let region = json!({
        "startLine": at.start.line,
        "startColumn": at.start.column,
        "endLine": at.end.line,
        "endColumn": at.end.column,
    });
    physical(report, &at.path, region)
}

fn physical(report: &Report, path: &Path, region: Value) -> Value {
    const RESERVED: AsciiSet = NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let uri = utf8_percent_encode(&report.name_in_repository(path), &RESERVED).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}

fn message(text: &str) -> Value {
    json!({"text": escaped(text)})
}

/// In a message, square brackets make a link and braces a placeholder.
fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Info { "note" } else { severity.as_str() }
}
