//! Taking secrets out of a message, whichever rule wrote it and however it quotes them.

use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::names::looks_like_name;
use super::{masked, text, unquoted};
use crate::syntax::{File, Span};

/// A shorter secret is taken out only where it stands in quotes, since it may be a word of the message's own.
pub(super) const SHORTEST_BARE: usize = 6;
/// A shorter quote may be part of a secret by chance.
const SHORTEST_PART: usize = 4;
/// A place such as a whole Secret has many secrets, and a message quotes few. The file's [`Search`] has the rest.
const MOST_AT_PLACE: usize = 32;

/// `message` without the secrets that its own text shows, nor those of the places that it is about and of their files.
pub(crate) fn redact<'s>(message: &str, about: impl IntoIterator<Item = &'s Span>) -> String {
    // In a sentence, a colon joins no value to its name.
    let mut hidden: Vec<_> = text::find(message).into_iter().filter(|at| at.key.is_none()).map(|at| at.range).collect();
    let quotes = quotes(message);
    let mut searched: Vec<&Arc<File>> = Vec::new();
    for span in about {
        for secret in span.secrets().take(MOST_AT_PLACE) {
            let is_part = |quote: &str| quote == secret || (quote.len() >= SHORTEST_PART && secret.contains(quote));
            hidden.extend(quotes.iter().filter(|&quote| is_part(unquoted(&message[quote.clone()]))).cloned());
            hidden.extend(occurrences(message, secret));
        }
        // A front end may conceal a whole file, such as a plan, of which a message can quote what is harmless.
        let concealed = span.file.source.concealed_within(span.range());
        for secret in concealed.into_iter().take(MOST_AT_PLACE).filter_map(|range| span.file.text().get(range)) {
            let secret = unquoted(secret);
            hidden.extend(quotes.iter().filter(|&quote| unquoted(&message[quote.clone()]) == secret).cloned());
            hidden.extend(occurrences(message, secret));
        }
        if !searched.last().is_some_and(|last| Arc::ptr_eq(last, &span.file)) {
            searched.push(&span.file);
            hidden.extend(Search::of(&span.file).find(message));
        }
    }
    masked(message, hidden.into_iter())
}

fn occurrences(message: &str, secret: &str) -> Vec<Range<usize>> {
    if !(SHORTEST_BARE..=message.len()).contains(&secret.len()) {
        return Vec::new();
    }
    message.match_indices(secret).map(|(at, _)| at..at + secret.len()).collect()
}

/// What stands between backticks, or between double quotes.
fn quotes(message: &str) -> Vec<Range<usize>> {
    let between = |mark| {
        let marks: Vec<_> = message.match_indices(mark).map(|(at, _)| at).collect();
        marks.as_chunks().0.iter().map(|&[open, close]| open + 1..close).collect::<Vec<_>>()
    };
    ['`', '"'].into_iter().flat_map(between).collect()
}

/// Finds those secrets of a file that nothing else would be mistaken for.
#[derive(Debug)]
pub(super) struct Search {
    /// `None` if there are none.
    values: Option<AhoCorasick>,
    /// By the value's position: the file also has it where it is no secret, as a name may be.
    is_public: Vec<bool>,
}

impl Search {
    fn of(file: &Arc<File>) -> &Self {
        const LONGEST: usize = 256;
        const MOST: usize = 4096;
        let (secrets, text) = (file.own_secrets(), file.text());
        secrets.search.get_or_init(|| {
            let values = secrets.ranges.within(0..text.len()).map(|range| unquoted(&text[range]));
            let values =
                values.filter(|value| (SHORTEST_BARE..=LONGEST).contains(&value.len()) && !looks_like_name(value));
            let values: Vec<_> = values.take(MOST).collect();
            let mut is_public = vec![false; values.len()];
            let values = (!values.is_empty()).then(|| AhoCorasick::new(values).ok()).flatten();
            for found in values.iter().flat_map(|values| values.find_iter(text)) {
                is_public[found.pattern()] |= !secrets.ranges.overlaps(&found.range());
            }
            Self { values, is_public }
        })
    }

    fn find(&self, message: &str) -> Vec<Range<usize>> {
        let found = self.values.iter().flat_map(|values| values.find_iter(message));
        found.filter(|found| !self.is_public[found.pattern()]).map(|found| found.range()).collect()
    }
}
