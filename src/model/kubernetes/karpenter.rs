//! Karpenter's node pools and classes, and what the names of official images say.

use crate::model::{Architecture, Cluster, Controller, ControllerVersion, Installs, Object, Os, Scope, Version};
use crate::syntax::{Fact, HOLE, Node};

pub(crate) const DISCOVERY_TAG: &str = "karpenter.sh/discovery";

impl Cluster {
    /// Whether it has the tag by which Karpenter's classes commonly find subnets and security groups.
    pub(crate) fn has_discovery_tag(&self) -> bool {
        self.tags.subnets.iter().chain(&self.tags.security_groups).any(|tags| tags.node().get(DISCOVERY_TAG).is_set())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NodePool<'a>(pub(crate) &'a Object);

impl<'a> NodePool<'a> {
    pub(crate) fn labels(self) -> Node<'a> {
        self.0.spec().at("template.metadata.labels")
    }

    pub(crate) fn requirements(self) -> Node<'a> {
        self.0.spec().at("template.spec.requirements")
    }

    pub(crate) fn taints(self) -> Node<'a> {
        self.0.spec().at("template.spec.taints")
    }

    /// The kind of its class, and the field that names it.
    pub(crate) fn class_ref(self) -> Option<(&'a str, Node<'a>)> {
        let reference = self.0.spec().at("template.spec.nodeClassRef");
        Some((reference.get("kind").str_or("EC2NodeClass")?, reference.get("name")))
    }
}

/// An EC2NodeClass.
#[derive(Clone, Copy)]
pub(crate) struct NodeClass<'a>(pub(crate) &'a Object);

impl<'a> NodeClass<'a> {
    pub(crate) fn image_terms(self) -> Node<'a> {
        self.0.spec().get("amiSelectorTerms")
    }

    /// The family of its alias, as written there: `al2023`.
    pub(crate) fn alias(self) -> Option<Fact<String>> {
        let alias = self.image_terms().items().map(|term| term.get("alias")).find(|alias| alias.is_set())?;
        Some(Fact::new(alias.masked()?.split_once('@')?.0.to_owned(), alias.place()))
    }

    /// The system that Karpenter writes user data for. `None` for `Custom`.
    pub(crate) fn os(self) -> Option<Fact<Os>> {
        let written = self.0.spec().get("amiFamily");
        let family = if written.is_absent() { self.alias()? } else { written.fact()? };
        let os = match family.value.to_ascii_lowercase().as_str() {
            "al2" => Os::AmazonLinux2,
            "al2023" => Os::AmazonLinux2023,
            "bottlerocket" => Os::Bottlerocket,
            name if name.starts_with("windows") => Os::Windows,
            _ => return None,
        };
        Some(Fact::new(os, family.place))
    }

    /// What each term's `name` says, or `None` for a term that selects in another way.
    pub(crate) fn images(self) -> impl Iterator<Item = Option<ImageName<'a>>> {
        self.image_terms().items().map(|term| ImageName::new(term.get("name")))
    }

    /// How many hops an answer of the instance metadata service may take; 0 if the service is off.
    pub(crate) fn metadata_hop_limit(self) -> Option<Fact<i64>> {
        let options = self.0.spec().get("metadataOptions");
        if options.get("httpEndpoint").str_or("enabled")? == "disabled" {
            return Some(Fact::new(0, options.get("httpEndpoint").place()));
        }
        // Without tokens the limit does not apply.
        options.get("httpTokens").str_or("required").filter(|tokens| *tokens == "required")?;
        let (limit, default) =
            (options.get("httpPutResponseHopLimit"), if self.0.api_version().ends_with("/v1") { 1 } else { 2 });
        Some(Fact::new(limit.int_or(default)?, if limit.is_set() { limit.place() } else { self.0.place() }))
    }
}

/// A pattern for the names of images.
pub(crate) struct ImageName<'a> {
    pub(crate) node: Node<'a>,
    masked: String,
}

/// How official names begin. The first that fits is the image's.
const OFFICIAL: [(&str, Os, Option<Architecture>); 5] = [
    ("amazon-eks-node-al2023-", Os::AmazonLinux2023, None),
    ("amazon-eks-node-1.", Os::AmazonLinux2, Some(Architecture::X86)),
    ("amazon-eks-arm64-node-", Os::AmazonLinux2, Some(Architecture::Arm)),
    ("amazon-eks-gpu-node-", Os::AmazonLinux2, Some(Architecture::X86)),
    ("bottlerocket-aws-k8s-", Os::Bottlerocket, None),
];

impl<'a> ImageName<'a> {
    fn new(node: Node<'a>) -> Option<Self> {
        Some(Self { node, masked: node.masked()?.into_owned() })
    }

    fn official(&self) -> Option<(&'static str, Os, Option<Architecture>)> {
        OFFICIAL.into_iter().find(|(start, ..)| self.masked.starts_with(start))
    }

    pub(crate) fn os(&self) -> Option<Os> {
        self.official().map(|(_, os, _)| os)
    }

    pub(crate) fn architecture(&self) -> Option<Architecture> {
        match (self.masked.contains("x86_64"), self.masked.contains("arm64") || self.masked.contains("aarch64")) {
            (true, false) => Some(Architecture::X86),
            (false, true) => Some(Architecture::Arm),
            _ => self.official()?.2,
        }
    }

    /// The Kubernetes version in an official name.
    pub(crate) fn version(&self) -> Option<Version> {
        self.official()?;
        let word = self.masked.split('-').find(|word| word.starts_with("1."))?;
        word.trim_end_matches('*').parse().ok().filter(|version: &Version| version.0 >= 10)
    }

    /// Whether it is an official name with a wildcard where the Kubernetes version stands.
    pub(crate) fn takes_any_version(&self) -> bool {
        self.official().is_some()
            && self.version().is_none()
            && self.masked.contains('*')
            && !self.masked.contains(HOLE)
    }
}

/// A scope's node pools and classes, and the Karpenter that reads them.
#[derive(Clone, Copy)]
pub(crate) struct Pools<'s, 'a> {
    scope: &'s Scope<'a>,
}

impl<'s, 'a> Pools<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    pub(crate) fn node_pools(self) -> impl Iterator<Item = NodePool<'a>> + use<'a> {
        self.scope.applied.of_kind("karpenter.sh", "NodePool").map(NodePool)
    }

    pub(crate) fn node_classes(self) -> impl Iterator<Item = NodeClass<'a>> + use<'a> {
        self.scope.applied.of_kind("karpenter.k8s.aws", "EC2NodeClass").map(NodeClass)
    }

    /// The EC2NodeClass of a pool, if the tree has exactly one that it may be.
    pub(crate) fn class_of(self, pool: NodePool<'a>) -> Option<NodeClass<'a>> {
        let (kind, name) = pool.class_ref().filter(|(kind, _)| *kind == "EC2NodeClass")?;
        let &[class] = self.scope.alternatives(kind, name.str()?)?.as_slice() else { return None };
        (!class.possible).then_some(NodeClass(class))
    }

    /// The oldest and the newest release of Karpenter that the tree shows, if it shows the release of each install.
    pub(crate) fn karpenter_versions(self) -> Option<[Fact<ControllerVersion>; 2]> {
        let installs = Installs::of(self.scope).installs(Controller::Karpenter).into_iter();
        let mut versions: Vec<_> = installs.map(|install| install.version()).collect::<Option<_>>()?;
        versions.sort_by_key(|version| (version.value.0, version.value.1, version.value.2));
        Some([versions.first()?.clone(), versions.last()?.clone()])
    }
}
