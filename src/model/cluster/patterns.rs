//! The lists `existing-namespaces` and `existing-objects`, which may be as long as a cluster is large.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use wildmatch::WildMatch;

/// Names with wildcards, each `NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`. Every scope has a copy, so they share one list.
#[derive(Clone, Debug)]
pub(crate) struct Patterns(Arc<Indexed>);

#[derive(Debug)]
struct Indexed {
    written: Vec<String>,
    /// The kind, the namespace and the name of each.
    parts: Vec<[WildMatch; 3]>,
    /// For each of those parts, the positions of the patterns by what the part has before its first wildcard.
    by_start: [HashMap<String, Vec<usize>>; 3],
}

/// What a pattern leaves out is `*`.
fn parts(pattern: &str) -> [&str; 3] {
    match *pattern.splitn(3, '/').collect::<Vec<_>>() {
        [kind, namespace, name] => [kind, namespace, name],
        [kind, name] => [kind, "*", name],
        _ => ["*", "*", pattern],
    }
}

impl From<Vec<String>> for Patterns {
    fn from(written: Vec<String>) -> Self {
        let mut by_start: [HashMap<String, Vec<usize>>; 3] = Default::default();
        for (position, pattern) in written.iter().enumerate() {
            for (index, part) in by_start.iter_mut().zip(parts(pattern)) {
                let start = part.split(['*', '?']).next().unwrap_or_default();
                index.entry(start.to_owned()).or_default().push(position);
            }
        }
        let parts = written.iter().map(|pattern| parts(pattern).map(WildMatch::new)).collect();
        Self(Arc::new(Indexed { written, parts, by_start }))
    }
}

impl Deref for Patterns {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0.written
    }
}

impl Patterns {
    /// Whether a pattern fits this kind, namespace and name. `None` is any.
    pub(in crate::model) fn fits(&self, wanted: [Option<&str>; 3]) -> bool {
        // Each part that is given narrows the search. The one that narrows it most is followed.
        let choices = self.0.by_start.iter().zip(wanted).filter_map(|(index, text)| Some(starting(index, text?)));
        let fewest = choices.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        fewest.into_iter().flatten().flatten().any(|&position| {
            let mut parts = self.0.parts[position].iter().zip(wanted);
            parts.all(|(part, text)| text.is_none_or(|text| part.matches(text)))
        })
    }
}

/// The lists of the index whose key `text` starts with.
fn starting<'a>(index: &'a HashMap<String, Vec<usize>>, text: &str) -> Vec<&'a Vec<usize>> {
    /// Kubernetes takes no longer name.
    const LONGEST: usize = 253;
    (0..=text.len().min(LONGEST)).filter_map(|end| index.get(text.get(..end)?)).collect()
}
