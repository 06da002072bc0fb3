//! What is unchecked, gathered by cause for the reports that must stay short.

use std::collections::BTreeMap;

use super::Report;
use crate::finding::{Cause, Unchecked};

/// The entries of one cause.
pub(super) struct Skips<'a> {
    pub(super) cause: Cause,
    /// The first entry with the remedy that most of them share.
    pub(super) typical: &'a Unchecked,
    pub(super) count: usize,
}

impl Report {
    /// The cause that hides the most comes first.
    pub(super) fn skips_by_cause(&self) -> Vec<Skips<'_>> {
        let mut by_cause: BTreeMap<Cause, BTreeMap<&str, Vec<&Unchecked>>> = BTreeMap::new();
        for skip in &self.unchecked {
            by_cause.entry(skip.cause).or_default().entry(&skip.remedy).or_default().push(skip);
        }
        let gathered = by_cause.into_iter().filter_map(|(cause, by_remedy)| {
            let typical = *by_remedy.values().max_by_key(|skips| skips.len())?.first()?;
            Some(Skips { cause, typical, count: by_remedy.values().map(Vec::len).sum() })
        });
        let mut gathered: Vec<_> = gathered.collect();
        gathered.sort_by_key(|skips| std::cmp::Reverse(skips.count * weight(skips.cause)));
        gathered
    }
}

/// About how many objects one entry stands for.
fn weight(cause: Cause) -> usize {
    match cause {
        Cause::RemoteChart | Cause::RemoteModule | Cause::RemoteBase | Cause::RemoteSource | Cause::UnrenderedChart => {
            10
        }
        // Nothing is deployed from it.
        Cause::NotApplied => 0,
        _ => 1,
    }
}
