//! Reading, configuration, output and the rules on plain manifests and cluster definitions.

mod bad_input;
mod command_line;
mod configuration;
mod demo;
mod disruption;
mod images;
mod network;
mod order;
mod properties;
mod reading;
mod runaway;
mod secrets;
mod vsphere;
mod webhooks;

pub(crate) fn namespace(name: &str) -> String {
    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}}}\n")
}

/// Its `namespace` is on line 3.
pub(crate) fn account(namespace: &str) -> String {
    format!("apiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: api, namespace: {namespace}}}\n")
}

/// Its `image` is on line 7.
pub(crate) fn pod(image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: api}}\nspec:\n  containers:\n    - name: api\n      image: {image}\n"
    )
}

/// An eksctl definition, with its `region` on line 5.
pub(crate) fn cluster_config(name: &str, region: &str) -> String {
    format!("apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: {name}\n  region: {region}\n")
}

pub(crate) const OREGON_IMAGE: &str = "602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/coredns:v1";
