//! Following a root's objects through the controllers that they call on.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::flux::FluxUnit;
use super::{is_applier, leads_on};
use crate::finding::{Cause, Findings};
use crate::frontend::kustomize::Builder;
use crate::model::{Applied, Applier, Object, RunId, StepId, Unit, Unread};
use crate::project::Project;
use crate::syntax::{Node, Place, Value};

/// Of the objects that one root hands to controllers. An Application can make ever new ones.
const MAX_UNITS: usize = 20_000;

/// The name of another cluster, or `None` for the one that the root is applied to.
pub(super) type Destination = Option<String>;

/// What a root's controllers read.
#[derive(Default)]
pub(super) struct Reach {
    pub(super) inputs: BTreeSet<PathBuf>,
    /// The files and charts that a controller applies.
    pub(super) owned: BTreeSet<PathBuf>,
    /// The paths that its controllers name.
    pub(super) folders: BTreeSet<PathBuf>,
    /// The other clusters that it deploys to, each with a folder that goes there.
    pub(super) elsewhere: BTreeMap<String, Option<PathBuf>>,
    /// Flux applies its own installation.
    pub(super) has_bootstrap: bool,
}

/// An object that a controller acts on.
pub(super) struct Task {
    pub(super) object: Value,
    pub(super) parent: Parent,
}

/// How the object itself is applied.
#[derive(Clone, Default)]
pub(super) struct Parent {
    pub(super) destination: Destination,
    /// It exists only after this step has succeeded.
    pub(super) after: Option<StepId>,
    /// It is applied in this step, even if something else in it fails.
    pub(super) with: Option<StepId>,
    /// The step that is meant to wait for it, and whether it does.
    pub(super) before: Option<(StepId, bool, Place)>,
}

pub(super) struct Walk<'a> {
    pub(super) project: &'a Project,
    pub(super) kustomize: &'a Builder<'a>,
    anchor: &'a Path,
    /// The cluster whose objects are wanted. With none, only the reach is.
    wanted: Option<Destination>,
    pub(super) applied: Applied,
    pub(super) findings: Findings,
    pub(super) reach: Reach,
    run: Option<RunId>,
    pub(super) tasks: VecDeque<Task>,
    seen: HashSet<(Destination, [String; 3])>,
    /// Sources and what holds values, by kind, namespace and name.
    known: HashMap<[String; 3], Value>,
    pub(super) flux_units: Vec<FluxUnit>,
}

