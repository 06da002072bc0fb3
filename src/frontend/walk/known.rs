//! The objects that a controller's object can refer to: sources, and what holds values.

use std::collections::HashMap;

use crate::syntax::{Node, Value};

/// An object's kind, namespace and name.
pub(in crate::frontend) type Identity = [String; 3];

pub(in crate::frontend) fn identity(object: Node<'_>) -> Identity {
    ["kind", "metadata.namespace", "metadata.name"].map(|path| object.at(path).written().unwrap_or_default().to_owned())
}

#[derive(Default)]
pub(in crate::frontend) struct Known(HashMap<Identity, Value>);

impl Known {
    pub(super) fn note(&mut self, object: &Value) {
        let node = object.node();
        let kind = node.get("kind").written().unwrap_or_default();
        let is_controller = kind == "Deployment" && node.at("metadata.name").written() == Some("helm-controller");
        if kind == "ArtifactGenerator" {
            let [_, namespace, _] = identity(node);
            for artifact in node.at("spec.artifacts").items() {
                let name = artifact.get("name").written().unwrap_or_default();
                self.0.insert(["ExternalArtifact".to_owned(), namespace.clone(), name.to_owned()], artifact.to_value());
            }
        } else if matches!(kind, "ConfigMap" | "Secret" | "HelmChart") || kind.ends_with("Repository") || is_controller
        {
            self.0.insert(identity(node), object.clone());
        }
    }

    pub(in crate::frontend) fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<Value> {
        self.0.get(&[kind, namespace, name].map(str::to_owned)).cloned()
    }

    /// What a reference of `owner` names, if the tree has applied it so far.
    pub(in crate::frontend) fn referent(&self, owner: Node<'_>, reference: Node<'_>) -> Option<Value> {
        let namespace = reference.get("namespace").or(owner.at("metadata.namespace"));
        let [kind, namespace, name] =
            [reference.get("kind"), namespace, reference.get("name")].map(|part| part.written().unwrap_or_default());
        self.get(kind, namespace, name)
    }
}
