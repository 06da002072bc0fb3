//! What `--verbose` says of each cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use super::{Report, counted, printable};

#[derive(Clone, Debug, Default)]
pub(crate) struct Overview {
    /// `None` stands for all that is applied to no known cluster.
    pub(crate) name: Option<String>,
    pub(crate) definitions: BTreeSet<PathBuf>,
    pub(crate) roots: usize,
    /// By the configuration's key. A fact that its folders disagree on has several values.
    pub(crate) facts: BTreeMap<&'static str, BTreeSet<String>>,
    /// Rules, by the fact that they lack.
    pub(crate) idle: BTreeMap<String, BTreeSet<&'static str>>,
}

impl Report {
    pub(crate) fn write_overviews(&self, out: &mut dyn Write) -> io::Result<()> {
        for cluster in &self.overviews {
            let name = cluster.name.as_ref().map_or("no known cluster".to_owned(), |name| format!("cluster {name}"));
            let mut lines = vec![format!("{name}: {}", counted(cluster.roots, "root"))];
            lines.extend(cluster.definitions.iter().map(|path| format!("  defined in {}", self.name(path))));
            lines.extend(cluster.facts.iter().map(|(key, values)| format!("  {key}: {}", listed(values))));
            lines
                .extend(cluster.idle.iter().map(|(need, rules)| format!("  idle without `{need}`: {}", listed(rules))));
            lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

fn listed(items: &BTreeSet<impl AsRef<str>>) -> String {
    items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ")
}
