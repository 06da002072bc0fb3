//! Versions and ranges of them, as Helm, Flux and Argo CD read them.
//!
//! All three use github.com/Masterminds/semver, whose notation is not Cargo's: a bare version is exact, `1.2` is
//! `1.2.x`, a blank means "and", and a `v` may lead. Its `constraints.go` is the source of the rules below.

use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use semver::{BuildMetadata, Prerelease};

/// A longer text is not read as a range.
const LONGEST_RANGE: usize = 512;

/// The version of a chart, a module or a tag. What follows a `+` plays no part in comparisons.
#[derive(Clone, Debug)]
pub(crate) struct SemVer(pub(crate) semver::Version);

impl SemVer {
    pub(crate) fn new(major: u64, minor: u64, patch: u64) -> Self {
        Self(semver::Version::new(major, minor, patch))
    }

    /// Takes a leading `v`, and fills a short version with zeros.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (numbers, pre, build) = split(text)?;
        let mut parts = [0; 3];
        for (position, number) in numbers.split('.').enumerate() {
            *parts.get_mut(position)? = number.parse().ok()?;
        }
        let [major, minor, patch] = parts;
        Some(Self(semver::Version { major, minor, patch, pre, build }))
    }

    /// Whether the text names all three numbers, so that as a range it holds one version only.
    pub(crate) fn is_exact(text: &str) -> bool {
        Self::parse(text).is_some() && split(text).is_some_and(|(numbers, ..)| numbers.split('.').count() == 3)
    }

    pub(crate) fn is_prerelease(&self) -> bool {
        !self.0.pre.is_empty()
    }

    pub(crate) fn numbers(&self) -> [u64; 3] {
        [self.0.major, self.0.minor, self.0.patch]
    }
}

/// `v1.2.3-rc.1+abc` as its numbers, its pre-release and its metadata.
fn split(text: &str) -> Option<(&str, Prerelease, BuildMetadata)> {
    fn cut(text: &str, mark: char) -> Option<(&str, &str)> {
        match text.split_once(mark) {
            Some((_, "")) => None,
            parts => Some(parts.unwrap_or((text, ""))),
        }
    }
    let (rest, build) = cut(text.strip_prefix('v').unwrap_or(text), '+')?;
    let (numbers, pre) = cut(rest, '-')?;
    Some((numbers, Prerelease::new(pre).ok()?, BuildMetadata::new(build).ok()?))
}

impl Ord for SemVer {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp_precedence(&other.0)
    }
}

impl PartialOrd for SemVer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for SemVer {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for SemVer {}

impl fmt::Display for SemVer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    AtLeast,
    Below,
    AtMost,
    Tilde,
    Caret,
}

#[derive(Clone, Debug)]
struct Comparison {
    operator: Operator,
    /// With zeros for the numbers that are left open.
    bound: SemVer,
    /// How many of its numbers are given: 2 for `1.2` and for `1.2.x`.
    given: usize,
}

impl Comparison {
    fn new(operator: &str, version: &str) -> Option<Self> {
        let operator = match operator {
            "" | "=" => Operator::Equal,
            "!=" => Operator::NotEqual,
            ">" => Operator::Above,
            ">=" | "=>" => Operator::AtLeast,
            "<" => Operator::Below,
            "<=" | "=<" => Operator::AtMost,
            "~" | "~>" => Operator::Tilde,
            "^" => Operator::Caret,
            _ => return None,
        };
        let (numbers, pre, _) = split(version)?;
        let given: Vec<_> = numbers.split('.').take_while(|number| !matches!(*number, "x" | "X" | "*")).collect();
        let mut bound = if given.is_empty() { SemVer::new(0, 0, 0) } else { SemVer::parse(&given.join("."))? };
        bound.0.pre = pre;
        Some(Self { operator, bound, given: given.len() })
    }

