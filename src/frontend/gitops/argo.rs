//! Argo CD's Application: its phases and waves.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::argo_sources::Gathered;
use super::walk::{Destination, Parent, Task, Walk};
use crate::frontend::{helm, manifest};
use crate::model::{Applier, Delivery, Handling, NamespaceCreator, Object, Order, Retry, Slot, StepId};
use crate::syntax::{Node, Truth};

static ARGO_CD: Applier = Applier {
    name: "Argo CD",
    retry: Retry::Later,
    resolves_kinds_first: false,
    sends_objects: true,
    delivery: Delivery { keeps_copy: Truth::Yes, ..Delivery::LENIENT },
    how_to_order,
};
const PHASES: [&str; 3] = ["PreSync", "Sync", "PostSync"];
const WAVE: &str = "argocd.argoproj.io/sync-wave";

/// A phase and a wave.
type Moment = (usize, i64);

fn how_to_order(order: &Order, first: Slot, then: Slot) -> String {
    let [one, other] = [first, then].map(|slot| order.step(slot.step));
    match one.unit == other.unit {
        true if other.name.starts_with("PreSync") => format!("make it a `PreSync` hook too, with a lower `{WAVE}`"),
        true => format!("give it a `{WAVE}` that is no later than that of what needs it"),
        false => format!(
            "put both in one Application, use `CreateNamespace=true` for a namespace, or give {} an earlier wave in an app of apps",
            order.unit_at(first).name
        ),
    }
}

fn has_option(options: Node<'_>, wanted: &str) -> Option<crate::syntax::Place> {
    options
        .items()
        .chain([options])
        .find(|item| item.written().is_some_and(|text| text.split(',').any(|option| option.trim() == wanted)))
        .map(Node::place)
}

/// When an object is applied, and whether as a hook. `None` if a first sync leaves it out.
fn moment(object: Node<'_>, takes_helm_hooks: bool) -> Option<(Moment, bool)> {
    let annotations = object.at("metadata.annotations");
    let wave = annotations.get(WAVE).fact::<i64>().map(|wave| wave.value);
    if let Some(events) = annotations.get("argocd.argoproj.io/hook").written() {
        return Some((
            (PHASES.iter().position(|phase| events.split(',').any(|event| event.trim() == *phase))?, wave.unwrap_or(0)),
            true,
        ));
    }
    let Some((events, weight)) = helm::hooks(object).filter(|(events, _)| events != &["crd-install"]) else {
        return Some(((1, wave.unwrap_or(0)), false));
    };
    let phase = [(0, "pre"), (2, "post")].into_iter().find(|(_, side)| {
        ["install", "upgrade"].iter().any(|event| events.contains(&format!("{side}-{event}").as_str()))
    });
    Some(((phase.filter(|_| takes_helm_hooks)?.0, wave.unwrap_or(weight)), true))
}

/// The cluster that an Application names, unless that is Argo CD's own.
pub(super) fn named_destination(spec: Node<'_>) -> Option<&str> {
    let name = spec.at("destination.name").str().or(spec.at("destination.server").str())?;
    let is_here = name.is_empty() || name == "in-cluster" || name.contains("kubernetes.default");
    (!is_here).then(|| name.trim_start_matches("https://"))
}

