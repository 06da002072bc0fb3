//! Clusters, their providers, and what they lend to the YAML beside them.

use super::FARGATE;
use crate::tree::{NONE, tree};

const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers: [{name: a, image: 111122223333.dkr.ecr.us-west-2.amazonaws.com/a:1}]";

#[test]
fn the_only_cluster_lends_its_region_to_all_manifests() {
    let tree = tree(&format!("-- infra/main.tf --\n{FARGATE}\n-- apps/pod.yaml --\n{POD}"));
    assert_eq!(tree.found("image-region-mismatch"), ["warning apps/pod.yaml:5"]);
    tree.edit(
        "infra/main.tf",
        "{ name = \"main\" }",
        "{ provider = aws.west }\nprovider \"aws\" {\nalias = \"west\"\nregion = \"us-west-2\"\n}",
    );
    assert_eq!(tree.found("image-region-mismatch"), NONE);
}

#[test]
fn flux_bootstrap_binds_a_cluster_to_its_folder() {
    let other = FARGATE.replace("= \"main\"", "= \"other\"").replace("eu-west-2", "us-west-2");
    let tree = tree(&format!(
        "-- infra/a/main.tf --\n{FARGATE}\n-- infra/b/main.tf --\n{other}\n-- clusters/a/pod.yaml --\n{POD}"
    ));
    assert_eq!(tree.found("image-region-mismatch"), NONE);
    tree.write("infra/a/flux.tf", "resource \"flux_bootstrap_git\" \"this\" { path = \"clusters/a\" }");
    assert_eq!(tree.found("image-region-mismatch"), ["warning clusters/a/pod.yaml:5"]);
}

#[test]
fn a_region_that_stays_unknown_is_listed_until_it_is_stated() {
    let tree = tree(&format!("-- main.tf --\n{}", FARGATE.replace("\"eu-west-2\"", "var.region")));
    assert_eq!(tree.check(&[]).unchecked(), ["main.tf:2 a cluster whose region is not in the files: state `region`"]);
    assert_eq!(tree.write(".ekslint.yaml", "region: eu-west-2").check(&[]).unchecked(), NONE);
}

#[test]
fn a_default_that_a_unit_may_override_at_a_tag_proves_nothing() {
    let tree = tree(
        r#"-- eks/main.tf --
variable "services" { default = "10.0.0.0/28" }
resource "aws_eks_cluster" "main" {
  kubernetes_network_config { service_ipv4_cidr = var.services }
}"#,
    );
    assert_eq!(tree.found("unusable-cidr"), ["error eks/main.tf:1"]);
    tree.write("live/terragrunt.hcl", "terraform { source = \"git::https://example.com/own.git//eks?ref=v1\" }");
    assert_eq!(tree.found("unusable-cidr"), ["warning eks/main.tf:1"]);
}

#[test]
fn the_fifteen_minute_token_is_a_warning_where_the_run_makes_the_cluster() {
    let tree = tree(
        r#"-- providers.tf --
data "aws_eks_cluster_auth" "main" { name = "main" }
locals { token = data.aws_eks_cluster_auth.main.token }
provider "helm" {
  kubernetes = { token = local.token }
}
resource "helm_release" "a" { chart = "karpenter" }"#,
    );
    assert_eq!(tree.found("credential-lifetime"), ["info providers.tf:4"]);
    assert_eq!(tree.write("main.tf", FARGATE).found("credential-lifetime"), ["warning providers.tf:4"]);
    assert_eq!(tree.edit("providers.tf", "token = local.token", "exec = {}").found("credential-lifetime"), NONE);
}

#[test]
fn a_token_that_is_read_after_the_build_is_fresh() {
    let findings = |arguments: &str| {
        let files = format!(
            r#"-- main.tf --
resource "aws_eks_cluster" "own" {{ name = "own" }}
module "eks" {{ source = "./eks" }}
locals {{ name = aws_eks_cluster.own.name }}
data "aws_eks_cluster_auth" "a" {{
{arguments}
}}
provider "kubernetes" {{ token = data.aws_eks_cluster_auth.a.token }}
resource "kubernetes_namespace" "a" {{}}
-- eks/main.tf --
resource "aws_eks_cluster" "this" {{ name = "a" }}
output "name" {{ value = aws_eks_cluster.this.name }}"#
        );
        tree(&files).found("credential-lifetime").len()
    };
    assert_eq!(findings("name = aws_eks_cluster.own.name"), 0);
    assert_eq!(findings("name = module.eks.name\ndepends_on = [module.eks]"), 0);
    // A value that is passed on does not put the read off.
    assert_eq!(findings("name = local.name"), 1);
    assert_eq!(findings("name = module.eks.name"), 1);
}

