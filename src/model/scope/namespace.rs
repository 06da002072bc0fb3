//! What makes namespaces, and what needs them.

use std::collections::HashMap;

use crate::model::{Applied, Object, Relation, Scope, Slot, Sought, StepId};
use crate::syntax::{HOLE, Place, Truth, Value, could_be};

const BUILT_IN: [&str; 4] = ["default", "kube-system", "kube-public", "kube-node-lease"];

#[derive(Clone, Debug)]
pub(crate) struct NamespaceCreator {
    /// Unknown parts are masked.
    pub(crate) name: String,
    pub(crate) slot: Slot,
    pub(crate) place: Place,
    /// It only possibly exists.
    pub(crate) possible: bool,
}

/// An object or a release that is refused unless its namespace exists.
pub(crate) struct NamespaceUse<'a> {
    pub(crate) namespace: &'a str,
    pub(crate) slot: Slot,
    user: User<'a>,
}

enum User<'a> {
    Object(&'a Object),
    Release(&'a crate::model::Release),
    /// A curated package of EKS Anywhere, whose controller installs it in another namespace.
    Package(&'a Object),
    /// A release, and the other namespace that its record is kept in.
    Record(&'a crate::model::Release, &'a Value),
}

impl NamespaceUse<'_> {
    /// The line that names the namespace.
    pub(crate) fn place(&self) -> Place {
        match self.user {
            User::Object(object) => object.node().at("metadata.namespace").place(),
            User::Package(package) => package.spec().get("targetNamespace").place(),
            User::Release(release) => release.namespace.node().place().via(release.place.clone(), "the release"),
            User::Record(release, namespace) => namespace.node().place().via(release.place.clone(), "the release"),
        }
    }

    /// Whether something unread that might make the namespace is applied first. A release's own chart does not count.
    pub(crate) fn follows_unread(&self, applied: &Applied) -> bool {
        applied.unread_makers(self.namespace).any(|step| {
            if step == self.slot.step {
                matches!(self.user, User::Object(_))
            } else {
                applied.order.relation(step.at(0), self.slot) == Relation::Before
            }
        })
    }

    /// Whether Helm keeps its record of a release there.
    pub(crate) fn stores_release(&self) -> bool {
        matches!(self.user, User::Release(release) if release.is_stored) || matches!(self.user, User::Record(..))
    }

    pub(crate) fn label(&self) -> String {
        match self.user {
            User::Object(object) | User::Package(object) => object.label(),
            User::Release(release) | User::Record(release, _) => release.label.clone(),
        }
    }
}

/// How a scope makes one namespace.
#[derive(Debug, Default)]
pub(crate) struct Making {
    pub(crate) creators: Vec<NamespaceCreator>,
    /// The scope also has objects in it.
    pub(crate) is_used: bool,
    /// One of those comes before every creator.
    pub(crate) is_late: bool,
}

/// By masked name.
#[derive(Debug, Default)]
pub(crate) struct Made {
    pub(in crate::model) known: HashMap<String, Making>,
    pub(in crate::model) vague: Vec<NamespaceCreator>,
}

impl Applied {
    pub(in crate::model) fn made_namespaces(&self) -> &Made {
        self.indexes.namespaces.get_or_init(|| {
            let objects = self.all_of_kind("", "Namespace").filter_map(|object| {
                let name = object.node().at("metadata.name");
                Some(NamespaceCreator {
                    name: name.masked()?.into(),
                    slot: object.slot,
                    place: name.place(),
                    possible: object.possible,
                })
            });
            let mut made = Made::default();
            for creator in objects.chain(self.implicit_namespaces.iter().cloned()) {
                match creator.name.contains(HOLE) {
                    true => made.vague.push(creator),
                    false => made.known.entry(creator.name.clone()).or_default().creators.push(creator),
                }
            }
            let objects = self.objects.iter().map(|object| (object.namespace(), object.slot));
            let releases = self.releases.iter().map(|release| (release.namespace.node().str(), release.slot));
            for (namespace, slot) in objects.chain(releases) {
                if let Some(making) = namespace.and_then(|name| made.known.get_mut(name)) {
                    making.is_used = true;
                    making.is_late |= making
                        .creators
                        .iter()
                        .all(|creator| self.order.relation(creator.slot, slot) == Relation::After);
                }
            }
            made
        })
    }

    /// What is known to make this namespace here.
    pub(crate) fn namespace_creators(&self, name: &str) -> &[NamespaceCreator] {
        self.made_namespaces().known.get(name).map_or(&[], |making| &making.creators)
    }

    /// What makes a namespace here whose name is not known, and might be this one.
    pub(crate) fn vague_namespace_creators(&self, name: &str) -> impl Iterator<Item = &NamespaceCreator> {
        self.made_namespaces().vague.iter().filter(move |creator| !could_be(&creator.name, name).is_no())
    }
}

/// The namespaces that a scope needs.
#[derive(Clone, Copy)]
pub(crate) struct Namespaces<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Namespaces<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    /// Whether the namespace is there before anything of the tree is applied.
    pub(crate) fn has_namespace_already(self, name: &str) -> bool {
        let with_cluster = self.scope.clusters.iter().flat_map(|cluster| &cluster.namespaces);
        BUILT_IN.contains(&name)
            || self.scope.applied.given_namespaces.contains(name)
            || self.scope.facts.lists_namespace(name)
            || Truth::any(with_cluster.map(|made| could_be(made, name))) != Truth::No
    }

    /// Whether something unread might make the namespace in time.
    pub(crate) fn unread_may_serve(self, used: &NamespaceUse<'_>) -> bool {
        if !self.scope.inventory.doubts(Sought::Namespace(used.namespace)) {
            return false;
        }
        let order = &self.scope.applied.order;
        let is_in_time = |step: StepId| {
            if step == used.slot.step {
                return !used.stores_release();
            }
            order.unit_at(used.slot).condition.is_some() || order.relation(step.at(0), used.slot) != Relation::After
        };
        // Another scope has no order with this one, so it may well come first.
        let mut others = self.scope.inventory.scopes().filter(|other| !std::ptr::eq(*other, self.scope.applied));
        self.scope.applied.unread_makers(used.namespace).any(is_in_time)
            || others.any(|other| other.unread_makers(used.namespace).next().is_some())
    }

    /// The curated packages whose namespace is not there already. Their controller tries again, so no order matters.
    pub(crate) fn package_namespace_uses(self) -> impl Iterator<Item = NamespaceUse<'a>> {
        const GROUP: &str = "packages.eks.amazonaws.com";
        let creates =
            |(_, controller): (_, &Object)| controller.spec().get("createNamespace").bool_or(false) != Some(false);
        let packages = self.scope.applied.of_kind(GROUP, "Package");
        let packages =
            packages.filter(move |_| !self.scope.inventory.of_kind(GROUP, "PackageBundleController").any(creates));
        packages.filter_map(move |package| {
            let namespace = package.spec().get("targetNamespace").str().filter(|name| !name.is_empty())?;
            let used = NamespaceUse { namespace, slot: package.slot, user: User::Package(package) };
            (!self.has_namespace_already(namespace)).then_some(used)
        })
    }

    /// What needs a known namespace that is not there already, in the order of applying.
    pub(crate) fn namespace_uses(self) -> Vec<NamespaceUse<'a>> {
        let objects = self.scope.sent_objects().filter(|object| self.scope.is_namespaced(object) == Some(true));
        let objects = objects.filter_map(|object| {
            Some(NamespaceUse { namespace: object.namespace()?, slot: object.slot, user: User::Object(object) })
        });
        // The objects of a rendered release speak for themselves.
        let releases = self.scope.applied.releases.iter().filter(|release| release.is_stored || !release.rendered);
        let releases = releases.filter(|release| !release.possible).filter_map(|release| {
            let namespace = release.namespace.node().str().filter(|name| !name.is_empty())?;
            Some(NamespaceUse { namespace, slot: release.slot, user: User::Release(release) })
        });
        let records = self.scope.applied.releases.iter().filter_map(|release| {
            let namespace = release.stored_apart.as_ref().filter(|_| !release.possible)?;
            let name = namespace.node().str().filter(|name| !name.is_empty())?;
            Some(NamespaceUse { namespace: name, slot: release.slot, user: User::Record(release, namespace) })
        });
        let mut exists = HashMap::new();
        let mut uses: Vec<_> = objects.chain(releases).chain(records).collect();
        uses.retain(|used| {
            !*exists.entry(used.namespace).or_insert_with(|| self.has_namespace_already(used.namespace))
        });
        uses.sort_by_key(|used| used.slot);
        uses
    }
}
