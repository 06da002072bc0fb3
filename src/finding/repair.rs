//! A repair: edits of byte ranges, all of which are made or none.

use std::ops::Range;
use std::sync::Arc;

use crate::syntax::{Place, Source};

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    /// The text as it was read.
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
    pub(crate) replacement: String,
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
    pub(crate) fn replace(mut self, place: &Place, old: &str, new: impl Into<String>) -> Option<Self> {
        let narrowed = place.narrow(old)?;
        let span = narrowed.span()?;
        self.edits.push(Edit { source: Arc::clone(&span.file.source), range: span.range(), replacement: new.into() });
        Some(self)
    }
}
