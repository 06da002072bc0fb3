//! `dependsOn`: the order among Flux's objects.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Flux;
use crate::frontend::walk::{Walk, identity};
use crate::model::{Order, Slot, StepId, UnknownDependency};
use crate::project::{Mark, Project};
use crate::spelling;
use crate::syntax::{Dialect, Fact, Value};

pub(super) struct FluxUnit {
    pub(super) object: Value,
    pub(super) start: StepId,
    pub(super) ready: StepId,
}

pub(super) fn how_to_order(order: &Order, first: Slot, then: Slot) -> String {
    let [first, then] = [first, then].map(|slot| &order.unit_at(slot).name);
    match [first, then].map(|name| name.starts_with("HelmRelease")) {
        [true, false] => {
            format!("let {then} depend on the Kustomization that applies {first}, and give that one `wait: true`")
        }
        [false, true] => format!(
            "add {first} to the `dependsOn` of the Kustomization that applies {then}; a failed install is not retried by default"
        ),
        _ => format!("add {first} to the `dependsOn` of {then}"),
    }
}

impl Flux {
    /// `dependsOn` names an object of the same kind.
    pub(in crate::frontend) fn link_units(&self, walk: &mut Walk<'_>) {
        let applied = &mut walk.output.applied;
        let ready: HashMap<_, _> = self.units.iter().map(|unit| (identity(unit.object.node()), unit.ready)).collect();
        let mut identities: Vec<_> = ready.keys().collect();
        identities.sort();
        let own_names: HashSet<_> = ready.keys().map(|[kind, _, name]| [kind.clone(), name.clone()]).collect();
        for unit in &self.units {
            let [kind, own_namespace, own_name] = identity(unit.object.node());
            for item in unit.object.node().at("spec.dependsOn").items() {
                let name = item.get("name");
                let namespace = item.get("namespace").written().unwrap_or(&own_namespace);
                let key = [&kind, namespace, name.written().unwrap_or_default()].map(str::to_owned);
                match ready.get(&key) {
                    Some(&first) if item.get("readyExpr").is_set() => {
                        applied.order.add_intended_edge(first, unit.start, name.place());
                    }
                    Some(&first) => applied.order.add_edge(first, unit.start, name.place()),
                    None => {
                        applied.order.add_unknown_edges(unit.start);
                        let Some(wanted) = name.str().filter(|_| !item.get("namespace").is_unknown()) else { continue };
                        // With no bootstrap, what the root hands to Flux may be only a part of what the cluster has.
                        let is_in_other_part = || {
                            let key = [kind.clone(), wanted.to_owned()];
                            !own_names.contains(&key) && names_in_tree(walk.project).0.contains(&key)
                        };
                        if walk.route.reach.has_bootstrap || (applied.unread.is_empty() && !is_in_other_part()) {
                            applied.unknown_dependencies.push(UnknownDependency {
                                step: unit.start,
                                wanted: Fact::new(format!("{kind} `{namespace}/{wanted}`"), name.place()),
                                is_fatal: false,
                                nearest: nearest(&kind, wanted, &identities, &own_name),
                            });
                        }
                    }
                }
            }
        }
    }
}

/// The kind and the name of each of Flux's objects in the tree, whatever applies it.
#[derive(Clone)]
struct Names(Arc<HashSet<[String; 2]>>);

fn names_in_tree(project: &Project) -> Names {
    project.once(&project.extent.root, || {
        let mut names = HashSet::new();
        for file in project.marked(Mark::Flux).filter_map(|entry| project.parse(entry).ok()) {
            names.extend(file.documents(Dialect::Kustomize).map(identity).map(|[kind, _, name]| [kind, name]));
        }
        Names(Arc::new(names))
    })
}

/// What to write for a dependency that is not there: the namespace that has one of its name, or a like name.
fn nearest(kind: &str, wanted: &str, sorted: &[&[String; 3]], own_name: &str) -> Option<String> {
    let of_kind = &sorted[sorted.partition_point(|[other, ..]| other.as_str() < kind)..];
    let alike = || of_kind.iter().take(1000).take_while(|[other, ..]| other == kind);
    if let Some([_, namespace, _]) = alike().find(|[.., name]| name == wanted) {
        return Some(format!("namespace: {namespace}"));
    }
    let (name, edits) =
        spelling::nearest(wanted, alike().map(|[.., name]| name.as_str()).filter(|name| *name != own_name))?;
    (2 * edits <= wanted.len()).then(|| name.to_owned())
}
