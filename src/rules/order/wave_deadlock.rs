//! A pod needs an object that is applied only once that pod is healthy.

use crate::finding::Findings;
use crate::model::{Object, Relation, Scope, Workload};
use crate::syntax::{Node, Place};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let applied = scope.applied;
    for workload in applied.workloads().filter(|workload| starts_pods(*workload)) {
        let object = workload.object;
        let Some(awaited_from) = object.handling.awaited_from else { continue };
        let waits = |made: &Object| match made.slot.step == object.slot.step {
            true => made.slot.rank >= awaited_from,
            false => applied.order.relation(made.slot, object.slot) == Relation::After,
        };
        for (kind, reference) in needs(workload) {
            let Some(name) = reference.str().filter(|name| !is_built_in(kind, name)) else { continue };
            let makers = makers(scope, kind, object.namespace(), name);
            let mut elsewhere = scope.inventory.named(kind, object.namespace(), name);
            let may_exist = elsewhere.any(|(home, _)| !std::ptr::eq(home, applied))
                || scope.facts.lists_object(kind, object.namespace(), Some(name))
                || applied.follows_unread(object.slot.step);
            if let Some(maker) = makers.first().filter(|_| !may_exist && makers.iter().all(|made| waits(made))) {
                report(scope, object, (kind, name), reference.place(), maker, findings);
            }
        }
    }
}

/// Whether its health depends on a pod that starts.
fn starts_pods(workload: Workload<'_>) -> bool {
    let spec = workload.object.spec();
    !matches!(workload.object.kind(), "CronJob" | "ScaledJob")
        && spec.get("replicas").int_or(1).is_some_and(|replicas| replicas > 0)
        && ["paused", "suspend"].into_iter().all(|key| spec.get(key).bool_or(false) == Some(false))
        && spec.at("updateStrategy.type").is("OnDelete").is_no()
}

fn is_built_in(kind: &str, name: &str) -> bool {
    matches!((kind, name), ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt"))
}

/// The kind and the name of each object without which the pod does not start.
fn needs(workload: Workload<'_>) -> Vec<(&'static str, Node<'_>)> {
    let pod = workload.pod();
    let mut references = vec![("ServiceAccount", pod, "serviceAccountName")];
    for container in workload.containers() {
        for source in container.get("envFrom").items() {
            references.push(("ConfigMap", source.get("configMapRef"), "name"));
            references.push(("Secret", source.get("secretRef"), "name"));
        }
        for source in container.get("env").items().map(|variable| variable.get("valueFrom")) {
            references.push(("ConfigMap", source.get("configMapKeyRef"), "name"));
            references.push(("Secret", source.get("secretKeyRef"), "name"));
        }
    }
    // The kubelet passes over a volume that no container mounts.
    let mounts = workload.containers().flat_map(|container| container.get("volumeMounts").items());
    let mounted: std::collections::HashSet<_> = mounts.filter_map(|mount| mount.get("name").str()).collect();
    for volume in pod.get("volumes").items() {
        references.push(("PersistentVolumeClaim", volume.get("persistentVolumeClaim"), "claimName"));
        if volume.get("name").str().is_some_and(|name| mounted.contains(name)) {
            references.push(("Secret", volume.get("secret"), "secretName"));
            for source in volume.at("projected.sources").items().chain([volume]) {
                references.push(("ConfigMap", source.get("configMap"), "name"));
                references.push(("Secret", source.get("secret"), "name"));
            }
        }
    }
    references.retain(|(_, source, _)| source.get("optional").bool_or(false) == Some(false));
    references.into_iter().map(|(kind, source, key)| (kind, source.get(key))).collect()
}

/// The object itself, and those from which a controller makes a Secret of the same name.
fn makers<'a>(scope: &Scope<'a>, kind: &'static str, namespace: Option<&str>, name: &str) -> Vec<&'a Object> {
    let kinds: &[&str] = if kind == "Secret" { &["Secret", "ExternalSecret", "SealedSecret"] } else { &[kind] };
    let named = kinds.iter().flat_map(|kind| scope.applied.named(kind, namespace, name));
    named.filter(|object| object.spec().at("target.name").str_or(name) == Some(name)).collect()
}

fn report(
    scope: &Scope<'_>,
    workload: &Object,
    (kind, name): (&str, &str),
    reference: Place,
    maker: &Object,
    findings: &mut Findings,
) {
    let order = &scope.applied.order;
    let (user, made) = (workload.label(), maker.label());
    let (unit, step) = (order.unit_at(maker.slot), order.step(maker.slot.step));
    let is_one_unit = step.unit == order.step(workload.slot.step).unit;
    let (when, help) = match scope.applied.are_in_one_release(maker.slot, workload.slot) {
        true => (
            "Helm creates".to_owned(),
            format!("make {made} a hook that runs before it, by its `helm.sh/hook` and a lower `helm.sh/hook-weight`"),
        ),
        false if is_one_unit => {
            (format!("{} creates", step.name), (unit.applier.how_to_order)(order, maker.slot, workload.slot))
        }
        false => (format!("{} creates", unit.name), format!("apply {made} together with {user}, or before it")),
    };
    let message = format!("{user} cannot start without {kind} `{name}`, which {when} only after {user} has succeeded");
    let finding = findings.error(reference, message).label("the pod waits for this");
    finding.related(maker.node().at("metadata.name").place(), "applied later");
    for edge in order.path(workload.slot.step, maker.slot.step) {
        finding.related(edge.place.clone(), "this makes it wait");
    }
    finding.between(maker.slot.step.index(), workload.slot.step.index()).object(user).only_first_deploy().help(help);
}
