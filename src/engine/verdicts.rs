//! From drafts to findings: what the configuration, the flags and ignore comments let through.

use std::path::Path;

use super::Options;
use crate::finding::{Finding, Findings, IgnoreComments, Severity, Unchecked};
use crate::project::Project;

#[derive(Default)]
pub(super) struct Verdicts {
    pub(super) findings: Vec<Finding>,
    pub(super) unchecked: Vec<Unchecked>,
    /// There was something in a named path to judge.
    pub(super) has_judged: bool,
}

/// The cluster that some drafts were made for.
#[derive(Clone, Copy, Default)]
pub(super) struct MadeFor<'a> {
    pub(super) names: &'a [&'a str],
    pub(super) is_running: bool,
}

impl Verdicts {
    pub(super) fn new(drafted: Findings, made_for: MadeFor<'_>, project: &Project, options: &Options) -> Self {
        let settings = &project.settings;
        let mut comments = IgnoreComments::default();
        let findings = drafted.drafts.into_iter().filter(|draft| options.runs(&draft.rule)).filter_map(|draft| {
            if draft.place.span().is_some_and(|span| comments.silence(&draft.rule, span)) {
                return None;
            }
            let is_past = draft.only_first_deploy && made_for.is_running;
            let mut finding = draft.finish()?;
            let path: &Path = &finding.location.path;
            let is_ignored = settings.ignores(path).any(|ignore| {
                ignore.rule.as_ref().is_none_or(|rule| rule.value == finding.rule)
                    && ignore.path.as_ref().is_none_or(|paths| paths.matches(path))
                    && ignore
                        .object
                        .as_ref()
                        .is_none_or(|pattern| finding.object.as_deref().is_some_and(|object| pattern.matches(object)))
            });
            let severity = settings.level(&finding.rule, path).map_or(Some(finding.severity), |level| level.severity());
            finding.severity = severity
                .filter(|_| !is_ignored && !settings.excludes(path))
                .map(|severity| if is_past { Severity::Info } else { severity })?;
            finding.clusters = made_for.names.iter().map(|&name| name.to_owned()).collect();
            Some(finding)
        });
        let unchecked = drafted.unchecked.into_iter().filter(|skip| !settings.excludes(&skip.path));
        Self { findings: findings.collect(), unchecked: unchecked.collect(), has_judged: false }
    }

    #[must_use]
    pub(super) fn join(mut self, mut other: Self) -> Self {
        self.findings.append(&mut other.findings);
        self.unchecked.append(&mut other.unchecked);
        self.has_judged |= other.has_judged;
        self
    }
}
