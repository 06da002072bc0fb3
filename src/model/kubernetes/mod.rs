//! Kubernetes objects, and what each kind means by itself.

mod account;
mod api;
mod aws_auth;
mod controller;
mod ingress_class;
mod karpenter;
mod kinds;
mod load_balancer;
mod marks;
pub(crate) mod names;
mod object;
mod quantity;
pub(super) mod replicas;
pub(super) mod selector;
pub(super) mod service;
mod storage;
mod version;
mod webhook;
mod workload;

pub(crate) use account::{Account, ROLE_ANNOTATION, may_be_same_role, role_name};
pub(crate) use api::Api;
pub(crate) use aws_auth::{Mappings, bare_token};
pub(crate) use controller::{Controller, ControllerVersion, Install};
pub(crate) use ingress_class::DefaultTargets;
pub(crate) use karpenter::{DISCOVERY_TAG, NodeClass, NodePool};
pub(crate) use kinds::is_namespaced;
pub(crate) use load_balancer::{ALB_PREFIX, Alb, CLASS_ANNOTATION, NLB_PREFIX, Nlb, comma_list, comma_pairs, json};
pub(crate) use object::{Handling, Object};
pub(crate) use quantity::Quantity;
pub(crate) use replicas::{ReplicaCounts, Replicas};
pub(crate) use selector::Selector;
pub(crate) use service::{Port, ServiceRef, ingress_paths, pod_selector};
pub(crate) use storage::{Claim, Driver};
pub(crate) use version::Version;
pub(crate) use webhook::Backend;
pub(crate) use workload::{Workload, variable};
