//! A run for each environment's variable file, and the outputs of other roots.

use super::{config_map, namespaces};
use crate::tree::{NONE, Tree, tree};

/// A root `infra` whose namespace is named by its variables `first` and `second`.
fn root(files: &str) -> Tree {
    let map = config_map(r#""${var.first}-${var.second}""#, "");
    tree(&format!(
        "-- infra/main.tf --\nvariable \"first\" {{}}\nvariable \"second\" {{ default = \"default\" }}\n{map}{files}"
    ))
}

fn sorted(tree: &Tree) -> Vec<String> {
    let mut found = namespaces(tree);
    found.sort();
    found
}

#[test]
fn each_file_is_a_run_of_its_own_wherever_teams_keep_it() {
    for [dev, prod] in [
        ["infra/dev.tfvars", "infra/prod.tfvars"],
        ["infra/envs/dev/terraform.tfvars", "infra/envs/prod/terraform.tfvars"],
        ["envs/dev.tfvars", "envs/prod.tfvars"],
        ["variables/dev/infra.tfvars", "variables/prod/infra.tfvars"],
    ] {
        let tree = root(&format!("-- {dev} --\nfirst = \"dev\"\n-- {prod} --\nfirst = \"prod\"\nsecond = \"own\""));
        assert_eq!(sorted(&tree), ["dev-default", "prod-own"], "{dev}");
    }
}

#[test]
fn samples_backends_and_the_files_of_other_roots_are_no_runs() {
    for file in ["infra/example.tfvars", "infra/backend.tfvars", "infra/tests/a.tfvars", "other/a.tfvars"] {
        let tree = root(&format!("-- other/main.tf --\nvariable \"first\" {{}}\n-- {file} --\nfirst = \"a\""));
        assert_eq!(sorted(&tree), NONE, "{file}");
    }
    assert_eq!(sorted(&root("-- infra/a.tfvars --\nfirst = \"a\"\nbucket = \"b\"\nkey = \"c\"")), NONE);
}

#[test]
fn files_are_mixed_and_their_faults_certain_only_where_a_command_shows_it() {
    let tree = root("-- infra/prod.tfvars --\nfirst = \"prod\"\n-- .ekslint.yaml --\nexisting-namespaces: []");
    let severity = |tree: &Tree| tree.check(&[]).only("namespace-undeclared")["severity"].clone();
    assert_eq!(severity(&tree), "warning");
    assert_eq!(sorted(tree.write("infra/common.tfvars", "second = \"common\"")), NONE, "it may override the default");
    tree.write("Makefile", "apply:\n\tterraform apply -var-file=common.tfvars \\\n\t  -var-file=\"$(STAGE).tfvars\"");
    assert_eq!(sorted(&tree), ["prod-common"]);
    assert_eq!(severity(&tree), "error");
}

#[test]
fn a_root_that_needs_no_file_is_also_run_with_none() {
    let tree = root("-- infra/prod.tfvars --\nfirst = \"prod\"\n-- infra/terraform.tfvars --\nfirst = \"plain\"");
    assert_eq!(sorted(&tree), ["plain-default", "prod-default"]);
}

const STATES: &str = r#"-- network/main.tf --
terraform {
  backend "s3" {
    bucket = "states"
    key    = "network.tfstate"
  }
}
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "private" {
  count  = 2
  vpc_id = aws_vpc.main.id
}
output "subnets" { value = aws_subnet.private[*].id }
-- cluster/main.tf --
data "terraform_remote_state" "network" {
  backend = "s3"
  config  = { bucket = "states", key = "network.tfstate" }
}
resource "aws_eks_cluster" "main" {
  vpc_config { subnet_ids = data.terraform_remote_state.network.outputs.subnets }
  kubernetes_network_config { service_ipv4_cidr = "10.0.128.0/20" }
}"#;

#[test]
fn remote_state_leads_to_the_root_that_the_backend_settles() {
    let found = ["error cluster/main.tf:7"];
    assert_eq!(tree(STATES).found("cidr-overlap"), found);
    assert_eq!(tree(STATES).edit("cluster/main.tf", "\"states\"", "\"other\"").found("cidr-overlap"), NONE);
    assert_eq!(
        tree(STATES).edit("cluster/main.tf", "\"network.tfstate\"", "\"a.tfstate\"").found("cidr-overlap"),
        NONE
    );
    let twins = tree(STATES);
    assert_eq!(twins.write("copy/main.tf", twins.read("network/main.tf")).found("cidr-overlap"), NONE);
    let local = tree(STATES);
    local.edit("network/main.tf", "backend \"s3\"", "other").edit("cluster/main.tf", "\"s3\"", "\"local\"");
    local.edit("cluster/main.tf", "bucket = \"states\", key = \"network", "path = \"../network/terraform");
    assert_eq!(local.found("cidr-overlap"), found);
}

#[test]
fn roots_that_read_each_others_state_end() {
    let root = |own: &str, other: &str| {
        let state = format!(
            "data \"terraform_remote_state\" \"a\" {{\nbackend = \"local\"\nconfig = {{ path = \"../{other}/terraform.tfstate\" }}\n}}"
        );
        let value = "data.terraform_remote_state.a.outputs.name";
        format!("-- {own}/main.tf --\n{state}\noutput \"name\" {{ value = {value} }}\n{}", config_map(value, ""))
    };
    assert_eq!(sorted(&tree(&(root("a", "b") + &root("b", "a")))), NONE);
}

#[test]
fn init_proposes_the_runs_that_it_has_guessed() {
    let tree = tree(
        r#"-- infra/main.tf --
variable "range" {}
resource "aws_eks_cluster" "main" {
  name = terraform.workspace
  kubernetes_network_config { service_ipv4_cidr = var.range }
}
-- envs/dev.tfvars --
range = "172.20.0.0/16"
-- envs/prod.tfvars --
range = "172.20.0.0/28""#,
    );
    assert_eq!(tree.found("unusable-cidr"), ["warning envs/prod.tfvars:1"]);
    assert_eq!(tree.run(&["init"]).status, 0);
    let written = tree.read(".ekslint.yaml");
    let entry =
        r#"{name: "prod", roots: ["infra"], terraform: {var-files: ["../envs/prod.tfvars"], workspace: "prod"}}"#;
    assert!(written.contains(entry), "{written}");
    tree.write(".ekslint.yaml", written.replace("\n# clusters", "\nclusters").replace("\n#   - {name", "\n  - {name"));
    assert_eq!(tree.found("unusable-cidr"), ["error envs/prod.tfvars:1"]);
}
