//! The resources of one stack, as a program or a recorded state gives them.

use super::{aws, cni, kubernetes};
use crate::finding::Cause;
use crate::frontend::Survey;
use crate::frontend::infrastructure::{Deployment, Payload, Resource, Target, Term, Wait};
use crate::model::{Applier, Delivery, Order, Region, Retry, Slot};
use crate::syntax::{Block, Fact, HOLE, Node, Place};

/// A plain object is tried six times in half a minute.
static RETRYING: Applier = Applier {
    name: "Pulumi",
    retry: Retry::AtOnce,
    resolves_kinds_first: false,
    sends_objects: true,
    delivery: Delivery::STRICT,
    how_to_order,
};
static ONCE: Applier = Applier { retry: Retry::Never, ..RETRYING };

/// No real tree of components is deeper, and a cycle of parents must end.
const MAX_ANCESTORS: usize = 32;

fn how_to_order(order: &Order, first: Slot, then: Slot) -> String {
    let [first, then] = [first, then].map(|slot| &order.unit_at(slot).name);
    format!("add {first} to the `dependsOn` option of {then}, or take the value from an output of {first}")
}

/// Whether resources of this type say anything about a cluster.
pub(super) fn is_about_clusters(kind: &str) -> bool {
    ["kubernetes", "eks:", "aws:eks", "aws-native:eks"].iter().any(|start| kind.starts_with(start))
}

/// Records refer to each other by their positions.
pub(super) struct Record {
    pub(super) name: String,
    pub(super) head: Place,
    /// The type, in its long form. Empty for a variable.
    pub(super) kind: String,
    pub(super) inputs: Term,
    pub(super) parent: Option<usize>,
    pub(super) providers: Vec<usize>,
    pub(super) waits: Vec<(usize, Place)>,
    /// The resources that each input comes from, where the inputs themselves do not say.
    pub(super) sources: Vec<(String, usize)>,
    pub(super) is_component: bool,
    /// That of its plugin.
    pub(super) version: Option<semver::Version>,
    pub(super) exists: bool,
    /// It is only looked up, by this id.
    pub(super) read_by: Option<Term>,
}

#[derive(Default)]
pub(super) struct Stack {
    pub(super) records: Vec<Record>,
    /// That of the default AWS provider.
    pub(super) region: Option<Fact<Region>>,
    /// What components make is among the records.
    pub(super) is_expanded: bool,
    /// The stack has its own way to name what has no name.
    pub(super) has_own_naming: bool,
    /// Where it says that some resources are left out.
    pub(super) incomplete_at: Option<Place>,
}

impl Record {
    /// `whole` is all of its text, which findings then name.
    pub(super) fn new(name: &str, head: Place, whole: Node<'_>, inputs: Term) -> Self {
        if let Some((head, whole)) = head.span().zip(whole.place().span()) {
            head.file.source.name_block(Block {
                head: head.range(),
                end: whole.range().end,
                name: format!("`{name}`"),
            });
        }
        Self {
            name: name.to_owned(),
            head,
            kind: String::new(),
            inputs,
            parent: None,
            providers: Vec::new(),
            waits: Vec::new(),
            sources: Vec::new(),
            is_component: false,
            version: None,
            exists: false,
            read_by: None,
        }
    }

    /// The resources that these inputs come from.
    pub(super) fn sources_of(&self, inputs: &[&str]) -> Vec<usize> {
        let noted = self.sources.iter().filter(|(input, _)| inputs.contains(&input.as_str())).map(|(_, at)| *at);
        noted.chain(inputs.iter().flat_map(|input| self.inputs.get(input).sources())).collect()
    }
}

