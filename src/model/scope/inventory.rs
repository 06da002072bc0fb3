//! All that might be in a cluster, for questions that one scope cannot settle. It answers yes, no or unknown.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::OnceLock;

use super::doubts::{Doubts, Sought};
use super::namespace::Making;
use crate::model::kubernetes::replicas::AUTOSCALERS;
use crate::model::{Applied, Object, Role};
use crate::syntax::{Truth, could_be};

/// With more objects of one name than this, none is taken for the cluster's.
pub(in crate::model) const MOST_ALTERNATIVES: usize = 32;

/// An object, and the scope that applies it.
pub(crate) type Found<'a> = (&'a Applied, &'a Object);

/// Positions of scope and object, by the hash of a key. It borrows nothing, so that scopes of any lifetime can share it.
type Index = OnceLock<HashMap<u64, Vec<(u32, u32)>>>;

/// Some scopes, with indexes that are built when they are first asked for.
#[derive(Default)]
pub(crate) struct Stock<'a> {
    pub(in crate::model) scopes: Vec<&'a Applied>,
    doubts: OnceLock<Doubts>,
    pub(in crate::model) catalogue: crate::model::references::Catalogue,
    hasher: RandomState,
    by_identity: Index,
    by_kind: Index,
    definitions: Index,
    autoscalers: Index,
    namespaces: OnceLock<Namespaces>,
    by_name: Index,
    lookups: [Index; 3],
    /// The positions of the scopes that make each IAM role.
    roles: OnceLock<HashMap<String, Vec<usize>>>,
    /// The positions of the scopes that install a known controller.
    pub(in crate::model) installing: OnceLock<Vec<usize>>,
    pub(in crate::model) pod_labels: OnceLock<crate::model::kubernetes::service::PodLabels>,
}

/// An index whose key is the business of the one place that asks for it.
#[derive(Clone, Copy)]
pub(in crate::model) enum Lookup {
    DefaultClass,
    GroupMember,
    VolumeClass,
}

#[derive(Default)]
struct Namespaces {
    /// The positions of the scopes that make each.
    known: HashMap<String, Vec<usize>>,
    vague: BTreeSet<String>,
}

impl<'a> Stock<'a> {
    pub(crate) fn new(scopes: impl IntoIterator<Item = &'a Applied>) -> Self {
        Self { scopes: scopes.into_iter().collect(), ..Self::default() }
    }

    fn find<K: Hash + Eq>(
        &'a self,
        index: &'a Index,
        key: fn(&'a Object) -> Option<K>,
        wanted: K,
    ) -> impl Iterator<Item = Found<'a>> {
        let index = index.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for (home, scope) in (0..).zip(&self.scopes) {
                for (position, key) in
                    (0..).zip(&scope.objects).filter_map(|(position, object)| Some((position, key(object)?)))
                {
                    index.entry(self.hasher.hash_one(key)).or_default().push((home, position));
                }
            }
            index
        });
        let found = index.get(&self.hasher.hash_one(&wanted)).into_iter().flatten().map(|&(home, position)| {
            let scope = self.scopes[home as usize];
            (scope, &scope.objects[position as usize])
        });
        found.filter(move |(_, object)| key(object).as_ref() == Some(&wanted))
    }

    fn role_makers(&self, role: &str) -> &[usize] {
        let index = self.roles.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for (home, scope) in self.scopes.iter().enumerate() {
                scope.trusts.0.keys().for_each(|role| index.entry(role.clone()).or_default().push(home));
            }
            index
        });
        index.get(&role.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    fn namespaces(&self) -> &Namespaces {
        self.namespaces.get_or_init(|| {
            let mut all = Namespaces::default();
            for (home, made) in self.scopes.iter().map(|scope| scope.made_namespaces()).enumerate() {
                made.known.keys().for_each(|name| all.known.entry(name.clone()).or_default().push(home));
                all.vague.extend(made.vague.iter().map(|creator| creator.name.clone()));
            }
            all
        })
    }
}

/// All that might share a scope's cluster, itself included: the scopes of its own site, and those beyond it.
/// Objects that only possibly exist are among the answers.
#[derive(Clone, Copy)]
pub(crate) struct Inventory<'a>(pub(in crate::model) [&'a Stock<'a>; 2]);

impl<'a> Inventory<'a> {
    pub(crate) fn new(own: &'a Stock<'a>, beyond: &'a Stock<'a>) -> Self {
        Self([own, beyond])
    }

