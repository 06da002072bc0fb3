//! The resources of the aws provider, and which of them belong together.

use std::collections::HashMap;

use crate::frontend::infrastructure::eks::{HOP_LIMIT, ONLY_FIRST_SIZE, Part};
use crate::frontend::infrastructure::{Payload, Target};
use crate::frontend::terraform::language::{Data, ResourceId, Val};
use crate::frontend::terraform::program::{Program, Resource};
use crate::model::Region;
use crate::syntax::{Fact, HOLE, Place, Value};

pub(super) struct Links<'a> {
    pub(super) program: &'a Program,
    /// Each resource's position in the deployment.
    positions: HashMap<ResourceId, usize>,
    /// All that is applied goes through providers of one module and alias.
    pub(super) has_one_connection: bool,
    pub(super) creates_unnamed_cluster: bool,
}

pub(super) fn region(program: &Program, resource: &Resource) -> Option<Fact<Region>> {
    written_region(program, resource)?.fact()
}

fn written_region(program: &Program, resource: &Resource) -> Option<Val> {
    let own = resource.values.get("region");
    Some(if own.is_null() { program.provider(resource)?.values.get("region") } else { own })
}

/// Its arguments as a tree. What `jsonencode` makes keeps its structure.
fn properties(resource: &Resource) -> Value {
    let decode = |part: Val| match &part.data {
        Data::Text(text) if let Some(encoded) = text.encoded() => encoded.clone(),
        _ => part,
    };
    resource.values.map_parts(&decode).to_value(&resource.head)
}

/// An unknown name is told from others by where it comes from.
fn by_name(name: &Val) -> Target {
    match (name.str(), name.masked()) {
        (Some(known), _) => Target::Named(known.into(), String::new()),
        (_, Some(text)) => {
            Target::Named(format!("{HOLE}{text}{:?}{:?}", name.place.span(), name.origin), String::new())
        }
        _ => Target::Any,
    }
}

impl<'a> Links<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let connections = program.providers.iter().filter(|provider| provider.kind != "aws");
        let mut aliases = connections.map(|provider| &provider.alias);
        let first = aliases.next();
        Self {
            program,
            positions: program.resources.keys().copied().zip(0..).collect(),
            has_one_connection: aliases.all(|alias| Some(alias) == first),
            creates_unnamed_cluster: program
                .of_kind("aws_eks_cluster")
                .any(|(_, it)| it.values.get("name").str().is_none()),
        }
    }

    /// The position of the resource that a value is an attribute of, if it is of this kind.
    pub(super) fn source(&self, value: &Val, kind: &str) -> Option<usize> {
        Some(self.positions[&self.program.origin(value, kind)?.0])
    }

    /// The cluster of this name.
    pub(super) fn cluster(&self, name: &Val) -> Target {
        let looked_up = self.program.origin(name, "data.aws_eks_cluster").map(|(_, data)| data.values.get("name"));
        let name = looked_up.as_ref().unwrap_or(name);
        self.source(name, "aws_eks_cluster").map_or_else(|| by_name(name), Target::Resource)
    }

    pub(super) fn payload(&self, resource: &Resource) -> (Payload, Target) {
        let values = &resource.values;
        let part = |part| Payload::Part(part, properties(resource));
        let vpc = |of: &Val| Vec::from_iter(self.source(&of.get("vpc_id"), "aws_vpc"));
        let payload = match resource.kind.as_str() {
            "aws_eks_cluster" => {
                let (config, subnets) = (values.block("vpc_config"), values.at("vpc_config.subnet_ids"));
                let within = subnets.each().iter().filter_map(|id| self.source(id, "aws_subnet")).chain(vpc(&config));
                // The provider sends this default itself.
                let addons = values.get("bootstrap_self_managed_addons");
                let addons = if addons.is_null() {
                    Value::bool(true, Place::default())
                } else {
                    addons.to_value(&resource.head)
                };
                let cluster = properties(resource)
                    .with(&["bootstrap_self_managed_addons"], Some(addons).filter(|_| !resource.exists))
                    .with(
                        &["region"],
                        written_region(self.program, resource).map(|region| region.to_value(&resource.head)),
                    );
                return (Payload::Cluster(cluster, within.collect()), by_name(&values.get("name")));
            }
            "aws_eks_node_group" => {
                let limit = self.hop_limit(values).map(|limit| limit.to_value(&resource.head));
                let is_first = resource.ignores_changes_of("scaling_config.desired_size");
                let is_first = Some(Value::bool(is_first, resource.head.clone()));
                let group = properties(resource).with(&[HOP_LIMIT], limit).with(&[ONLY_FIRST_SIZE], is_first);
                Payload::Part(Part::NodeGroup, group)
            }
            "aws_eks_fargate_profile" => part(Part::FargateProfile),
            "aws_eks_addon" => part(Part::Addon),
            "aws_eks_access_entry" => part(Part::AccessEntry),
            "aws_eks_access_policy_association" => part(Part::AccessPolicy),
            "aws_eks_pod_identity_association" => part(Part::PodIdentityAssociation),
            "aws_vpc" => Payload::Vpc(values.get("cidr_block").fact()),
            "aws_vpc_ipv4_cidr_block_association" => Payload::InVpc(vpc(values), values.get("cidr_block").fact()),
            "aws_subnet" => Payload::InVpc(vpc(values), None),
            "aws_autoscaling_group" => Payload::Machines,
            _ => Payload::Nothing,
        };
        (payload, self.cluster(&values.get("cluster_name")))
    }

    /// That of a node group's launch template, which a stand-in only tells of.
    fn hop_limit(&self, group: &Val) -> Option<Val> {
        let names = ["launch_template.id", "launch_template.name"].map(|path| group.at(path));
        match names.iter().find_map(|name| self.program.origin(name, "aws_launch_template")) {
            Some((_, template)) => Some(template.values.at("metadata_options.http_put_response_hop_limit")),
            None => Some(group.at("ekslint.hop_limit")).filter(|limit| !limit.is_null()),
        }
    }
}
