//! The modules that are known without their source.

use crate::tree::{NONE, Tree, tree};

const RULE: &str = "webhook-port-clash";
const VALUES: &str = r#"external_secrets = { values = ["webhook: {port: 9443}"] }"#;
const SET: &str = r#"external_secrets = { set = [{ name = "webhook.port", value = "9443" }] }"#;
const FLAG: &str = "enable_eks_fargate = true";

fn fixture() -> Tree {
    tree(concat!("-- main.tf --\n", include_str!("../../../../fixtures/blueprints-addons/main.tf")))
}

fn addons(version: &str, more: &str) -> Tree {
    let tree = fixture();
    tree.edit("main.tf", "~> 1.16", version).edit("main.tf", "secrets = true", &format!("secrets = true\n  {more}"));
    tree
}

#[test]
fn external_secrets_on_fargate_is_found_with_the_repair_for_its_version() {
    let report = fixture().check(&[]);
    assert_eq!(report.of(RULE), ["error main.tf:20"]);
    assert_eq!(report.related(RULE), ["main.tf:29", "main.tf:15"]);
    assert!(report.only(RULE)["help"].as_str().unwrap().contains(FLAG));
    assert!(addons("1.16.0", "").check(&[]).only(RULE)["help"].as_str().unwrap().contains(SET));
}

#[test]
fn what_moves_the_port_depends_on_the_version() {
    for (version, more, expected) in [
        ("~> 1.9.2", VALUES, None),
        ("1.16.0", SET, None),
        ("~> 1.9", VALUES, Some("error")),
        (">= 1.16, < 1.24", VALUES, Some("error")),
        ("1.22.0", SET, Some("warning")),
        ("1.22.0", FLAG, None),
        ("1.24.0", SET, None),
        ("1.40.0", "", Some("warning")),
        ("1.24.0", "create_kubernetes_resources = false", None),
        ("1.22.0", "external_secrets = var.unset", None),
        ("1.22.0", "external_secrets = { namespace = \"on-nodes\" }", None),
    ] {
        let expected = Vec::from_iter(expected.map(|severity| format!("{severity} main.tf:20")));
        assert_eq!(addons(version, more).found(RULE), expected, "{version} {more}");
    }
}

#[test]
fn the_version_that_init_chose_counts() {
    let tree = addons("~> 1.9", VALUES);
    tree.write(".terraform/modules/modules.json", r#"{"Modules": [{"Key": "addons", "Version": "1.12.0"}]}"#);
    assert_eq!(tree.found(RULE), NONE);
}

#[test]
fn a_switch_that_is_off_or_unknown_causes_nothing() {
    for switch in ["false", "var.unset"] {
        assert_eq!(fixture().edit("main.tf", "= true", &format!("= {switch}")).found(RULE), NONE);
    }
    assert_eq!(fixture().edit("main.tf", "platform = {", "platform = {\ncreate = false").found(RULE), NONE);
}

#[test]
fn git_sources_the_forerunner_and_the_single_addon_are_known() {
    for (source, inputs) in [
        (
            "git::https://github.com/aws-ia/terraform-aws-eks-blueprints-addons.git?ref=v1.12.0",
            "enable_external_secrets = true",
        ),
        (
            "github.com/aws-ia/terraform-aws-eks-blueprints//modules/kubernetes-addons?ref=v4.32.1",
            "enable_external_secrets = true",
        ),
        (
            "aws-ia/eks-blueprints-addon/aws",
            "chart = \"external-secrets\"\nchart_version = \"0.9.13\"\nnamespace = \"kube-system\"",
        ),
    ] {
        let tree = fixture();
        tree.edit("main.tf", "aws-ia/eks-blueprints-addons/aws", source).edit("main.tf", "version = \"~> 1.16\"", "");
        assert_eq!(
            tree.edit("main.tf", "enable_external_secrets = true", inputs).found(RULE),
            ["error main.tf:20"],
            "{source}"
        );
    }
}

#[test]
fn the_vpc_and_eks_modules_meet_through_their_subnets() {
    let tree = tree(
        r#"-- main.tf --
module "vpc" {
  source = "terraform-aws-modules/vpc/aws"
  secondary_cidr_blocks = ["172.20.0.0/16"]
  private_subnets = var.unset
}
module "eks" {
  source = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"
  subnet_ids = slice(module.vpc.private_subnets, 0, 2)
  cluster_service_ipv4_cidr = "172.20.0.0/20"
  eks_managed_node_group_defaults = { max_size = 2 }
  eks_managed_node_groups = { a = { min_size = 3, desired_size = 3 } }
}"#,
    );
    assert_eq!(tree.found("cidr-overlap"), ["error main.tf:10"]);
    assert!(!tree.found("node-count-invalid").is_empty());
    assert_eq!(tree.edit("main.tf", "a = { min", "a = { max_size = 3, min").found("node-count-invalid"), NONE);
    assert_eq!(tree.edit("main.tf", "module.vpc.private_subnets", "var.subnets").found("cidr-overlap"), NONE);
}

#[test]
fn the_cluster_of_blueprints_4_has_profiles_and_may_leave_its_addons_to_argo_cd() {
    let tree = tree(
        r#"-- main.tf --
module "cluster" {
  source           = "github.com/aws-ia/terraform-aws-eks-blueprints?ref=v4.32.1"
  fargate_profiles = { a = { fargate_profile_namespaces = [{ namespace = "external-secrets" }] } }
}
module "addons" {
  source                  = "github.com/aws-ia/terraform-aws-eks-blueprints//modules/kubernetes-addons?ref=v4.32.1"
  enable_external_secrets = true
  argocd_manage_add_ons   = false
}"#,
    );
    assert_eq!(tree.found(RULE), ["error main.tf:5"]);
    assert_eq!(tree.edit("main.tf", "= false", "= true").found(RULE), NONE);
}
