//! Where a value or a piece of text came from. It is cheap to carry, and becomes a [`Place`] only on demand.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Text;
use crate::syntax::{self, File, Node, Place, Stitched};

/// Whose line it is. Where several lines make up one value, the highest is the one to change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// In a file that the user cannot change, such as a chart from a registry. No finding points there.
    #[default]
    Foreign,
    /// The name or namespace of a release, which is part of nearly every name.
    Release,
    Template,
    /// A chart's default value.
    Default,
    /// A value that the user gives.
    Given,
}

enum Source {
    File(Arc<File>),
    /// With the way from the bytes of its string to those of its file, once that is needed.
    Value(syntax::Value, OnceLock<Arc<File>>),
    Text(Arc<Text>),
    Several(Vec<Origin>),
}

/// A value that is computed from a computed value, and so on, forgets its origins past this depth.
const MAX_DEPTH: u8 = 24;
/// Origins share their parts, so a walk over them needs a bound.
const MAX_VISITS: usize = 100_000;

#[derive(Clone, Default)]
pub(crate) struct Origin {
    source: Option<Arc<Source>>,
    start: u32,
    end: u32,
    /// The text is a copy of the source's bytes from `start` on, so that a part of it has a narrower origin.
    is_verbatim: bool,
    rank: Rank,
    depth: u8,
}

impl Origin {
    fn whole(source: Source, rank: Rank, depth: u8) -> Self {
        Self { source: Some(Arc::new(source)), start: 0, end: u32::MAX, is_verbatim: true, rank, depth }
    }

    pub(crate) fn of_file(file: &Arc<File>, rank: Rank) -> Self {
        Self::whole(Source::File(Arc::clone(file)), rank, 0)
    }

    pub(crate) fn of_node(node: Node<'_>, rank: Rank) -> Self {
        Self::whole(Source::Value(node.to_value(), OnceLock::new()), rank, 0)
    }

    pub(super) fn of_text(text: &Arc<Text>) -> Self {
        let origins = || text.runs().iter().map(|run| &run.origin);
        let depth = origins().map(|origin| origin.depth).max().unwrap_or(0);
        match origins().max_by_key(|origin| origin.rank) {
            Some(highest) if depth < MAX_DEPTH => Self::whole(Source::Text(Arc::clone(text)), highest.rank, depth + 1),
            highest => highest.map(Self::computed).unwrap_or_default(),
        }
    }

    /// The origin of what is computed from all of these.
    pub(super) fn of_several(mut origins: Vec<Self>) -> Self {
        let depth = origins.iter().map(|origin| origin.depth).max().unwrap_or(0);
        let rank = origins.iter().map(Self::rank).max().unwrap_or_default();
        if origins.len() > 1 && depth < MAX_DEPTH {
            return Self::whole(Source::Several(origins), rank, depth + 1).computed();
        }
        origins.pop().map(|origin| origin.computed()).unwrap_or_default()
    }

    pub(crate) fn is_none(&self) -> bool {
        self.source.is_none()
    }

    pub(crate) fn rank(&self) -> Rank {
        self.rank
    }

    pub(super) fn is_verbatim(&self) -> bool {
        self.is_verbatim
    }

    pub(super) fn has_source_of(&self, other: &Self) -> bool {
        self.source.as_ref().zip(other.source.as_ref()).is_some_and(|(one, other)| Arc::ptr_eq(one, other))
    }

    /// The origin of these bytes of the text that has this origin.
    #[must_use]
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        if !self.is_verbatim {
            return self.clone();
        }
        let moved = |offset: usize| self.start.saturating_add(offset.try_into().unwrap_or(u32::MAX)).min(self.end);
        Self { start: moved(range.start), end: moved(range.end), ..self.clone() }
    }

    /// The origin of what is computed from the text that has this origin.
    #[must_use]
    pub(crate) fn computed(&self) -> Self {
        Self { is_verbatim: false, ..self.clone() }
    }

    #[must_use]
    pub(super) fn ranked(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }

    /// Every line that takes part, in the order of the text.
    pub(crate) fn places(&self) -> Vec<(Rank, Place)> {
        let mut found = Vec::new();
        let mut visits = MAX_VISITS;
        self.collect(&mut found, &mut visits);
        found
    }

    /// The line to change, unless all of them are foreign.
    pub(crate) fn place(&self) -> Option<Place> {
        self.places().into_iter().rev().max_by_key(|(rank, _)| *rank).map(|(_, place)| place)
    }

    fn collect(&self, found: &mut Vec<(Rank, Place)>, visits: &mut usize) {
        let Some(source) = self.source.as_deref().filter(|_| self.rank > Rank::Foreign && *visits > 0) else { return };
        *visits -= 1;
        let range = self.start as usize..self.end as usize;
        match source {
            Source::File(file) => found.push((self.rank, file.place(range))),
            Source::Value(value, aligned) => found.push((self.rank, within_value(value.node(), aligned, range))),
            Source::Text(text) => text.origins(range).for_each(|(_, origin)| origin.collect(found, visits)),
            Source::Several(origins) => origins.iter().for_each(|origin| origin.collect(found, visits)),
        }
    }
}

/// A string that holds YAML or a template has a place for each of its parts.
fn within_value(node: Node<'_>, aligned: &OnceLock<Arc<File>>, range: Range<usize>) -> Place {
    let has_parts = |text: &&str| (range.start > 0 || range.end < text.len()) && text.contains(['\n', '{']);
    let Some(text) = node.written().filter(has_parts) else { return node.place() };
    let file = aligned.get_or_init(|| {
        let mut stitched = Stitched::default();
        stitched.push_written(text, node.place());
        stitched.unparsed()
    });
    file.place(range.start.min(text.len())..range.end.min(text.len()))
}
