//! What no output may show.
//!
//! [`Screened`] tells the secrets of a value by where they stand, and `text` those of any text by how they are written.
//! A file's secrets are what both find in it, and what front ends add. An excerpt asks [`File::is_secret`], a message
//! goes through [`redact`], and a built value is shown by [`Screened::to_json`].

mod names;
mod ranges;
mod redact;
mod screened;
mod text;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(super) use ranges::Ranges;
pub(crate) use redact::redact;
pub(crate) use screened::Screened;

use super::{Dialect, File, Node, Span};
use screened::{Screen, names_secret_kind};

/// Stands for a secret of any length.
pub(crate) const MASK: &str = "********";

/// What a file's own text shows to be secret.
#[derive(Debug, Default)]
pub(super) struct Secrets {
    ranges: Ranges,
    /// Finds their values in a message.
    search: OnceLock<redact::Search>,
}

impl Node<'_> {
    /// Keeps the lines that its scalars come from out of every report, wherever a patch or a variable has them.
    pub(crate) fn conceal(self) {
        self.items().chain(self.entries().map(|(_, value)| value)).for_each(Self::conceal);
        let (Some(text), place) = (self.written().map(Into::into).or_else(|| self.scalar()), self.place()) else {
            return;
        };
        let parts = place.links().into_iter().filter_map(|(link, _)| link.span());
        let parts = parts.filter(|part| text.contains(part.text().trim_matches(['"', '\''])));
        place.span().into_iter().chain(parts).for_each(|span| span.file.source.conceal(span.range()));
    }
}

impl Screened<'_> {
    /// Keeps the lines that its secrets come from out of every report, though their own files may not show them as such.
    pub(crate) fn conceal(self) {
        self.scalars(&mut |scalar| {
            if scalar.is_secret() {
                scalar.node.conceal();
            }
        });
    }
}

impl Span {
    /// Each line of what a front end has concealed inside it. A file that is concealed as a whole, such as a plan,
    /// says nothing of any one value.
    fn concealed_lines(&self) -> impl Iterator<Item = &str> {
        let own = self.range();
        let ranges = self.file.source.concealed_within(own.clone()).into_iter();
        let inside = ranges.filter(move |range| own.start <= range.start && range.end <= own.end);
        let lines = inside.filter_map(|range| self.file.text().get(range)).flat_map(str::lines);
        lines.map(unquoted).filter(|line| line.contains(char::is_alphanumeric))
    }

    /// The text of each secret of its file that it overlaps, as far as it does so.
    fn secrets(&self) -> impl Iterator<Item = &str> {
        const MARGIN: usize = 200;
        let (text, own) = (self.file.text(), self.range());
        let from = text.floor_char_boundary(own.start.saturating_sub(MARGIN));
        let to = text.ceil_char_boundary(own.end + MARGIN);
        let ranges = self.file.own_secrets().ranges.within(own.start..own.end.max(own.start + 1));
        ranges.map(move |range| unquoted(&text[range.start.max(from)..range.end.min(to)]))
    }
}

impl File {
    /// Whether any of these bytes is secret.
    pub(crate) fn is_secret(self: &Arc<Self>, range: &Range<usize>) -> bool {
        self.own_secrets().ranges.overlaps(range) || self.source.is_concealed(range)
    }

    /// Those that its own text shows to be secret.
    pub(crate) fn secrets(self: &Arc<Self>) -> Vec<Range<usize>> {
        self.own_secrets().ranges.within(0..self.text().len()).collect()
    }

    fn own_secrets(self: &Arc<Self>) -> &Secrets {
        self.secrets.get_or_init(|| Secrets { ranges: self.find_secrets(Screen::OPEN), search: OnceLock::new() })
    }

    fn find_secrets(self: &Arc<Self>, screen: Screen) -> Ranges {
        let mut found = Ranges::default();
        let written = text::find(self.text());
        // Where a key was parsed, its place in the tree says more than its text does.
        let mut loose_keys: HashSet<_> = written.iter().filter_map(|secret| secret.key).collect();
        for document in self.documents(Dialect::Kustomize) {
            screen.over(document).scalars(&mut |scalar| {
                let Some(range) = scalar.node.range() else { return };
                if !loose_keys.is_empty() && !scalar.node.written().unwrap_or_default().contains(':') {
                    // The key begins here, or after a quote.
                    loose_keys.remove(&range.start);
                    loose_keys.remove(&(range.start + 1));
                }
                match scalar.holds_secret() {
                    Some(screen) => found.extend(self.embedded_secrets(scalar.node, screen).unwrap_or(vec![range])),
                    None => found.extend(scalar.is_secret().then_some(range)),
                }
            });
        }
        let written = written.into_iter().filter(|secret| secret.key.is_none_or(|key| loose_keys.contains(&key)));
        found.extend(written.map(|secret| secret.range));
        self.broken_secrets(&mut found);
        found
    }

    /// The secrets of a manifest inside a string. `None` if they cannot be told from the rest.
    fn embedded_secrets(&self, string: Node<'_>, screen: Screen) -> Option<Vec<Range<usize>>> {
        // Strings in strings could nest without end.
        let inner = self.pieces.is_none().then(|| string.embedded())??;
        let secrets = inner.faults.is_empty().then(|| inner.find_secrets(screen))?;
        secrets.within(0..inner.text().len()).map(|secret| inner.place(secret).span().map(Span::range)).collect()
    }

    /// A document that does not parse has no tree to go by, and what a stray `---` cuts off a Secret has no kind.
    fn broken_secrets(&self, found: &mut Ranges) {
        let broken = self.faults.iter().map(|fault| fault.document.clone());
        found.extend(broken.filter(|document| self.text().get(document.clone()).is_some_and(may_break_secret)));
        let (mut start, mut is_in_secret) = (0, false);
        for part in self.text().split("\n---") {
            let end = (start + part.len() + "\n---".len()).min(self.text().len());
            if part.contains("kind") {
                is_in_secret = names_secret_kind(part);
            } else if is_in_secret {
                found.extend(std::iter::once(start..end));
            }
            start = end;
        }
    }
}

/// A slip can put a secret anywhere in its document.
fn may_break_secret(document: &str) -> bool {
    let is_of_secret = |word| ["Secret", "secretGenerator", "stringData"].iter().any(|own| names::is_slip(word, own));
    let mut words =
        document.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.starts_with("secret") || word.len() > 7);
    names_secret_kind(document) || words.any(is_of_secret) || text::names_secret(document)
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// `text` with [`MASK`] for each of these parts.
fn masked(text: &str, parts: impl Iterator<Item = Range<usize>>) -> String {
    let mut ranges = Ranges::default();
    ranges.extend(parts);
    let mut parts: Vec<_> = ranges.within(0..text.len()).collect();
    let (mut shown, mut copied) = (String::new(), 0);
    while let Some(part) = parts.pop() {
        shown.extend([&text[copied..part.start], MASK]);
        copied = part.end;
    }
    shown + &text[copied..]
}
