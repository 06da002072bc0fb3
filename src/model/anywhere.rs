//! EKS Anywhere's objects in their own spelling.

use super::{Facts, Template};
use crate::syntax::{Node, Value};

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
}

#[derive(Clone, Debug)]
pub(crate) struct Anywhere {
    pub(crate) route: Route,
    /// `None` for objects that no Cluster refers to.
    pub(crate) cluster: Option<Value>,
    /// The objects that the Cluster refers to, directly or not.
    pub(crate) parts: Vec<Value>,
}

impl Anywhere {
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