impl Stack {
    /// The record itself, then its parents.
    fn lineage(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.records[at].parent).take(MAX_ANCESTORS)
    }

    /// The provider of a package that a record names or inherits.
    pub(super) fn provider(&self, at: usize, package: &str) -> Option<usize> {
        self.lineage(at).flat_map(|at| &self.records[at].providers).copied().find(|&provider| {
            let kind = self.records[provider].kind.as_str();
            kind.strip_prefix("pulumi:providers:") == Some(package) || (package, kind) == ("kubernetes", aws::COMPONENT)
        })
    }

    /// That of the eks package which makes a record: its own pin, or its provider's.
    fn eks_version(&self, at: usize) -> Option<&semver::Version> {
        self.records[at].version.as_ref().or_else(|| self.records[self.provider(at, "eks")?].version.as_ref())
    }

    fn region_of(&self, at: usize) -> Option<Fact<Region>> {
        let written = |at: usize| self.records[at].inputs.get("region");
        match self.provider(at, "aws") {
            _ if self.records[at].kind.starts_with("aws:") && !written(at).is_null() => {
                written(at).value().node().fact()
            }
            Some(provider) => written(provider).value().node().fact(),
            None => self.region.clone(),
        }
    }

    /// For each record, the cluster that it is or that it wraps.
    fn clusters(&self) -> Vec<Option<usize>> {
        let mut clusters = vec![None; self.records.len()];
        for (at, record) in self.records.iter().enumerate() {
            if record.kind == aws::CLUSTER || (record.kind == aws::COMPONENT && !self.is_expanded) {
                clusters[at] = Some(at);
                if let Some(parent) = record.parent.filter(|&parent| self.records[parent].kind == aws::COMPONENT) {
                    clusters[parent].get_or_insert(at);
                }
            }
        }
        clusters
    }

    fn target(&self, at: usize, clusters: &[Option<usize>]) -> Target {
        let record = &self.records[at];
        let among = |sources: Vec<usize>| {
            let mut found: Vec<_> = sources.into_iter().filter_map(|source| clusters[source]).collect();
            found.dedup();
            if let [only] = found[..] { Some(Target::Resource(only)) } else { None }
        };
        let by_name =
            |name: Term| if name.is_null() { Target::Any } else { Target::Named(name.identity(), String::new()) };
        if clusters[at].is_some() {
            return by_name(record.inputs.get("name"));
        }
        if !record.kind.starts_with("kubernetes:") {
            let sources = record.sources_of(&["clusterName", "cluster", "kubeconfig"]);
            let own = among(sources).or_else(|| among(record.parent.into_iter().collect()));
            return own.unwrap_or_else(|| by_name(record.inputs.get("clusterName")));
        }
        // A provider that names no cluster takes the current context, as the default one does.
        let names_cluster = |provider: &Record| {
            let is_default = self.is_expanded && provider.name.starts_with("default");
            let has_input = ["kubeconfig", "context", "cluster"].iter().any(|key| !provider.inputs.get(key).is_null());
            provider.kind == aws::COMPONENT || (has_input && !is_default)
        };
        let Some(provider) = self.provider(at, "kubernetes").filter(|&at| names_cluster(&self.records[at])) else {
            return Target::Any;
        };
        let mut sources = self.records[provider].sources_of(&["kubeconfig"]);
        let near = self.records[provider].waits.iter().map(|(on, _)| *on).chain(self.records[provider].parent);
        if sources.is_empty() {
            sources.extend(near.chain([provider]));
        }
        among(sources).unwrap_or_else(|| Target::Named(format!("{HOLE}{provider}"), String::new()))
    }

    /// Each record is followed, as many places on as there are records, by the moment when all below it is made.
    fn waits(&self, at: usize) -> Vec<Wait> {
        let record = &self.records[at];
        let mut waits = Vec::new();
        for (on, place) in &record.waits {
            waits.push(Wait { on: *on, place: place.clone(), is_certain: self.records[*on].read_by.is_none() });
            if self.records[*on].is_component && !self.lineage(at).any(|above| above == *on) {
                waits.push(Wait { on: self.records.len() + on, place: place.clone(), is_certain: false });
            }
        }
        let implied = record.parent.iter().chain(&record.providers);
        waits.extend(implied.map(|&on| Wait { on, place: Place::default(), is_certain: true }));
        waits
    }

    pub(super) fn add_to(&self, survey: &mut Survey<'_>, mut deployment: Deployment) {
        let (count, clusters) = (self.records.len(), self.clusters());
        let mut below = vec![Vec::new(); count];
        for (at, parent) in self.records.iter().enumerate().filter_map(|(at, record)| Some((at, record.parent?))) {
            below[parent].extend([at, count + at].map(|on| Wait { on, place: Place::default(), is_certain: false }));
        }
        let mut further = Vec::new();
        for (at, record) in self.records.iter().enumerate() {
            let applier = if record.kind == kubernetes::RELEASE { &ONCE } else { &RETRYING };
            let new = || Resource {
                exists: record.exists || record.read_by.is_some(),
                region: self.region_of(at),
                account: Some(format!("{:?}", self.provider(at, "aws"))),
                ..Resource::new(format!("`{}`", record.name), record.head.clone(), applier)
            };
            let mut resource = Resource { waits: self.waits(at), target: self.target(at, &clusters), ..new() };
            resource.possible = record.read_by.is_some();
            resource.payload = match record.kind.split(':').next() {
                _ if self.is_expanded && record.is_component && !below[at].is_empty() => Payload::Nothing,
                Some("kubernetes") => kubernetes::payload(self, at, survey, &mut deployment),
                Some(package) if package.starts_with("kubernetes-") => kubernetes::UNREAD,
                _ if record.read_by.is_some() => Payload::Nothing,
                _ if record.kind == cni::KIND => cni::images(record, record.version.as_ref(), &record.inputs),
                _ => aws::payload(record, self.is_expanded),
            };
            if record.kind == aws::COMPONENT && !self.is_expanded && record.read_by.is_none() {
                // It makes nodes and add-ons of its own, which differ from version to version.
                deployment.is_partial = true;
                let parts = aws::made_by_component(record, self.eks_version(at)).into_iter();
                further.extend(parts.map(|payload| Resource { payload, target: Target::Resource(at), ..new() }));
            }
            deployment.resources.push(resource);
        }
        for (record, waits) in self.records.iter().zip(below) {
            let name = format!("all of `{}`", record.name);
            deployment.resources.push(Resource { waits, ..Resource::new(name, Place::default(), &RETRYING) });
        }
        deployment.resources.extend(further);
        if let Some(place) = &self.incomplete_at {
            let on = deployment.resources.len();
            let wait = Wait { on, place: Place::default(), is_certain: false };
            deployment.resources.iter_mut().take(count).for_each(|resource| resource.waits.push(wait.clone()));
            deployment.resources.push(Resource {
                payload: Payload::Unread(
                    Cause::Program,
                    "a preview that leaves out unchanged resources",
                    "run `pulumi preview --json --show-sames`",
                ),
                ..Resource::new("the unchanged resources".to_owned(), place.clone(), &RETRYING)
            });
        }
        deployment.add_to(survey);
    }
}