impl Walk<'_> {
    pub(super) fn application(&mut self, task: &Task) {
        let spec = task.object.node().get("spec");
        let sources: Vec<_> = if spec.get("sources").items().len() > 0 {
            spec.get("sources").items().collect()
        } else {
            vec![spec.get("source")]
        };
        let folder = sources.iter().find_map(|source| self.folder_of(*source));
        let destination = self.destination(task, named_destination(spec), folder.as_deref());
        self.for_cluster(&destination, |walk| {
            let start = walk.begin(task, &destination, &ARGO_CD, "start");
            let namespace = spec.at("destination.namespace");
            if let Some((place, name)) =
                has_option(spec.at("syncPolicy.syncOptions"), "CreateNamespace=true").zip(namespace.masked())
            {
                let place = place.via(namespace.place(), "the destination");
                walk.applied.implicit_namespaces.push(NamespaceCreator {
                    name: name.into_owned(),
                    slot: start.at(0),
                    place,
                    possible: false,
                });
            }
            let gathered = walk.gather(task.object.node(), &sources, start, &destination);
            let last = walk.sync(spec, gathered, start, &destination);
            walk.end(task, &destination, last);
        });
    }

    /// Returns the last step.
    fn sync(&mut self, spec: Node<'_>, gathered: Gathered, start: StepId, destination: &Destination) -> StepId {
        let takes_helm_hooks = !gathered
            .iter()
            .any(|(object, _)| object.node().at("metadata.annotations").get("argocd.argoproj.io/hook").is_set());
        // Of two sources that have one object, the later counts.
        let mut seen = HashSet::new();
        let mut objects: Vec<(Moment, Object)> = Vec::new();
        for (value, possible) in gathered.into_iter().rev() {
            let Some((moment, is_hook)) = moment(value.node(), takes_helm_hooks) else { continue };
            let Some(mut object) =
                Object::new(manifest::in_namespace(value, spec.at("destination.namespace")), start.at(0))
            else {
                continue;
            };
            (object.possible, object.handling.is_unowned, object.handling.awaited_from) =
                (possible, is_hook, Handling::AWAITED);
            if object.name().is_none() || seen.insert((object.group().to_owned(), super::walk::identity(object.node())))
            {
                objects.push((moment, object));
            }
        }
        objects.reverse();
        let defined = pull_forward(&mut objects);
        let skips_dry_run = has_option(spec.at("syncPolicy.syncOptions"), "SkipDryRunOnMissingResource=true").is_some();
        let mut waves: BTreeMap<Moment, Vec<Object>> = BTreeMap::new();
        objects.into_iter().for_each(|(moment, object)| waves.entry(moment).or_default().push(object));
        let unit = self.applied.order.step(start).unit;
        let mut steps = vec![start];
        for (phase, wave) in waves.keys() {
            let step = self.applied.order.add_step(unit, format!("{} wave {wave}", PHASES[*phase]));
            self.applied.order.add_edge(steps[steps.len() - 1], step, Default::default());
            steps.push(step);
        }
        for (at, wave) in waves.into_values().enumerate() {
            let before = steps.get(at + 2).map(|&next| (next, false, Default::default()));
            let parent =
                Parent { destination: destination.clone(), after: Some(steps[at]), with: Some(steps[at + 1]), before };
            for mut object in wave {
                let own = object.node().at("metadata.annotations").get("argocd.argoproj.io/sync-options");
                let keeps_no_copy = |options: Node<'_>| {
                    options.is_unknown()
                        || ["ServerSideApply=true", "Replace=true"].iter().any(|way| has_option(options, way).is_some())
                };
                let is_sent_without_copy = keeps_no_copy(spec.at("syncPolicy.syncOptions")) || keeps_no_copy(own);
                let is_tried_first = !skips_dry_run
                    && has_option(own, "SkipDryRunOnMissingResource=true").is_none()
                    && !defined.contains(object.kind());
                (object.slot, object.handling.resolved_at) =
                    (steps[at + 1].at(helm::kind_rank(object.kind())), is_tried_first.then_some(start.at(0)));
                object.handling.delivery = is_sent_without_copy.then_some(&Delivery::UNSETTLED);
                self.add(object, &parent);
            }
        }
        steps[steps.len() - 1]
    }
}

/// A Namespace or a CRD moves to the moment of its first user. Returns the kinds that the CRDs define.
fn pull_forward(objects: &mut [(Moment, Object)]) -> HashSet<String> {
    let mut first_use: HashMap<(&str, String), Moment> = HashMap::new();
    for (moment, object) in objects.iter() {
        for need in [("CustomResourceDefinition", object.kind()), ("Namespace", object.namespace().unwrap_or_default())]
        {
            first_use
                .entry((need.0, need.1.to_owned()))
                .and_modify(|first| *first = (*first).min(*moment))
                .or_insert(*moment);
        }
    }
    let mut defined = HashSet::new();
    for (moment, object) in objects {
        let kind = object.spec().at("names.kind").written().filter(|_| object.kind() == "CustomResourceDefinition");
        defined.extend(kind.map(str::to_owned));
        let needed = first_use.get(&(object.kind(), kind.or(object.name()).unwrap_or_default().to_owned()));
        *moment = needed.map_or(*moment, |needed| (*needed).min(*moment));
    }
    defined
}
