//! The order of a build's output.

use super::build::Build;
use super::resource::text;
use crate::syntax::{Node, Value};

const FIRST: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount PodSecurityPolicy Role ClusterRole \
    RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange PriorityClass PersistentVolume PersistentVolumeClaim \
    Deployment StatefulSet CronJob PodDisruptionBudget";
const LAST: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

impl Build {
    pub(super) fn sort(&mut self) {
        let options = self.sort_options.as_ref().map_or(Node::unset(), Value::node);
        if text(options, "order") == "fifo" {
            return;
        }
        let own = options.get("legacySortOptions");
        let [first, last]: [Vec<_>; 2] =
            [("orderFirst", FIRST), ("orderLast", LAST)].map(|(key, default)| match own.is_set() {
                true => own.get(key).items().filter_map(Node::written).collect(),
                false => default.split(' ').collect(),
            });
        let or = |text: &str, none: &str| if text.is_empty() { none.to_owned() } else { text.to_owned() };
        self.resources.sort_by_cached_key(|resource| {
            let id = &resource.id;
            let position = |kinds: &[&str]| kinds.iter().position(|kind| *kind == id.kind);
            let rank = position(&last).map(|at| first.len() + 1 + at).or(position(&first)).unwrap_or(first.len());
            let is_other_namespace = id.kind == "Namespace" && !id.group.is_empty();
            let kind = format!("{}_{}_{}", or(&id.group, "~G"), or(&id.version, "~V"), id.kind);
            (rank, is_other_namespace, kind, format!("{}|{}", or(&id.namespace, "~X"), id.name))
        });
    }
}
