//! The AWS resources of a deployment, by their kind and by what they refer to.

use std::collections::HashMap;

use super::{Kind, Payload, Properties, Resource};

pub(super) struct Catalogue<'a> {
    resources: &'a [Resource],
    by_kind: HashMap<Kind, Vec<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) position: usize,
    pub(super) resource: &'a Resource,
    pub(super) properties: Properties<'a>,
}

/// The resources of one kind, by the resource that a property of theirs names.
pub(super) struct Referrers<'a> {
    by_target: HashMap<usize, Vec<Entry<'a>>>,
    /// Those that may name any.
    pub(super) loose: Vec<Entry<'a>>,
}

impl<'a> Entry<'a> {
    pub(super) fn at(self, path: &str) -> Properties<'a> {
        self.properties.at(path)
    }
}

impl<'a> Referrers<'a> {
    pub(super) fn of(&self, target: usize) -> &[Entry<'a>] {
        self.by_target.get(&target).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Catalogue<'a> {
    pub(super) fn new(resources: &'a [Resource]) -> Self {
        let mut by_kind: HashMap<_, Vec<_>> = HashMap::new();
        for (position, resource) in resources.iter().enumerate() {
            if let Payload::Aws(kind, _) = resource.payload {
                by_kind.entry(kind).or_default().push(position);
            }
        }
        Self { resources, by_kind }
    }

    /// The resource at a position, if it is of this kind.
    pub(super) fn get(&self, position: usize, wanted: Kind) -> Option<Entry<'a>> {
        let resource = self.resources.get(position)?;
        let Payload::Aws(kind, described) = &resource.payload else { return None };
        (*kind == wanted).then(|| Entry { position, resource, properties: described.properties() })
    }

    pub(super) fn all(&self, kind: Kind) -> impl Iterator<Item = Entry<'a>> {
        self.by_kind.get(&kind).into_iter().flatten().filter_map(move |&position| self.get(position, kind))
    }

    /// The resource that a value is an attribute of, if it is of this kind.
    pub(super) fn source(&self, value: Properties<'_>, kind: Kind) -> Option<Entry<'a>> {
        self.get(value.source()?, kind)
    }

    /// Those of this kind that any part of a value comes from.
    pub(super) fn sources(&self, value: Properties<'_>, kind: Kind) -> impl Iterator<Item = Entry<'a>> + use<'_, 'a> {
        value.1.sources().into_iter().filter_map(move |position| self.get(position, kind))
    }

    /// Indexes the resources of `kind` by the ones of kind `target` that they name at `path`.
    pub(super) fn referrers(&self, kind: Kind, path: &str, target: Kind) -> Referrers<'a> {
        let mut referrers = Referrers { by_target: HashMap::new(), loose: Vec::new() };
        for entry in self.all(kind).filter(|entry| !entry.at(path).is_unset()) {
            let targets: Vec<_> = self.sources(entry.at(path), target).collect();
            if targets.is_empty() {
                referrers.loose.push(entry);
            }
            for target in targets {
                referrers.by_target.entry(target.position).or_default().push(entry);
            }
        }
        referrers
    }
}
