//! Terraform and OpenTofu, as source and as plans.

mod clusters;
mod comments;
mod console;
mod environments;
mod faults;
mod language;
mod limits;
mod modules;
mod order;
mod plans;
mod resources;
mod roles;
mod terragrunt;

use crate::tree::Tree;

const FARGATE: &str = r#"provider "aws" { region = "eu-west-2" }
resource "aws_eks_cluster" "main" { name = "main" }
resource "aws_eks_fargate_profile" "all" {
  cluster_name = aws_eks_cluster.main.id
  selector { namespace = "*" }
}"#;

/// A ConfigMap `settings` in the namespace that an expression gives. Its namespace is on line 4.
fn config_map(namespace: &str, more: &str) -> String {
    format!(
        "resource \"kubernetes_config_map_v1\" \"settings\" {{\n  metadata {{\n    name = \"settings\"\n    namespace = {namespace}\n  }}\n  {more}\n}}\n"
    )
}

/// The namespaces that are used and not made, which shows the values that name them.
fn namespaces(tree: &Tree) -> Vec<String> {
    let report = tree.check(&["--select", "namespace-undeclared,syntax"]);
    let messages = report.findings().iter().map(|finding| finding["message"].as_str().unwrap());
    messages.map(|message| message.split('`').nth(1).unwrap_or(message).to_owned()).collect()
}

const NAMESPACE: &str = "resource \"kubernetes_namespace_v1\" \"shop\" {\n  metadata { name = \"shop\" }\n}\n";
