//! One cause is shown as one finding.
//!
//! Only a report folds. Ignore comments, baselines and repairs go by the single findings, so what they hid stays hidden,
//! and a new fault is not hidden behind an old one.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::{Report, counted};
use crate::finding::{Finding, Location, SharedCause};

impl Report {
    /// The report with each later finding of a shared cause as a related place of the first.
    pub(super) fn folded(&self) -> Cow<'_, Self> {
        let mut positions = HashMap::new();
        let mut groups: Vec<(&Finding, Vec<&Finding>)> = Vec::new();
        for finding in &self.findings {
            let key = SharedCause::of(finding);
            let position = key.map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
            match groups.get_mut(position) {
                Some((_, others)) => others.push(finding),
                None => groups.push((finding, Vec::new())),
            }
        }
        if groups.len() == self.findings.len() {
            return Cow::Borrowed(self);
        }
        let findings = groups.into_iter().map(|(first, others)| fold(first, &others)).collect();
        Cow::Owned(Self { findings, ..self.clone() })
    }
}

fn fold(first: &Finding, others: &[&Finding]) -> Finding {
    let mut folded = first.clone();
    if others.is_empty() {
        return folded;
    }
    folded.message += &format!(" (and in {})", counted(others.len(), "more place"));
    for other in others {
        let label = other.object.as_ref().map_or("here too".to_owned(), |object| format!("{object} too"));
        folded.related.push(Location { label, ..other.location.clone() });
        folded.related.extend_from_slice(&other.related);
    }
    let mut seen = HashSet::from([(first.location.path.clone(), first.location.bytes.start)]);
    folded.related.retain(|place| seen.insert((place.path.clone(), place.bytes.start)));
    folded
}
