//! What well-known modules take and give, release by release, from the table `rules/data/terraform/interfaces.txt`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use super::known;
use crate::model::rows;
use crate::source::{Range, SemVer};

type Version = [u64; 3];
/// A name, and a run of releases that have it.
type Listed = (&'static str, RangeInclusive<Version>);

/// A list of names in the table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Names<'a> {
    /// The keys that are read at a path, such as `addons.*`. Those at `.` are the module's inputs.
    Keys(&'a str),
    Required,
    Outputs,
    Maps,
    Lists,
}

pub(super) const INPUTS: Names<'static> = Names::Keys(".");

struct Section {
    /// Its address in the registry, and its repository.
    sources: Vec<&'static str>,
    text: &'static str,
    rows: OnceLock<Rows>,
}

#[derive(Default)]
struct Rows {
    /// The oldest first.
    releases: Vec<Version>,
    /// By the kind of row and its path.
    names: HashMap<(&'static str, &'static str), Vec<Listed>>,
    /// The paths that have rows, and those that lead to them.
    paths: HashSet<&'static str>,
}

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let sections = include_str!("../../../../rules/data/terraform/interfaces.txt").split("\nmodule ").skip(1);
    let section = |(first, text): (&'static str, _)| Section {
        sources: first.split_whitespace().collect(),
        text,
        rows: OnceLock::new(),
    };
    sections.filter_map(|text| text.split_once('\n')).map(section).collect()
});

impl Rows {
    fn parse(text: &'static str) -> Self {
        let version = |text: Option<&str>| text.and_then(SemVer::parse).map(|it| it.numbers()).unwrap_or_default();
        let mut all = Self::default();
        for mut row in rows(text) {
            let kind = row.next().unwrap_or_default();
            if kind == "releases" {
                all.releases.extend(row.map(|release| version(Some(release))));
                continue;
            }
            let releases = version(row.next())..=version(row.next());
            let path = if kind == "input" { row.next().unwrap_or_default() } else { "" };
            all.paths.extend(path.match_indices('.').map(|(end, _)| &path[..end]).chain([path]));
            all.names.entry((kind, path)).or_default().extend(row.map(|name| (name, releases.clone())));
        }
        all
    }
}

/// A module of the table, at the releases that a call allows.
#[derive(Clone)]
pub(super) struct Interface {
    /// Its address in the registry.
    pub(super) address: &'static str,
    rows: &'static Rows,
    /// The one that `terraform init` takes today.
    chosen: Version,
    /// The oldest that an earlier `init` may have taken.
    oldest: Version,
    /// The call also allows releases that are newer than the table.
    may_be_newer: bool,
    /// The call names a branch or a commit, which says nothing of the release.
    is_unpinned: bool,
}

/// What is known of a name that the chosen release does not have.
pub(super) struct Absence {
    /// No release that the call allows has it.
    pub(super) is_certain: bool,
    /// The end of a sentence on the releases that do have it.
    pub(super) history: Option<String>,
}

fn shown([major, minor, patch]: Version) -> String {
    format!("{major}.{minor}.{patch}")
}

impl Interface {
    /// `None` if the table has no release that the call may get.
    pub(super) fn find(source: &str, constraint: &str) -> Option<Self> {
        let (path, reference) = known::address(source);
        let section = SECTIONS.iter().find(|section| section.sources.contains(&path.as_str()))?;
        let rows = section.rows.get_or_init(|| Rows::parse(section.text));
        let (&first, &newest) = rows.releases.first().zip(rows.releases.last())?;
        let address = *section.sources.first()?;
        let any = Self { address, rows, chosen: newest, oldest: first, may_be_newer: true, is_unpinned: false };
        let range = match reference {
            Some(tag) if SemVer::is_exact(tag) => Range::parse(tag)?,
            Some(_) => return Some(Self { is_unpinned: true, ..any }),
            None if constraint.is_empty() => return Some(any),
            None => Range::parse(&Range::from_terraform(constraint)?)?,
        };
        let allows = |[major, minor, patch]: Version| range.holds(&SemVer::new(major, minor, patch));
        let mut allowed = rows.releases.iter().copied().filter(|&release| allows(release));
        let Some(oldest) = allowed.next() else {
            let is_later = range.bounds().map(SemVer::numbers).any(|bound| bound[0] == newest[0] && bound > newest);
            return is_later.then_some(Self { oldest: newest, ..any });
        };
        let may_be_newer = allows([newest[0], newest[1] + 1, 0]) || allows([newest[0], newest[1], newest[2] + 1]);
        Some(Self { chosen: allowed.next_back().unwrap_or(oldest), oldest, may_be_newer, ..any })
    }

    /// How a message names it.
    pub(super) fn title(&self) -> String {
        if self.is_unpinned { self.address.to_owned() } else { format!("{} {}", self.address, shown(self.chosen)) }
    }

    /// `None` if it is not known.
    pub(super) fn major(&self) -> Option<u64> {
        (!self.is_unpinned).then_some(self.chosen[0])
    }

    fn rows(&self, list: Names<'_>) -> impl Iterator<Item = Listed> {
        let key = match list {
            Names::Keys(path) => ("input", self.rows.paths.get(path).copied().unwrap_or_default()),
            Names::Required => ("required", ""),
            Names::Outputs => ("output", ""),
            Names::Maps => ("map", ""),
            Names::Lists => ("list", ""),
        };
        self.rows.names.get(&key).into_iter().flatten().cloned()
    }

    /// Those of the chosen release.
    pub(super) fn names(&self, list: Names<'_>) -> BTreeSet<&'static str> {
        self.rows(list).filter(|(_, releases)| releases.contains(&self.chosen)).map(|(name, _)| name).collect()
    }

    /// Whether every release that the call allows has this name.
    pub(super) fn always_has(&self, list: Names<'_>, name: &str) -> bool {
        self.rows(list)
            .any(|(own, releases)| own == name && releases.contains(&self.oldest) && releases.contains(&self.chosen))
    }

    /// Whether the table says anything of the keys at or below a path.
    pub(super) fn describes(&self, path: &str) -> bool {
        self.rows.paths.contains(path)
    }

    /// `None` if the module has the name, or may. `is_slip` says that it is much like one that the module has.
    pub(super) fn lacks(&self, list: Names<'_>, name: &str, is_slip: impl FnOnce() -> bool) -> Option<Absence> {
        let spans: Vec<_> = self.rows(list).filter(|(own, _)| *own == name).map(|(_, releases)| releases).collect();
        if spans.is_empty() {
            let is_absent = !self.may_be_newer || is_slip();
            return is_absent.then_some(Absence { is_certain: !self.is_unpinned, history: None });
        }
        if self.is_unpinned || spans.iter().any(|releases| releases.contains(&self.chosen)) {
            return None;
        }
        let last = spans.iter().map(|releases| *releases.end()).filter(|&last| last < self.chosen).max();
        Some(match last {
            Some(last) => Absence {
                is_certain: last < self.oldest,
                history: Some(format!("{} was the last to have it", shown(last))),
            },
            None => {
                let first = spans.iter().map(|releases| *releases.start()).min()?;
                Absence { is_certain: true, history: Some(format!("it comes with {}", shown(first))) }
            }
        })
    }
}
