//! The bytes of a file that no report may show.

use std::ops::Range;
use std::sync::Arc;

use super::tree::Kind;
use super::{Dialect, File, Node, Shape};

impl File {
    /// Sorted, and disjoint.
    pub(crate) fn secrets(self: &Arc<Self>) -> &[Range<usize>] {
        self.secrets.get_or_init(|| {
            let mut found = self.source.concealed();
            let broken = self.faults.iter().map(|fault| fault.document.clone());
            found.extend(broken.filter(|document| self.text().get(document.clone()).is_some_and(may_hold_secret)));
            if may_hold_secret(self.text()) {
                (0..self.tree.len()).for_each(|index| self.secrets_of(index, &mut found));
            }
            found.sort_by_key(|range| range.start);
            found.dedup_by(|next, kept| {
                let overlaps = next.start <= kept.end;
                if overlaps {
                    kept.end = kept.end.max(next.end);
                }
                overlaps
            });
            found
        })
    }

    fn secrets_of(self: &Arc<Self>, index: u32, found: &mut Vec<Range<usize>>) {
        let node = Node::parsed(self, index, Dialect::Kustomize);
        let raw = self.tree.raw(index);
        if raw.is_scalar() {
            // A manifest inside a string.
            if node.written().is_some_and(names_secret_kind) {
                found.push(raw.range());
            }
        } else if raw.kind == Kind::Map {
            let is_secret = node.get("kind").written() == Some("Secret");
            for (key, value) in node.written_entries() {
                match key.written().unwrap_or_default() {
                    "apiVersion" | "kind" | "type" | "immutable" => {}
                    // kubectl keeps a copy of the whole object, data included, in an annotation.
                    "metadata" if is_secret => values(value.get("annotations"), found),
                    "secretGenerator" => value.items().for_each(|entry| values(entry.get("literals"), found)),
                    name if is_secret || is_password(name) => values(value, found),
                    _ => {}
                }
            }
        }
    }
}

/// Collects the scalars below `node`, wherever aliases lead, and leaves the keys readable.
fn values(node: Node<'_>, found: &mut Vec<Range<usize>>) {
    match node.shape() {
        Shape::Absent => {}
        Shape::List => node.items().for_each(|item| values(item, found)),
        Shape::Map => node.written_entries().for_each(|(_, value)| values(value, found)),
        _ => found.extend(node.range()),
    }
}

fn is_password(key: &str) -> bool {
    key.to_ascii_lowercase().ends_with("password") || key == "licenseToken"
}

fn may_hold_secret(text: &str) -> bool {
    ["Secret", "secretGenerator", "stringData", "assword", "licenseToken"].iter().any(|word| text.contains(word))
}

fn names_secret_kind(text: &str) -> bool {
    let punctuation = [' ', '"', '\'', '\\', ':', '='];
    text.match_indices("Secret").any(|(at, _)| text[..at].trim_end_matches(punctuation).ends_with("kind"))
}
