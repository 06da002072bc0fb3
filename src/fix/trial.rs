//! Trying repairs out: afterwards each file must parse, each finding be gone, and the project have no new error.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::texts::{Change, Texts};
use crate::finding::{Finding, Repair, Severity};
use crate::report::Report;
use crate::syntax::{File, Source};
use crate::{Error, Options};

/// Each trial is a run over the whole project. Past so many, a batch that fails is given up whole.
const MAX_TRIALS: usize = 200;

type Candidate<'r> = (&'r Finding, &'r Repair);

pub(super) struct Trial {
    options: Options,
    /// On the texts as the passes so far have left them.
    report: Report,
    count: usize,
}

#[derive(Default)]
pub(super) struct Outcome<'r> {
    pub(super) passed: Vec<&'r Finding>,
    pub(super) failed: Vec<(&'r Finding, String)>,
}

impl Trial {
    pub(super) fn new(options: &Options) -> Result<Self, Error> {
        let options = options.for_trial();
        Ok(Self { report: crate::check(&options)?, options, count: 0 })
    }

    /// Makes in `texts` those repairs that pass. A batch that fails is halved, until the culprits stand alone.
    pub(super) fn sift<'r>(&mut self, batch: &[Candidate<'r>], texts: &mut Texts) -> Result<Outcome<'r>, Error> {
        let (start, mut outcome) = (texts.clone(), Outcome::default());
        let mut passed: Vec<Candidate<'r>> = Vec::new();
        let mut waiting = vec![batch];
        while let Some(group) = waiting.pop() {
            let edited = start.edited(passed.iter().chain(group).flat_map(|(_, repair)| &repair.edits));
            let report = crate::check(&edited.laid_over(&self.options))?;
            self.count += 1;
            match self.objection(group, &edited, &report) {
                None => {
                    passed.extend(group);
                    (*texts, self.report) = (edited, report);
                }
                Some(_) if group.len() > 1 && self.count < MAX_TRIALS => {
                    let (first, second) = group.split_at(group.len() / 2);
                    waiting.extend([second, first]);
                }
                Some(cause) => outcome.failed.extend(group.iter().map(|&(finding, _)| (finding, cause.clone()))),
            }
        }
        outcome.passed.extend(passed.iter().map(|&(finding, _)| finding));
        Ok(outcome)
    }

    fn objection(&self, group: &[Candidate<'_>], texts: &Texts, after: &Report) -> Option<String> {
        if !texts.0.values().all(still_parses) || after.unchecked.len() > self.report.unchecked.len() {
            return Some("the file would no longer parse".to_owned());
        }
        let repaired: HashSet<_> = group.iter().map(|(finding, _)| finding.identity()).collect();
        if let Some(left) = after.findings.iter().find(|finding| repaired.contains(&finding.identity())) {
            return Some(format!("afterwards {}", left.message));
        }
        // A repair may rename the field that an old error is known by, so errors are counted.
        let mut old: HashMap<_, Vec<_>> = HashMap::new();
        errors(&self.report).for_each(|error| old.entry((&error.location.path, &error.rule)).or_default().push(error));
        let new =
            errors(after).find(|error| old.get_mut(&(&error.location.path, &error.rule)).and_then(Vec::pop).is_none());
        new.map(|error| format!("it would bring a new error, `{}`: {}", error.rule, error.message))
    }
}

fn errors(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| finding.severity == Severity::Error)
}

/// This holds even where `syntax` is switched off. For other syntaxes, that rule speaks.
fn still_parses(change: &Change) -> bool {
    let Change { before, after } = change;
    let faults = |source| File::parse(source).faults.len();
    !before.path.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known))
        || faults(Arc::new(Source::new(&before.path, after.clone(), Arc::default()))) <= faults(Arc::clone(before))
}
