//! All that one revision gives a cluster, kept after its scopes are dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use crate::model::{Addon, Cluster, Defined, Definition, Facts, NodeGroup, Object, Release, Scope};
use crate::syntax::{Fact, Node, Place, Shape, Value};

/// By the cluster's name. `None` stands for all that is applied to no known cluster.
pub(crate) type Snapshots = BTreeMap<Option<String>, Snapshot>;

#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    /// Several roots may each give a thing of one name.
    pub(crate) held: BTreeMap<Identity, Vec<Held>>,
    /// By the configuration's key. A fact that its folders disagree on has several values.
    pub(crate) facts: BTreeMap<&'static str, BTreeSet<String>>,
    /// How many things that might make any object are not read.
    pub(crate) unread: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Identity {
    pub(crate) origin: Origin,
    pub(crate) kind: String,
    pub(crate) namespace: Option<String>,
    name: String,
    group: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The cluster itself, a node group or an add-on.
    Definition,
    Object,
    Release,
}

#[derive(Clone)]
pub(crate) struct Held {
    /// The folder of the root or of the definition that gives it.
    pub(crate) root: PathBuf,
    pub(crate) value: Value,
    /// The resources that `value` is a digest of.
    pub(crate) resources: Vec<Value>,
    pub(crate) place: Place,
    /// How a finding names it. A release has the label of the object that stands for it.
    pub(crate) label: String,
    pub(crate) is_possible: bool,
    /// For a release: its objects are among those held.
    pub(crate) is_rendered: bool,
}

impl Identity {
    fn new(origin: Origin, kind: &str, namespace: Node<'_>, name: Node<'_>) -> Self {
        let text = |node: Node<'_>| node.masked().or_else(|| node.scalar()).map(String::from);
        let namespace = text(namespace).filter(|own| !own.is_empty());
        Self { origin, kind: kind.to_owned(), namespace, name: text(name).unwrap_or_default(), group: String::new() }
    }

    pub(crate) fn of(object: &Object) -> Self {
        let metadata = object.node().get("metadata");
        // Helm and Flux give a namespace to all that they apply, and the server drops it.
        let namespace = if object.is_namespaced() == Some(false) { Node::unset() } else { metadata.get("namespace") };
        let name = metadata.get("name").or(metadata.get("generateName"));
        Self { group: object.group().to_owned(), ..Self::new(Origin::Object, object.kind(), namespace, name) }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [Some(&self.kind), self.namespace.as_ref(), Some(&self.name)];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten().map(String::as_str)).join("/"))
    }
}

impl Snapshot {
    pub(crate) fn of_scope(scope: &Scope<'_>) -> Self {
        let mut snapshot = Self { unread: scope.applied.unread.len(), ..Self::default() };
        snapshot.add_facts(scope.facts);
        // eksctl's file is held as its definition.
        for object in scope.applied.objects.iter().filter(|object| !object.is("eksctl.io", "ClusterConfig")) {
            let held = Held::new(scope.folder, object.value.clone(), object.place(), object.label());
            snapshot.hold(Identity::of(object), Held { is_possible: object.possible, ..held });
        }
        for release in &scope.applied.releases {
            let name = release.name.node().or(release.chart.node());
            let held = Held::new(scope.folder, of_release(release), release.place.clone(), release.label.clone());
            snapshot.hold(
                Identity::new(Origin::Release, "Release", release.namespace.node(), name),
                Held { is_possible: release.possible, is_rendered: release.rendered, ..held },
            );
        }
        snapshot
    }

    pub(crate) fn of_definition(defined: &Defined<'_>) -> Self {
        let cluster = defined.cluster;
        let mut snapshot = Self::default();
        snapshot.add_facts(&Facts {
            region: cluster.region.clone(),
            version: cluster.version.clone(),
            ..Facts::default()
        });
        let parts = match &cluster.definition {
            Definition::Eksctl(config) => {
                eksctl_parts(config).into_iter().map(|(kind, value)| (kind, value, &[][..])).collect()
            }
            Definition::Infrastructure => infrastructure_parts(cluster),
            // Its objects are those of a scope.
            Definition::Anywhere(_) => Vec::new(),
        };
        let folder = cluster.place.path().and_then(Path::parent).unwrap_or(Path::new(""));
        for (kind, value, resources) in parts {
            let name = value.node().get("name").or(value.node().at("metadata.name"));
            let identity = Identity::new(Origin::Definition, kind, Node::unset(), name);
            let held = Held::new(folder, value.clone(), value.node().place(), identity.to_string());
            snapshot.hold(identity, Held { resources: resources.to_vec(), ..held });
        }
        snapshot
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.unread += other.unread;
        for (identity, mut held) in other.held {
            self.held.entry(identity).or_default().append(&mut held);
        }
        for (key, mut values) in other.facts {
            self.facts.entry(key).or_default().append(&mut values);
        }
    }

    fn hold(&mut self, identity: Identity, held: Held) {
        self.held.entry(identity).or_default().push(held);
    }

    fn add_facts(&mut self, facts: &Facts) {
        let version = facts.version.as_ref().map(|version| ("kubernetes-version", version.value.to_string()));
        let region = facts.region.as_ref().map(|region| ("region", region.value.to_string()));
        for (key, value) in version.into_iter().chain(region) {
            self.facts.entry(key).or_default().insert(value);
        }
    }
}

impl Held {
    fn new(root: &Path, value: Value, place: Place, label: String) -> Self {
        Self {
            root: root.to_owned(),
            value,
            resources: Vec::new(),
            place,
            label,
            is_possible: false,
            is_rendered: false,
        }
    }
}

