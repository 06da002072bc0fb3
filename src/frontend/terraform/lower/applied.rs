//! What a program applies to one cluster, and in what order.

use std::collections::HashMap;
use std::path::PathBuf;

use super::objects;
use super::release::Chart;
use crate::finding::Findings;
use crate::frontend::terraform::graph::Vertex;
use crate::frontend::terraform::program::{Program, Resource};
use crate::frontend::{Survey, helm};
use crate::model::{Applied, Applier, NamespaceCreator, Order, Retry, Slot, StepId, Unit, Unread};
use crate::project::Project;
use crate::syntax::{Place, Truth};

const fn applier(retry: Retry) -> Applier {
    Applier {
        name: "Terraform",
        retry,
        resolves_kinds_first: false,
        sends_objects: true,
        keeps_copy: Truth::No,
        how_to_order,
    }
}

static TERRAFORM: Applier = applier(Retry::Never);
/// The kubectl provider, with `apply_retry_count`.
static RETRYING: Applier = applier(Retry::AtOnce);

/// The plan, which asks the API server for the schema of each `kubernetes_manifest`.
static PLANNING: Applier = Applier {
    how_to_order: |order, first, _| {
        let first = &order.unit_at(first).name;
        format!(
            "use `kubectl_manifest` with `depends_on`, or apply {first} in an earlier run: `depends_on` does not hold back a plan"
        )
    },
    ..applier(Retry::Never)
};

fn how_to_order(order: &Order, first: Slot, then: Slot) -> String {
    let [first, then] = [first, then].map(|slot| order.unit_at(slot).name.as_str());
    if first == then {
        return format!(
            "move it from {first} into a resource of its own, and name that in `depends_on`: instances are made in no order"
        );
    }
    // Only blocks of one module can name each other.
    let [first, then] =
        [first, then].map(|name| name.split(' ').next().unwrap_or_default().split('.').collect::<Vec<_>>());
    let [first, then] = [&first, &then].map(|parts| parts.chunks(2).map(|block| block.join(".")));
    match first.zip(then).find(|(first, then)| first != then) {
        Some((first, then)) => {
            format!("add `depends_on = [{first}]` to {then}, or take the value from an attribute of {first}")
        }
        None => "the module installs its releases in no order: give this one `create_namespace = true`, or make it a `helm_release` that depends on the module"
            .to_owned(),
    }
}

pub(super) fn is_applied(kind: &str) -> bool {
    kind.starts_with("kubernetes_") || matches!(kind, "helm_release" | "kubectl_manifest" | "flux_bootstrap_git")
}

pub(super) fn list_as_possible(resource: &Resource, findings: &mut Findings) {
    findings.unchecked(
        &resource.head,
        "a resource whose `count` or `for_each` is not known",
        "name the cluster's `terraform: {var-files: […]}` under `clusters` in .ekslint.yaml, or check a plan",
    );
}

/// All but the charts' own objects, which are rendered only if the root is judged.
pub(super) struct Pending {
    applied: Applied,
    charts: Vec<Chart>,
}

impl Pending {
    pub(super) fn new(
        survey: &mut Survey<'_>,
        program: &Program,
        resources: &[&Resource],
        inputs: &mut Vec<PathBuf>,
    ) -> Self {
        let mut pending = Self { applied: Applied::default(), charts: Vec::new() };
        let run = pending.applied.order.add_run();
        let unit = |name: &str, place: &Place| Unit {
            name: name.to_owned(),
            place: place.clone(),
            applier: &TERRAFORM,
            run,
            condition: None,
        };
        let mut units = HashMap::new();
        let mut steps: HashMap<Vertex, Vec<StepId>> = HashMap::new();
        for &resource in resources.iter().filter(|resource| !Chart::is_switched_off(resource)) {
            let order = &mut pending.applied.order;
            let retries =
                program.provider(resource).and_then(|provider| provider.values.get("apply_retry_count").int());
            let applier = if retries.is_some_and(|count| count > 0) { &RETRYING } else { &TERRAFORM };
            let own = Unit { applier, ..unit(&resource.name, &resource.head) };
            // What exists already was applied by a run of its own, which races with nothing.
            let id = match resource.exists {
                true => {
                    let run = order.add_run();
                    order.add_unit(Unit { run, ..own })
                }
                false => *units.entry(&resource.name).or_insert_with(|| order.add_unit(own)),
            };
            let step = order.add_step(id, &resource.address);
            steps.entry(resource.vertex).or_default().extend((!resource.exists).then_some(step));
            if resource.possible {
                list_as_possible(resource, &mut survey.findings);
            }
            pending.add(survey, program, resource, step, inputs);
        }
        let Applied { order, unread, objects, .. } = &mut pending.applied;
        let mut planning = None;
        for object in objects.iter_mut().filter(|object| object.handling.must_be_new && !object.handling.is_translated)
        {
            let step = *planning.get_or_insert_with(|| {
                let id = order.add_unit(Unit { applier: &PLANNING, ..unit("`terraform plan`", &Place::default()) });
                order.add_step(id, "terraform plan")
            });
            order.add_edge(step, object.slot.step, Place::default());
            object.handling.resolved_at = Some(step.at(0));
        }
        for opaque in &program.unread {
            let id = *units.entry(&opaque.name).or_insert_with(|| order.add_unit(unit(&opaque.name, &opaque.head)));
            let step = order.add_step(id, &opaque.name);
            steps.entry(opaque.vertex).or_default().push(step);
            unread.push(Unread { step, place: opaque.head.clone() });
        }
        program.graph.order(&steps, order, |order, name| {
            let id = order.add_unit(unit(name, &Place::default()));
            order.add_step(id, name)
        });
        pending
    }

    fn add(
        &mut self,
        survey: &mut Survey<'_>,
        program: &Program,
        resource: &Resource,
        step: StepId,
        inputs: &mut Vec<PathBuf>,
    ) {
        let namespace = if resource.kind == "helm_release" {
            let chart = Chart::new(survey.project, program, resource, step.at(0), &mut survey.findings);
            inputs.extend(chart.folder.iter().flat_map(|folder| helm::adopt(survey, folder)));
            self.charts.push_mut(chart).release.namespace.node().str().map(str::to_owned)
        } else {
            match objects::of(resource, step.at(0), &mut survey.findings) {
                Ok(Some(object)) => self.applied.objects.push_mut(object).namespace().map(str::to_owned),
                Ok(None) => None,
                Err(objects::NotKnown) => {
                    self.applied.unread.push(Unread { step, place: resource.head.clone() });
                    None
                }
            }
        };
        // What exists shows that its namespace does.
        if let Some(name) = namespace.filter(|_| resource.exists) {
            self.applied.implicit_namespaces.push(NamespaceCreator {
                name,
                slot: step.at(0),
                place: resource.head.clone(),
                possible: true,
            });
        }
    }

    pub(super) fn build(&self, project: &Project, findings: &mut Findings) -> Applied {
        let mut applied = self.applied.clone();
        for Chart { release, folder, creates_namespace } in self.charts.iter().cloned() {
            helm::install(
                project,
                &mut applied,
                helm::Install { folder, creates_namespace, ..helm::Install::new(release) },
                findings,
            );
        }
        applied
    }
}
