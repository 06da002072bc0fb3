//! How much of each cluster was judged, and what is known of it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::AddAssign;
use std::path::PathBuf;

use serde::Serialize;

use super::{Report, counted, printable};

/// With more clusters than this, the closing lines add them up.
const MOST_LINES: usize = 5;

/// By the cluster's name. `None` stands for all that is applied to no known cluster.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clusters(pub(crate) BTreeMap<Option<String>, Coverage>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Coverage {
    pub(crate) objects: Tally,
    pub(crate) releases: Tally,
    pub(crate) modules: Tally,
    /// Rules that could not run, each with why.
    pub(crate) idle: BTreeMap<&'static str, &'static str>,
    pub(crate) definitions: BTreeSet<PathBuf>,
    pub(crate) roots: usize,
    /// By the configuration's key, only under `--verbose`. A fact that its folders disagree on has several values.
    pub(crate) facts: Option<BTreeMap<&'static str, BTreeSet<String>>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Tally {
    pub(crate) seen: usize,
    pub(crate) judged: usize,
}

impl FromIterator<bool> for Tally {
    fn from_iter<I: IntoIterator<Item = bool>>(are_judged: I) -> Self {
        let mut tally = Self::default();
        for is_judged in are_judged {
            tally += Self { seen: 1, judged: usize::from(is_judged) };
        }
        tally
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.seen += other.seen;
        self.judged += other.judged;
    }
}

impl Coverage {
    fn add(&mut self, other: &Self) {
        self.objects += other.objects;
        self.releases += other.releases;
        self.modules += other.modules;
        self.roots += other.roots;
        self.idle.extend(&other.idle);
        self.definitions.extend(other.definitions.iter().cloned());
        if let Some(facts) = &other.facts {
            let own = self.facts.get_or_insert_default();
            for (key, values) in facts {
                own.entry(key).or_default().extend(values.iter().cloned());
            }
        }
    }

    /// "175 of 208 objects and 0 of 21 releases judged". `None` if nothing was seen.
    fn sentence(&self) -> Option<String> {
        let tallies = [(self.objects, "object"), (self.releases, "release"), (self.modules, "module")];
        let seen = tallies.into_iter().filter(|(tally, _)| tally.seen > 0);
        let mut parts: Vec<_> =
            seen.map(|(tally, noun)| format!("{} of {}", tally.judged, counted(tally.seen, noun))).collect();
        let last = parts.pop()?;
        Some(if parts.is_empty() {
            format!("{last} judged")
        } else {
            format!("{} and {last} judged", parts.join(", "))
        })
    }
}

impl Clusters {
    /// Counts something for each cluster that it may be for, or for none.
    pub(crate) fn of(names: &[&str], coverage: &Coverage) -> Self {
        let names = names.iter().map(|&name| Some(name.to_owned())).chain(names.is_empty().then_some(None));
        Self(names.map(|name| (name, coverage.clone())).collect())
    }

    pub(crate) fn add(&mut self, other: Self) {
        for (name, coverage) in other.0 {
            self.0.entry(name).or_default().add(&coverage);
        }
    }

    /// The named clusters, and then what belongs to none.
    pub(super) fn in_order(&self) -> impl Iterator<Item = (Option<&str>, &Coverage)> {
        let named = self.0.iter().filter(|(name, _)| name.is_some());
        named.chain(self.0.get_key_value(&None)).map(|(name, coverage)| (name.as_deref(), coverage))
    }

    /// A line for each cluster of which something was seen, or one for a whole fleet.
    pub(super) fn lines(&self) -> Vec<String> {
        let has_names = self.0.keys().any(Option::is_some);
        let line = |(name, coverage): (Option<&str>, &Coverage)| {
            let sentence = coverage.sentence()?;
            Some(match name {
                Some(name) => format!("{}: {sentence}", printable(name)),
                None if has_names => format!("no known cluster: {sentence}"),
                None => sentence,
            })
        };
        let lines: Vec<_> = self.in_order().filter_map(line).collect();
        if lines.len() <= MOST_LINES {
            return lines;
        }
        let mut total = Coverage::default();
        self.0.values().for_each(|coverage| total.add(coverage));
        let fleet = counted(self.0.keys().flatten().count(), "cluster");
        Vec::from_iter(line((Some(&fleet), &total)))
    }
}

impl Report {
    /// What `--verbose` says of each cluster.
    pub(crate) fn write_overviews(&self, out: &mut dyn Write) -> io::Result<()> {
        for (name, cluster) in self.clusters.in_order().filter(|(_, cluster)| cluster.facts.is_some()) {
            let name = name.map_or("no known cluster".to_owned(), |name| format!("cluster {name}"));
            let mut idle: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
            for (&rule, &reason) in &cluster.idle {
                idle.entry(reason).or_default().insert(rule);
            }
            let mut lines = vec![format!("{name}: {}", counted(cluster.roots, "root"))];
            lines.extend(cluster.definitions.iter().map(|path| format!("  defined in {}", self.name(path))));
            lines.extend(cluster.facts.iter().flatten().map(|(key, values)| format!("  {key}: {}", listed(values))));
            lines.extend(cluster.sentence().map(|sentence| format!("  {sentence}")));
            lines.extend(idle.iter().map(|(reason, rules)| format!("  idle, as {reason}: {}", listed(rules))));
            lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

fn listed(items: &BTreeSet<impl AsRef<str>>) -> String {
    items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ")
}
