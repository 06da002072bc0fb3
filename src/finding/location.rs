//! A place as a report shows it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use crate::syntax::{Position, Source, Span};

/// A longer line is clipped around the place.
const LONGEST_EXCERPT: usize = 160;

#[derive(Clone, Debug)]
pub(crate) struct Location {
    /// Absolute.
    pub(crate) path: PathBuf,
    pub(crate) start: Position,
    /// Just past the last character.
    pub(crate) end: Position,
    pub(crate) label: String,
    pub(crate) excerpt: Excerpt,
    pub(crate) source: Arc<Source>,
    pub(crate) bytes: Range<usize>,
}

/// The first line of a place, clipped, with secrets blanked out.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub(crate) text: String,
    pub(crate) highlight: Range<usize>,
}

impl Location {
    pub(super) fn new(span: &Span, label: String) -> Self {
        let source = &span.file.source;
        let start = span.range().start;
        // A block scalar takes in the blank lines after it.
        let range = start..start + span.text().trim_end().len();
        let position = source.position(start);
        let excerpt = Excerpt::new(span, source.line(position.line), &range);
        let (path, end) = (source.path.clone(), source.position(range.end));
        Self { path, start: position, end, label, excerpt, source: Arc::clone(source), bytes: range }
    }

    pub(crate) fn key(&self) -> (&PathBuf, Position) {
        (&self.path, self.start)
    }
}

impl Excerpt {
    fn new(span: &Span, line: Range<usize>, range: &Range<usize>) -> Self {
        let text = span.file.text();
        let start = range.start.min(line.end);
        let from = if line.len() > LONGEST_EXCERPT {
            text.floor_char_boundary(start.saturating_sub(40)).max(line.start)
        } else {
            line.start
        };
        let to = text.floor_char_boundary(from + LONGEST_EXCERPT).min(line.end);
        let has_secret = span.file.is_secret(&(from..to));
        let is_secret = |at: usize| has_secret && span.file.is_secret(&(at..at + 1));
        let mut shown = String::from(if from > line.start { "…" } else { "" });
        let mut append = |part: Range<usize>| {
            for (offset, character) in text[part.clone()].char_indices() {
                let is_hidden = is_secret(part.start + offset) && !character.is_whitespace();
                shown.push(if is_hidden {
                    '*'
                } else if is_unprintable(character) && character != '\t' {
                    '\u{FFFD}'
                } else {
                    character
                });
            }
            shown.len()
        };
        let end = range.end.clamp(start, to);
        let highlight = append(from..start)..append(start..end);
        append(end..to);
        Self { text: shown + if to < line.end { "…" } else { "" }, highlight }
    }
}

/// What a terminal would act on, or what would reorder the line, instead of being shown.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
