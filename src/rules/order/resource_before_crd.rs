//! A custom resource is sent before the API server can know its kind.

use std::collections::BTreeMap;

use crate::finding::Findings;
use crate::model::{Object, Relation, Scope};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let order = &scope.applied.order;
    if scope.applied.all_of_kind("apiextensions.k8s.io", "CustomResourceDefinition").next().is_none() {
        return;
    }
    let mut by_kind: BTreeMap<_, Vec<&Object>> = BTreeMap::new();
    scope.sent_objects().for_each(|object| by_kind.entry((object.group(), object.kind())).or_default().push(object));
    for ((group, kind), resources) in by_kind {
        let (own, elsewhere): (Vec<_>, Vec<_>) =
            scope.neighbours.definitions(group, kind).partition(|(home, _)| std::ptr::eq(*home, scope.applied));
        // A scope that brings only the CRD may well be applied first.
        if own.is_empty() || elsewhere.iter().any(|(home, _)| home.all_of_kind(group, kind).next().is_none()) {
            continue;
        }
        let is_looked_up_first = |definition: &Object, resource: &Object| {
            order.step(definition.slot.step).unit == order.step(resource.slot.step).unit
                && order.unit_at(resource.slot).applier.resolves_kinds_first
        };
        let is_late = |definition: &Object, resource: &Object| {
            is_looked_up_first(definition, resource)
                || matches!(order.relation(definition.slot, resource.slot), Relation::After | Relation::Racing)
        };
        let mut by_unit: BTreeMap<_, Vec<&Object>> = BTreeMap::new();
        for resource in
            resources.into_iter().filter(|resource| own.iter().all(|(_, definition)| is_late(definition, resource)))
        {
            by_unit.entry(order.step(resource.slot.step).unit).or_default().push(resource);
        }
        for resources in by_unit.into_values() {
            let (first, definition) = (resources[0], own[0].1);
            let unit = order.unit_at(first.slot);
            let condition = unit
                .condition
                .filter(|_| definition.slot.step != first.slot.step)
                .map(|condition| format!(" {condition},"))
                .unwrap_or_default();
            let (how, help) = match is_looked_up_first(definition, first) {
                true => (
                    format!(
                        "is applied together with its CRD, but {} looks up every kind before it sends anything",
                        unit.applier.name
                    ),
                    "apply the CRD in a step of its own first, for instance from a folder `crds`".to_owned(),
                ),
                false => (
                    "can be applied before its CRD".to_owned(),
                    (unit.applier.how_to_order)(order, definition.slot, first.slot),
                ),
            };
            let message =
                format!("{} {how}: it is refused{condition} unless the CRD is installed already", first.label());
            let finding = findings.warning(first.place(), message).label("no matches for this kind yet");
            finding
                .related(definition.spec().at("names.kind").place(), "defined here")
                .related(unit.place.clone(), "applies the resource");
            for other in &resources[1..] {
                finding.related(other.place(), format!("{} needs it too", other.label()));
            }
            finding.object(first.label()).only_first_deploy().help(help);
        }
    }
}
