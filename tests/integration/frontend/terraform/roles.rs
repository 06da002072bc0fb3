//! IAM roles, and the credentials of the controllers that modules install.

use super::FARGATE;
use crate::tree::{NONE, tree};

const RULE: &str = "role-trust-mismatch";
const ACCOUNT: &str = r#"resource "kubernetes_service_account_v1" "api" {
  metadata {
    name        = "api"
    annotations = { "eks.amazonaws.com/role-arn" = aws_iam_role.api.arn }
  }
}"#;

#[test]
fn a_role_that_trusts_another_account_is_found_however_its_policy_is_written() {
    let encoded = r#"jsonencode({ Statement = [{
    Action    = "sts:AssumeRoleWithWebIdentity"
    Condition = { StringEquals = { "${var.issuer}:sub" = "SUBJECT" } }
  }] })"#;
    let text = r#"<<EOT
{"Statement": {"Action": ["sts:AssumeRoleWithWebIdentity"], "Condition": {"StringLike": {"${var.issuer}:sub": "SUBJECT"}}}}
EOT"#;
    let document = r#"data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRoleWithWebIdentity"]
    condition {
      test     = "StringEquals"
      variable = "${var.issuer}:sub"
      values   = ["SUBJECT"]
    }
  }
}"#;
    for policy in [encoded, text, "data.aws_iam_policy_document.trust.json"] {
        let role = format!(
            "resource \"aws_iam_role\" \"api\" {{\n  name = \"api\"\n  assume_role_policy = {policy}\n}}\n{document}"
        );
        let found = |account: &str| {
            let role = role.replace("SUBJECT", &format!("system:serviceaccount:{account}"));
            tree(&format!("-- eks.tf --\n{FARGATE}\n-- role.tf --\n{role}\n-- main.tf --\n{ACCOUNT}")).found(RULE)
        };
        assert_eq!(found("shop:api").len(), 1, "{policy}");
        assert_eq!(found("default:api"), NONE, "{policy}");
        assert_eq!(found("${var.namespace}:api"), NONE, "{policy}");
    }
}

fn role(label: &str, subjects: &str) -> String {
    let policy = format!(r#"{{ Statement = [{{ Condition = {{ StringEquals = {{ "x:sub" = {subjects} }} }} }}] }}"#);
    format!("resource \"aws_iam_role\" \"{label}\" {{\nname = \"api\"\nassume_role_policy = jsonencode({policy})\n}}")
}

const OTHER: &str = r#"["system:serviceaccount:shop:web"]"#;

#[test]
fn an_unknown_policy_speaks_for_every_role_of_its_name() {
    let tree = tree(&format!("-- main.tf --\n{ACCOUNT}\n{}", role("api", OTHER)));
    assert_eq!(tree.found(RULE), ["error main.tf:4"]);
    assert_eq!(tree.write("more.tf", role("second", "var.unset")).found(RULE), NONE);
}

#[test]
fn a_default_that_a_caller_may_override_proves_no_mismatch() {
    let found = |account: &str, subjects: &str| {
        let variables = "variable \"space\" { default = \"dev\" }\nvariable \"more\" { default = [] }";
        tree(&format!("-- modules/a/main.tf --\n{account}\n{}\n{variables}", role("api", subjects))).found(RULE)
    };
    assert_eq!(found(ACCOUNT, OTHER), ["error modules/a/main.tf:4"]);
    assert_eq!(found(ACCOUNT, &format!("concat({OTHER}, var.more)")), ["warning modules/a/main.tf:4"]);
    let moved = ACCOUNT.replace("metadata {", "metadata {\nnamespace = var.space");
    assert_eq!(found(&moved, r#"["system:serviceaccount:shop:api"]"#), ["warning modules/a/main.tf:5"]);
}

#[test]
fn a_chart_may_put_its_account_in_another_namespace() {
    let release = r#"resource "helm_release" "api" {
  chart     = "oci://example.com/api"
  namespace = "tools"
  values    = [yamlencode({ other = "shop", serviceAccount = { name = "web", annotations = { "eks.amazonaws.com/role-arn" = aws_iam_role.api.arn } } })]
}"#;
    let tree = tree(&format!("-- main.tf --\n{release}\n{}", role("api", OTHER)));
    assert_eq!(tree.found(RULE), ["error main.tf:4"]);
    assert_eq!(tree.edit("main.tf", "other =", "namespaceOverride =").found(RULE), NONE);
}

#[test]
fn the_hop_limit_of_the_eks_module_depends_on_its_version() {
    let tree = tree(
        r#"-- main.tf --
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"
  eks_managed_node_groups = { a = {} }
}
module "addons" {
  source = "aws-ia/eks-blueprints-addons/aws"
  enable_aws_load_balancer_controller = true
}"#,
    );
    assert_eq!(tree.found("instance-metadata-unreachable").len(), 1);
    assert_eq!(tree.edit("main.tf", "21.0", "20.0").found("instance-metadata-unreachable"), NONE);
}

#[test]
fn a_group_of_amazon_linux_2023_has_one_hop_unless_it_has_a_launch_template() {
    let tree = tree(
        r#"-- main.tf --
resource "aws_eks_cluster" "a" { name = "a" }
resource "aws_eks_node_group" "a" {
  cluster_name = "a"
  ami_type     = "AL2023_x86_64_STANDARD"
}
module "addons" {
  source = "aws-ia/eks-blueprints-addons/aws"
  enable_aws_load_balancer_controller = true
}"#,
    );
    assert_eq!(tree.found("instance-metadata-unreachable").len(), 1);
    tree.edit("main.tf", "ami_type", "launch_template { id = var.unset }\nami_type");
    assert_eq!(tree.found("instance-metadata-unreachable"), NONE);
}
