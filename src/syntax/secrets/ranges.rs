//! A set of bytes of a text.

use std::collections::BTreeMap;
use std::ops::Range;

/// Disjoint ranges: each one's end by its start.
#[derive(Debug, Default)]
pub(in crate::syntax) struct Ranges(BTreeMap<usize, usize>);

impl Ranges {
    pub(in crate::syntax) fn overlaps(&self, range: &Range<usize>) -> bool {
        self.0.range(..range.end).next_back().is_some_and(|(_, &end)| end > range.start)
    }

    /// Those that overlap `range`, the last first.
    pub(in crate::syntax) fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.0.range(..range.end).rev().map(|(&start, &end)| start..end).take_while(move |own| own.end > range.start)
    }
}

impl Extend<Range<usize>> for Ranges {
    fn extend<I: IntoIterator<Item = Range<usize>>>(&mut self, ranges: I) {
        for Range { mut start, mut end } in ranges.into_iter().filter(|range| !range.is_empty()) {
            while let Some((&from, &to)) = self.0.range(..=end).next_back().filter(|(_, to)| **to >= start) {
                self.0.remove(&from);
                (start, end) = (start.min(from), end.max(to));
            }
            self.0.insert(start, end);
        }
    }
}
