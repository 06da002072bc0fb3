//! Findings that one change would mend. A report shows them as one, so they come and go together.

use std::collections::{BTreeSet, HashSet};

use super::Finding;

/// What such findings have in common. They are all for the same clusters, so one site yields them all.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SharedCause {
    rule: String,
    severity: &'static str,
    clusters: BTreeSet<String>,
    name: String,
}

impl SharedCause {
    pub(crate) fn of(finding: &Finding) -> Option<Self> {
        Some(Self {
            name: finding.shared_cause.clone()?,
            rule: finding.rule.clone(),
            severity: finding.severity.as_str(),
            clusters: finding.clusters.clone(),
        })
    }
}

/// Drops each finding that is in no named path, unless it shares its cause with one that is.
pub(crate) fn keep_named(findings: &mut Vec<Finding>) {
    let causes: HashSet<_> = findings.iter().filter(|finding| finding.is_named).filter_map(SharedCause::of).collect();
    findings.retain(|finding| finding.is_named || SharedCause::of(finding).is_some_and(|own| causes.contains(&own)));
}
