//! The order in which Helm installs a chart's objects.

use super::render::Rendered;
use crate::frontend::manifest;
use crate::model::{Applied, Object, Release, Slot};
use crate::syntax::{Node, Value};

const KINDS: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount \
    Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleBinding Role \
    RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob \
    IngressClass Ingress APIService";

const LATER_EVENTS: [&str; 6] =
    ["pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete"];
const OTHER_EVENTS: [&str; 4] = ["pre-install", "post-install", "test", "test-success"];

/// Argo CD sorts in this order too.
pub(in crate::frontend) fn kind_rank(kind: &str) -> u32 {
    KINDS.split(' ').take_while(|known| *known != kind).count() as u32
}

/// The events that an object is a hook for, and its weight.
pub(in crate::frontend) fn hooks(object: Node<'_>) -> Option<(Vec<&str>, i64)> {
    let annotations = object.at("metadata.annotations");
    let events = annotations.get("helm.sh/hook").written()?.split(',').map(str::trim).collect();
    Some((events, annotations.get("helm.sh/hook-weight").fact().map_or(0, |weight| weight.value)))
}

/// As `helm template` prints them: by kind, with the hooks last, and without a hook for an event that it does not know.
pub(super) fn sort_as_printed(objects: &mut Vec<Value>) {
    let is_known = |event: &&str| LATER_EVENTS.contains(event) || OTHER_EVENTS.contains(event);
    objects.retain(|object| hooks(object.node()).is_none_or(|(events, _)| events.iter().all(is_known)));
    objects.sort_by_cached_key(|object| {
        let kind = object.node().get("kind").written().unwrap_or_default();
        (hooks(object.node()).is_some(), kind_rank(kind), kind.to_owned())
    });
}

/// The `crds` folder goes in at `start`, and all else after the release is stored.
pub(super) fn add(applied: &mut Applied, rendered: Rendered, release: &Release, start: Slot) {
    for mut object in rendered.definitions.into_iter().filter_map(|value| Object::new(value, start)) {
        // Helm passes over one that exists, and never owns it.
        (object.possible, object.handling.is_unowned) = (release.possible, true);
        applied.objects.push(object);
    }
    let all = rendered
        .objects
        .into_iter()
        .map(|value| (value, false))
        .chain(rendered.doubtful.into_iter().map(|value| (value, true)));
    let mut sorted: Vec<_> = all
        .filter_map(|(value, is_doubtful)| {
            let mut object = Object::new(manifest::in_namespace(value, release.namespace.node()), start)?;
            object.possible = release.possible || is_doubtful;
            let name = object.node().at("metadata.name").written().unwrap_or_default().to_owned();
            let moment = match hooks(object.node()) {
                None => (1, i64::from(kind_rank(object.kind())), String::new()),
                Some((events, weight)) if events.contains(&"pre-install") => (0, weight, name),
                Some((events, weight)) if events.contains(&"post-install") => (2, weight, name),
                // A first install passes over these, and a fault in one shows later.
                Some((events, weight)) if events.iter().any(|event| LATER_EVENTS.contains(event)) => (3, weight, name),
                Some(_) => return None,
            };
            Some((moment, object))
        })
        .collect();
    sorted.sort_by(|(one, _), (other, _)| one.cmp(other));
    for (rank, ((phase, ..), mut object)) in (release.slot.rank + 1..).zip(sorted) {
        let (is_hook, runs) = (phase != 1, matches!(object.kind(), "Job" | "Pod"));
        object.slot.rank = rank;
        object.handling.is_unowned = is_hook;
        object.handling.must_be_new = !is_hook;
        object.handling.resolved_at = (!is_hook).then_some(release.slot);
        object.handling.awaited_from = (is_hook && runs && phase != 3).then_some(rank + 1);
        applied.objects.push(object);
    }
}
