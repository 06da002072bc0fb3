//! One cluster's objects in two revisions: which is which, what has changed, and which changes are dangerous.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::engine::base::Change;
use crate::model::{Difference, Held, Identity, Origin, Snapshot, refused_changes};
use crate::project::Project;
use crate::report::Report;
use crate::report::diff::{self, ClusterChange, FactChange, FieldChange, Line, ObjectChange};
use crate::syntax::{Place, Screened, Value, redact};

const NOT_RENDERED: &str = "the chart is not rendered, so only the release's version and values are compared";

/// The fields of a node group, as the model and as eksctl spell them, that no running node can take.
const REPLACES_NODES: [&str; 12] = [
    "instanceType",
    "instanceTypes",
    "amiType",
    "amiFamily",
    "ami",
    "version",
    "releaseVersion",
    "spot",
    "role",
    "subnets",
    "diskSize",
    "volumeSize",
];

pub(super) struct Comparer<'a> {
    pub(super) project: &'a Project,
    pub(super) change: &'a Change,
    /// It names the files.
    pub(super) report: &'a Report,
    /// The fields that may or may not have changed.
    pub(super) unsure: Vec<Place>,
    /// The settings of a definition that have changed, and that no field shows.
    pub(super) uncompared: Vec<Place>,
}

/// A thing before and after. At least one side is there.
type Pair<'a> = [Option<&'a Held>; 2];

impl Comparer<'_> {
    /// `None` if the change leaves the cluster alone.
    pub(super) fn cluster(&mut self, name: Option<String>, sides: [&Snapshot; 2]) -> Option<ClusterChange> {
        let [old, new] = sides;
        let keys = BTreeSet::from_iter(old.facts.keys().chain(new.facts.keys()));
        let facts = keys.into_iter().filter_map(|&key| {
            let [before, after] = sides.map(|side| Some(Vec::from_iter(side.facts.get(key)?.clone()).join(" or ")));
            (before != after).then_some(FactChange { name: key, before, after })
        });
        let facts: Vec<_> = facts.collect();

        let blind = [blind_spots(new, old), blind_spots(old, new)];
        let mut objects: Vec<ObjectChange> = Vec::new();
        let mut by_label = HashMap::new();
        for identity in BTreeSet::from_iter(old.held.keys().chain(new.held.keys())) {
            let [before, after] = sides.map(|side| side.held.get(identity).map_or(&[][..], Vec::as_slice));
            for pair in paired(before, after) {
                let Some(held) = pair[1].or(pair[0]) else { continue };
                let lacking = pair.iter().position(Option::is_none);
                let is_hidden = lacking.is_some_and(|side| self.may_hide(&blind[side], identity, held));
                let is_told_by_objects = pair.iter().flatten().all(|held| held.is_rendered);
                if is_hidden || is_told_by_objects {
                    continue;
                }
                let Some(mut change) = self.object(identity, pair, held) else { continue };
                change.root = (before.len().max(after.len()) > 1).then(|| self.report.name(&held.root));
                if lacking.is_some_and(|side| sides[side].unread > sides[1 - side].unread) {
                    change.note = Some("something that is not read may make it too");
                }
                let label = (&held.root, &held.label);
                match by_label.get(&label) {
                    Some(&at) if identity.origin == Origin::Release => add_release(&mut objects[at], change),
                    _ => {
                        by_label.insert(label, objects.len());
                        objects.push(change);
                    }
                }
            }
        }
        (!facts.is_empty() || !objects.is_empty()).then_some(ClusterChange { name, facts, objects })
    }

    /// Whether an object may be missing from one side only because a chart is not rendered there.
    fn may_hide(&self, namespaces: &HashSet<Option<&str>>, identity: &Identity, held: &Held) -> bool {
        let is_of_chart = |path: &std::path::Path| {
            let inside = path.strip_prefix(&self.project.extent.root);
            inside.map_or(true, |own| own.iter().any(|part| part == "templates" || part == "crds"))
        };
        !namespaces.is_empty()
            && identity.origin == Origin::Object
            && (identity.namespace.is_none()
                || namespaces.contains(&None)
                || namespaces.contains(&identity.namespace.as_deref()))
            && held.place.path().is_some_and(is_of_chart)
    }

    fn object(&mut self, identity: &Identity, pair: Pair<'_>, held: &Held) -> Option<ObjectChange> {
        let (change, fields) = match pair {
            [Some(old), Some(new)] => {
                let mut difference = Difference::of(old.value.node(), new.value.node());
                self.note_uncompared(old, new, &difference);
                self.unsure.append(&mut difference.unsure);
                if difference.changes.is_empty() {
                    return None;
                }
                (diff::Change::Changed, difference.changes)
            }
            [None, _] => (diff::Change::Added, Vec::new()),
            _ => (diff::Change::Removed, Vec::new()),
        };
        let shown = |side: Option<Screened<'_>>| side.map(Screened::to_json).unwrap_or_default();
        let fields = fields.into_iter().map(|field| FieldChange {
            path: redact(&field.path, []),
            before: shown(field.before),
            after: shown(field.after),
            at: self.line(&field.place).or_else(|| self.line(&held.place)),
        });
        let fields: Vec<_> = fields.collect();
        let note = if identity.origin == Origin::Release {
            Some(NOT_RENDERED)
        } else {
            held.is_possible.then_some("it is applied only under a condition that is not known")
        };
        Some(ObjectChange {
            object: redact(&identity.to_string(), []),
            change,
            at: self.line(&held.place),
            root: None,
            danger: danger(identity, pair, &fields),
            fields,
            note,
        })
    }

    fn note_uncompared(&mut self, old: &Held, new: &Held, told: &Difference<'_>) {
        if old.resources.is_empty() && new.resources.is_empty() {
            return;
        }
        let places = |difference: &Difference<'_>| {
            Vec::from_iter(difference.changes.iter().map(|change| &change.place).chain(&difference.unsure).cloned())
        };
        let told: Vec<_> = places(told).iter().map(|place| self.line(place)).collect();
        let [before, after] = [old, new].map(|held| Value::list(held.resources.clone(), held.place.clone()));
        for place in places(&Difference::of(before.node(), after.node())) {
            let place = if place.span().is_some() { place } else { new.place.clone() };
            if !told.contains(&self.line(&place)) {
                self.uncompared.push(place);
            }
        }
    }

    /// Of the lines that take part in a value, the first that the change has touched. A line of something remote is
    /// told by the line that brings it in.
    fn line(&self, place: &Place) -> Option<Line> {
        let all = std::iter::once(place).chain(place.links().into_iter().map(|(link, _)| link));
        let spans: Vec<_> = all.filter_map(Place::span).collect();
        let span = *spans.iter().find(|span| self.change.has_changed(span.path())).or(spans.first())?;
        let provider = self.project.provider(span.path()).or_else(|| self.change.past.provider(span.path()));
        let span = provider.and_then(|provider| provider.entrance.span()).unwrap_or(span);
        Some(Line { file: self.report.name(span.path()), line: span.file.source.position(span.range().start).line })
    }
}

