//! EKS Anywhere's objects in their own spelling.

use std::collections::HashSet;

use crate::model::{Facts, Selector, Template, Version};
use crate::syntax::{Fact, Node, Truth, Value};

pub(crate) const GROUP: &str = "anywhere.eks.amazonaws.com";

/// How the objects reach the cluster. The two ways parse, default and check differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// `eksctl anywhere create cluster -f FILE`.
    Cli,
    /// kubectl, Flux, Argo CD or Terraform.
    Applied,
    /// The tree does not show which.
    Either,
    /// The Cluster that would tell does not parse.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Anywhere {
    pub(crate) route: Route,
    /// `None` for objects that no Cluster refers to.
    pub(crate) cluster: Option<Value>,
    /// The objects that the Cluster refers to, directly or not.
    pub(crate) parts: Vec<Value>,
    /// The rows of the hardware file that goes with it.
    pub(crate) inventory: Vec<Value>,
    pub(crate) has_whole_inventory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provider {
    Vsphere,
    Tinkerbell,
    Nutanix,
    Snow,
    CloudStack,
    Docker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    ControlPlane,
    Etcd,
    Worker,
}

/// The control plane, external etcd, or a worker group.
#[derive(Clone, Copy)]
pub(crate) struct MachineGroup<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) role: Role,
    is_first: bool,
    of: &'a Anywhere,
}

impl<'a> MachineGroup<'a> {
    pub(crate) fn name(&self) -> Option<&'a str> {
        self.node.get("name").str_or("").map(|name| if name.is_empty() && self.is_first { "md-0" } else { name })
    }

    /// Tinkerbell's `hardwareSelector`, and the `matchLabels` of each required term: the CLI counts each by itself.
    pub(crate) fn hardware_selectors(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let terms = self.machine().at("hardwareAffinity.required").items();
        let selectors = terms.map(|term| term.at("labelSelector.matchLabels"));
        selectors.chain([self.machine().get("hardwareSelector")]).filter(|selector| !selector.is_missing())
    }

    pub(crate) fn label(&self) -> String {
        match self.role {
            Role::ControlPlane => "the control plane".to_owned(),
            Role::Etcd => "external etcd".to_owned(),
            Role::Worker => format!("worker group `{}`", self.name().unwrap_or_default()),
        }
    }

    /// After its default.
    pub(crate) fn count(&self) -> Option<i64> {
        let scaling = self.node.get("autoscalingConfiguration");
        let default = if scaling.is_set() {
            scaling.get("minCount").int_or(0)
        } else {
            Some(i64::from(self.role == Role::Worker))
        };
        if self.node.get("count").is_absent() { default } else { self.node.get("count").int() }
    }

    /// Its own, else the cluster's.
    pub(crate) fn version(&self) -> Option<Fact<Version>> {
        let own = self.node.get("kubernetesVersion");
        if own.is_absent() { self.of.spec().get("kubernetesVersion").fact() } else { own.fact() }
    }

    pub(crate) fn uses(&self, machine: Node<'_>) -> bool {
        is_named_by(machine, self.node.get("machineGroupRef"))
    }

    fn machine_config(&self) -> Node<'a> {
        self.of.part(self.node.get("machineGroupRef"))
    }

    /// The `spec` of its machine config, which is unknown if that is not found.
    pub(crate) fn machine(&self) -> Node<'a> {
        self.machine_config().get("spec")
    }

    pub(crate) fn os_family(&self) -> Option<&'a str> {
        os_family(self.machine_config())
    }
}

/// Of a machine config, after its provider's default.
pub(crate) fn os_family(machine: Node<'_>) -> Option<&str> {
    match (machine.at("spec.osFamily").str_or("")?, machine.get("kind").str()?) {
        ("", "VSphereMachineConfig") => Some("bottlerocket"),
        ("", "NutanixMachineConfig") => Some("ubuntu"),
        ("", _) => None,
        (family, _) => Some(family),
    }
}

fn is_named_by(object: Node<'_>, reference: Node<'_>) -> bool {
    object.at("metadata.name").written() == reference.get("name").written()
        && object.get("kind").written() == reference.get("kind").written()
}

