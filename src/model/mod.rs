//! What the front ends lower into and the rules read. Nothing here knows which tool a fact came from,
//! but for the typed views of cluster definitions.

mod account;
mod address;
pub(crate) mod anywhere;
mod api;
mod applied;
mod arn;
mod aws_auth;
mod chart_objects;
mod cluster;
mod controller;
pub(crate) mod eksctl;
mod existence;
mod facts;
mod fargate;
mod identity;
mod image_family;
mod ingress_class;
mod installs;
mod instance_type;
mod karpenter;
mod kinds;
mod library;
mod load_balancer;
pub(crate) mod names;
mod namespace;
mod neighbours;
mod network;
mod node_group;
mod node_labels;
mod object;
mod operation;
mod order;
mod quantity;
mod reachability;
mod region;
mod registry;
mod release;
mod replicas;
mod scheduling;
mod scope;
mod selector;
mod service;
mod storage;
mod support;
mod version;
mod webhook;
mod workload;

pub(crate) use account::{Account, ROLE_ANNOTATION, may_be_same_role, role_name};
pub(crate) use address::{AddressRange, is_private};
pub(crate) use api::Api;
pub(crate) use applied::{Applied, LooseImage, UnknownDependency, Unread};
pub(crate) use arn::Arn;
pub(crate) use aws_auth::{Mappings, bare_token};
pub(crate) use cluster::{Addon, Cluster, Defined, Definition, EndpointAccess, Tags};
pub(crate) use controller::{Controller, ControllerVersion, Install};
pub(crate) use facts::{Facts, Template};
pub(crate) use fargate::{FargateProfile, FargateSelector};
pub(crate) use identity::{AccessEntry, AccessPolicy, AccountRole, Identities, RoleMapping, RoleTrust};
pub(crate) use image_family::{ImageFamily, Os};
pub(crate) use ingress_class::DefaultTargets;
pub(crate) use instance_type::{Accelerator, Architecture, InstanceType};
pub(crate) use karpenter::{DISCOVERY_TAG, NodeClass, NodePool};
pub(crate) use kinds::is_namespaced;
pub(crate) use library::Library;
pub(crate) use load_balancer::{ALB_PREFIX, Alb, CLASS_ANNOTATION, NLB_PREFIX, Nlb, comma_list, comma_pairs, json};
pub(crate) use namespace::{NamespaceCreator, NamespaceUse};
pub(crate) use neighbours::{Neighbourhood, Neighbours};
pub(crate) use network::{Address, AddressRole, ClusterNetwork, Network, Range, RangeRole};
pub(crate) use node_group::NodeGroup;
pub(crate) use node_labels::{ARCHITECTURE, COMPUTE_TYPE, Nodes, SYSTEM, ZONE, current_label};
pub(crate) use object::{Handling, Object};
pub(crate) use operation::{CredentialSource, Operation, Session, Wait};
pub(crate) use order::RunId;
pub(crate) use order::{Applier, Edge, Order, Relation, Retry, Slot, StepId, Unit};
pub(crate) use quantity::Quantity;
pub(crate) use region::Region;
pub(crate) use registry::EcrHost;
pub(crate) use release::{Release, Server, Spelling};
pub(crate) use replicas::{ReplicaCounts, Replicas};
pub(crate) use scheduling::{Placement, Requirement};
pub(crate) use scope::Scope;
pub(crate) use selector::Selector;
pub(crate) use service::{Port, ServiceRef, ingress_paths, pod_selector};
pub(crate) use storage::{Claim, Driver};
pub(crate) use support::{Support, today};
pub(crate) use version::Version;
pub(crate) use webhook::Backend;
pub(crate) use workload::{Workload, variable};

/// The rows of a table under `rules/data/`: one a line, split at blanks. `#` starts a comment line.
pub(crate) fn rows(table: &'static str) -> impl Iterator<Item = std::str::SplitAsciiWhitespace<'static>> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::split_ascii_whitespace)
}
