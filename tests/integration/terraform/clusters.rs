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
fn a_default_that_terragrunt_may_override_proves_nothing() {
    let tree = tree(
        r#"-- eks/main.tf --
variable "services" { default = "10.0.0.0/28" }
resource "aws_eks_cluster" "main" {
  kubernetes_network_config { service_ipv4_cidr = var.services }
}"#,
    );
    assert_eq!(tree.found("unusable-cidr"), ["error eks/main.tf:1"]);
    assert_eq!(tree.write("live/terragrunt.hcl", "inputs = {}").found("unusable-cidr"), ["warning eks/main.tf:1"]);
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
