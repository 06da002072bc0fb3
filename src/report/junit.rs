//! JUnit XML: a suite a file, and a case a finding.

use std::collections::BTreeMap;
use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::Report;
use crate::finding::{Finding, Severity};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let findings = report.findings.iter().map(|finding| (&finding.location.path, case(report, finding)));
    let skips = report.unchecked.iter().map(|skip| {
        let mut status = TestCaseStatus::skipped();
        status.set_message(&skip.reason).set_description(&skip.remedy);
        (&skip.path, TestCase::new(format!("unchecked at line {}", skip.line), status))
    });
    let mut suites = BTreeMap::new();
    for (path, mut case) in findings.chain(skips) {
        let file = report.name(path);
        case.set_classname(&file);
        suites.entry(file).or_insert_with_key(|file| TestSuite::new(file)).add_test_case(case);
    }
    let mut whole = quick_junit::Report::new("ekslint");
    if suites.is_empty() {
        // Some CI servers take a report with no case for a failure.
        let mut suite = TestSuite::new("ekslint");
        suite.add_test_case(TestCase::new("no findings", TestCaseStatus::success()));
        whole.add_test_suite(suite);
    }
    whole.add_test_suites(suites.into_values());
    out.write_all(whole.to_string().map_err(io::Error::other)?.as_bytes())
}

fn case(report: &Report, finding: &Finding) -> TestCase {
    let at = finding.location.start;
    let name = format!("{} at {}:{}", finding.rule, at.line, at.column);
    if finding.severity == Severity::Info {
        let mut case = TestCase::new(name, TestCaseStatus::success());
        case.set_system_out(report.describe(finding));
        return case;
    }
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(finding.severity.as_str()).set_message(&finding.message).set_description(report.describe(finding));
    TestCase::new(name, status)
}