fn map<const N: usize>(fields: [(&str, Option<Value>); N], place: &Place) -> Value {
    let set = fields.into_iter().filter_map(|(key, value)| Some((Value::text(key, place.clone()), value?)));
    Value::map(set.collect(), false, place.clone())
}

fn of_release(release: &Release) -> Value {
    let fields = [
        ("repository", &release.repository),
        ("chart", &release.chart),
        ("version", &release.version),
        ("values", &release.values),
    ];
    map(fields.map(|(key, value)| (key, Some(value.clone()))), &release.place)
}

/// The file as it is written, cut into the cluster, its node groups and its add-ons.
fn eksctl_parts(config: &Value) -> Vec<(&'static str, Value)> {
    let mut parts = Vec::new();
    // These two are facts.
    let mut rest = config.with(&["metadata", "version"], None).with(&["metadata", "region"], None);
    for (kind, key) in [("NodeGroup", "managedNodeGroups"), ("NodeGroup", "nodeGroups"), ("Addon", "addons")] {
        parts.extend(config.node().get(key).items().map(|item| (kind, item.to_value())));
        rest = rest.with(&[key], None);
    }
    parts.push(("Cluster", rest));
    parts
}

/// Each with its kind and its resources.
fn infrastructure_parts(cluster: &Cluster) -> Vec<(&'static str, Value, &[Value])> {
    let place = &cluster.place;
    let ranges = cluster.network.ranges.iter().map(|range| Value::text(range.to_string(), range.place.clone()));
    let unknown_range = cluster.network.written_services.clone().filter(|range| range.node().is_unknown());
    let ranges = match unknown_range {
        Some(range) => Value::unknown(range.node().place()),
        None => Value::list(ranges.collect(), place.clone()),
    };
    let fields = [
        ("name", text(&cluster.name)),
        ("role", None),
        ("subnets", None),
        ("securityGroups", None),
        ("secretsKey", None),
        ("ranges", Some(ranges)),
        ("ipv6", flag(&cluster.ipv6)),
        ("publicEndpoint", flag(&cluster.endpoint.public)),
        ("publicRanges", cluster.endpoint.public_ranges.clone()),
        ("privateEndpoint", flag(&cluster.endpoint.private)),
        ("authenticationMode", text(&cluster.identities.authentication_mode)),
        ("supportType", text(&cluster.support_type)),
        ("logTypes", Some(texts(&cluster.log_types, place))),
    ];
    // One that lends nothing only adds parts to a cluster that is made elsewhere.
    let own = (!cluster.lends_to.is_empty()).then(|| {
        let fields = fields.map(|(key, known)| (key, known.or_else(|| cluster.written.setting(key).map(unordered))));
        ("Cluster", map(fields, place), &cluster.written.resources[..])
    });
    let groups = cluster.node_groups.iter().map(|group| ("NodeGroup", of_group(group), &group.written.resources[..]));
    let addons = cluster.addons.iter().map(|addon| ("Addon", of_addon(addon), &addon.written.resources[..]));
    own.into_iter().chain(groups).chain(addons).collect()
}

/// The order of subnets and of security groups means nothing. With an unknown among them, their number is unknown too.
fn unordered(setting: &Value) -> Value {
    let node = setting.node();
    if node.shape() != Shape::List {
        return setting.clone();
    }
    let mut items: Vec<_> = node.items().collect();
    if items.iter().any(|item| item.is_unknown()) {
        return Value::unknown(items.iter().fold(node.place(), |place, item| place.via(item.place(), "an item")));
    }
    items.sort_by_key(|item| item.scalar());
    Value::list(items.into_iter().map(Node::to_value).collect(), node.place())
}

fn of_group(group: &NodeGroup) -> Value {
    let number = |fact: &Option<Fact<i64>>| fact.as_ref().map(|fact| Value::int(fact.value, fact.place.clone()));
    let types = Some(texts(&group.instance_types, &group.place)).filter(|_| !group.has_unknown_types);
    let fields = [
        ("name", text(&group.name)),
        ("instanceTypes", Some(types.unwrap_or_else(|| Value::unknown(group.place.clone())))),
        ("amiType", text(&group.ami_type)),
        ("version", text(&group.version)),
        ("spot", group.spot.map(|spot| Value::bool(spot, group.place.clone()))),
        ("role", text(&group.role)),
        ("releaseVersion", text(&group.release)),
        ("subnets", None),
        ("diskSize", None),
        ("minSize", number(&group.min_size)),
        ("maxSize", number(&group.max_size)),
        ("desiredSize", number(&group.desired_size)),
        ("labels", group.labels.clone()),
        ("taints", group.taints.clone()),
    ];
    map(fields.map(|(key, known)| (key, known.or_else(|| group.written.setting(key).map(unordered)))), &group.place)
}

fn of_addon(addon: &Addon) -> Value {
    let name = Value::text(addon.name.value.as_str(), addon.name.place.clone());
    let version = text(&addon.version).or_else(|| addon.written.setting("version").cloned());
    let fields = [("name", Some(name)), ("version", version), ("configuration", addon.configuration.clone())];
    map(fields, &addon.name.place)
}

fn text<T: ToString>(fact: &Option<Fact<T>>) -> Option<Value> {
    fact.as_ref().map(|fact| Value::text(fact.value.to_string(), fact.place.clone()))
}

fn flag(fact: &Option<Fact<bool>>) -> Option<Value> {
    fact.as_ref().map(|fact| Value::bool(fact.value, fact.place.clone()))
}

fn texts(facts: &[Fact<String>], place: &Place) -> Value {
    Value::list(facts.iter().map(|fact| Value::text(fact.value.as_str(), fact.place.clone())).collect(), place.clone())
}
