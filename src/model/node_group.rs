//! The node groups of an EKS cluster.

use crate::syntax::{Fact, Place, Value};

/// What is `None` or empty is not written, or not known.
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeGroup {
    pub(crate) name: Option<Fact<String>>,
    pub(crate) place: Place,
    pub(crate) managed: bool,
    pub(crate) instance_types: Vec<Fact<String>>,
    /// By eksctl's names, such as `AmazonLinux2023`. An EKS `amiType` gives this and `ami_type`.
    pub(crate) image_family: Option<Fact<String>>,
    pub(crate) ami_type: Option<Fact<String>>,
    /// It brings an image of its own, by id or through a launch template.
    pub(crate) custom_image: bool,
    pub(crate) version: Option<Fact<super::Version>>,
    /// After the tool's defaults.
    pub(crate) min_size: Option<Fact<i64>>,
    pub(crate) max_size: Option<Fact<i64>>,
    pub(crate) desired_size: Option<Fact<i64>>,
    /// A map.
    pub(crate) labels: Option<Value>,
    /// A list of maps with `key`, `value` and `effect`, in Kubernetes' spelling.
    pub(crate) taints: Option<Value>,
    pub(crate) zones: Vec<Fact<String>>,
    pub(crate) spot: Option<bool>,
    /// The ARN or the name of the nodes' role.
    pub(crate) role: Option<Fact<String>>,
    /// How many hops an answer of the instance metadata service may take.
    pub(crate) metadata_hop_limit: Option<Fact<i64>>,
}
