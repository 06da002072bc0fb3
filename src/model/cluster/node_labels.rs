//! The labels that each kind of node has, whether written or implied.

use std::borrow::Cow;

use crate::model::kubernetes::names::is_in_domain;
use crate::model::{Architecture, Cluster, NodeGroup, NodePool, Os, Requirement};
use crate::syntax::{Node, Truth, Value};

pub(crate) const ARCHITECTURE: &str = "kubernetes.io/arch";
pub(crate) const SYSTEM: &str = "kubernetes.io/os";
pub(crate) const ZONE: &str = "topology.kubernetes.io/zone";
pub(crate) const COMPUTE_TYPE: &str = "eks.amazonaws.com/compute-type";
const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
const REGION: &str = "topology.kubernetes.io/region";
const POOL: &str = "karpenter.sh/nodepool";

/// Kubernetes, AWS or software in the cluster labels nodes in these domains and those below them.
const FOREIGN_DOMAINS: [&str; 18] = [
    "kubernetes.io",
    "k8s.io",
    "k8s.aws",
    "amazonaws.com",
    "aws.com",
    "amazon.com",
    "eksctl.io",
    "nvidia.com",
    "amd.com",
    "intel.com",
    "habana.ai",
    "bottlerocket.aws",
    "kubevirt.io",
    "katacontainers.io",
    "cilium.io",
    "longhorn.io",
    "spotinst.io",
    "cast.ai",
];

/// A kind of node.
#[derive(Clone, Copy)]
pub(crate) enum Nodes<'a> {
    Group(&'a NodeGroup, &'a Cluster),
    Pool(NodePool<'a>),
    /// One of Auto Mode's own pools, by name.
    BuiltIn(&'static str),
    Fargate,
}

/// What a kind of node has under a label's key.
pub(in crate::model) enum Offer<'a> {
    Nothing,
    OneOf(Vec<Cow<'a, str>>),
    /// Some value that these requirements allow.
    Within(Vec<Requirement<'a>>),
    Unknown,
}

impl<'a> Offer<'a> {
    fn one_of(values: impl IntoIterator<Item = &'a str>) -> Self {
        let values: Vec<_> = values.into_iter().map(Cow::Borrowed).collect();
        if values.is_empty() { Self::Unknown } else { Self::OneOf(values) }
    }

    fn written(value: Node<'a>) -> Self {
        value.scalar().map_or(Self::Unknown, |value| Self::OneOf(vec![value]))
    }

    /// Whether some node of the kind meets the requirement.
    pub(in crate::model) fn meets(&self, wanted: Requirement<'_>) -> Truth {
        match self {
            Self::Nothing => wanted.allows(None),
            Self::OneOf(values) => Truth::any(values.iter().map(|value| wanted.allows(Some(value)))),
            Self::Within(limits) => {
                let allowed =
                    |value: &str| Truth::all(limits.iter().chain([&wanted]).map(|each| each.allows(Some(value))));
                let listed = limits.iter().chain([&wanted]).find_map(|each| each.listed());
                listed.map_or(Truth::Unknown, |values| Truth::any(values.iter().map(|value| allowed(value))))
            }
            Self::Unknown => Truth::Unknown,
        }
    }
}

/// The present name of a label that has an older one.
pub(crate) fn current_label(key: &str) -> &str {
    match key {
        "beta.kubernetes.io/arch" => ARCHITECTURE,
        "beta.kubernetes.io/os" => SYSTEM,
        "beta.kubernetes.io/instance-type" => INSTANCE_TYPE,
        "failure-domain.beta.kubernetes.io/zone" => ZONE,
        "failure-domain.beta.kubernetes.io/region" => REGION,
        _ => key,
    }
}

fn is_karpenters(key: &str) -> bool {
    is_in_domain(key, "karpenter.sh") || is_in_domain(key, "karpenter.k8s.aws")
}

fn is_of_groups(key: &str) -> bool {
    key.starts_with("eks.amazonaws.com/nodegroup")
        || key.starts_with("alpha.eksctl.io/")
        || key == "eks.amazonaws.com/capacityType"
}

/// For a key that nothing in the tree gives the nodes.
fn otherwise<'a>(key: &str) -> Offer<'a> {
    // No node of EKS is a control plane's.
    let is_control_plane = matches!(key, "node-role.kubernetes.io/control-plane" | "node-role.kubernetes.io/master");
    let is_foreign = !is_control_plane && FOREIGN_DOMAINS.iter().any(|domain| is_in_domain(key, domain));
    if is_foreign { Offer::Unknown } else { Offer::Nothing }
}

impl Architecture {
    /// Its value of `kubernetes.io/arch`.
    pub(crate) fn label(self) -> &'static str {
        if self == Self::Arm { "arm64" } else { "amd64" }
    }
}

impl<'a> Nodes<'a> {
    pub(in crate::model) fn offer(self, key: &str) -> Offer<'a> {
        match (self, current_label(key)) {
            (Self::Group(group, cluster), key) => group_offer(group, cluster, key),
            (Self::Pool(pool), key) => pool_offer(pool, key),
            (Self::BuiltIn(_) | Self::Fargate, SYSTEM) => Offer::one_of(["linux"]),
            (Self::BuiltIn(name), POOL) => Offer::one_of([name]),
            (Self::BuiltIn(_), COMPUTE_TYPE) => Offer::one_of(["auto"]),
            (Self::BuiltIn(_), "karpenter.sh/capacity-type") => Offer::one_of(["on-demand"]),
            (Self::BuiltIn(_), key) if is_of_groups(key) || is_in_domain(key, "karpenter.k8s.aws") => Offer::Nothing,
            (Self::BuiltIn(_), key) if is_karpenters(key) => Offer::Unknown,
            (Self::BuiltIn(_), key) => otherwise(key),
            (Self::Fargate, ARCHITECTURE) => Offer::one_of(["amd64"]),
            (Self::Fargate, COMPUTE_TYPE) => Offer::one_of(["fargate"]),
            (Self::Fargate, ZONE | REGION | "kubernetes.io/hostname") => Offer::Unknown,
            (Self::Fargate, _) => Offer::Nothing,
        }
    }
}

