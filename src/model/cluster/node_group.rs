//! The node groups of an EKS cluster.

use super::{LaunchTemplate, SecurityGroup, Subnets};
use crate::model::{Architecture, ImageFamily, InstanceType, Os, Version};
use crate::syntax::{Fact, Place, Value};

/// What is `None` or empty is not written, or not known. A fact that is a tool's default has no place.
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeGroup {
    pub(crate) name: Option<Fact<String>>,
    /// The real name gets a unique suffix, so `name` only tells the group from others.
    pub(crate) has_name_suffix: bool,
    /// What such a name starts with. Unknown parts are masked.
    pub(crate) name_prefix: Option<Fact<String>>,
    pub(crate) place: Place,
    pub(crate) managed: bool,
    pub(crate) instance_types: Vec<Fact<String>>,
    /// It may also have other types: a selector or a launch template picks them, or some are not known.
    pub(crate) has_unknown_types: bool,
    /// By eksctl's names, such as `AmazonLinux2023`. Read it through [`Self::family`].
    pub(crate) image_family: Option<Fact<String>>,
    /// By the EKS API's names, such as `AL2023_ARM_64_STANDARD`. It implies the family.
    pub(crate) ami_type: Option<Fact<String>>,
    /// It brings an image of its own, by id or through a launch template.
    pub(crate) custom_image: bool,
    /// It names neither an image nor a type of one, so EKS takes one for x86-64.
    pub(crate) has_default_image: bool,
    pub(crate) launch_template: Option<LaunchTemplate>,
    pub(crate) subnets: Subnets,
    /// Those that its launch template names, as far as they are known.
    pub(crate) security_groups: Vec<SecurityGroup>,
    /// It is in no others. With no launch template it is in the one that EKS makes, which admits the control plane.
    pub(crate) knows_security_groups: bool,
    pub(crate) version: Option<Fact<Version>>,
    /// The release of its image: `1.35.6-20260714`.
    pub(crate) release: Option<Fact<String>>,
    /// After the tool's defaults.
    pub(crate) min_size: Option<Fact<i64>>,
    pub(crate) max_size: Option<Fact<i64>>,
    pub(crate) desired_size: Option<Fact<i64>>,
    /// The desired size is sent when the group is made, and never again.
    pub(crate) is_only_first_size: bool,
    /// How many nodes an update replaces at a time.
    pub(crate) max_unavailable: Option<Fact<i64>>,
    pub(crate) max_unavailable_percent: Option<Fact<i64>>,
    /// A map, without the labels that the tool adds.
    pub(crate) labels: Option<Value>,
    /// A list of maps with `key`, `value` and `effect`, in Kubernetes' spelling.
    pub(crate) taints: Option<Value>,
    /// The effects of its taints as they are written, where they go to the EKS API in its own spelling.
    pub(crate) api_effects: Vec<Value>,
    pub(crate) zones: Vec<Fact<String>>,
    pub(crate) spot: Option<bool>,
    /// The ARN or the name of the nodes' role, unless the tool makes one up.
    pub(crate) role: Option<Fact<String>>,
    /// How many hops an answer of the instance metadata service may take.
    pub(crate) metadata_hop_limit: Option<Fact<i64>>,
    pub(crate) written: super::definition::Written,
}

impl NodeGroup {
    /// How a message names it.
    pub(crate) fn label(&self) -> String {
        self.name.as_ref().map_or_else(|| "the node group".to_owned(), |name| format!("node group `{}`", name.value))
    }

    /// The family of its image, if the tables have it.
    pub(crate) fn family(&self) -> Option<Fact<&'static ImageFamily>> {
        let find = |fact: &Option<Fact<String>>, by: fn(&str) -> Option<&'static ImageFamily>| {
            fact.as_ref().and_then(|fact| Some(Fact::new(by(&fact.value)?, fact.place.clone())))
        };
        find(&self.ami_type, ImageFamily::of_ami_type).or_else(|| find(&self.image_family, ImageFamily::named))
    }

    pub(crate) fn os(&self) -> Option<Os> {
        self.family().map(|family| family.value.os)
    }

    /// The Kubernetes version that its image's release starts with. Amazon Linux and Windows put a date after that, and
    /// Bottlerocket has a version of its own there, followed by a commit.
    pub(crate) fn release_kubelet(&self) -> Option<Fact<Version>> {
        let release = self.release.as_ref().filter(|_| self.os() != Some(Os::Bottlerocket))?;
        let (version, date) = release.value.split_once('-')?;
        let is_date = date.starts_with("20") && date.chars().all(|own| own.is_ascii_digit() || own == '.');
        Some(Fact::new(version.parse().ok().filter(|_| is_date)?, release.place.clone()))
    }

    /// The version of its kubelets, where it does not simply take the cluster's.
    pub(crate) fn kubelet(&self) -> Option<Fact<Version>> {
        self.release_kubelet().or_else(|| self.version.clone())
    }

    /// Its instance types whose names say what they are.
    pub(crate) fn types(&self) -> impl Iterator<Item = Fact<InstanceType<'_>>> {
        self.instance_types
            .iter()
            .filter_map(|name| Some(Fact::new(InstanceType::new(&name.value)?, name.place.clone())))
    }

    /// The architecture that its `amiType` is built for.
    pub(crate) fn image_architecture(&self) -> Option<Fact<Architecture>> {
        let Some(ami_type) = &self.ami_type else {
            return self.has_default_image.then(|| Fact::new(Architecture::X86, self.place.clone()));
        };
        let marks = [("_ARM_64", Architecture::Arm), ("_x86_64", Architecture::X86)];
        let (_, architecture) = marks.into_iter().find(|(mark, _)| ami_type.value.contains(mark))?;
        Some(Fact::new(architecture, ami_type.place.clone()))
    }
}
