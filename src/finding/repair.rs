//! A repair: edits of byte ranges, all of which are made or none.

use std::ops::Range;
use std::sync::Arc;

use crate::syntax::{Place, Source, Span};

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    /// The text as it was read.
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
    pub(crate) replacement: String,
}

impl PartialEq for Edit {
    fn eq(&self, other: &Self) -> bool {
        (&self.range, &self.replacement, &self.source.path) == (&other.range, &other.replacement, &other.source.path)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Repair {
    /// What it does, as a command: "Pull from eu-west-2".
    pub(crate) title: String,
    /// It changes nothing but the fault.
    pub(crate) is_safe: bool,
    pub(crate) edits: Vec<Edit>,
}

impl Repair {
    pub(crate) fn safe(title: impl Into<String>) -> Self {
        Self { title: title.into(), is_safe: true, edits: Vec::new() }
    }

    /// One that changes behaviour, or that rests on something that the files do not show.
    pub(crate) fn risky(title: impl Into<String>) -> Self {
        Self { is_safe: false, ..Self::safe(title) }
    }

    /// Replaces `old` within a place. `None` if it is not written there, as when the value is computed.
    pub(crate) fn replace(self, place: &Place, old: &str, new: impl Into<String>) -> Option<Self> {
        let narrowed = place.narrow(old)?;
        let span = narrowed.span()?;
        Some(self.with(span, [(span.range(), new.into())]))
    }

    /// Puts quotes around a scalar that stands alone as `bare`. The edits do not hold the value, which may be a secret.
    pub(crate) fn quote(self, place: &Place, bare: &str) -> Option<Self> {
        let span = place.span().filter(|span| span.text() == bare)?;
        let Range { start, end } = span.range();
        Some(self.with(span, [start..start, end..end].map(|at| (at, "\"".to_owned()))))
    }

    /// Takes a key and its value, at the place of either, out of a YAML or JSON map.
    pub(crate) fn remove(self, place: &Place) -> Option<Self> {
        let span = place.span()?;
        Some(self.with(span, span.removal()?))
    }

    /// Moves an object, at the place of its name, above the object that holds `other`. Both must be in one file.
    pub(crate) fn move_above(self, name: &Place, other: &Place) -> Option<Self> {
        let span = name.span()?;
        Some(self.with(span, span.move_above(other.span()?)?))
    }

    fn with(mut self, span: &Span, replacements: impl IntoIterator<Item = (Range<usize>, String)>) -> Self {
        for (range, replacement) in replacements {
            let edit = Edit { source: Arc::clone(&span.file.source), range, replacement };
            // Aliases and variables lead from several fields to one place.
            if !self.edits.contains(&edit) {
                self.edits.push(edit);
            }
        }
        self
    }
}
