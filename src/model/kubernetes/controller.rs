//! The controllers that other objects rely on, whatever installs them.

use std::fmt;

use crate::model::{Addon, Object, Release, Workload, variable};
use crate::syntax::{Fact, HOLE, Node, Place, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Controller {
    LoadBalancer,
    Ebs,
    Efs,
    Karpenter,
    PodIdentityAgent,
    VpcCni,
    Calico,
    Cilium,
    /// Something else that enforces NetworkPolicies.
    PolicyEngine,
    /// The chart that holds only Karpenter's CRDs.
    KarpenterCrds,
    ExternalSecrets,
    ClusterAutoscaler,
}

/// What each goes by as an add-on, a chart, the end of an image's path or a key of `installed`. The usual one is first.
const NAMES: [(Controller, &[&str]); 12] = [
    (Controller::LoadBalancer, &["aws-load-balancer-controller"]),
    (Controller::Ebs, &["aws-ebs-csi-driver"]),
    (Controller::Efs, &["aws-efs-csi-driver"]),
    (Controller::Karpenter, &["karpenter", "karpenter/controller"]),
    (Controller::PodIdentityAgent, &["eks-pod-identity-agent"]),
    (Controller::VpcCni, &["vpc-cni", "aws-vpc-cni", "amazon-k8s-cni"]),
    (Controller::Calico, &["calico", "aws-calico", "tigera-operator", "calico/node", "tigera/operator"]),
    (Controller::Cilium, &["cilium"]),
    (Controller::PolicyEngine, &["kube-router", "antrea", "antrea-agent-ubuntu", "kube-network-policies"]),
    (Controller::KarpenterCrds, &["karpenter-crd"]),
    (Controller::ExternalSecrets, &["external-secrets"]),
    (Controller::ClusterAutoscaler, &["cluster-autoscaler"]),
];

impl Controller {
    pub(crate) fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    pub(crate) fn named(path: &str) -> Option<Self> {
        let ends = |name: &&str| path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        NAMES.iter().find(|(_, names)| names.iter().any(ends)).map(|&(controller, _)| controller)
    }

    /// Whether it can give pods their network.
    pub(crate) fn may_be_cni(self) -> bool {
        matches!(self, Self::VpcCni | Self::Calico | Self::Cilium | Self::PolicyEngine)
    }

    /// The controller that an object's pods run, and its container.
    pub(in crate::model) fn run_by(object: &Object) -> Option<(Self, Node<'_>)> {
        let mut containers = Workload::of(object)?.pod().get("containers").items();
        containers
            .find_map(|container| Some((Self::named(split_image(container.get("image").written()?).0)?, container)))
    }
}

/// An image's path and its tag.
fn split_image(image: &str) -> (&str, &str) {
    let image = image.split('@').next().unwrap_or(image);
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""))
}

/// A controller's release. The patch is `None` where any would do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ControllerVersion(pub(crate) u32, pub(crate) u32, pub(crate) Option<u32>);

impl ControllerVersion {
    /// `None` for a range that leaves the minor release open.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim_start_matches(['v', '~']).split(['.', '-', '+']).map(|part| part.parse().ok());
        Some(Self(parts.next()??, parts.next()??, parts.next().flatten().filter(|_| !text.starts_with('~'))))
    }

    pub(crate) fn is_before(self, other: Self) -> bool {
        (self.0, self.1, self.2.unwrap_or(u32::MAX)) < (other.0, other.1, other.2.unwrap_or(0))
    }
}

impl fmt::Display for ControllerVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)?;
        self.2.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}

