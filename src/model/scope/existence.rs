//! Whether an object exists, given that the tree is rarely all there is.

use std::collections::HashSet;

use super::neighbours::Lookup;
use crate::model::{Applied, Controller, Object, Scope};
use crate::syntax::Truth;

/// With more objects of one name than this, none is taken for the cluster's.
const MOST_ALTERNATIVES: usize = 32;

/// The charts that are installed and not rendered.
#[derive(Default)]
pub(in crate::model) struct Charts {
    namespaces: HashSet<String>,
    has_unknown_namespace: bool,
    /// One of them is in no table, so it may hold anything.
    has_unknown_chart: bool,
}

impl Charts {
    fn new(scopes: &[&Applied]) -> Self {
        let mut charts = Self::default();
        for release in scopes.iter().flat_map(|scope| &scope.releases).filter(|release| !release.rendered) {
            let is_known = release.chart.node().str().and_then(Controller::named).is_some() || release.is_in_table();
            charts.has_unknown_chart |= !is_known;
            match release.namespace.node().str().filter(|name| !name.is_empty()) {
                Some(namespace) => drop(charts.namespaces.insert(namespace.to_owned())),
                None => charts.has_unknown_namespace = true,
            }
        }
        charts
    }

    fn reach(&self, namespace: Option<&str>) -> bool {
        namespace.map_or(self.has_unknown_chart, |name| self.has_unknown_namespace || self.namespaces.contains(name))
    }
}

impl<'a> Scope<'a> {
    /// Whether something unread, or a chart that is not rendered, may make objects: in this namespace, or with `None` at all.
    pub(crate) fn has_unseen_objects(&self, namespace: Option<&str>) -> bool {
        self.neighbours.has_unread()
            || self
                .neighbours
                .0
                .iter()
                .any(|part| part.charts.get_or_init(|| Charts::new(&part.scopes)).reach(namespace))
    }

    /// Whether the cluster gets this object. A namespace of `None` is any, or none.
    pub(crate) fn has_object(&self, kind: &'a str, namespace: Option<&'a str>, name: &'a str) -> Truth {
        let is_made = match namespace {
            Some(_) => {
                self.applied.named(kind, namespace, name).next().is_some()
                    || [namespace, None]
                        .into_iter()
                        .any(|namespace| self.neighbours.named(kind, namespace, name).next().is_some())
            }
            None => self.neighbours.called(kind, Some(name)).next().is_some(),
        };
        if is_made || self.facts.lists_object(kind, namespace, Some(name)) {
            return Truth::Yes;
        }
        let mut nameless = self.neighbours.called(kind, None).enumerate();
        let might_be = |(count, (_, object)): (usize, (_, &Object))| {
            count >= MOST_ALTERNATIVES || !object.node().at("metadata.name").is(name).is_no()
        };
        if self.has_unseen_objects(namespace) || nameless.any(might_be) { Truth::Unknown } else { Truth::No }
    }

    /// Whether ACK or Crossplane makes a resource of the EKS API from an object of this kind.
    pub(crate) fn has_eks_resource(&self, kind: &'a str) -> bool {
        ["eks.services.k8s.aws", "eks.aws.upbound.io"]
            .into_iter()
            .any(|group| self.neighbours.of_kind(group, kind).next().is_some())
    }

    /// Whether a scope that a reference led to is known to go to this one's cluster.
    pub(crate) fn shares_cluster(&self, home: &Applied) -> bool {
        std::ptr::eq(home, self.applied) || !self.clusters.is_empty()
    }

    /// The objects outside any namespace that may be the one of this name: the scope's own, else its neighbours'.
    /// `None` if there are too many to compare.
    pub(crate) fn alternatives(&self, kind: &'a str, name: &'a str) -> Option<Vec<&'a Object>> {
        let mut found: Vec<_> = self.applied.called(kind, name).take(MOST_ALTERNATIVES + 1).collect();
        if found.is_empty() {
            found
                .extend(self.neighbours.called(kind, Some(name)).map(|(_, object)| object).take(MOST_ALTERNATIVES + 1));
        }
        (found.len() <= MOST_ALTERNATIVES).then_some(found)
    }

    /// The IngressClasses or StorageClasses that are marked as the default, or may be: the scope's own, else its neighbours'.
    pub(in crate::model) fn default_classes(&self, kind: &'a str) -> Vec<&'a Object> {
        let mut found: Vec<_> =
            self.neighbours.look_up(Lookup::DefaultClass, default_kind, kind).take(MOST_ALTERNATIVES).collect();
        let is_own = |(home, _): &(&Applied, _)| std::ptr::eq(*home, self.applied);
        if found.iter().any(is_own) {
            found.retain(is_own);
        }
        found.into_iter().map(|(_, class)| class).collect()
    }
}

fn default_kind(class: &Object) -> Option<&str> {
    let keys: &[&str] = match class.kind() {
        "IngressClass" => &["ingressclass.kubernetes.io/is-default-class"],
        "StorageClass" => {
            &["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"]
        }
        _ => &[],
    };
    keys.iter().any(|key| !class.annotations().get(key).is("true").is_no()).then(|| class.kind())
}
