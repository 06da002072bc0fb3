//! Repairs: made in memory, judged there, and only then written or shown.

mod diff;
mod effects;
mod interruption;
mod readers;
mod refusal;
mod texts;
mod trial;
mod write;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

pub(crate) use refusal::refusal;
pub(crate) use texts::Texts;
pub(crate) use write::replace_file;

use crate::finding::Finding;
use crate::report::Report;
use crate::{Error, Options};
use trial::{Candidate, Trial};

/// One repair may lay open another, and those that touch the same bytes take a pass each.
const MAX_PASSES: usize = 50;

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) takes_unsafe: bool,
    /// The files are to be replaced, so each must allow that.
    pub(crate) writes: bool,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) texts: Texts,
    pub(crate) repaired: Vec<Finding>,
    /// Why a file is left alone, or a finding in it.
    pub(crate) refused: BTreeMap<PathBuf, BTreeSet<String>>,
    /// One of those files could not be replaced.
    pub(crate) has_failed: bool,
}

/// Works out the repairs for what `report` holds. Returns them, and the report on the repaired text.
pub(crate) fn plan(mut report: Report, options: &Options, request: Request) -> Result<(Plan, Report), Error> {
    let mut plan = Plan::default();
    let mut trial = None;
    let mut tried = HashSet::new();
    let named = options.named_paths(&options.working_dir()?, &mut Default::default())?;
    for _ in 0..MAX_PASSES {
        let batch = plan.next_batch(&report, request, &named, &tried);
        if batch.is_empty() {
            break;
        }
        let trial = match &mut trial {
            Some(trial) => trial,
            none => none.insert(Trial::new(options, request.takes_unsafe)?),
        };
        let sifted = trial.sift(batch, &mut plan.texts)?;
        for (Candidate { finding, .. }, cause) in sifted.failed {
            tried.insert(identity(finding));
            plan.refuse(&finding.location.path, format!("`{}` is not repaired: {cause}", finding.rule));
        }
        if !sifted.passed.is_empty() {
            tried.extend(sifted.passed.iter().map(|candidate| identity(candidate.finding)));
            plan.repaired.extend(sifted.passed.iter().map(|candidate| candidate.finding.clone()));
            report = crate::check(&plan.texts.laid_over(options))?;
        }
    }
    Ok((plan, report))
}

fn identity(finding: &Finding) -> (PathBuf, String) {
    (finding.location.path.clone(), finding.fingerprint.clone())
}

impl Plan {
    /// The findings whose repairs may be made, and made together.
    fn next_batch<'r>(
        &mut self,
        report: &'r Report,
        request: Request,
        named: &[PathBuf],
        tried: &HashSet<(PathBuf, String)>,
    ) -> Vec<Candidate<'r>> {
        let mut taken = texts::Taken::default();
        let mut verdicts = BTreeMap::new();
        let mut batch = Vec::new();
        for finding in &report.findings {
            let Some(repair) = finding.repair.as_ref().filter(|repair| repair.is_safe || request.takes_unsafe) else {
                continue;
            };
            let is_named = |path: &Path| {
                path.ancestors().any(|above| named.binary_search_by(|own| own.as_path().cmp(above)).is_ok())
            };
            if tried.contains(&identity(finding)) {
                continue;
            }
            if !repair.edits.iter().any(|edit| is_named(&edit.source.path)) {
                self.refuse(
                    &finding.location.path,
                    "not repaired: name it too, since the repair lies in it".to_owned(),
                );
                continue;
            }
            let is_allowed = repair.edits.iter().all(|edit| {
                *verdicts.entry(&edit.source.path).or_insert_with(|| self.may_change(&edit.source, request, named))
            });
            if is_allowed && taken.take(repair) {
                batch.push(Candidate { finding, repair });
            }
        }
        batch
    }

    fn may_change(&mut self, source: &crate::syntax::Source, request: Request, named: &[PathBuf]) -> bool {
        let obstacle = || {
            let is_fresh = request.writes && !self.texts.holds(&source.path);
            let cause = is_fresh.then(|| write::obstacle(source)).flatten();
            self.has_failed |= cause.is_some();
            cause
        };
        let refusal = refusal(source).or_else(|| refusal::refusal_by_git(&source.path, named));
        let Some(cause) = refusal.map(str::to_owned).or_else(obstacle) else { return true };
        self.refuse(&source.path, format!("not repaired: {cause}"));
        false
    }

    fn refuse(&mut self, path: &Path, note: String) {
        self.refused.entry(path.to_owned()).or_default().insert(note);
    }
}