fn group_offer<'a>(group: &'a NodeGroup, cluster: &'a Cluster, key: &str) -> Offer<'a> {
    let written = group.labels.as_ref().map_or(Node::unset(), Value::node).get(key);
    let name = group.name.as_ref().map(|name| name.value.as_str());
    let knows_types = !group.has_unknown_types && group.types().count() == group.instance_types.len();
    let types = group.types().map(|kind| kind.value).filter(|_| knows_types);
    match key {
        _ if written.is_set() => Offer::written(written),
        SYSTEM => Offer::one_of(group.os().map(|os| if os == Os::Windows { "windows" } else { "linux" })),
        ARCHITECTURE => Offer::one_of(types.map(|kind| kind.architecture().label())),
        INSTANCE_TYPE => Offer::one_of(types.map(|kind| kind.name)),
        ZONE if group.zones.is_empty() && cluster.eksctl().is_none() => Offer::Unknown,
        ZONE => Offer::one_of(
            if group.zones.is_empty() { &cluster.zones } else { &group.zones }.iter().map(|zone| zone.value.as_str()),
        ),
        REGION => Offer::one_of(cluster.region.iter().map(|region| region.value.as_str())),
        // Other tools commonly add a suffix to the name.
        "eks.amazonaws.com/nodegroup" if group.managed => Offer::one_of(name.filter(|_| cluster.eksctl().is_some())),
        "alpha.eksctl.io/nodegroup-name" if cluster.eksctl().is_some() => Offer::one_of(name),
        "eks.amazonaws.com/capacityType" if group.managed => match group.spot {
            Some(false) => Offer::one_of(["ON_DEMAND", "CAPACITY_BLOCK"]),
            spot => Offer::one_of(spot.map(|_| "SPOT")),
        },
        "node-lifecycle" if !group.managed => Offer::Unknown,
        // Its own start-up script may give the kubelet any label.
        _ if group.custom_image || written.is_unknown() => Offer::Unknown,
        "eks.amazonaws.com/nodegroup" | "eks.amazonaws.com/capacityType" | COMPUTE_TYPE => Offer::Nothing,
        _ if is_karpenters(key) => Offer::Nothing,
        _ => otherwise(key),
    }
}

fn pool_offer<'a>(pool: NodePool<'a>, key: &str) -> Offer<'a> {
    let (written, requirements) = (pool.labels().get(key), pool.requirements());
    let has_unknown = requirements.is_open() || requirements.items().any(|item| item.get("key").is_unknown());
    let limits: Vec<_> = requirements
        .items()
        .filter_map(Requirement::of_expression)
        .filter(|limit| current_label(limit.key) == key)
        .collect();
    match key {
        _ if !written.is_absent() => Offer::written(written),
        _ if !limits.is_empty() => Offer::Within(limits),
        POOL => Offer::one_of(pool.0.name()),
        _ if has_unknown || is_karpenters(key) => Offer::Unknown,
        _ if is_of_groups(key) => Offer::Nothing,
        _ => otherwise(key),
    }
}