/// The `kind` and `name` pairs that an object holds.
pub(crate) fn references(object: Node<'_>) -> Vec<Node<'_>> {
    let spec = object.get("spec");
    let groups = ["controlPlaneConfiguration", "externalEtcdConfiguration"].map(|key| spec.get(key));
    let machines = groups
        .into_iter()
        .chain(spec.get("workerNodeGroupConfigurations").items())
        .map(|group| group.get("machineGroupRef"));
    let pools = spec.at("network.directNetworkInterfaces").items().map(|interface| interface.get("ipPoolRef"));
    let single = ["datacenterRef", "gitOpsRef", "templateRef"].map(|key| spec.get(key));
    machines
        .chain(pools)
        .chain(single)
        .chain(spec.get("identityProviderRefs").items())
        .filter(|reference| reference.is_set())
        .collect()
}

impl Anywhere {
    pub(crate) fn new(route: Route, cluster: Option<Value>, parts: Vec<Value>) -> Self {
        Self { route, cluster, parts, inventory: Vec::new(), has_whole_inventory: false }
    }

    /// The Cluster first.
    pub(crate) fn objects(&self) -> impl Iterator<Item = Node<'_>> {
        self.cluster.iter().chain(&self.parts).map(Value::node)
    }

    /// The Cluster's, which is unknown if there is none.
    pub(crate) fn spec(&self) -> Node<'_> {
        self.cluster.as_ref().map_or(Node::unknown(), |cluster| cluster.node().get("spec"))
    }

    fn part(&self, reference: Node<'_>) -> Node<'_> {
        self.parts.iter().map(Value::node).find(|part| is_named_by(*part, reference)).unwrap_or(Node::unknown())
    }

    /// The `spec` of the datacenter config, which is unknown if that is not found.
    pub(crate) fn datacenter(&self) -> Node<'_> {
        self.part(self.spec().get("datacenterRef")).get("spec")
    }

    pub(crate) fn provider(&self) -> Option<Provider> {
        Some(match self.spec().at("datacenterRef.kind").str()?.strip_suffix("DatacenterConfig")? {
            "VSphere" => Provider::Vsphere,
            "Tinkerbell" => Provider::Tinkerbell,
            "Nutanix" => Provider::Nutanix,
            "Snow" => Provider::Snow,
            "CloudStack" => Provider::CloudStack,
            "Docker" => Provider::Docker,
            _ => return None,
        })
    }

    /// The control plane first.
    pub(crate) fn groups(&self) -> impl Iterator<Item = MachineGroup<'_>> {
        let [plane, etcd] = ["controlPlaneConfiguration", "externalEtcdConfiguration"].map(|key| self.spec().get(key));
        let own = [(plane, Role::ControlPlane, self.cluster.is_some()), (etcd, Role::Etcd, etcd.is_set())];
        let own = own.into_iter().filter(|(.., is_there)| *is_there);
        own.map(|(node, role, _)| MachineGroup { node, role, is_first: false, of: self }).chain(self.workers())
    }

    pub(crate) fn workers(&self) -> impl Iterator<Item = MachineGroup<'_>> {
        let items = self.spec().get("workerNodeGroupConfigurations").items().enumerate();
        items.map(|(at, node)| MachineGroup { node, role: Role::Worker, is_first: at == 0, of: self })
    }

    /// Its group that has the role and the name of one of another revision.
    pub(crate) fn same_group(&self, other: &MachineGroup<'_>) -> Option<MachineGroup<'_>> {
        self.groups().find(|own| own.role == other.role && own.name().is_some() && own.name() == other.name())
    }

    pub(crate) fn hardware(&self) -> impl Iterator<Item = Node<'_>> {
        self.inventory.iter().map(Value::node)
    }

    /// Whether the inventory shows fewer than `needed` free machines for a selector. It lists either all machines or only
    /// the new ones, so only a number that fits neither is short.
    pub(crate) fn lacks_spares(&self, before: &Self, selector: Node<'_>, needed: i64) -> bool {
        let matches = |labels: Node<'_>| !Selector::of_map(selector).matches(labels).is_no();
        let rows = || self.hardware().filter(|row| matches(row.get("labels")));
        let known: HashSet<_> = before.hardware().map(|row| row.get("mac").written()).collect();
        let added = rows().filter(|row| !known.is_empty() && !known.contains(&row.get("mac").written())).count();
        let users = before.groups().filter(|group| group.hardware_selectors().any(matches));
        let in_use = users.filter_map(|group| group.count()).fold(0, i64::saturating_add);
        let listed = rows().count() as i64;
        let is_short = listed < needed || (in_use..in_use.saturating_add(needed)).contains(&listed);
        self.has_whole_inventory && selector.is_set() && is_short && (added as i64) < needed
    }

    pub(crate) fn release(&self) -> Option<Fact<semver::Version>> {
        let written = self.spec().get("eksaVersion");
        Some(Fact::new(written.str()?.trim_start_matches('v').parse().ok()?, written.place()))
    }

    pub(crate) fn is_self_managed(&self) -> Truth {
        let name = self.cluster.as_ref().and_then(|cluster| cluster.node().at("metadata.name").str());
        self.manager().zip(name).map(|(manager, name)| manager == name).into()
    }

    pub(crate) fn parts<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.parts.iter().map(Value::node).filter(move |part| part.get("kind").str() == Some(kind))
    }

    /// The name of the cluster that manages this one, which may be its own.
    pub(crate) fn manager(&self) -> Option<&str> {
        let cluster = self.cluster.as_ref()?.node();
        cluster.at("spec.managementCluster.name").str_or("").and_then(|name| match name {
            "" => cluster.at("metadata.name").str(),
            name => Some(name),
        })
    }

    pub(crate) fn vsphere_machines<'a>(&'a self, facts: &'a Facts) -> impl Iterator<Item = VsphereMachine<'a>> {
        self.parts("VSphereMachineConfig").map(|object| {
            let spec = object.get("spec");
            VsphereMachine { object, spec, template: spec.get("template").str().and_then(|path| facts.template(path)) }
        })
    }
}

/// The CLI raises `diskGiB` to this, for every OS family.
pub(crate) const MIN_DISK_GIB: i64 = 20;
/// A Bottlerocket template must be one disk of 22 GiB, or two of 2 and 20.
pub(crate) const BOTTLEROCKET_DISK_GIB: i64 = 22;

#[derive(Clone, Copy)]
pub(crate) struct VsphereMachine<'a> {
    object: Node<'a>,
    pub(crate) spec: Node<'a>,
    /// What the configuration states of its template.
    pub(crate) template: Option<&'a Template>,
}

impl<'a> VsphereMachine<'a> {
    pub(crate) fn name(self) -> &'a str {
        self.object.at("metadata.name").written().unwrap_or_default()
    }

    pub(crate) fn label(self) -> String {
        format!("VSphereMachineConfig/{}", self.name())
    }

    pub(crate) fn is_bottlerocket(self) -> bool {
        matches!(self.spec.get("osFamily").str_or(""), Some("" | "bottlerocket"))
    }
}
