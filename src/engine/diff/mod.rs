//! `ekslint diff`: both revisions of the clusters that a change feeds, built and judged, and then compared.

mod objects;

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use super::Options;
use super::base::{Change, Comparison};
use super::judge::{self, Judged};
use crate::finding::{Cause, Finding, Findings};
use crate::frontend::Shelves;
use crate::model::Snapshot;
use crate::project::Project;
use crate::report::Report;
use crate::report::diff::Diff;
use crate::{Error, frontend};

pub(crate) fn diff(options: &Options, revision: &str) -> Result<Diff, Error> {
    let mut diff = Diff { clusters: Vec::new(), report: Report::new(options.working_dir()?) };
    let mut known_clusters = Vec::new();
    for project in super::open(options, |disk| Arc::new(disk))? {
        known_clusters.append(&mut add_project(&project, options, revision, &mut diff)?);
    }
    if let Some(name) = options.cluster.as_ref().filter(|name| !known_clusters.contains(name)) {
        return Err(super::unknown_cluster(name, &known_clusters));
    }
    Ok(Diff { report: diff.report.sorted(), ..diff })
}

/// Returns the names of the project's clusters, in either revision.
fn add_project(project: &Project, options: &Options, revision: &str, diff: &mut Diff) -> Result<Vec<String>, Error> {
    super::refuse_unreadable(project)?;
    let change = Change::since(project, revision, options)?;
    let (mut survey, old_survey) = rayon::join(|| frontend::survey(project), || frontend::survey(&change.past));
    change.list_unreadable(&mut survey.findings);
    let touched = change.touched([&old_survey, &survey]);
    let definitions = old_survey.clusters.clone();

    let only_touched = Comparison { only: Some(&touched), ..Comparison::default() };
    let (old, mut names) = judge::project(old_survey, &Shelves::new(&change.past), only_touched, options);
    let with_old = Comparison { definitions: &definitions, snapshots: Some(&old.snapshots), ..only_touched };
    let (Judged { verdicts, snapshots, .. }, new_names) =
        judge::project(survey, &Shelves::new(project), with_old, options);
    names.extend(new_names);

    let mut comparer = objects::Comparer {
        project,
        change: &change,
        report: &diff.report,
        unsure: Vec::new(),
        uncompared: Vec::new(),
    };
    let nothing = Snapshot::default();
    for name in BTreeSet::from_iter(old.snapshots.keys().chain(snapshots.keys())) {
        let sides = [&old.snapshots, &snapshots].map(|side| side.get(name).unwrap_or(&nothing));
        diff.clusters.extend(comparer.cluster(name.clone(), sides));
    }
    let mut unsure = Findings::default();
    for place in comparer.unsure.iter().filter(|place| place.path().is_some_and(|path| change.has_changed(path))) {
        let reason = "a field that is written differently, and whose value is not known";
        unsure.unchecked(place, Cause::UnknownValue, reason, "read the change of this line");
    }
    for place in &comparer.uncompared {
        let reason = "a change of a cluster's definition that is not compared";
        unsure.unchecked(place, Cause::UnknownValue, reason, "read the plan of the tool that applies it");
    }

    // A finding or a skip is old if it was there before, or if its like has gone from a file that was moved.
    let is_gone = |path| project.kind(path).is_err();
    let same = |finding: &Finding| (finding.fingerprint.clone(), finding.severity.as_str());
    let findings = without(verdicts.findings, old.verdicts.findings.iter().map(same), same);
    let alike = |finding: &Finding| (finding.rule.clone(), finding.message.clone(), finding.object.clone());
    let moved = old.verdicts.findings.iter().filter(|finding| is_gone(&finding.location.path));
    let findings = without(findings, moved.map(alike), alike);
    let old_skips = old.verdicts.unchecked.iter();
    let same = |skip: &crate::finding::Unchecked| (skip.path.clone(), skip.reason.clone());
    let skips = without(verdicts.unchecked, old_skips.clone().map(same), same);
    let moved = old_skips.filter(|skip| is_gone(&skip.path)).map(|skip| skip.reason.clone());
    let mut skips = without(skips, moved, |skip| skip.reason.clone());
    skips.append(&mut unsure.unchecked);
    diff.report.add(findings, skips, project.parsed());
    Ok(names)
}

/// Drops one of `items` for each of the `old` keys.
fn without<T, K: Eq + Hash>(mut items: Vec<T>, old: impl Iterator<Item = K>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut left: HashMap<K, Vec<()>> = HashMap::new();
    old.for_each(|key| left.entry(key).or_default().push(()));
    items.retain(|item| left.get_mut(&key(item)).and_then(Vec::pop).is_none());
    items
}
