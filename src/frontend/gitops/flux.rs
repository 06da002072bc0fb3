//! Flux's Kustomization, and the order among Flux's objects.

use std::collections::HashMap;
use std::path::Path;

use path_clean::PathClean;

use super::flux_listing;
use super::substitution::Variables;
use super::walk::{Destination, Parent, Task, Walk, identity, map_of};
use crate::finding::Cause;
use crate::frontend::kustomize::{Build, Layer, file_in};
use crate::model::{Applier, Delivery, Handling, Object, Order, Retry, Slot, StepId, UnknownDependency};
use crate::spelling;
use crate::syntax::{Fact, Node, Value};

static FLUX: Applier = Applier {
    name: "Flux",
    retry: Retry::Later,
    resolves_kinds_first: false,
    sends_objects: true,
    delivery: Delivery::SERVER_SIDE,
    how_to_order,
};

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

pub(super) struct FluxUnit {
    pub(super) object: Value,
    pub(super) start: StepId,
    pub(super) ready: StepId,
}

impl Walk<'_> {
    pub(super) fn flux_destination(&mut self, task: &Task, folder: Option<&Path>) -> Destination {
        let config = task.object.node().at("spec.kubeConfig");
        let name = config.at("secretRef.name").written().or(config.at("configMapRef.name").written());
        self.destination(task, name.map(|name| name.trim_end_matches("-kubeconfig")), folder)
    }

    pub(super) fn kustomization(&mut self, task: &Task) {
        let (object, spec) = (task.object.node(), task.object.node().get("spec"));
        let folder = self.folder_in_source(object, spec.get("sourceRef"), spec.get("path"));
        let destination = self.flux_destination(task, folder.as_deref());
        self.reach.has_bootstrap |= identity(object)[2] == "flux-system";
        self.for_cluster(&destination, |walk| {
            let start = walk.begin(task, &destination, &FLUX, "apply");
            let ready = walk.applied.order.add_step(walk.applied.order.step(start).unit, "ready");
            walk.applied.order.add_edge(start, ready, Default::default());
            walk.end(task, &destination, ready);
            walk.flux_units.push(FluxUnit { object: task.object.clone(), start, ready });
            let Some(folder) = folder else {
                let place =
                    if spec.get("path").is_set() { spec.get("path") } else { spec.at("sourceRef.name") }.place();
                return walk.skip(
                    start,
                    place,
                    Cause::RemoteSource,
                    "a source that is not this tree",
                    "check that repository too",
                );
            };
            if let Some(build) = walk.build(&folder, spec, &destination) {
                let objects = build.finish(walk.project, &mut walk.applied, start, &mut walk.findings);
                walk.apply(object, objects, [start, ready], destination.clone());
            }
        });
    }

    fn build(&mut self, folder: &Path, spec: Node<'_>, destination: &Destination) -> Option<Build> {
        let listed = flux_listing::of(self.project, folder, &mut self.findings);
        let components = spec.get("components").items().filter_map(Node::written).map(|name| folder.join(name).clean());
        let inputs =
            listed.iter().cloned().chain(components).flat_map(|path| match self.kustomize.ownership().inputs(&path) {
                inputs if inputs.is_empty() => vec![path],
                inputs => inputs,
            });
        self.reach.folders.insert(folder.to_owned());
        // A file that comes to be there is applied too.
        self.reach.inputs.extend((listed != [folder]).then(|| folder.to_owned()));
        self.reads(inputs.collect(), destination).then_some(())?;
        let names = listed.iter().map(|path| {
            Value::text(
                Path::new(".").join(path.strip_prefix(folder).unwrap_or(path)).to_string_lossy(),
                spec.get("path").place(),
            )
        });
        let resources = Value::list(names.collect(), spec.place());
        let is_present = |name: &Node<'_>| {
            spec.get("ignoreMissingComponents").bool() != Some(true)
                || name.written().is_some_and(|name| self.project.kind(&folder.join(name)).is_ok())
        };
        let components =
            Value::list(spec.get("components").items().filter(is_present).map(Node::to_value).collect(), spec.place());
        let same = ["patches", "images", "namePrefix", "nameSuffix"].map(|key| (key, spec.get(key)));
        let layer = map_of(same.into_iter().chain([
            ("resources", resources.node()),
            ("components", components.node()),
            ("namespace", spec.get("targetNamespace")),
        ]));
        let mut build = Build::default();
        Layer::over(self.kustomize, folder, layer.node()).apply(&mut build);
        // Flux builds with no restriction on where files are. It rewrites the folder's own kustomization, which turns
        // numbers into text and fills an empty one.
        let own = file_in(self.project, folder);
        build.findings.drafts.retain(|draft| {
            let span = draft.place.span().filter(|span| own.as_ref().is_some_and(|own| own.path == span.path()));
            let is_mended = span.is_some_and(|span| match &*draft.rule {
                "wrong-type" => draft.message.contains("no string"),
                rule => rule == "build-fails" && span.range() == (0..0),
            });
            draft.rule != "file-outside-kustomization" && !is_mended
        });
        Some(build)
    }

    fn apply(&mut self, owner: Node<'_>, objects: Vec<Value>, [start, ready]: [StepId; 2], destination: Destination) {
        let (spec, variables) = (owner.get("spec"), Variables::of(self, owner));
        let waits_for_all = spec.get("wait").bool() == Some(true);
        for mut value in objects {
            for section in ["labels", "annotations"] {
                for (key, mark) in spec.get("commonMetadata").get(section).entries() {
                    value =
                        value.with(&["metadata", section, key.written().unwrap_or_default()], Some(mark.to_value()));
                }
            }
            let Some(mut object) = Object::new(variables.substitute(value, &mut self.findings), start.at(2)) else {
                continue;
            };
            object.slot.rank = match object.kind() {
                "CustomResourceDefinition" | "Namespace" | "ClusterRole" => 0,
                kind => 2 - u32::from(kind.ends_with("Class")),
            };
            let names_it = |check: &Node<'_>| {
                check.get("kind").is(object.kind()).is_yes() && check.get("name").written() == object.name()
            };
            let check =
                if waits_for_all { Some(spec.get("wait")) } else { spec.get("healthChecks").items().find(names_it) };
            object.handling.awaited_from = check.and(Handling::AWAITED);
            if object.is_namespaced() == Some(true) && object.node().at("metadata.namespace").is_absent() {
                let message = format!(
                    "{} has no namespace, and Flux has no default: it is refused with `namespace not specified`",
                    object.label()
                );
                let finding = self
                    .findings
                    .under("namespace-not-specified")
                    .error(object.node().at("metadata.name").place(), message);
                finding.related(owner.at("metadata.name").place(), "applies it").object(object.label());
                finding.help("set `metadata.namespace`, `namespace` in the kustomization, or the Kustomization's `targetNamespace`");
            }
            let before = check.map(|check| (ready, true, check.place()));
            self.add(object, &Parent { destination: destination.clone(), after: Some(start), with: None, before });
        }
    }

    /// `dependsOn` names an object of the same kind.
    pub(super) fn link_flux_units(&mut self) {
        let units = std::mem::take(&mut self.flux_units);
        let ready: HashMap<_, _> = units.iter().map(|unit| (identity(unit.object.node()), unit.ready)).collect();
        // What the root itself hands to Flux may be only a part of what the cluster has.
        let is_whole = self.applied.unread.is_empty() || self.reach.has_bootstrap;
        for unit in &units {
            let [kind, own, _] = identity(unit.object.node());
            for item in unit.object.node().at("spec.dependsOn").items() {
                let (name, namespace) = (item.get("name"), item.get("namespace").written().unwrap_or(&own));
                let order = &mut self.applied.order;
                match ready.get(&[kind.clone(), namespace.to_owned(), name.written().unwrap_or_default().to_owned()]) {
                    Some(&first) if item.get("readyExpr").is_set() => {
                        order.add_intended_edge(first, unit.start, name.place())
                    }
                    Some(&first) => order.add_edge(first, unit.start, name.place()),
                    None => {
                        order.add_unknown_edges(unit.start);
                        let Some(wanted) = name.str().filter(|_| !item.get("namespace").is_unknown() && is_whole)
                        else {
                            continue;
                        };
                        let mut alike: Vec<_> = ready.keys().filter(|[other, ..]| *other == kind).take(1000).collect();
                        alike.sort();
                        let elsewhere = alike
                            .iter()
                            .find(|[_, _, other]| other == wanted)
                            .map(|[_, namespace, _]| format!("namespace: {namespace}"));
                        let nearest = spelling::nearest(wanted, alike.iter().map(|[.., name]| name.as_str()))
                            .filter(|&(_, edits)| 2 * edits <= wanted.len());
                        let wanted = Fact::new(format!("{kind} `{namespace}/{wanted}`"), name.place());
                        let nearest = elsewhere.or(nearest.map(|(name, _)| name.to_owned()));
                        self.applied.unknown_dependencies.push(UnknownDependency {
                            step: unit.start,
                            wanted,
                            is_fatal: false,
                            nearest,
                        });
                    }
                }
            }
        }
    }
}