    fn holds(&self, version: &SemVer) -> bool {
        let Self { operator, bound, given } = self;
        // How the version's first so many numbers compare with the bound's.
        let leading = |count: usize| version.numbers().iter().take(count).cmp(bound.numbers().iter().take(count));
        let [major, minor, _] = bound.numbers();
        match (operator, given) {
            (Operator::Equal, 3) => version == bound,
            (Operator::Equal | Operator::Tilde, 0 | 3) if bound.numbers() == [0; 3] => version >= bound,
            (Operator::Equal | Operator::Tilde, _) => version >= bound && leading((*given).min(2)).is_eq(),
            (Operator::NotEqual, 1) => leading(1).is_ne(),
            (Operator::NotEqual, 2) => leading(2).is_ne() || version.0.pre != bound.0.pre,
            (Operator::NotEqual, _) => version != bound,
            (Operator::Above, 1 | 2) => leading(*given).is_gt(),
            (Operator::Above, _) => version > bound,
            (Operator::AtLeast, _) => version >= bound,
            (Operator::Below, _) => version < bound,
            (Operator::AtMost, 3) => version <= bound,
            (Operator::AtMost, 1) => leading(1).is_le(),
            (Operator::AtMost, _) => leading(2).is_le(),
            (Operator::Caret, _) if major > 0 || *given == 1 => version >= bound && leading(1).is_eq(),
            (Operator::Caret, _) if minor > 0 || *given == 2 => version >= bound && leading(2).is_eq(),
            (Operator::Caret, _) => version >= bound && leading(3).is_eq(),
        }
    }
}

/// A version is in it if it passes every comparison of one alternative.
#[derive(Clone, Debug)]
pub(crate) struct Range(Vec<Vec<Comparison>>);

impl Range {
    /// `None` where Helm says "improper constraint", as it does for an empty text.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        const VERSION: &str = r"v?[0-9xX*]+(?:\.[0-9xX*]+){0,2}(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?";
        static SPAN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!("({VERSION}) +- +({VERSION})")).expect("the pattern is valid"));
        static NEXT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r"(?-u)^\s*([<>=!~^]*)\s*({VERSION})(\s*,|\s+|$)")).expect("the pattern is valid")
        });
        let alternative = |mut rest: &str| {
            let mut comparisons = Vec::new();
            loop {
                let found = NEXT.captures(rest)?;
                comparisons.push(Comparison::new(&found[1], &found[2])?);
                rest = &rest[found[0].len()..];
                if rest.is_empty() && !found[3].ends_with(',') {
                    return Some(comparisons);
                }
            }
        };
        if text.len() > LONGEST_RANGE {
            return None;
        }
        SPAN.replace_all(text, ">= $1, <= $2").split("||").map(alternative).collect::<Option<_>>().map(Self)
    }

    /// The `version` of a Terraform module, in this notation. There `1.2` is `1.2.0`, and `~> 1.2` reaches up to `2.0.0`
    /// (<https://developer.hashicorp.com/terraform/language/expressions/version-constraints>).
    pub(crate) fn from_terraform(text: &str) -> Option<String> {
        let comparison = |text: &str| {
            let version = text.trim_start_matches([' ', '<', '>', '=', '!', '~']);
            let operator = text[..text.len() - version.len()].trim();
            let bound = SemVer::parse(version.trim())?;
            Some(match operator {
                "" | "=" => bound.to_string(),
                "~>" if version.matches('.').count() >= 2 => format!("~{bound}"),
                "~>" => format!(">={bound}, <{}.0.0", bound.0.major.checked_add(1)?),
                _ => format!("{operator}{bound}"),
            })
        };
        Some(text.split(',').map(comparison).collect::<Option<Vec<_>>>()?.join(", "))
    }

    /// A pre-release is only in an alternative that names one, as `>=1.25-0` does.
    pub(crate) fn holds(&self, version: &SemVer) -> bool {
        self.0.iter().any(|all| {
            (!version.is_prerelease() || all.iter().any(|comparison| comparison.bound.is_prerelease()))
                && all.iter().all(|comparison| comparison.holds(version))
        })
    }

    /// The versions that it names. It begins and ends at them, or just beside them.
    pub(crate) fn bounds(&self) -> impl Iterator<Item = &SemVer> {
        self.0.iter().flatten().map(|comparison| &comparison.bound)
    }

    /// The item that Helm picks for `wanted`: the one with that very text, or else the highest in that range
    /// (`IndexFile.Get` in pkg/repo/v1/index.go).
    pub(crate) fn pick<T>(wanted: &str, items: impl IntoIterator<Item = T>, version: impl Fn(&T) -> &str) -> Option<T> {
        let range = Self::parse(wanted);
        let fitting = items.into_iter().filter_map(|item| {
            let is_equal = version(&item) == wanted;
            let parsed = SemVer::parse(version(&item));
            let fits = range.as_ref().zip(parsed.as_ref()).is_some_and(|(range, parsed)| range.holds(parsed));
            (is_equal || fits).then_some(((is_equal, parsed), item))
        });
        fitting.max_by(|(one, _), (other, _)| one.cmp(other)).map(|(_, item)| item)
    }
}
