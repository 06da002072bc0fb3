//! `--staged`: the findings that the next commit bears on.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Options;
use crate::Error;
use crate::finding::Finding;
use crate::project::{Snapshot, Status};
use crate::report::Report;

/// A finding stays if it has a place in a staged file, or if the last commit did not have it, or had it milder.
///
/// `offered` are files that pre-commit says it runs for. It offers one that is not staged only with `--all-files`.
pub(super) fn check(options: &Options, offered: &[PathBuf]) -> Result<Report, Error> {
    let working_dir = options.working_dir()?;
    let status = Status::of(&working_dir)?;
    let judge = |snapshot| super::check_in(options, |disk| Arc::new(status.store(snapshot, disk)));
    let staged: HashSet<&Path> = status.staged().collect();
    if staged.is_empty() || offered.iter().any(|file| !staged.contains(working_dir.join(file).as_path())) {
        return judge(Snapshot::WorkTree);
    }
    let mut report = judge(Snapshot::Index)?;
    let is_staged = |path: &Path| path.ancestors().any(|above| staged.contains(above));
    let is_touched = |finding: &Finding| finding.locations().any(|location| is_staged(&location.path));
    let is_settled =
        report.findings.iter().all(is_touched) && report.unchecked.iter().all(|skip| is_staged(&skip.path));
    if is_settled || options.is_trial {
        return Ok(report);
    }
    // If the last commit's configuration is broken, no finding is known to be old.
    let Ok(before) = judge(Snapshot::Head) else { return Ok(report) };
    let old: HashMap<_, _> = before.findings.iter().map(|old| (old.identity(), old.severity)).collect();
    report.findings.retain(|finding| {
        is_touched(finding) || old.get(&finding.identity()).is_none_or(|&severity| severity < finding.severity)
    });
    let old: HashSet<_> = before.unchecked.iter().map(|skip| (&skip.path, &skip.reason)).collect();
    report.unchecked.retain(|skip| is_staged(&skip.path) || !old.contains(&(&skip.path, &skip.reason)));
    Ok(report)
}
