//! Any object that makes pods.

use crate::model::Object;
use crate::syntax::Node;

#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    pub(crate) object: &'a Object,
    template: Node<'a>,
}

impl<'a> Workload<'a> {
    pub(crate) fn of(object: &'a Object) -> Option<Self> {
        let template = match (object.kind(), object.group()) {
            ("Pod", "") => object.node(),
            ("CronJob", "batch") => object.spec().at("jobTemplate.spec.template"),
            ("Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet", "apps" | "extensions")
            | ("ReplicationController", "")
            | ("Job", "batch")
            | ("Rollout", "argoproj.io") => object.spec().get("template"),
            ("ScaledJob", "keda.sh") => object.spec().at("jobTargetRef.template"),
            _ => return None,
        };
        Some(Self { object, template })
    }

    /// The pod's `metadata` and `spec`.
    pub(crate) fn template(self) -> Node<'a> {
        self.template
    }

    pub(crate) fn pod(self) -> Node<'a> {
        self.template.get("spec")
    }

    /// The pod's labels, not the workload's own.
    pub(crate) fn labels(self) -> Node<'a> {
        self.template.at("metadata.labels")
    }

    /// Init and ephemeral containers too.
    pub(crate) fn containers(self) -> impl Iterator<Item = Node<'a>> {
        let pod = self.pod();
        ["initContainers", "containers", "ephemeralContainers"].into_iter().flat_map(move |list| pod.get(list).items())
    }

    /// The name of the pod's service account.
    pub(crate) fn account(self) -> Node<'a> {
        self.pod().get("serviceAccountName").or(self.pod().get("serviceAccount"))
    }

    /// Whether it keeps a number of replicas, which a disruption budget can read.
    pub(crate) fn has_scale(self) -> bool {
        matches!(self.object.kind(), "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController" | "Rollout")
    }
}

/// A container's environment variable. It is unknown if it is taken from another object, or may be.
pub(crate) fn variable<'a>(container: Node<'a>, name: &str) -> Node<'a> {
    let list = container.get("env");
    match list.items().rfind(|item| !item.get("name").is(name).is_no()) {
        Some(item) if item.get("name").str().is_some() && item.get("valueFrom").is_absent() => item.get("value"),
        None if !list.is_open() && container.get("envFrom").is_absent() => Node::unset(),
        _ => Node::unknown(),
    }
}
