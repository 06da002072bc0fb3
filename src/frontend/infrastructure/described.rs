//! The properties of an AWS resource, and which other resources their values come from.

use super::{Origin, Properties, Term};
use crate::syntax::Value;

#[derive(Clone)]
pub(in crate::frontend) struct Described {
    pub(in crate::frontend) value: Value,
    pub(in crate::frontend) links: Links,
}

/// It has the shape of the value that it goes with. A resource is a position in the deployment.
#[derive(Clone, Debug)]
pub(in crate::frontend) enum Links {
    None,
    /// It is an attribute of a resource that is not read, so it is not empty.
    Elsewhere,
    To(usize),
    /// It is made of attributes of these, and which part comes from which is not known.
    Among(Vec<usize>),
    Items(Vec<Links>),
    Fields(Vec<(String, Links)>),
}

impl Links {
    pub(super) fn field(&self, key: &str) -> &Self {
        match self {
            Self::Fields(fields) => fields.iter().find(|(own, _)| own == key).map_or(&Self::None, |(_, links)| links),
            Self::Among(_) => self,
            _ => &Self::None,
        }
    }

    pub(super) fn item(&self, at: usize) -> &Self {
        match self {
            Self::Items(items) => items.get(at).unwrap_or(&Self::None),
            Self::Among(_) => self,
            _ => &Self::None,
        }
    }

    /// All the resources, at any depth.
    pub(super) fn sources(&self) -> Vec<usize> {
        match self {
            Self::None | Self::Elsewhere => Vec::new(),
            Self::To(at) => vec![*at],
            Self::Among(sources) => sources.clone(),
            Self::Items(items) => items.iter().flat_map(Self::sources).collect(),
            Self::Fields(fields) => fields.iter().flat_map(|(_, links)| links.sources()).collect(),
        }
    }

    fn of(term: &Term) -> Self {
        match term {
            Term::Unknown(Origin::Resource(at), _) => Self::To(*at),
            Term::List(items, _) => Self::Items(items.iter().map(Self::of).collect()),
            Term::Map(entries, _) => {
                let field = |(key, value): &(Value, Term)| Some((key.node().written()?.to_owned(), Self::of(value)));
                Self::Fields(entries.iter().filter_map(field).collect())
            }
            _ => Self::None,
        }
    }
}

impl Described {
    pub(in crate::frontend) fn of(term: &Term) -> Self {
        Self { value: term.value(), links: Links::of(term) }
    }

    pub(super) fn properties(&self) -> Properties<'_> {
        Properties(self.value.node(), &self.links)
    }

    /// With one property set, or with `None` removed.
    #[must_use]
    pub(in crate::frontend) fn with(self, path: &[&str], value: Option<Value>) -> Self {
        Self { value: self.value.with(path, value), ..self }
    }

    /// Says that a property comes from these resources.
    #[must_use]
    pub(in crate::frontend) fn linked(mut self, key: &str, sources: Vec<usize>) -> Self {
        if let Links::Fields(fields) = &mut self.links {
            fields.insert(0, (key.to_owned(), Links::Among(sources)));
        }
        self
    }
}
