//! What cluster definitions tell the wiring rules, and what is said where they cannot.

use crate::tree::{NONE, Tree, tree};

const CLUSTER: &str = "resource \"aws_eks_cluster\" \"a\" { name = \"a\" }";
const EKSCTL: &str =
    "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a, region: eu-west-2, version: \"1.35\"}";
const CLASS: &str = "apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: karpenter
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: a}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: a}}]";

fn terraform(text: &str) -> Tree {
    tree(&format!("-- main.tf --\n{text}"))
}

fn addon(name: &str, more: &str) -> String {
    format!("resource \"aws_eks_addon\" \"x\" {{\ncluster_name = \"a\"\naddon_name = \"{name}\"\n{more}\n}}")
}

fn fixture(path: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn an_addon_is_judged_with_no_object_beside_it() {
    let values = r#"{"env": {"ENABLE_PREFIX_DELEGATION": "true", "WARM_PREFIX_TARGET": "0"}}"#;
    let addon = addon("vpc-cni", &format!("configuration_values = jsonencode({values})"));
    let template = format!(
        "-- a.yaml --\nResources:\n  A:\n    Type: AWS::EKS::Addon\n    Properties: {{ClusterName: a, AddonName: vpc-cni, ConfigurationValues: '{values}'}}"
    );
    for tree in [terraform(&format!("{CLUSTER}\n{addon}")), terraform(&addon), tree(&template)] {
        assert_eq!(tree.found("vpc-cni-invalid").len(), 1);
    }
}

#[test]
fn the_agent_may_come_from_another_root() {
    let association = "resource \"aws_eks_pod_identity_association\" \"a\" {\ncluster_name = \"a\"\nnamespace = \"shop\"\nservice_account = \"api\"\n}";
    let tree = tree(&format!("-- eks/main.tf --\n{CLUSTER}\n{association}"));
    assert_eq!(tree.found("pod-identity-unavailable"), ["warning eks/main.tf:2"]);
    for more in ["", "count = var.unset"] {
        tree.write("addons/main.tf", addon("eks-pod-identity-agent", more));
        assert_eq!(tree.found("pod-identity-unavailable"), NONE, "{more}");
    }
}

#[test]
fn subnets_and_security_groups_each_have_their_own_discovery_tag() {
    let found = |subnet: &str, group: &str| {
        let tree = terraform(&format!(
            "module \"vpc\" {{\nsource = \"terraform-aws-modules/vpc/aws\"\nprivate_subnet_tags = {{ \"karpenter.sh/discovery\" = {subnet} }}\n}}
module \"eks\" {{\nsource = \"terraform-aws-modules/eks/aws\"\nnode_security_group_tags = {{ \"karpenter.sh/discovery\" = {group} }}\n}}"
        ));
        tree.write("class.yaml", CLASS).found("karpenter-selector-mismatch")
    };
    assert_eq!(found("\"b\"", "\"a\""), ["warning class.yaml:6"]);
    assert_eq!(found("var.unset", "\"b\""), ["warning class.yaml:7"]);
    assert_eq!(found("\"a\"", "\"a\""), NONE);
}

#[test]
fn aws_auth_is_read_however_it_is_written() {
    let roles = r#"[{ rolearn = "arn:aws:iam::${var.account}:role/PATHadmin", groups = ["admins"] }]"#;
    let body = format!(
        "metadata {{\nname = \"aws-auth\"\nnamespace = \"kube-system\"\n}}\ndata = {{ mapRoles = yamlencode({roles}) }}"
    );
    let forms = [
        format!("resource \"kubernetes_config_map\" \"a\" {{\n{body}\n}}"),
        format!("resource \"kubernetes_config_map_v1_data\" \"a\" {{\n{body}\n}}"),
        format!(
            "resource \"kubernetes_manifest\" \"a\" {{\nmanifest = {{\napiVersion = \"v1\"\nkind = \"ConfigMap\"\n{}\n}}\n}}",
            body.replace("metadata", "metadata =")
        ),
        format!(
            "module \"a\" {{\nsource = \"terraform-aws-modules/eks/aws//modules/aws-auth\"\naws_auth_roles = {roles}\n}}"
        ),
        format!(
            "module \"a\" {{\nsource = \"terraform-aws-modules/eks/aws\"\nversion = \"19.21.0\"\nmanage_aws_auth_configmap = true\naws_auth_roles = {roles}\n}}"
        ),
    ];
    for form in forms {
        assert_eq!(terraform(&form.replace("PATH", "team/")).found("aws-auth-entry-ignored").len(), 1, "{form}");
        let report = terraform(&form.replace("PATH", "")).check(&[]);
        assert!(report.findings().is_empty(), "{form}\n{:#}", report.0);
    }
}

#[test]
fn the_trust_of_the_irsa_module_counts_with_no_cluster() {
    let account = "resource \"kubernetes_service_account\" \"api\" {\nmetadata {\nname = \"api\"\nannotations = { \"eks.amazonaws.com/role-arn\" = module.a.OUTPUT }\n}\n}";
    for (ending, name, output) in [("-eks", "role_name", "iam_role_arn"), ("", "name", "arn")] {
        let module = |label: &str, trusted: &str| {
            format!(
                "module \"{label}\" {{\nsource = \"terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts{ending}\"\n{name} = \"{label}\"
oidc_providers = {{ main = {{ provider_arn = var.arn, namespace_service_accounts = [{trusted}] }} }}\n}}\n"
            )
        };
        let found = |trusted: &str| {
            let text = [module("a", trusted), module("b", "\"shop:other\""), account.replace("OUTPUT", output)];
            terraform(&text.concat()).found("role-trust-mismatch")
        };
        assert_eq!(found("\"shop:api\""), ["error main.tf:14"], "{name}");
        assert_eq!(found("\"default:api\""), NONE);
        assert_eq!(found("\"shop:api\", var.unset"), NONE);
    }
}

