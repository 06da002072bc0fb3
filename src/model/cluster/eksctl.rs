//! eksctl's `ClusterConfig` in its own spelling.

use crate::model::{ImageFamily, Os};
use crate::syntax::{Fact, HOLE, Node, Shape, Truth};

/// Whether a field is set as eksctl asks it: not null, and not an empty text or list.
/// One that is only a hole may turn out to be empty, but whoever wrote it means to set it.
pub(crate) fn is_given(node: Node<'_>) -> bool {
    node.is_set() && !is_blank(node)
}

/// Whether a field is known not to be set.
pub(crate) fn is_blank(node: Node<'_>) -> bool {
    match node.shape() {
        Shape::Absent | Shape::Null | Shape::Text("") => true,
        Shape::List => node.items().len() == 0,
        _ => false,
    }
}

/// Whether a field is known to ask for something: it is given, and is neither `false` nor only a hole.
pub(crate) fn is_used(node: Node<'_>) -> bool {
    let is_hole = node.is_unknown() && node.masked().is_some_and(|text| text.chars().all(|c| c == HOLE));
    is_given(node) && node.bool() != Some(false) && !is_hole
}

/// Whether a switch that is off by default is on.
pub(crate) fn is_on(node: Node<'_>) -> Truth {
    node.bool_or(false).into()
}

#[derive(Clone, Copy)]
pub(crate) struct ClusterConfig<'a>(pub(crate) Node<'a>);

impl<'a> ClusterConfig<'a> {
    pub(crate) fn at(self, path: &str) -> Node<'a> {
        self.0.at(path)
    }

    /// The self-managed groups, then the managed ones.
    pub(crate) fn groups(self) -> impl Iterator<Item = Group<'a>> {
        let lists = [("nodeGroups", false), ("managedNodeGroups", true)].into_iter();
        let groups =
            lists.flat_map(move |(key, managed)| self.at(key).items().map(move |node| Group { node, managed }));
        groups.filter(|group| group.node.shape() == Shape::Map)
    }

    pub(crate) fn subnets(self) -> impl Iterator<Item = Subnet<'a>> {
        [("vpc.subnets.public", false), ("vpc.subnets.private", true)].into_iter().flat_map(move |(path, private)| {
            self.at(path).entries().map(move |(key, node)| Subnet { key, node, private })
        })
    }

    /// Whether it names subnets that exist, so that eksctl builds no VPC.
    pub(crate) fn has_subnets(self) -> Truth {
        let is_open = ["vpc.subnets.public", "vpc.subnets.private"].iter().any(|path| self.at(path).is_open());
        Truth::from(self.subnets().next().is_some()) | if is_open { Truth::Unknown } else { Truth::No }
    }

    pub(crate) fn is_ipv6(self) -> Truth {
        self.at("kubernetesNetworkConfig.ipFamily").str_or("").map(|family| family.eq_ignore_ascii_case("ipv6")).into()
    }

    pub(crate) fn is_private(self) -> Truth {
        is_on(self.at("privateCluster.enabled"))
    }

    /// Whether its control plane runs on an Outpost.
    pub(crate) fn is_on_outpost(self) -> bool {
        is_given(self.at("outpost.controlPlaneOutpostARN"))
    }

    pub(crate) fn authentication_mode(self) -> Option<Fact<String>> {
        let mode = self.at("accessConfig.authenticationMode");
        let is_old_outpost = self.is_on_outpost() && is_blank(self.at("outpost.etcdInstanceType"));
        let default = if is_old_outpost { "CONFIG_MAP" } else { "API_AND_CONFIG_MAP" };
        if is_blank(mode) { Some(Fact::by_default(default.to_owned())) } else { mode.fact() }
    }
}

/// An item of `nodeGroups` or `managedNodeGroups`.
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) managed: bool,
}

impl<'a> Group<'a> {
    pub(crate) fn at(self, path: &str) -> Node<'a> {
        self.node.at(path)
    }

    /// Its list of instance types, which each kind of group keeps elsewhere.
    pub(crate) fn type_list(self) -> Node<'a> {
        self.at(if self.managed { "instanceTypes" } else { "instancesDistribution.instanceTypes" })
    }

    /// Whether `instanceSelector` asks for anything. No GPUs is a wish, and no vCPUs is none.
    pub(crate) fn has_selector(self) -> bool {
        let selector = self.at("instanceSelector");
        let others = ["memory", "gpus", "neuron_devices", "cpuArchitecture", "allow", "deny"];
        others.iter().any(|key| is_given(selector.get(key))) || selector.get("vCPUs").int_or(0) != Some(0)
    }

    /// The system of the family that is written, if the tables have it.
    pub(crate) fn written_os(self) -> Option<Os> {
        ImageFamily::named(self.at("amiFamily").str()?).map(|family| family.os)
    }

    pub(crate) fn os(self) -> Option<Os> {
        if is_blank(self.at("amiFamily")) { Some(Os::AmazonLinux2023) } else { self.written_os() }
    }
}

/// An entry of `vpc.subnets.public` or `vpc.subnets.private`.
#[derive(Clone, Copy)]
pub(crate) struct Subnet<'a> {
    pub(crate) key: Node<'a>,
    node: Node<'a>,
    pub(crate) private: bool,
}

impl<'a> Subnet<'a> {
    pub(crate) fn get(self, name: &str) -> Node<'a> {
        self.node.get_in_any_case(name)
    }

    /// Its `az`, for which the key stands in.
    pub(crate) fn zone(self) -> Node<'a> {
        if is_blank(self.get("az")) { self.key } else { self.get("az") }
    }
}