    pub(crate) fn scopes(self) -> impl Iterator<Item = &'a Applied> {
        self.0.into_iter().flat_map(|part| part.scopes.iter().copied())
    }

    /// Whether a scope is of the same site.
    pub(crate) fn is_in_site(self, scope: &Applied) -> bool {
        self.0[0].scopes.iter().any(|own| std::ptr::eq(*own, scope))
    }

    /// Whether something unread, or a chart that is not rendered, might make it.
    pub(crate) fn doubts(self, sought: Sought<'_>) -> bool {
        self.0.iter().any(|part| part.doubts.get_or_init(|| Doubts::of(part.scopes.iter().copied())).reach(sought))
    }

    /// Whether the tree gives the cluster this object. A namespace of `None` is any, or none.
    pub(crate) fn has(self, kind: &'a str, namespace: Option<&'a str>, name: &'a str) -> Truth {
        let is_made = match namespace {
            // One that states no namespace may be applied to any.
            Some(_) => [namespace, None].into_iter().any(|own| self.named(kind, own, name).next().is_some()),
            None => self.called(kind, Some(name)).next().is_some(),
        };
        if is_made {
            return Truth::Yes;
        }
        let mut nameless = self.called(kind, None).enumerate();
        let might_be = |(count, (_, object)): (usize, Found<'_>)| {
            count >= MOST_ALTERNATIVES || !object.node().at("metadata.name").is(name).is_no()
        };
        if self.doubts(Sought::within(namespace)) || nameless.any(might_be) { Truth::Unknown } else { Truth::No }
    }

    pub(crate) fn named(
        self,
        kind: &'a str,
        namespace: Option<&'a str>,
        name: &'a str,
    ) -> impl Iterator<Item = Found<'a>> {
        let identity = |object: &'a Object| Some((object.kind(), object.namespace(), object.name()?));
        self.0.into_iter().flat_map(move |part| part.find(&part.by_identity, identity, (kind, namespace, name)))
    }

    /// The objects of this kind and name in any namespace. A name of `None` finds those whose name is not known.
    pub(crate) fn called(self, kind: &'a str, name: Option<&'a str>) -> impl Iterator<Item = Found<'a>> {
        let key = |object: &'a Object| Some((object.kind(), object.name()));
        self.0.into_iter().flat_map(move |part| part.find(&part.by_name, key, (kind, name)))
    }

    pub(in crate::model) fn look_up<K: Hash + Eq + Copy>(
        self,
        lookup: Lookup,
        key: fn(&'a Object) -> Option<K>,
        wanted: K,
    ) -> impl Iterator<Item = Found<'a>> {
        self.0.into_iter().flat_map(move |part| part.find(&part.lookups[lookup as usize], key, wanted))
    }

    pub(crate) fn of_kind(self, group: &'a str, kind: &'a str) -> impl Iterator<Item = Found<'a>> {
        self.0.into_iter().flat_map(move |part| {
            part.find(&part.by_kind, |object| Some((object.group(), object.kind())), (group, kind))
        })
    }

    /// The CRDs that define a kind.
    pub(crate) fn definitions(self, group: &'a str, kind: &'a str) -> impl Iterator<Item = Found<'a>> {
        let defined = |object: &'a Object| {
            let spec = object.is("apiextensions.k8s.io", "CustomResourceDefinition").then(|| object.spec())?;
            spec.get("group").str().zip(spec.at("names.kind").str())
        };
        self.0.into_iter().flat_map(move |part| part.find(&part.definitions, defined, (group, kind)))
    }

    /// The autoscalers whose target has this name.
    pub(in crate::model) fn autoscalers_of(self, name: &'a str) -> impl Iterator<Item = Found<'a>> {
        let target = |object: &'a Object| {
            AUTOSCALERS
                .contains(&(object.group(), object.kind()))
                .then(|| object.spec().at("scaleTargetRef.name").str())?
        };
        self.0.into_iter().flat_map(move |part| part.find(&part.autoscalers, target, name))
    }

    /// The roles of this name.
    pub(in crate::model) fn trusts(self, role: &str) -> impl Iterator<Item = &'a Role> {
        self.0.into_iter().flat_map(move |part| {
            part.role_makers(role).iter().flat_map(move |&home| part.scopes[home].trusts.of(role))
        })
    }

    /// The scopes that are known to make a namespace, and how.
    pub(crate) fn making(self, namespace: &'a str) -> impl Iterator<Item = (&'a Applied, &'a Making)> {
        let homes = self.0.into_iter().flat_map(move |part| {
            part.namespaces().known.get(namespace).into_iter().flatten().map(|&home| part.scopes[home])
        });
        homes.filter_map(move |home| Some((home, home.made_namespaces().known.get(namespace)?)))
    }

    /// Whether a namespace whose name is not known might be this one.
    pub(crate) fn might_make(self, namespace: &str) -> bool {
        self.0.iter().flat_map(|part| &part.namespaces().vague).any(|name| !could_be(name, namespace).is_no())
    }

    /// The names of the namespaces that are known to be made.
    pub(crate) fn made_namespaces(self) -> impl Iterator<Item = &'a str> {
        self.0.into_iter().flat_map(|part| part.namespaces().known.keys().map(String::as_str))
    }
}