#[test]
fn a_role_that_is_made_apart_is_only_a_warning() {
    let tree = tree(
        r#"-- iam/main.tf --
resource "aws_iam_role" "api" {
  name               = "api"
  assume_role_policy = jsonencode({ Statement = [{ Condition = { StringEquals = { "x:sub" = "system:serviceaccount:shop:web" } } }] })
}
-- apps/account.yaml --
apiVersion: v1
kind: ServiceAccount
metadata: {name: api, namespace: shop, annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/api"}}"#,
    );
    assert_eq!(tree.found("role-trust-mismatch"), ["warning apps/account.yaml:3"]);
    assert_eq!(tree.edit("iam/main.tf", "shop:web", "shop:api").found("role-trust-mismatch"), NONE);
}

#[test]
fn a_node_role_is_unmapped_only_if_all_ways_in_are_known() {
    let entry = "resource \"aws_eks_access_entry\" \"a\" {\ncluster_name = \"a\"\nprincipal_arn = \"arn:aws:iam::111122223333:role/admin\"\n}";
    let group = "resource \"aws_eks_node_group\" \"a\" {\ncluster_name = \"a\"\nnode_role_arn = var.unset\n}";
    let found = |file: &str, text: &str| {
        let tree = terraform(&format!("{CLUSTER}\n{entry}"));
        tree.write("class.yaml", CLASS).write(file, text).found("node-role-unmapped")
    };
    assert_eq!(found("more.tf", ""), ["warning class.yaml:5"]);
    assert_eq!(found("more.tf", group), NONE);
    for module in ["karpenter", "eks-managed-node-group", "self-managed-node-group"] {
        let call = format!("module \"m\" {{ source = \"terraform-aws-modules/eks/aws//modules/{module}\" }}");
        assert_eq!([found("more.tf", &call), found("other/main.tf", &call)], [NONE; 2], "{module}");
    }
    assert_eq!(found("other/main.tf", entry), NONE);
    assert_eq!(found("more.tf", "module \"m\" { source = \"some/remote/aws\" }"), NONE);
}

#[test]
fn a_default_association_is_of_no_use_on_fargate() {
    let tree = tree(&format!(
        "-- cluster.yaml --\n{EKSCTL}\nfargateProfiles: [{{name: a, selectors: [{{namespace: kube-system}}]}}]
addons:\n- name: eks-pod-identity-agent\n- {{name: aws-ebs-csi-driver, useDefaultPodIdentityAssociations: true}}"
    ));
    assert_eq!(tree.found("pod-identity-unavailable"), ["error cluster.yaml:7"]);
    assert_eq!(tree.edit("cluster.yaml", "true", "false").found("pod-identity-unavailable"), NONE);
}

#[test]
fn auto_mode_has_only_the_pools_that_are_listed() {
    let found = |pools: &str, pod: &str| {
        let files = format!(
            "-- cluster.yaml --\n{EKSCTL}\nautoModeConfig: {{enabled: true, {pools}}}
-- pod.yaml --\napiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {{containers: [{{name: a, image: a}}], {pod}}}"
        );
        tree(&files).found("pod-unschedulable").len()
    };
    let on_system =
        "nodeSelector: {karpenter.sh/nodepool: system}, tolerations: [{key: CriticalAddonsOnly, operator: Exists}]";
    assert_eq!([found("", on_system), found("nodePools: [general-purpose]", on_system)], [0, 1]);
    assert_eq!([found("", ""), found("nodePools: []", ""), found("nodePools: [system]", "")], [0, 0, 1]);
}

#[test]
fn a_template_that_does_not_parse_is_never_silent() {
    let template = fixture("cdk-efs/cdk.out/Files.template.json");
    let line = r#"{"Resources": {"A": {"Type": "AWS::EKS::Cluster"}}}"#;
    for name in ["cdk.out/A.template.json", "a.json", "a.template"] {
        for text in [format!("stray\n{template}"), format!("stray\n{line}"), format!("\"stray\"\n{template}")] {
            let report = tree("").write(name, text).check(&[]);
            assert!(!report.of("syntax").is_empty() || !report.unchecked().is_empty(), "{name}");
        }
    }
}

#[test]
fn a_hardware_file_with_no_cluster_beside_it_is_unchecked() {
    let tree = tree("-- machines/hardware.csv --\nhostname,ip_address,netmask,gateway,nameservers,mac,disk,labels");
    let unchecked = tree.write("a/cluster.yaml", fixture("definitions/tinkerbell/cluster.yaml")).check(&[]).unchecked();
    assert!(unchecked.iter().any(|entry| entry.contains("machines are not counted")), "{unchecked:?}");
}

#[test]
fn a_broken_cluster_says_nothing_of_the_route_of_its_machines() {
    let text = fixture("definitions/vsphere/cluster.yaml")
        + "---\napiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: VSphereMachineConfig\nmetadata: {name: more}\nspec: {}\n";
    let said = tree("").write("cluster.yaml", text.replacen("\nspec:", "\nspec: [", 1)).run(&["check"]).stdout;
    assert!(said.contains("syntax") && !said.contains("applied with kubectl"), "{said}");
}

#[test]
fn aws_auth_that_yields_to_eks_replaces_nothing() {
    let tree = terraform(&format!(
        r#"{CLUSTER}
resource "aws_eks_node_group" "a" {{
  cluster_name  = aws_eks_cluster.a.name
  node_role_arn = "arn:aws:iam::111122223333:role/nodes"
}}
resource "kubernetes_config_map" "a" {{
  metadata {{
    name      = "aws-auth"
    namespace = "kube-system"
  }}
  data = {{ mapRoles = yamlencode([{{ rolearn = "arn:aws:iam::111122223333:role/admin", groups = ["admins"] }}]) }}
  lifecycle {{ prevent_destroy = true }}
}}"#
    ));
    assert_eq!(tree.found("node-role-unmapped"), ["error main.tf:11"]);
    assert_eq!(
        tree.edit("main.tf", "prevent_destroy = true", "ignore_changes = [data]").found("node-role-unmapped"),
        NONE
    );
}

#[test]
fn the_cluster_tag_selects_too_much_once_the_tree_shows_a_second_group() {
    let tree = tree(
        r#"-- main.tf --
resource "aws_eks_cluster" "shop" { name = "shop" }
resource "aws_security_group" "nodes" { tags = { "kubernetes.io/cluster/shop" = "owned" } }
-- .ekslint.yaml --
installed: {aws-load-balancer-controller: "*"}
-- class.yaml --
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: a}
spec: {securityGroupSelectorTerms: [{tags: {kubernetes.io/cluster/shop: owned}}]}"#,
    );
    assert_eq!(tree.found("karpenter-selector-mismatch"), ["warning class.yaml:4"]);
    assert_eq!(tree.edit("main.tf", "owned", "shared").found("karpenter-selector-mismatch"), ["info class.yaml:4"]);
}
