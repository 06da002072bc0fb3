//! Where a value was written, and how it got from there to where it is used.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::File;

/// Bytes of a file on disk.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) file: Arc<File>,
    start: u32,
    end: u32,
}

impl Span {
    pub(crate) fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn text(&self) -> &str {
        &self.file.text()[self.range()]
    }

    /// Whether any of it is text that no report may show.
    pub(crate) fn is_secret(&self) -> bool {
        self.file.is_secret(&self.range())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.source.path
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:?}", self.path().display(), self.range())
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range() == other.range() && self.path() == other.path()
    }
}

#[derive(Clone, Debug, Default)]
enum Spot {
    #[default]
    Nowhere,
    Flag(&'static str),
    Span(Span),
}

#[derive(Debug)]
struct Link {
    place: Place,
    role: String,
    next: Option<Arc<Link>>,
}

/// The text that a person must change to change a value. The default is no place at all: a built-in default.
///
/// Other lines that take part (the field that a patch set, the alias that leads to an anchor) hang on it as links,
/// and a finding lists them as related places by itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    spot: Spot,
    links: Option<Arc<Link>>,
    link_count: u8,
    assumed: bool,
}

/// More lines than this help no reader, and a value that passes through many hands must not grow without bound.
const MAX_LINKS: u8 = 16;

impl Place {
    pub(super) fn in_file(file: &Arc<File>, range: Range<usize>) -> Self {
        let text = file.text();
        let start = text.floor_char_boundary(range.start);
        let end = text.ceil_char_boundary(range.end).max(start);
        Self {
            spot: Spot::Span(Span { file: Arc::clone(file), start: start as u32, end: end as u32 }),
            ..Self::default()
        }
    }

    pub(crate) fn flag(name: &'static str) -> Self {
        Self { spot: Spot::Flag(name), ..Self::default() }
    }

    pub(crate) fn span(&self) -> Option<&Span> {
        if let Spot::Span(span) = &self.spot { Some(span) } else { None }
    }

    pub(crate) fn flag_name(&self) -> Option<&'static str> {
        if let Spot::Flag(name) = self.spot { Some(name) } else { None }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.span().map(Span::path)
    }

    /// Adds a line that takes part. `role` labels it in a report: "the field that this patch sets".
    #[must_use]
    pub(crate) fn via(mut self, place: Self, role: impl Into<String>) -> Self {
        self.assumed |= place.assumed;
        let weight = place.link_count + 1;
        if self.link_count + weight <= MAX_LINKS {
            self.links = Some(Arc::new(Link { place, role: role.into(), next: self.links.take() }));
            self.link_count += weight;
        }
        self
    }

    /// Every line that takes part, with its role.
    pub(crate) fn links(&self) -> Vec<(&Self, &str)> {
        let own = std::iter::successors(self.links.as_deref(), |link| link.next.as_deref());
        own.flat_map(|link| std::iter::once((&link.place, link.role.as_str())).chain(link.place.links())).collect()
    }

    /// Marks the value as one that is commonly overridden from outside the tree. A finding on it is at most a warning.
    #[must_use]
    pub(crate) fn assumed(self) -> Self {
        Self { assumed: true, ..self }
    }

    pub(crate) fn is_assumed(&self) -> bool {
        self.assumed
    }

    /// The same place with other bytes of its file.
    #[must_use]
    pub(crate) fn with_range(&self, range: Range<usize>) -> Self {
        let spot = self.span().map_or_else(|| self.spot.clone(), |span| Self::in_file(&span.file, range).spot);
        Self { spot, ..self.clone() }
    }

    /// The first occurrence of `text` within this place, if it is written there.
    pub(crate) fn narrow(&self, text: &str) -> Option<Self> {
        let span = self.span()?;
        let start = span.range().start + span.text().find(text)?;
        Some(self.with_range(start..start + text.len()))
    }
}

/// A known value, and where it was stated.
#[derive(Clone, Debug)]
pub(crate) struct Fact<T> {
    pub(crate) value: T,
    pub(crate) place: Place,
}

impl<T> Fact<T> {
    pub(crate) fn new(value: T, place: Place) -> Self {
        Self { value, place }
    }

    /// A value that nobody wrote.
    pub(crate) fn by_default(value: T) -> Self {
        Self { value, place: Place::default() }
    }

    pub(crate) fn is_default(&self) -> bool {
        matches!(self.place.spot, Spot::Nowhere)
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Fact<U> {
        Fact { value: convert(self.value), place: self.place }
    }
}
