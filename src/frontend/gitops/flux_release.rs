//! Flux's HelmRelease.

use std::path::Path;

use super::flux::{FluxUnit, how_to_order};
use super::walk::{Parent, Task, Walk, map_of};
use crate::finding::Findings;
use crate::frontend::helm::{self, CHART_FILE, Install};
use crate::frontend::kustomize::{Build, Layer};
use crate::frontend::paths::repository_with;
use crate::model::{Applied, Applier, Delivery, Release, Retry, Slot, Spelling};
use crate::syntax::{Fact, Node, Value};

static CONTROLLER: Applier = Applier {
    name: "Flux",
    retry: Retry::Never,
    resolves_kinds_first: false,
    sends_objects: true,
    delivery: Delivery::ANY_HELM,
    how_to_order,
};

impl Walk<'_> {
    pub(super) fn release(&mut self, task: &Task) {
        let (object, spec) = (task.object.node(), task.object.node().get("spec"));
        let referred = self.referent(object, spec.get("chartRef"));
        let chart = referred.as_ref().map_or(spec.at("chart.spec"), |source| source.node().get("spec"));
        let folder = self.folder_in_source(object, chart.get("sourceRef"), chart.get("chart"));
        let folder = folder.filter(|folder| self.project.entry(&folder.join(CHART_FILE)).is_ok());
        let destination = self.flux_destination(task, None);
        self.for_cluster(&destination, |walk| {
            let step = walk.begin(task, &destination, &CONTROLLER, "helm install");
            walk.end(task, &destination, step);
            walk.flux_units.push(FluxUnit { object: task.object.clone(), start: step, ready: step });
            let inputs = folder.iter().flat_map(|folder| helm::inputs(walk.project, folder)).collect();
            if !walk.reads(inputs, &destination) {
                return;
            }
            let release = walk.describe(object, chart, folder.is_some(), step.at(0));
            // It cannot make the namespace that it lives in itself.
            let (switch, is_own) = (
                spec.at("install.createNamespace"),
                release.namespace.node().written() == object.at("metadata.namespace").written(),
            );
            let creates_namespace =
                Fact::new(switch.bool_or(false).map(|creates| creates && !is_own).into(), switch.place());
            let (kustomize, project) = (walk.kustomize, walk.project);
            let post_render = |objects: Vec<Value>, findings: &mut Findings| {
                let mut build = Build::of(objects);
                for renderer in spec.get("postRenderers").items().map(|item| item.get("kustomize")) {
                    let layer = map_of(["patches", "images"].map(|key| (key, renderer.get(key))));
                    Layer::over(kustomize, Path::new(""), layer.node()).apply(&mut build);
                }
                build.finish(project, &mut Applied::default(), step, findings)
            };
            let has_renderers = spec.get("postRenderers").items().len() > 0;
            let first = walk.applied.objects.len();
            let release = Release {
                possible: has_renderers && folder.is_none() && changes_known_parts(spec.get("postRenderers")),
                ..release
            };
            let post_render = has_renderers.then_some(&post_render as helm::PostRender<'_>);
            helm::install(
                project,
                &mut walk.applied,
                Install { release, folder, creates_namespace, post_render },
                &mut walk.findings,
            );
            let parent = Parent { destination: destination.clone(), with: Some(step), ..Parent::default() };
            walk.applied.objects.split_off(first).into_iter().for_each(|rendered| walk.add(rendered, &parent));
        });
    }

    fn describe(&mut self, object: Node<'_>, chart: Node<'_>, is_local: bool, slot: Slot) -> Release {
        let (spec, own) = (object.get("spec"), object.get("metadata"));
        let first_set =
            |one: Node<'_>, other: Node<'_>| if one.is_absent() { other.to_value() } else { one.to_value() };
        let text = |node: Node<'_>| node.written().unwrap_or_default().to_owned();
        let (target, storage) =
            (spec.get("targetNamespace"), first_set(spec.get("storageNamespace"), own.get("namespace")));
        let default_name = if target.is_absent() {
            text(own.get("name"))
        } else {
            format!("{}-{}", text(target), text(own.get("name")))
        };
        let namespace = first_set(target, own.get("namespace"));
        let source = self.referent(object, chart.get("sourceRef"));
        let place = if chart.get("chart").is_set() { chart.get("chart") } else { own.get("name") }
            .place()
            .via(object.get("kind").place(), "the release");
        Release {
            name: first_set(spec.get("releaseName"), Value::text(default_name, own.get("name").place()).node()),
            chart: first_set(chart.get("chart"), chart.get("url")),
            version: first_set(chart.get("version"), first_set(chart.at("ref.semver"), chart.at("ref.tag")).node()),
            repository: source.as_ref().map_or(chart.get("url"), |source| source.node().at("spec.url")).to_value(),
            is_stored: storage.node().written() == namespace.node().written(),
            namespace,
            values: self.values(object, chart, is_local),
            skips_crds: spec.at("install.crds").is("Skip").is_yes() || spec.at("install.skipCRDs").bool() == Some(true),
            spelling: Spelling::new("add `{yaml}` to `spec.values`"),
            ..Release::new(format!("HelmRelease/{}", text(own.get("name"))), place, slot)
        }
    }

    fn values(&mut self, object: Node<'_>, chart: Node<'_>, is_local: bool) -> Value {
        let mut layers = Vec::new();
        for name in chart.get("valuesFiles").items().filter(|name| name.written() != Some("values.yaml")) {
            let root = name
                .place()
                .path()
                .zip(chart.get("chart").str())
                .filter(|_| is_local)
                .and_then(|(from, path)| repository_with(self.project, from, path));
            let path = root
                .zip(name.str())
                .map(|(root, name)| path_clean::clean(root.join(name)))
                .filter(|path| self.project.entry(path).is_ok());
            self.reach.inputs.extend(path.clone());
            layers.push(path.map_or_else(
                || Value::unknown(name.place()),
                |path| helm::values_at(self.project, &path, name, &mut self.findings),
            ));
        }
        let mut targeted = Vec::new();
        for item in object.at("spec.valuesFrom").items() {
            // A Secret's values must not turn up in a message.
            let holder = self.referent(object, item).filter(|_| item.get("kind").is("ConfigMap").is_yes());
            let text = holder.as_ref().map_or(Node::unknown(), |holder| {
                holder.node().get("data").get(item.get("valuesKey").written().unwrap_or("values.yaml"))
            });
            match item.get("targetPath") {
                path if path.is_set() => targeted.push((
                    path,
                    if text.is_set() { Release::typed_value(text) } else { Value::unknown(item.place()) },
                )),
                _ => layers.push(helm::values_in(text.embedded(), item, &mut self.findings)),
            }
        }
        let inline = Some(object.at("spec.values")).filter(|values| !values.is_absent()).map(Node::to_value);
        let merged = layers
            .into_iter()
            .chain(inline)
            .fold(Value::null(object.place()), |under, over| Release::merge_values(under.node(), over.node()));
        targeted.into_iter().fold(merged, |values, (path, value)| Release::set_value(&values, path, value))
    }
}

/// Whether a patch may change what the table of charts says of a remote one.
fn changes_known_parts(renderers: Node<'_>) -> bool {
    let text = renderers.to_json().to_string().to_lowercase();
    ["port", "hostnetwork", "image", "delete", "args", "env"].iter().any(|word| text.contains(word))
}