/// One way in which a controller gets into the cluster.
#[derive(Clone, Copy)]
pub(crate) enum Install<'a> {
    /// By `installed` or by the cluster's own tool. Only its version is known.
    Stated(&'a Fact<String>),
    Addon(&'a Addon),
    /// A chart that is not rendered.
    Chart(&'a Release),
    /// A workload, and the controller's container in it.
    Pods(Workload<'a>, Node<'a>),
}

impl<'a> Install<'a> {
    pub(crate) fn place(self) -> Place {
        match self {
            Self::Stated(version) => version.place.clone(),
            Self::Addon(addon) => addon.name.place.clone(),
            Self::Chart(release) => release.place.clone(),
            Self::Pods(_, container) => container.get("image").place(),
        }
    }

    /// How a finding names it.
    pub(crate) fn label(self) -> Option<String> {
        match self {
            Self::Stated(_) | Self::Addon(_) => None,
            Self::Chart(release) => Some(release.label.clone()),
            Self::Pods(workload, _) => Some(workload.object.label()),
        }
    }

    pub(crate) fn version(self) -> Option<Fact<ControllerVersion>> {
        let parse = |text: &str, place| Some(Fact::new(ControllerVersion::parse(text)?, place));
        match self {
            Self::Stated(version) | Self::Addon(Addon { version: Some(version), .. }) => {
                parse(&version.value, version.place.clone())
            }
            Self::Addon(_) => None,
            Self::Chart(release) => parse(&release.version.node().masked()?, release.version.node().place()),
            Self::Pods(_, container) => parse(split_image(&container.get("image").masked()?).1, self.place()),
        }
    }

    /// A chart's or an add-on's values, without their defaults.
    pub(crate) fn values(self) -> Node<'a> {
        match self {
            Self::Addon(addon) => addon.configuration.as_ref().map_or(Node::unset(), Value::node),
            Self::Chart(release) => release.values.node(),
            Self::Stated(_) | Self::Pods(..) => Node::unknown(),
        }
    }

    /// How the user gives it a setting that is a value in the chart and a flag in the container.
    pub(crate) fn how_to_set(self, key: &str, flag: &str, value: &str) -> String {
        match self {
            Self::Chart(release) => release.spelling.how_to_set(key, value),
            _ => format!("add `{flag}={value}` to the controller's arguments"),
        }
    }

    /// An environment variable, which the charts take as a map under `env`.
    pub(crate) fn variable(self, name: &str) -> Node<'a> {
        if let Self::Pods(_, container) = self { variable(container, name) } else { self.values().get("env").get(name) }
    }

    /// What is a value in the chart and a flag in the container.
    pub(crate) fn setting(self, value: &str, flag: &str) -> Value {
        let Self::Pods(_, container) = self else { return self.values().at(value).to_value() };
        let lists = ["command", "args"].map(|key| container.get(key));
        let mut words = lists.into_iter().flat_map(Node::items);
        let mut may_be_set = lists.into_iter().any(Node::is_open);
        while let Some(word) = words.next() {
            let text = word.masked().unwrap_or_default();
            match text.split_once('=').unwrap_or((&text, "")) {
                (name, "") if name == flag && text == flag => return words.next().unwrap_or(word).to_value(),
                (name, value) if name == flag => return Value::text(value, word.place()),
                (name, _) => may_be_set |= name.contains(HOLE) || text.contains(flag),
            }
        }
        if may_be_set { Node::unknown() } else { Node::unset() }.to_value()
    }

    pub(crate) fn namespace(self) -> Option<&'a str> {
        match self {
            Self::Stated(_) => None,
            Self::Addon(_) => Some("kube-system"),
            Self::Chart(release) => release.namespace.node().str().filter(|name| !name.is_empty()),
            Self::Pods(workload, _) => workload.object.namespace(),
        }
    }

    /// The values that speak of the controller's pods. The storage drivers' charts have a second kind of pod.
    pub(crate) fn pod_values(self, controller: Controller) -> Node<'a> {
        if matches!(controller, Controller::Ebs | Controller::Efs) {
            self.values().get("controller")
        } else {
            self.values()
        }
    }

    /// The name of the service account that its pods use.
    pub(crate) fn account(self, controller: Controller) -> Option<&'a str> {
        let default = match (controller, self) {
            (_, Self::Pods(workload, _)) => return workload.account().str_or("default"),
            // The one has no pods, and the other's chart keeps its account under `rbac`.
            (Controller::KarpenterCrds | Controller::ClusterAutoscaler, _) => return None,
            (Controller::Ebs, _) => Some("ebs-csi-controller-sa"),
            (Controller::Efs, _) => Some("efs-csi-controller-sa"),
            // Under its chart's own name, a release names everything after itself.
            (_, Self::Chart(release))
                if ["fullnameOverride", "nameOverride"].iter().all(|key| self.values().get(key).is_absent()) =>
            {
                release.name.node().str().filter(|name| name.contains(controller.name()))
            }
            _ => None,
        };
        let account = self.pod_values(controller).get("serviceAccount");
        let is_made = account.get("create").bool_or(true) == Some(true);
        if account.get("name").is_absent() { default.filter(|_| is_made) } else { account.get("name").str() }
    }
}