pub(super) fn identity(object: Node<'_>) -> [String; 3] {
    ["kind", "metadata.namespace", "metadata.name"].map(|path| object.at(path).written().unwrap_or_default().to_owned())
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        project: &'a Project,
        kustomize: &'a Builder<'a>,
        anchor: &'a Path,
        wanted: Option<Destination>,
    ) -> Self {
        let (applied, findings, reach, tasks, seen, known, flux_units) = Default::default();
        Self { project, kustomize, anchor, wanted, applied, findings, reach, run: None, tasks, seen, known, flux_units }
    }

    pub(super) fn explore(mut self, top: Applied) -> Reach {
        self.run_all(top);
        self.reach
    }

    pub(super) fn follow(mut self, top: Applied, findings: &mut Findings) -> Applied {
        let own = if self.wanted == Some(None) { top.objects.len() } else { 0 };
        self.run_all(top);
        // What a controller takes over from the bootstrap is judged as that controller applies it.
        let mut later = self.applied.objects.split_off(own);
        let taken: HashSet<_> = later
            .iter()
            .filter_map(|object| object.place().span().map(|span| (span.path().to_owned(), span.range())))
            .collect();
        self.applied.objects.retain(|object| {
            object.place().span().is_none_or(|span| !taken.contains(&(span.path().to_owned(), span.range())))
        });
        // A controller starts once its object is applied, and does not wait for the pods beside it.
        let starting: HashSet<_> =
            later.iter().filter(|object| is_applier(object.node())).map(|object| object.slot.step).collect();
        for object in &mut later {
            object.handling.awaited_from =
                object.handling.awaited_from.filter(|_| !starting.contains(&object.slot.step));
            object.handling.is_of_known_kind = object.group().ends_with(".fluxcd.io") || is_applier(object.node());
        }
        self.applied.objects.append(&mut later);
        findings.append(self.findings);
        self.applied
    }

    fn run_all(&mut self, top: Applied) {
        let values: Vec<_> = top.objects().map(|object| object.value.clone()).collect();
        let mut parent = Parent::default();
        if self.wanted == Some(None) && values.iter().any(|object| is_applier(object.node())) {
            self.applied = top;
            let steps: Vec<_> = self.applied.order.steps().map(|(id, step)| (id, step.unit)).collect();
            parent.with = steps.first().map(|&(_, unit)| self.applied.order.add_step(unit, ""));
            steps
                .iter()
                .zip(parent.with.iter().cycle())
                .for_each(|(&(step, _), &end)| self.applied.order.add_intended_edge(step, end, Place::default()));
        } else if self.wanted == Some(None) {
            self.applied = top;
        }
        let (appliers, rest): (Vec<_>, Vec<_>) = values.iter().partition(|object| is_applier(object.node()));
        rest.into_iter().for_each(|object| self.note(object, &parent));
        // One that applies this very root goes first: the others reach the cluster with its patches and variables.
        if let Some(&bootstrap) = appliers.iter().find(|object| self.is_bootstrap(object.node())) {
            self.note(bootstrap, &parent);
            self.tasks.pop_front().into_iter().for_each(|task| self.kustomization(&task));
        }
        appliers.into_iter().for_each(|object| self.note(object, &parent));
        // A release waits until all that may hold its values is known, and so, once, does a Kustomization.
        let (mut waiting, mut count) = (VecDeque::new(), 0);
        while let Some((task, has_waited)) =
            self.tasks.pop_front().map(|task| (task, false)).or_else(|| Some((waiting.pop_front()?, true)))
        {
            let kind = task.object.node().get("kind").written().unwrap_or_default();
            if !has_waited && self.lacks_source(task.object.node()) {
                if kind == "HelmRelease" {
                    waiting.push_back(task)
                } else {
                    waiting.push_front(task)
                }
                continue;
            }
            count += 1;
            if count > MAX_UNITS {
                self.findings.unchecked(
                    &task.object.node().get("kind").place(),
                    Cause::OverLimit,
                    format!("more than {MAX_UNITS} objects for controllers"),
                    "check the parts one by one",
                );
                break;
            }
            match kind {
                "Kustomization" => self.kustomization(&task),
                "HelmRelease" => self.release(&task),
                "Application" => self.application(&task),
                _ => self.application_set(&task),
            }
        }
        self.link_flux_units();
    }

    fn is_bootstrap(&self, object: Node<'_>) -> bool {
        let spec = object.get("spec");
        let folder = || self.folder_in_source(object, spec.get("sourceRef"), spec.get("path"));
        object.get("kind").is("Kustomization").is_yes() && folder().is_some_and(|own| self.anchor.starts_with(own))
    }

    /// Takes in an object that is applied.
    pub(super) fn note(&mut self, object: &Value, parent: &Parent) {
        let node = object.node();
        let kind = node.get("kind").written().unwrap_or_default();
        if is_applier(node) {
            // A hub may be known both as the root's cluster and by its name. What it sends elsewhere goes there once.
            let home =
                super::argo::named_destination(node.get("spec")).map(str::to_owned).or(parent.destination.clone());
            if self.seen.insert((home, identity(node))) {
                self.tasks.push_back(Task { object: object.clone(), parent: parent.clone() });
            }
            let namespace = node
                .at("metadata.namespace")
                .str()
                .filter(|&name| kind.starts_with("Application") || name == "flux-system");
            self.applied.given_namespaces.extend(namespace.map(str::to_owned));
        } else if kind == "ArtifactGenerator" {
            let [_, namespace, _] = identity(node);
            let names = node
                .at("spec.artifacts")
                .items()
                .filter_map(|artifact| Some((artifact.get("name").written()?, artifact)));
            self.known.extend(names.map(|(name, artifact)| {
                (["ExternalArtifact".to_owned(), namespace.clone(), name.to_owned()], artifact.to_value())
            }));
        } else if matches!(kind, "ConfigMap" | "Secret" | "HelmChart") || kind.ends_with("Repository") {
            self.known.insert(identity(node), object.clone());
        }
    }

    /// What a reference of `owner` names, if the tree has applied it so far.
    pub(super) fn referent(&self, owner: Node<'_>, reference: Node<'_>) -> Option<Value> {
        let namespace = reference.get("namespace").written().or(owner.at("metadata.namespace").written());
        let key = [reference.get("kind").written(), namespace.or(Some("")), reference.get("name").written()];
        self.known.get(&key.map(|part| part.unwrap_or_default().to_owned())).cloned()
    }

    /// `named` is the cluster that the object itself names. A stated cluster that holds its folder beats that.
    pub(super) fn destination(&mut self, task: &Task, named: Option<&str>, folder: Option<&Path>) -> Destination {
        let mut clusters = self.project.settings.clusters();
        let is_home = |cluster: &&crate::project::StatedCluster| cluster.holds(self.anchor);
        let holds_root = self.project.settings.clusters().any(|cluster| is_home(&cluster));
        let stated = clusters
            .find(|cluster| folder.is_some_and(|folder| cluster.holds(folder)) && (!holds_root || named.is_some()));
        let name = stated
            .map(|cluster| cluster.name.value.as_str())
            .or(named)
            .map(str::to_owned)
            .or(task.parent.destination.clone());
        let is_own =
            self.project.settings.clusters().filter(is_home).any(|cluster| Some(&cluster.name.value) == name.as_ref());
        let name = name.filter(|_| !is_own)?;
        let first = self.reach.elsewhere.entry(name.clone()).or_default();
        *first = first.take().or(folder.filter(|folder| !folder.join("Chart.yaml").exists()).map(Path::to_owned));
        Some(name)
    }

    pub(super) fn is_wanted(&self, destination: &Destination) -> bool {
        self.wanted.as_ref() == Some(destination)
    }

    /// Notes that a controller applies these. Returns whether they need be built.
    pub(super) fn reads(&mut self, inputs: Vec<PathBuf>, destination: &Destination) -> bool {
        let is_needed = self.is_wanted(destination) || leads_on(self.project, &inputs);
        if self.wanted.is_none() {
            self.reach.owned.extend(inputs.iter().cloned());
            self.reach.inputs.extend(inputs);
        }
        is_needed
    }

    /// Runs `work` for a unit. For another cluster's, only the objects that it hands on are kept.
    pub(super) fn for_cluster(&mut self, destination: &Destination, work: impl FnOnce(&mut Self)) {
        if self.is_wanted(destination) {
            return work(self);
        }
        let kept = (
            std::mem::take(&mut self.applied),
            std::mem::take(&mut self.findings),
            std::mem::take(&mut self.flux_units),
            self.run.take(),
        );
        work(self);
        (self.applied, self.findings, self.flux_units, self.run) = kept;
    }

    /// Adds a unit with its first step, after whatever applies its object.
    pub(super) fn begin(
        &mut self,
        task: &Task,
        destination: &Destination,
        applier: &'static Applier,
        step: &str,
    ) -> StepId {
        let ([kind, _, name], order) = (identity(task.object.node()), &mut self.applied.order);
        let (run, place) =
            (*self.run.get_or_insert_with(|| order.add_run()), task.object.node().at("metadata.name").place());
        let unit = order.add_unit(Unit { name: format!("{kind} `{name}`"), place, applier, run, condition: None });
        let step = order.add_step(unit, step);
        if self.is_beside_parent(task, destination) {
            let order = &mut self.applied.order;
            task.parent.after.into_iter().for_each(|parent| order.add_edge(parent, step, Place::default()));
            task.parent.with.into_iter().for_each(|parent| order.add_intended_edge(parent, step, Place::default()));
        }
        step
    }

    /// Tells whatever waits for the unit which step is its last.
    pub(super) fn end(&mut self, task: &Task, destination: &Destination, last: StepId) {
        match task.parent.before.clone().filter(|_| self.is_beside_parent(task, destination)) {
            Some((waiter, true, place)) => self.applied.order.add_edge(last, waiter, place),
            Some((waiter, false, place)) => self.applied.order.add_intended_edge(last, waiter, place),
            None => {}
        }
    }

    fn is_beside_parent(&self, task: &Task, destination: &Destination) -> bool {
        self.is_wanted(destination) && task.parent.destination == *destination
    }

    pub(super) fn skip(&mut self, step: StepId, place: Place, cause: Cause, reason: &str, remedy: &str) {
        self.findings.unchecked(&place, cause, reason, remedy);
        self.applied.unread.push(Unread { step, place });
    }

    pub(super) fn add(&mut self, object: Object, parent: &Parent) {
        if !object.possible {
            self.note(&object.value, parent);
        }
        self.applied.objects.push(object);
    }
}

/// A map with those of the fields that are set.
pub(super) fn map_of<'n>(fields: impl IntoIterator<Item = (&'n str, Node<'n>)>) -> Value {
    let set = fields.into_iter().filter(|(_, value)| value.is_set());
    Value::map(
        set.map(|(key, value)| (Value::text(key, value.key_place()), value.to_value())).collect(),
        false,
        Place::default(),
    )
}
