//! How many pods a workload has at the least.

use std::collections::HashMap;

use crate::model::{Object, Scope, Workload};
use crate::syntax::{Node, Place};

pub(crate) struct Replicas {
    pub(crate) count: i64,
    pub(crate) place: Place,
    /// It is not a default.
    pub(crate) is_written: bool,
    /// It is an autoscaler's minimum.
    pub(crate) is_autoscaled: bool,
}

/// The autoscalers of a scope, by the namespace and name of their targets.
pub(crate) struct ReplicaCounts<'a> {
    scope: &'a Scope<'a>,
    autoscalers: HashMap<(Option<&'a str>, Option<&'a str>), Vec<&'a Object>>,
}

fn target(autoscaler: &Object) -> Node<'_> {
    autoscaler.spec().get("scaleTargetRef")
}

impl<'a> ReplicaCounts<'a> {
    pub(crate) fn new(scope: &'a Scope<'a>) -> Self {
        let mut autoscalers: HashMap<_, Vec<_>> = HashMap::new();
        for (group, kind) in AUTOSCALERS {
            for autoscaler in scope.applied.all_of_kind(group, kind) {
                autoscalers
                    .entry((autoscaler.namespace(), target(autoscaler).get("name").str()))
                    .or_default()
                    .push(autoscaler);
            }
        }
        Self { scope, autoscalers }
    }

    /// `None` if the files do not settle it.
    pub(crate) fn of(&self, workload: Workload<'a>) -> Option<Replicas> {
        let object = workload.object;
        let counted = |field: Node<'_>, is_autoscaled| {
            Some(Replicas { count: field.int_or(1)?, place: field.place(), is_written: field.is_set(), is_autoscaled })
        };
        match object.kind() {
            "Pod" => {
                return Some(Replicas { count: 1, place: object.place(), is_written: false, is_autoscaled: false });
            }
            "Job" => return counted(object.spec().get("parallelism"), false),
            _ if !workload.has_scale() => return None,
            _ => {}
        }
        let (namespace, name) = (object.namespace(), object.name());
        // An autoscaler that leaves its namespace or its target open might be this workload's.
        let keys = [(namespace, name), (None, name), (namespace, None), (None, None)];
        let mut near = keys.iter().filter_map(|key| self.autoscalers.get(key)).flatten();
        let is_for_kind = |autoscaler: &Object| {
            target(autoscaler).get("kind").str_or("Deployment").is_none_or(|kind| kind == object.kind())
        };
        match near.find(|autoscaler| is_for_kind(autoscaler)) {
            Some(autoscaler) => {
                let is_certain = autoscaler.kind() == "HorizontalPodAutoscaler"
                    && !autoscaler.possible
                    && autoscaler.shares_namespace(object).is_yes()
                    && target(autoscaler).get("name").written() == object.node().at("metadata.name").written();
                counted(autoscaler.spec().get("minReplicas"), true).filter(|_| is_certain)
            }
            None if self.may_be_scaled_from_outside(object) => None,
            None => counted(object.spec().get("replicas"), false),
        }
    }

    /// Whether an autoscaler in another scope, or one in a namespace that the workload leaves open, names it.
    fn may_be_scaled_from_outside(&self, object: &'a Object) -> bool {
        let Some(name) = object.name() else { return !self.autoscalers.is_empty() };
        self.scope.inventory.autoscalers_of(name).any(|(home, autoscaler)| {
            // A scope with a workload of that name is another copy, and its autoscaler is its own.
            !autoscaler.shares_namespace(object).is_no()
                && home.named(object.kind(), autoscaler.namespace(), name).next().is_none()
        })
    }
}

pub(in crate::model) const AUTOSCALERS: [(&str, &str); 2] =
    [("autoscaling", "HorizontalPodAutoscaler"), ("keda.sh", "ScaledObject")];
