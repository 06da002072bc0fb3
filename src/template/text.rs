//! A string whose pieces remember their origins.

use std::ops::Range;

use super::{Data, Origin, Value, format};
use crate::syntax::HOLE;

/// The bytes from `at` up to the next run.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) at: usize,
    pub(super) origin: Origin,
}

#[derive(Clone, Default)]
pub(crate) struct Text {
    string: String,
    /// With no runs, all of it has the origin of the value that holds it.
    runs: Vec<Run>,
    is_partial: bool,
    /// One of its holes is known not to be empty.
    has_filled_hole: bool,
    /// It is empty, and stands for what the user will give. It is false, as any empty string, and prints as a hole.
    pub(super) is_unfilled: bool,
    /// The real bytes, if they are not UTF-8.
    binary: Option<Box<[u8]>>,
}

impl From<String> for Text {
    fn from(string: String) -> Self {
        Self { is_partial: string.contains(HOLE), string, ..Self::default() }
    }
}

impl Text {
    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map(Self::from).unwrap_or_else(|error| Self {
            string: String::from_utf8_lossy(error.as_bytes()).into_owned(),
            binary: Some(error.into_bytes().into()),
            ..Self::default()
        })
    }

    /// Unknown, and not empty.
    pub(super) fn filled_hole() -> Self {
        Self { has_filled_hole: true, ..HOLE.to_string().into() }
    }

    /// Whether it is sure not to be empty. The blanks and punctuation around a hole may be no more certain than the hole.
    pub(super) fn has_content(&self) -> bool {
        self.has_filled_hole || self.string.contains(|character: char| character.is_alphanumeric() || !self.is_partial)
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.string
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.binary.as_deref().unwrap_or(self.string.as_bytes())
    }

    /// Whether some of it is unknown: a [`HOLE`], or a placeholder such as `${NAME}` that stands as it was written.
    pub(crate) fn is_partial(&self) -> bool {
        self.is_partial
    }

    pub(super) fn mark_partial(&mut self) {
        self.is_partial = true;
    }

    pub(super) fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Appends punctuation or padding, which counts to the piece before it.
    pub(super) fn push_str(&mut self, text: &str) {
        self.string.push_str(text);
    }

    pub(super) fn push_char(&mut self, character: char) {
        self.is_partial |= character == HOLE;
        self.string.push(character);
    }

    pub(super) fn pad(&mut self, blanks: usize) {
        self.string.extend(std::iter::repeat_n(' ', blanks));
    }

    /// What is appended from now on has this origin.
    pub(super) fn begin(&mut self, origin: Origin) {
        if !origin.is_none() {
            self.runs.push(Run { at: self.string.len(), origin });
        }
    }

    /// Appends text that is computed from `value`, such as its quoted form.
    pub(super) fn push_computed(&mut self, text: &str, value: &Value) {
        self.begin(value.whole_origin().computed());
        self.is_partial |= value.is_partial();
        self.has_filled_hole |= matches!(&value.data, Data::Text(own) if own.has_filled_hole);
        self.string.push_str(text);
    }

    /// Appends a value as Go's `%v` prints it.
    pub(super) fn push(&mut self, value: &Value) {
        match &value.data {
            Data::Text(text) => self.push_part(value, 0..text.string.len()),
            _ => format::plain(self, value),
        }
    }

    pub(super) fn push_between(&mut self, quote: &str, value: &Value) {
        self.push_str(quote);
        self.push(value);
        self.push_str(quote);
    }

    pub(super) fn joined<'v>(values: impl IntoIterator<Item = &'v Value>, separator: &str) -> Self {
        let mut text = Self::default();
        for (index, value) in values.into_iter().enumerate() {
            text.push_str(if index > 0 { separator } else { "" });
            text.push(value);
        }
        text
    }

    /// Appends some bytes of a string.
    pub(super) fn push_part(&mut self, value: &Value, range: Range<usize>) {
        let Data::Text(text) = &value.data else { return };
        if text.runs.is_empty() {
            self.begin(value.origin.part(range.clone()));
        }
        self.push_slice(text, range);
        if text.is_unfilled {
            self.push_char(HOLE);
        }
    }

    pub(super) fn push_slice(&mut self, text: &Self, range: Range<usize>) {
        let range = text.string.floor_char_boundary(range.start)..text.string.floor_char_boundary(range.end);
        let Some(part) = text.string.get(range.clone()) else { return };
        let base = self.string.len();
        let runs =
            text.origins(range.clone()).map(|(bytes, origin)| Run { at: base + bytes.start - range.start, origin });
        self.runs.extend(runs);
        self.is_partial |= text.is_partial && part.contains([HOLE, '$', '<', '%', '_', '@', '{', '(']);
        self.has_filled_hole |= text.has_filled_hole && part.contains(HOLE);
        self.string.push_str(part);
    }

    /// The pieces that lie in `range`, cut to it.
    pub(super) fn origins(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Origin)> {
        let end = range.end.min(self.string.len());
        let start = range.start.min(end);
        let from_start = self.runs.partition_point(|run| run.at < start);
        let begins_at_start = self.runs.get(from_start).is_some_and(|run| run.at == start);
        let first = if begins_at_start { from_start } else { from_start.saturating_sub(1) };
        let runs = self.runs.iter().enumerate().skip(first);
        runs.take_while(move |(_, run)| run.at < end || (run.at == end && start == end)).map(move |(index, run)| {
            let next = self.runs.get(index + 1).map_or(end, |next| next.at.min(end));
            let bytes = run.at.max(start)..next.max(start);
            (bytes.clone(), run.origin.part(bytes.start - run.at..bytes.end - run.at))
        })
    }

    /// Without the `<no value>` that Go prints for nil. Helm cuts it from all that it renders.
    #[must_use]
    pub(crate) fn without_no_value(self) -> Self {
        if !self.string.contains(format::NO_VALUE) {
            return self;
        }
        let mut cut = Self::default();
        let mut start = 0;
        for (at, found) in self.string.match_indices(format::NO_VALUE) {
            cut.push_slice(&self, start..at);
            start = at + found.len();
        }
        cut.push_slice(&self, start..self.string.len());
        cut
    }
}
