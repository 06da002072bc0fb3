//! Whether an object exists, given that the tree is rarely all there is.

use super::inventory::{Lookup, MOST_ALTERNATIVES};
use crate::model::{Applied, Object, Scope};
use crate::syntax::Truth;

impl<'a> Scope<'a> {
    /// Whether the cluster gets this object, from the tree or from outside it. A namespace of `None` is any, or none.
    pub(crate) fn has_object(&self, kind: &'a str, namespace: Option<&'a str>, name: &'a str) -> Truth {
        Truth::from(self.facts.lists_object(kind, namespace, Some(name))) | self.inventory.has(kind, namespace, name)
    }

    /// Whether ACK or Crossplane makes a resource of the EKS API from an object of this kind.
    pub(crate) fn has_eks_resource(&self, kind: &'a str) -> bool {
        ["eks.services.k8s.aws", "eks.aws.upbound.io"]
            .into_iter()
            .any(|group| self.inventory.of_kind(group, kind).next().is_some())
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
            found.extend(self.inventory.called(kind, Some(name)).map(|(_, object)| object).take(MOST_ALTERNATIVES + 1));
        }
        (found.len() <= MOST_ALTERNATIVES).then_some(found)
    }

    /// The IngressClasses or StorageClasses that are marked as the default, or may be: the scope's own, else its neighbours'.
    pub(in crate::model) fn default_classes(&self, kind: &'a str) -> Vec<&'a Object> {
        let mut found: Vec<_> =
            self.inventory.look_up(Lookup::DefaultClass, default_kind, kind).take(MOST_ALTERNATIVES).collect();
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
