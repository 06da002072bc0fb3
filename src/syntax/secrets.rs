//! The bytes of a file that no report may show.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::tree::Kind;
use super::{Dialect, File, Node, Shape};

/// Disjoint ranges: each one's end by its start.
#[derive(Debug, Default)]
pub(super) struct Ranges(BTreeMap<usize, usize>);

impl Ranges {
    pub(super) fn overlaps(&self, range: &Range<usize>) -> bool {
        self.0.range(..range.end).next_back().is_some_and(|(_, &end)| end > range.start)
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

impl Node<'_> {
    /// Keeps the lines that its scalars come from out of every report, wherever a patch or a variable has them.
    pub(crate) fn conceal(self) {
        self.items().chain(self.entries().map(|(_, value)| value)).for_each(Self::conceal);
        let (Some(text), place) = (self.written(), self.place()) else { return };
        let parts = place.links().into_iter().filter_map(|(link, _)| link.span());
        let parts = parts.filter(|part| text.contains(part.text().trim_matches(['"', '\''])));
        place.span().into_iter().chain(parts).for_each(|span| span.file.source.conceal(span.range()));
    }
}

impl File {
    /// Whether any of these bytes is secret.
    pub(crate) fn is_secret(self: &Arc<Self>, range: &Range<usize>) -> bool {
        self.own_secrets().overlaps(range) || self.source.is_concealed(range)
    }

    /// Those that its own text shows to be secret.
    pub(crate) fn secrets(self: &Arc<Self>) -> Vec<Range<usize>> {
        self.own_secrets().0.iter().map(|(&start, &end)| start..end).collect()
    }

    fn own_secrets(self: &Arc<Self>) -> &Ranges {
        self.secrets.get_or_init(|| {
            let mut found = Ranges::default();
            self.broken_secrets(&mut found);
            if may_hold_secret(self.text()) {
                (0..self.tree.len()).for_each(|index| self.secrets_of(index, &mut found));
            }
            found
        })
    }

    /// A document that does not parse has no tree to go by, and what a stray `---` cuts off a Secret has no kind.
    fn broken_secrets(&self, found: &mut Ranges) {
        let broken = self.faults.iter().map(|fault| fault.document.clone());
        found.extend(broken.filter(|document| self.text().get(document.clone()).is_some_and(may_break_secret)));
        let (mut start, mut is_in_secret) = (0, false);
        for part in self.text().split("\n---") {
            let end = (start + part.len() + "\n---".len()).min(self.text().len());
            match part.contains("kind") {
                true => is_in_secret = names_secret_kind(part),
                false => found.extend(is_in_secret.then_some(start..end)),
            }
            start = end;
        }
    }

    fn secrets_of(self: &Arc<Self>, index: u32, found: &mut Ranges) {
        let node = Node::parsed(self, index, Dialect::Kustomize);
        let raw = self.tree.raw(index);
        if raw.is_scalar() {
            // A manifest or a patch inside a string.
            let is_secret =
                |text: &str| names_secret_kind(text) || (text.contains("/stringData") && text.contains("value"));
            found.extend(node.written().filter(|text| is_secret(text)).map(|_| raw.range()));
        } else if raw.kind == Kind::Map {
            let is_secret = node.written_entries().any(|(key, value)| {
                key.written() == Some("kind") && matches!(value.written(), Some("Secret" | "SecretList"))
            });
            let is_patch = node.get("path").written().is_some_and(|path| path.starts_with("/stringData"));
            for (key, value) in node.written_entries() {
                match key.written().unwrap_or_default() {
                    "apiVersion" | "kind" | "type" | "immutable" => {}
                    // kubectl keeps a copy of the whole object, data included, in an annotation.
                    "metadata" if is_secret => values(value.get("annotations"), found),
                    "secretGenerator" => value.items().for_each(|entry| values(entry.get("literals"), found)),
                    "value" if is_patch => values(value, found),
                    name if is_secret || is_password(name) || (is_key(name) && value.str().is_some()) => {
                        values(value, found)
                    }
                    _ => {}
                }
            }
        }
    }
}

/// Collects the scalars below `node`, wherever aliases lead, and leaves the keys readable.
fn values(node: Node<'_>, found: &mut Ranges) {
    match node.shape() {
        Shape::Absent => {}
        Shape::List => node.items().for_each(|item| values(item, found)),
        Shape::Map => {
            for (key, value) in node.written_entries() {
                // A wrong indent or a missing quote turns data into keys.
                let is_data =
                    key.written().is_some_and(|key| key.contains(['=', '@', ' '])) || value.written() == Some("");
                found.extend(key.range().filter(|_| is_data));
                values(value, found);
            }
        }
        _ => found.extend(node.range()),
    }
}

fn is_password(key: &str) -> bool {
    key.to_ascii_lowercase().ends_with("password") || key == "licenseToken"
}

fn is_key(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '-'], "");
    ["token", "apikey", "secretkey", "accesskey", "privatekey", "clientsecret"].iter().any(|end| name.ends_with(end))
        && !name.contains("serviceaccount")
}

fn may_break_secret(text: &str) -> bool {
    ["Secret", "secretGenerator", "stringData", "assword", "licenseToken"].iter().any(|word| text.contains(word))
}

fn may_hold_secret(text: &str) -> bool {
    may_break_secret(text) || ["oken", "OKEN", "Key", "key", "KEY", "secret"].iter().any(|word| text.contains(word))
}

fn names_secret_kind(text: &str) -> bool {
    let punctuation = [' ', '"', '\'', '\\', ':', '='];
    text.match_indices("Secret").any(|(at, _)| text[..at].trim_end_matches(punctuation).ends_with("kind"))
}