#[test]
fn a_profile_in_terraform_and_a_release_in_flux_make_one_finding() {
    let tree = tree(&format!(
        "-- infra/main.tf --\n{FARGATE}
-- apps/release.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: secrets, namespace: default}}
spec:
  interval: 1h
  chart:
    spec: {{chart: external-secrets, version: 0.9.13, sourceRef: {{kind: HelmRepository, name: secrets}}}}"
    ));
    let report = tree.check(&[]);
    assert_eq!(report.only("webhook-port-clash")["file"], "apps/release.yaml");
    assert!(report.related("webhook-port-clash").contains(&"infra/main.tf:5".to_owned()));
    assert_eq!(tree.edit("infra/main.tf", "\"*\"", "\"jobs\"").found("webhook-port-clash"), NONE);
}

const RELEASE: &str = "resource \"helm_release\" \"a\" {\nchart = \"external-secrets\"\nversion = \"0.9.13\"\n";

#[test]
fn a_provider_of_another_cluster_takes_no_facts_from_the_roots_own() {
    for (alias, host, clashes) in [
        ("", "var.unset", 1),
        ("", "data.aws_eks_cluster.hub.endpoint", 0),
        ("alias = \"b\"", "var.unset", 0),
        ("alias = \"b\"", "aws_eks_cluster.main.endpoint", 1),
        ("alias = \"b\"", "data.aws_eks_cluster.main.endpoint", 1),
    ] {
        let chosen = if alias.is_empty() { "helm" } else { "helm.b" };
        let tree = tree(&format!(
            r#"-- main.tf --
{FARGATE}
data "aws_eks_cluster" "hub" {{ name = "hub" }}
data "aws_eks_cluster" "main" {{ name = "main" }}
provider "helm" {{
  {alias}
  kubernetes = {{ host = {host} }}
}}
{RELEASE}provider = {chosen}
}}"#
        ));
        assert_eq!(tree.found("webhook-port-clash").len(), clashes, "{alias} {host}");
    }
}

#[test]
fn a_profile_counts_though_its_key_is_not_known() {
    let profiles = r#"for_each = { for at in range(2) : "in-${data.zones.all.names[at]}" => "default" }"#;
    let cluster = FARGATE.replace(r#"selector { namespace = "*" }"#, "selector { namespace = each.value }\nPROFILES");
    let tree = tree(&format!("-- main.tf --\n{}\n{RELEASE}}}", cluster.replace("PROFILES", profiles)));
    assert_eq!(tree.found("webhook-port-clash").len(), 1);
    assert_eq!(tree.edit("main.tf", "range(2)", "var.unset").found("webhook-port-clash"), NONE);
}

#[test]
fn a_loop_over_an_unknown_number_of_subnets_still_leads_to_their_vpc() {
    let tree = tree(
        r#"-- main.tf --
resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "a" {
  for_each = var.unset
  vpc_id   = aws_vpc.a.id
}
resource "aws_eks_cluster" "a" {
  vpc_config { subnet_ids = [for subnet in aws_subnet.a : subnet.id] }
  kubernetes_network_config { service_ipv4_cidr = "10.0.32.0/20" }
}"#,
    );
    assert_eq!(tree.found("cidr-overlap"), ["error main.tf:8"]);
    assert_eq!(tree.edit("main.tf", "[for", "sort([for").edit("main.tf", "id]", "id])").found("cidr-overlap").len(), 1);
    assert_eq!(tree.edit("main.tf", "subnet.id", "var.others[subnet.id]").found("cidr-overlap"), NONE);
}

#[test]
fn a_token_counts_where_a_module_may_use_its_provider() {
    for (module, sessions) in [
        ("source = \"acme/teams/aws\"", 1),
        ("source = \"terraform-aws-modules/eks/aws//modules/aws-auth\"", 1),
        ("source = \"terraform-aws-modules/eks/aws\"\nversion = \"19.21.0\"\nmanage_aws_auth_configmap = true", 1),
        ("source = \"terraform-aws-modules/eks/aws\"", 0),
    ] {
        let tree = tree(&format!(
            r#"-- main.tf --
data "aws_eks_cluster_auth" "a" {{ name = "a" }}
provider "kubernetes" {{ token = data.aws_eks_cluster_auth.a.token }}
module "a" {{
{module}
}}"#
        ));
        assert_eq!(tree.found("credential-lifetime").len(), sessions, "{module}");
    }
}

#[test]
fn a_desired_size_whose_changes_are_ignored_counts_only_for_a_new_group() {
    let tree = tree(
        r#"-- main.tf --
resource "aws_eks_cluster" "main" { name = "main" }
resource "aws_eks_node_group" "web" {
  cluster_name = aws_eks_cluster.main.name
  scaling_config {
    min_size     = 5
    desired_size = 2
    max_size     = 9
  }
  lifecycle { ignore_changes = [scaling_config[0].desired_size] }
}"#,
    );
    assert_eq!(tree.found("node-count-invalid"), ["error main.tf:6"]);
    assert_eq!(tree.write(".ekslint.yaml", "running: true").found("node-count-invalid"), ["info main.tf:6"]);
    assert_eq!(tree.edit("main.tf", "= 9", "= 4").found("node-count-invalid"), ["error main.tf:5"]);
    tree.edit("main.tf", "= 4", "= 9").edit("main.tf", "scaling_config[0].desired_size", "tags");
    assert_eq!(tree.found("node-count-invalid"), ["error main.tf:6"]);
}