/// Things of one name. Those of one root belong together, and what is left has moved, or has come or gone.
fn paired<'a>(before: &'a [Held], after: &'a [Held]) -> Vec<Pair<'a>> {
    let mut by_root: HashMap<_, Vec<usize>> = HashMap::new();
    before.iter().enumerate().rev().for_each(|(at, old)| by_root.entry(&old.root).or_default().push(at));
    let partners: Vec<_> = after.iter().map(|new| by_root.get_mut(&new.root).and_then(Vec::pop)).collect();
    let mut left = BTreeSet::from_iter(by_root.into_values().flatten());
    let mut pairs: Vec<_> = partners
        .into_iter()
        .zip(after)
        .map(|(partner, new)| [partner.or_else(|| left.pop_first()).map(|at| &before[at]), Some(new)])
        .collect();
    pairs.extend(left.into_iter().map(|at| [Some(&before[at]), None]));
    pairs
}

/// The namespaces of the releases that are rendered in `seen`, and are there but not rendered in `blind`.
fn blind_spots<'a>(seen: &'a Snapshot, blind: &Snapshot) -> HashSet<Option<&'a str>> {
    let rendered = seen.held.iter().filter(|(_, all)| all.iter().any(|held| held.is_rendered));
    let is_blind = |identity| blind.held.get(identity).is_some_and(|all| all.iter().any(|held| !held.is_rendered));
    rendered.filter(|(identity, _)| is_blind(*identity)).map(|(identity, _)| identity.namespace.as_deref()).collect()
}

/// A HelmRelease or an Application shows most of its release's change itself.
fn add_release(object: &mut ObjectChange, release: ObjectChange) {
    let is_shown = |field: &FieldChange| {
        object.fields.iter().any(|own| own.at == field.at || (&own.before, &own.after) == (&field.before, &field.after))
    };
    let further: Vec<_> = release.fields.into_iter().filter(|field| !is_shown(field)).collect();
    object.fields.extend(further);
    object.note = release.note;
}

fn danger(identity: &Identity, pair: Pair<'_>, fields: &[FieldChange]) -> Option<String> {
    let touches = |names: &[&str]| {
        fields.iter().any(|field| field.path.split(['.', '[']).next().is_some_and(|first| names.contains(&first)))
    };
    let words = match (identity.kind.as_str(), pair) {
        (_, [Some(old), Some(new)]) if identity.origin == Origin::Object => {
            let paths =
                Vec::from_iter(refused_changes(old.value.node(), new.value.node()).into_iter().map(|at| at.value));
            return (!paths.is_empty()).then(|| format!("{} cannot be changed in place", paths.join(" and ")));
        }
        ("Namespace", [_, None]) => "deleting a Namespace deletes all that is in it",
        ("PersistentVolumeClaim" | "PersistentVolume", [_, None]) => "deleting it may delete the volume's data",
        ("CustomResourceDefinition", [_, None]) => "deleting a CRD deletes every object of its kind",
        ("Cluster", [_, None]) => "the cluster is deleted, or is replaced under another name",
        ("NodeGroup", [_, None]) => "its nodes are deleted",
        ("NodeGroup", [Some(_), _]) if touches(&REPLACES_NODES) => "its nodes are replaced",
        ("Cluster", [Some(_), _]) if touches(&["ranges", "ipv6", "kubernetesNetworkConfig"]) => {
            "a cluster keeps its ranges and its address family, so this may replace it"
        }
        ("Cluster", [Some(_), _]) if touches(&["role"]) => "a cluster keeps its role, so this replaces it",
        _ => return None,
    };
    Some(words.to_owned())
}
