//! Chart versions and ranges of them, in Helm's notation.

use std::sync::LazyLock;

use regex::Regex;
use semver::{Version, VersionReq};

use crate::syntax::Truth;

/// A longer text is not read as a range.
const LONGEST: usize = 256;

/// Whether the chart that `constraint` picks is from `first` to `last`: `No` only if it is certain to be older.
pub(super) fn picks_between(constraint: &str, first: &str, last: &str) -> Truth {
    let (Some(alternatives), Ok(first), Ok(last)) = (parse(constraint), Version::parse(first), Version::parse(last))
    else {
        return Truth::Unknown;
    };
    // A range has its ends at or beside the versions that it names, so those are all that need trying.
    let named = alternatives.iter().flat_map(|range| &range.comparators);
    let named = named.map(|end| [end.major, end.minor.unwrap_or(0), end.patch.unwrap_or(0)]);
    let beside = named.flat_map(|[major, minor, patch]| {
        let around = |part: u64| [0, part.saturating_sub(1), part, part.saturating_add(1), u64::MAX];
        around(major).into_iter().flat_map(move |major| {
            around(minor)
                .into_iter()
                .flat_map(move |minor| around(patch).map(|patch| Version::new(major, minor, patch)))
        })
    });
    let allowed: Vec<_> = beside.filter(|version| alternatives.iter().any(|range| range.matches(version))).collect();
    match allowed.iter().min().zip(allowed.iter().max()) {
        Some((_, newest)) if *newest < first => Truth::No,
        Some((oldest, newest)) if *oldest >= first && *newest <= last => Truth::Yes,
        _ => Truth::Unknown,
    }
}

/// Unlike Cargo, Helm takes a bare version as exact, blanks for "and", and a leading `v`.
fn parse(constraint: &str) -> Option<Vec<VersionReq>> {
    static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(- +|[<>=~^!]*) *v?([0-9]+(?:\.[0-9]+){0,2})[^ ,]*( +-)?").expect("the pattern is valid")
    });
    let range = |text: &str| {
        let mut is_upper_end = false;
        let comparisons = COMPARISON.captures_iter(text).map(|found| {
            let is_lower_end = found.get(3).is_some();
            let operator = match &found[1] {
                _ if std::mem::replace(&mut is_upper_end, is_lower_end) => "<=",
                _ if is_lower_end => ">=",
                "" => "=",
                "~>" => "~",
                operator => operator,
            };
            format!("{operator}{}", &found[2])
        });
        VersionReq::parse(&comparisons.collect::<Vec<_>>().join(",")).ok()
    };
    (constraint.len() <= LONGEST).then(|| constraint.split("||").map(range).collect())?
}
