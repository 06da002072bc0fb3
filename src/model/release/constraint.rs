//! Which versions of a chart a range can pick.

use crate::source::{Range, SemVer};
use crate::syntax::Truth;

/// Whether the chart that `constraint` picks is from `first` to `last`: `No` only if it is certain to be older.
pub(super) fn picks_between(constraint: &str, first: &str, last: &str) -> Truth {
    let (Some(range), Some(first), Some(last)) = (Range::parse(constraint), SemVer::parse(first), SemVer::parse(last))
    else {
        return Truth::Unknown;
    };
    // A range has its ends at or beside the versions that it names, so those are all that need trying.
    let around = |part: u64| [0, part.saturating_sub(1), part, part.saturating_add(1), u64::MAX];
    let mut allowed = Vec::new();
    for bound in range.bounds() {
        let [majors, minors, patches] = bound.numbers().map(around);
        for (major, minor) in majors.into_iter().flat_map(|major| minors.map(|minor| (major, minor))) {
            allowed.extend(patches.map(|patch| SemVer::new(major, minor, patch)));
        }
        allowed.push(bound.clone());
    }
    allowed.retain(|version| range.holds(version));
    match allowed.iter().min().zip(allowed.iter().max()) {
        Some((_, newest)) if *newest < first => Truth::No,
        Some((oldest, newest)) if *oldest >= first && *newest <= last => Truth::Yes,
        _ => Truth::Unknown,
    }
}
