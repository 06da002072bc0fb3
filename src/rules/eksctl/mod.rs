//! What eksctl, or AWS after it, refuses in a `ClusterConfig`. These read it in its own spelling.

mod addon_invalid;
mod auto_mode_conflict;
mod cluster_access_invalid;
mod hybrid_network_invalid;
mod ip_family_conflict;
mod node_bootstrap_conflict;
mod node_group_conflict;
mod node_subnet_mismatch;
mod outpost_conflict;
mod private_cluster_conflict;
mod too_few_zones;
mod volume_invalid;
mod vpc_settings_conflict;
mod workload_identity_invalid;

pub(super) use super::cluster::MAY_BE_NEW;
use super::cluster::{EKS, REFUSED, if_new};
use super::faults::{Faults, Outcome};
use super::{Check, Rule};
use crate::model::Defined;
use crate::model::eksctl::ClusterConfig;
use crate::syntax::Place;
pub(super) use too_few_zones::check_subnet_lists;

macro_rules! config {
    ($module:ident) => {
        Check::Cluster(|defined, findings| {
            if let Some(config) = defined.cluster.eksctl() {
                $module::check(config, defined, &mut Faults::new(findings, EKSCTL));
            }
        })
    };
    // After the checks of the same name that hold for every tool.
    (shared $module:ident) => {
        Check::Cluster(|defined, findings| {
            super::cluster::$module::check(defined, &mut Faults::new(findings, REFUSED));
            if let Some(config) = defined.cluster.eksctl() {
                $module::check(config, defined, &mut Faults::new(findings, EKSCTL));
            }
        })
    };
}

pub(super) const RULES: &[Rule] = &[
    rule!("addon-invalid", config!(shared addon_invalid)),
    rule!("auto-mode-conflict", config!(shared auto_mode_conflict)),
    rule!("cluster-access-invalid", config!(shared cluster_access_invalid)),
    rule!("hybrid-network-invalid", config!(shared hybrid_network_invalid)),
    rule!("ip-family-conflict", config!(shared ip_family_conflict)),
    rule!("node-bootstrap-conflict", config!(node_bootstrap_conflict)),
    rule!("node-group-conflict", config!(node_group_conflict)),
    rule!("node-subnet-mismatch", config!(node_subnet_mismatch)),
    rule!("outpost-conflict", config!(outpost_conflict)),
    rule!("private-cluster-conflict", config!(private_cluster_conflict)),
    rule!("volume-invalid", config!(volume_invalid)),
    rule!("vpc-settings-conflict", config!(vpc_settings_conflict)),
    rule!("workload-identity-invalid", config!(workload_identity_invalid)),
];

pub(super) const EKSCTL: Outcome<'_> = Outcome::error("eksctl refuses it");

/// For what `create cluster` refuses, and another command takes.
pub(super) fn on_creation<'a>(defined: &Defined<'a>) -> Option<Outcome<'a>> {
    if_new(defined, creation(defined.cluster.created_by.as_ref()))
}

/// The same, for what it refuses only as it builds a node group.
fn on_creation_of_nodes<'a>(defined: &Defined<'a>) -> Option<Outcome<'a>> {
    if_new(defined, creation(defined.cluster.created_by.as_ref().filter(|_| !defined.cluster.defers_node_groups)))
}

fn creation(command: Option<&Place>) -> Outcome<'_> {
    match command {
        Some(_) => Outcome { command, ..Outcome::error("`eksctl create cluster` fails on it") },
        None => Outcome::warning("it fails if this file is given to `eksctl create cluster`"),
    }
}
