//! A Service whose selector misses the pods that it was meant for.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use crate::finding::Findings;
use crate::model::{Names, Object, Routes, Scope, Selection, Selector, ServiceRef, Sought, Workload};
use crate::rules::references::selector_matches_nothing;
use crate::syntax::Node;

/// Comparing each Service with every workload would be quadratic.
const MOST_COMPARED: usize = 64;

/// What a scope has in one namespace.
#[derive(Default)]
struct Contents<'a> {
    workloads: Vec<Workload<'a>>,
    /// The Services that an Ingress or a TargetGroupBinding leads to.
    backends: HashSet<String>,
    has_operator: bool,
}

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let namespaces = LazyCell::new(|| contents(scope));
    let names = Names::of(scope);
    for selection in names.selections("service-without-pods") {
        let Selection { owner: service, labels: selector, .. } = selection;
        if Routes::of(scope).may_have_pods(service, selector) {
            continue;
        }
        if let Some(misspelt) = names.misspelt_label(&selection) {
            selector_matches_nothing::report(&selection, &misspelt, findings);
            continue;
        }
        // EKS runs pods of its own in kube-system.
        if service.namespace() == Some("kube-system") || scope.inventory.doubts(Sought::within(service.namespace())) {
            continue;
        }
        let Some(near) = namespaces.get(&service.namespace()).filter(|near| !near.has_operator) else { continue };
        let workloads = || near.workloads.iter().copied().take(MOST_COMPARED);
        let meant = workloads().find(|workload| is_near_miss(service, selector, *workload));
        let is_exposed = service.spec().get("type").is("LoadBalancer").is_yes()
            || service.name().is_some_and(|name| near.backends.contains(name));
        let Some(shown) = meant.or_else(|| workloads().next().filter(|_| is_exposed)) else { continue };
        if workloads().any(|workload| may_gain_labels(selector, workload)) {
            continue;
        }
        let missed = selector
            .entries()
            .find(|(key, value)| key.str().is_some_and(|key| shown.labels().get(key).scalar() != value.scalar()));
        findings
            .warning(
                missed.map_or_else(|| selector.key_place(), |(_, value)| value.place()),
                format!(
                    "no pod has the labels `{}`, so the Service has no endpoints unless its pods are made elsewhere",
                    selection.written()
                ),
            )
            .related(shown.labels().key_place(), format!("the labels of the pods of {}", shown.object.label()))
            .object(service.label())
            .help("select by the labels of the pod template; the workload's own do not count");
    }
}

fn contents<'a>(scope: &Scope<'a>) -> HashMap<Option<&'a str>, Contents<'a>> {
    let mut all: HashMap<_, Contents<'_>> = HashMap::new();
    for object in scope.applied.objects() {
        let contents = all.entry(object.namespace()).or_default();
        match Workload::of(object) {
            Some(workload) => contents.workloads.push(workload),
            None => contents.has_operator |= !object.is_passive(),
        }
    }
    let of_ingresses = Routes::of(scope)
        .ingresses()
        .flat_map(|ingress| ServiceRef::of_ingress(ingress).into_iter().map(move |backend| (ingress, backend)));
    for (owner, backend) in of_ingresses.chain(Routes::of(scope).target_bindings()) {
        all.entry(owner.namespace()).or_default().backends.extend(backend.name().map(str::to_owned));
    }
    all
}

fn is_near_miss(service: &Object, selector: Node<'_>, workload: Workload<'_>) -> bool {
    let is_close = |(key, value): (Node<'_>, Node<'_>)| {
        let found = key.str().and_then(|key| workload.labels().get(key).scalar());
        found.zip(value.scalar()).is_some_and(|(found, wanted)| {
            found.len().max(wanted.len()) < 64 && strsim::osa_distance(&found, &wanted) <= 2
        })
    };
    // The pods lack one label, and the others or its value point to them.
    let has = |(key, value): (Node<'_>, Node<'_>)| {
        key.str().is_some_and(|key| workload.labels().get(key).scalar() == value.scalar())
    };
    let missed: Vec<_> = selector.entries().filter(|&pair| !has(pair)).collect();
    let is_one_off = matches!(missed.as_slice(), [(key, value)] if key.str().is_some_and(|key| workload.labels().get(key).is_absent())
        && (selector.entries().count() > 1 || value.str().is_some_and(|name| workload.object.name() == Some(name))));
    is_one_off
        || (workload.object.name() == service.name() && service.name().is_some())
        || Selector::of_map(selector).matches(workload.object.node().at("metadata.labels")).is_yes()
        || selector.entries().all(is_close)
}

/// Controllers, and the pods of a database themselves, add labels such as a pod's name or its role.
fn may_gain_labels(selector: Node<'_>, workload: Workload<'_>) -> bool {
    let fits = |(key, value): (Node<'_>, Node<'_>)| {
        let found = workload.labels().get(key.str().unwrap_or_default());
        found.is_absent() || found.scalar() == value.scalar()
    };
    matches!(workload.object.kind(), "StatefulSet" | "Rollout" | "Job" | "CronJob") && selector.entries().all(fits)
}
