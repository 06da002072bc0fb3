//! An object within a build, with the names that it has had, and the ways in which one is selected.

use std::sync::Arc;

use regex::Regex;

use super::origin::Origin;
use crate::syntax::{Node, Value};

/// The kinds that kustomize knows to have no namespace. It takes any other for namespaced, whatever a CRD says.
const CLUSTER_SCOPED: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration CustomResourceDefinition APIService \
    CertificateSigningRequest IngressClass RuntimeClass PodSecurityPolicy ClusterRole ClusterRoleBinding PriorityClass CSIDriver CSINode \
    StorageClass VolumeAttachment ComponentStatus Namespace Node PersistentVolume ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding";

/// Each part as it is written, and empty if it is not.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Id {
    pub(super) group: String,
    pub(super) version: String,
    pub(super) kind: String,
    pub(super) name: String,
    pub(super) namespace: String,
    pub(super) is_cluster_scoped: bool,
}

pub(super) fn text<'a>(node: Node<'a>, key: &str) -> &'a str {
    node.get(key).written().unwrap_or_default()
}

impl Id {
    pub(super) fn of(object: Node<'_>) -> Self {
        let (metadata, kind) = (object.get("metadata"), text(object, "kind"));
        let (group, version) = text(object, "apiVersion").rsplit_once('/').unwrap_or(("", text(object, "apiVersion")));
        let is_built_in = !group.contains('.') || group.ends_with(".k8s.io");
        let is_old_flow_control = group == "flowcontrol.apiserver.k8s.io" && version == "v1beta1";
        let namespace = if metadata.get("namespace").is_absent() { "" } else { text(metadata, "namespace") };
        Self {
            is_cluster_scoped: is_old_flow_control
                || (is_built_in && CLUSTER_SCOPED.split(' ').any(|known| known == kind)),
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
            name: text(metadata, "name").into(),
            namespace: namespace.into(),
        }
    }

    pub(super) fn effective_namespace(&self) -> &str {
        match self.namespace.as_str() {
            _ if self.is_cluster_scoped => "",
            "" => "default",
            name => name,
        }
    }

    /// What makes two objects the same.
    pub(super) fn key(&self) -> [&str; 5] {
        [&self.name, &self.kind, self.effective_namespace(), &self.group, &self.version]
    }

    /// Whether it is what a selector with no patterns asks for.
    pub(super) fn is_selected_by(&self, selector: Node<'_>) -> bool {
        let own = [
            ("group", &self.group),
            ("version", &self.version),
            ("kind", &self.kind),
            ("name", &self.name),
            ("namespace", &self.namespace),
        ];
        own.into_iter().all(|(key, own)| matches!(text(selector, key), wanted if wanted.is_empty() || wanted == own))
    }
}

#[derive(Clone)]
pub(super) struct Resource {
    pub(super) value: Value,
    pub(super) id: Arc<Id>,
    /// The oldest first.
    pub(super) earlier: Vec<Arc<Id>>,
    /// The prefixes and the suffixes that it has been given.
    pub(super) affixes: [Vec<Arc<str>>; 2],
    pub(super) needs_hash: bool,
    pub(super) origin: Option<Origin>,
}

impl Resource {
    pub(super) fn new(value: Value) -> Self {
        Self {
            id: Id::of(value.node()).into(),
            value,
            earlier: Vec::new(),
            affixes: Default::default(),
            needs_hash: false,
            origin: None,
        }
    }

    pub(super) fn node(&self) -> Node<'_> {
        self.value.node()
    }

    pub(super) fn label(&self) -> String {
        format!("{}/{}", self.id.kind, self.id.name)
    }

    /// The oldest first.
    pub(super) fn ids(&self) -> impl Iterator<Item = &Id> {
        self.earlier.iter().chain([&self.id]).map(|id| &**id)
    }

    /// For a change that may rename it, and after which it is still known by its old name.
    pub(super) fn rename(&mut self, value: Value) {
        self.earlier.push(Arc::clone(&self.id));
        self.replace(value);
    }

    pub(super) fn replace(&mut self, value: Value) {
        (self.id, self.value) = (Id::of(value.node()).into(), value);
    }

    /// By `labelSelector` and `annotationSelector`.
    pub(super) fn has_marks(&self, selector: Node<'_>) -> bool {
        let metadata = self.node().get("metadata");
        is_met(text(selector, "labelSelector"), metadata.get("labels"))
            && is_met(text(selector, "annotationSelector"), metadata.get("annotations"))
    }
}

/// A selector as `kubectl -l` takes it.
fn is_met(selector: &str, marks: Node<'_>) -> bool {
    let mut depth = 0;
    let ends_term = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    selector.split(ends_term).map(str::trim).filter(|term| !term.is_empty()).all(|term| {
        let operators = [("!=", false), ("==", true), ("=", true), (" notin", false), (" in ", true), (" in(", true)];
        match operators.into_iter().find_map(|(operator, wanted)| Some((term.split_once(operator)?, wanted))) {
            Some(((key, values), wanted)) => {
                let found = marks.get(key.trim()).written();
                values.split(',').any(|value| found == Some(value.trim_matches([' ', '(', ')']))) == wanted
            }
            None => marks.get(term.trim_start_matches('!')).is_missing() == term.starts_with('!'),
        }
    })
}

/// A whole text, as a regular expression. Most are plain names, which need none.
pub(super) struct Pattern<'a>(&'a str, Option<Regex>);

impl<'a> Pattern<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let is_plain = !text.contains(['*', '+', '?', '|', '(', '[', '\\', '^', '$']);
        Self(text, (!is_plain).then(|| Regex::new(&format!("^(?:{text})$")).ok()).flatten())
    }

    /// The one text that it matches, if it is a plain name.
    pub(super) fn only(&self) -> Option<&'a str> {
        (!self.0.is_empty() && self.1.is_none()).then_some(self.0)
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.0.is_empty() || self.0 == text || self.1.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

/// Those of some positions whose resources a patch's `target` selects.
pub(super) fn select(resources: &[Resource], among: Vec<usize>, target: Node<'_>) -> Vec<usize> {
    let [group, version, kind, name, namespace] =
        ["group", "version", "kind", "name", "namespace"].map(|key| Pattern::new(text(target, key)));
    let is_selected = |resource: &Resource| {
        let (id, ends) = (&resource.id, [resource.earlier.first().unwrap_or(&resource.id), &resource.id]);
        kind.matches(&id.kind)
            && ends.iter().any(|id| name.matches(&id.name))
            && ends.iter().any(|id| namespace.matches(id.effective_namespace()))
            && group.matches(&id.group)
            && version.matches(&id.version)
            && resource.has_marks(target)
    };
    among.into_iter().filter(|&at| is_selected(&resources[at])).collect()
}
