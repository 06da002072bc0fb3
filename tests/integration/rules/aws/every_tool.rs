//! Checks that hold however the cluster is defined.

use super::{ERROR, QUIET, WARNING, changes};

const TERRAFORM: &str = r#"-- main.tf --
provider "aws" { region = "eu-west-2" }
resource "aws_eks_cluster" "main" {
  name     = "shop"
  version  = "1.35"
  role_arn = "arn:aws:iam::111122223333:role/plane"
  vpc_config { subnet_ids = ["subnet-1", "subnet-2"] }
  # cluster
}
resource "aws_eks_node_group" "web" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "web"
  ami_type        = "BOTTLEROCKET_x86_64"
  taint {
    key    = "web"
    effect = "NO_SCHEDULE"
  }
}
resource "aws_eks_node_group" "batch" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "jobs"
}
resource "aws_eks_addon" "dns" {
  cluster_name         = aws_eks_cluster.main.name
  addon_name           = "coredns"
  configuration_values = "{replicaCount: 3}"
}"#;

const CLOUDFORMATION: &str = r#"-- stack.yaml --
Resources:
  Main:
    Type: AWS::EKS::Cluster
    Properties:
      Version: "1.35"
      ResourcesVpcConfig: {SubnetIds: ["subnet-1", "subnet-2"]}
  Web:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: !Ref Main
      NodegroupName: "web"
      AmiType: BOTTLEROCKET_x86_64
      Taints: [{Key: web, Effect: NO_SCHEDULE}]
  Batch:
    Type: AWS::EKS::Nodegroup
    Properties: {ClusterName: !Ref Main, NodegroupName: "jobs"}
  Dns:
    Type: AWS::EKS::Addon
    Properties: {ClusterName: !Ref Main, AddonName: coredns, ConfigurationValues: "{replicaCount: 3}"}"#;

const PULUMI: &str = r#"-- Pulumi.yaml --
name: shop
runtime: yaml
resources:
  main:
    type: aws:eks:Cluster
    properties:
      version: "1.35"
      vpcConfig: {subnetIds: ["subnet-1", "subnet-2"]}
  web:
    type: aws:eks:NodeGroup
    properties:
      clusterName: ${main.name}
      nodeGroupName: "web"
      amiType: BOTTLEROCKET_x86_64
      taints: [{key: web, effect: NO_SCHEDULE}]
  batch:
    type: aws:eks:NodeGroup
    properties: {clusterName: "${main.name}", nodeGroupName: "jobs"}
  dns:
    type: aws:eks:Addon
    properties: {clusterName: "${main.name}", addonName: coredns, configurationValues: "{replicaCount: 3}"}"#;

#[test]
fn zones_names_taints_images_and_versions_are_judged_alike() {
    for sound in [TERRAFORM, CLOUDFORMATION, PULUMI] {
        changes("too-few-zones", sound, &[(r#", "subnet-2""#, "", ERROR)]);
        changes("duplicate-name", sound, &[("jobs", "web", ERROR)]);
        changes("invalid-name", sound, &[("jobs", "night jobs", ERROR)]);
        changes("node-label-invalid", sound, &[("NO_SCHEDULE", "NoSchedule", ERROR)]);
        changes("image-family-mismatch", sound, &[("_x86_64", "_X86_64", ERROR), ("_x86_64", "_x86_64_NEXT", WARNING)]);
        changes("unsupported-version", sound, &[("1.35", "1.35.2", ERROR)]);
        changes("addon-invalid", sound, &[("3}", "3", ERROR)]);
    }
}

#[test]
fn an_unknown_item_may_stand_for_several_subnets() {
    changes("too-few-zones", TERRAFORM, &[(r#"["subnet-1", "subnet-2"]"#, "[for id in var.unset : id]", QUIET)]);
}

#[test]
fn a_name_that_gets_a_suffix_is_no_duplicate() {
    let prefix = "node_group_name_prefix = \"web\"";
    changes("duplicate-name", TERRAFORM, &[("node_group_name = \"jobs\"", prefix, QUIET)]);
}

#[test]
fn a_region_and_its_partition_are_judged_in_terraform() {
    changes("region-mismatch", TERRAFORM, &[("eu-west-2", "eu-west2", ERROR), ("eu-west-2", "cn-north-1", WARNING)]);
}

#[test]
fn auto_mode_needs_all_its_parts_and_no_default_addons() {
    let parts = r#"compute_config { enabled = true }
  storage_config {
    block_storage { enabled = true }
  }
  kubernetes_network_config {
    elastic_load_balancing { enabled = true }
  }
  bootstrap_self_managed_addons = false"#;
    changes(
        "auto-mode-conflict",
        &TERRAFORM.replace("# cluster", parts),
        &[
            ("bootstrap_self_managed_addons = false", "", WARNING),
            ("block_storage { enabled = true }", "", WARNING),
            ("block_storage { enabled = true }", "block_storage { enabled = var.unset }", QUIET),
            (
                "compute_config { enabled = true }",
                "compute_config {\nenabled = true\nnode_role_arn = var.unset\n}",
                QUIET,
            ),
            (
                "compute_config { enabled = true }",
                "compute_config {\nenabled = true\nnode_role_arn = \"a\"\n}",
                WARNING,
            ),
        ],
    );
}

#[test]
fn hybrid_nodes_need_access_entries_and_ipv4() {
    let remote = r#"access_config { authentication_mode = "API" }
  remote_network_config {
    remote_node_networks { cidrs = ["172.16.0.0/18"] }
  }
  kubernetes_network_config {
    ip_family         = "ipv4"
    service_ipv4_cidr = "10.100.0.0/16"
  }"#;
    let sound = TERRAFORM.replace("# cluster", remote);
    changes("hybrid-network-invalid", &sound, &[("\"API\"", "\"CONFIG_MAP\"", ERROR), ("\"ipv4\"", "\"ipv6\"", ERROR)]);
    changes("ip-family-conflict", &sound, &[("\"ipv4\"", "\"ipv6\"", ERROR)]);
}
