//! Versions that do not fit each other today.

use crate::samples::cluster_config;
use crate::tree::{NONE, Tree, tree};

fn eksctl(rest: &str) -> Tree {
    let tree = tree("");
    tree.write("cluster.yaml", cluster_config("prod", "eu-west-2") + "  version: '1.35'\n" + rest);
    tree
}

#[track_caller]
fn severities(tree: &Tree, rule: &str) -> String {
    Vec::from_iter(tree.found(rule).iter().map(|found| found.split(' ').next().unwrap())).join(" ")
}

#[test]
fn kube_proxy_never_leads_and_trails_by_three_at_most() {
    let cases = [("v1.36.0-eksbuild.7", "error"), ("v1.32.6", ""), ("v1.31.2-eksbuild.3", "warning"), ("latest", "")];
    for (version, expected) in cases {
        let addons =
            format!("addons: [{{name: kube-proxy, version: {version}}}, {{name: coredns, version: v1.11.4}}]\n");
        assert_eq!(severities(&eksctl(&addons), "version-skew"), expected, "{version}");
    }
}

#[test]
fn a_node_release_starts_with_its_kubernetes_version_unless_it_is_bottlerockets() {
    for (family, release, expected) in [
        ("AmazonLinux2023", "1.36.2-20260714", "error"),
        ("AmazonLinux2023", "1.33.5-20251120", ""),
        ("WindowsServer2022CoreContainer", "1.36-2026.07.14", "error"),
        ("Bottlerocket", "1.50.0-20417395", ""),
    ] {
        let groups = format!("managedNodeGroups: [{{name: a, amiFamily: {family}, releaseVersion: {release}}}]\n");
        assert_eq!(severities(&eksctl(&groups), "version-skew"), expected, "{release}");
    }
}

#[test]
fn the_eks_module_takes_a_release_only_if_it_is_not_told_to_take_the_latest() {
    let tree = tree(
        r#"-- main.tf --
module "eks" {
  source             = "terraform-aws-modules/eks/aws"
  version            = "21.3.0"
  name               = "shop"
  kubernetes_version = "1.34"
  eks_managed_node_groups = {
    main = { ami_release_version = "1.35.0-20260209", use_latest_ami_release_version = false }
  }
}"#,
    );
    assert_eq!(tree.found("version-skew"), ["error main.tf:7"]);
    tree.edit("main.tf", ", use_latest_ami_release_version = false", "");
    assert_eq!(tree.found("version-skew"), NONE);
}

#[test]
fn karpenters_floor_holds_for_a_stated_release_and_for_a_modules_default() {
    let stated = eksctl("");
    stated.write(".ekslint.yaml", "installed: {karpenter: '1.8'}\n");
    assert_eq!(stated.found("karpenter-config-invalid"), ["warning .ekslint.yaml:1"]);
    assert_eq!(stated.edit(".ekslint.yaml", "1.8", "1.9").found("karpenter-config-invalid"), NONE);

    let module = tree(
        r#"-- .ekslint.yaml --
kubernetes-version: "1.31"
-- main.tf --
module "addons" {
  source           = "aws-ia/eks-blueprints-addons/aws"
  version          = "1.24.3"
  enable_karpenter = true
}"#,
    );
    assert_eq!(severities(&module, "karpenter-config-invalid"), "warning");
    assert_eq!(module.edit(".ekslint.yaml", "1.31", "1.30").found("karpenter-config-invalid"), NONE);
}

/// One resource beside one Helm release. `more` goes into the release.
fn beside(chart: &str, version: &str, more: &str, api_version: &str, kind: &str) -> Tree {
    tree(&format!(
        r#"-- main.tf --
resource "helm_release" "controller" {{
  name       = "controller"
  repository = "oci://example.com/{chart}"
  chart      = "{chart}"
  version    = "{version}"
  {more}
}}
resource "kubectl_manifest" "own" {{
  yaml_body = yamlencode({{ apiVersion = "{api_version}", kind = "{kind}", metadata = {{ name = "own" }} }})
}}"#
    ))
}

#[test]
fn a_custom_resource_is_in_a_version_that_its_controller_serves() {
    let pool =
        |version, more, api: &str| beside("karpenter", version, more, &format!("karpenter.sh/{api}"), "NodePool");
    let secret = |version, more, kind| beside("external-secrets", version, more, "external-secrets.io/v1beta1", kind);
    let crds =
        "}\nresource \"helm_release\" \"crds\" {\n name = \"crds\"\n chart = \"karpenter-crd\"\n version = \"1.0.8\"";
    let keeps_beta = "values = [\"crds: {unsafeServeV1Beta1: true}\"]";
    let cases = [
        (pool("1.1.0", "", "v1beta1"), "error"),
        (pool("1.0.8", "", "v1beta1"), ""),
        (pool("1.1.x", "", "v1beta1"), "warning"),
        (pool("1.1.0", "skip_crds = true", "v1beta1"), ""),
        (pool("1.1.0", crds, "v1beta1"), ""),
        (pool("0.37.0", "", "v1"), "error"),
        (pool("0.36.3", "", "v1"), ""),
        (secret("0.17.0", "", "ExternalSecret"), "error"),
        (secret("0.16.2", "", "ExternalSecret"), ""),
        (secret("1.3.0", keeps_beta, "ExternalSecret"), ""),
        (secret("0.17.0", "values = [\"installCRDs: false\"]", "ExternalSecret"), ""),
        (beside("external-secrets", "0.17.0", "", "external-secrets.io/v1alpha1", "PushSecret"), ""),
    ];
    for (tree, expected) in cases {
        assert_eq!(severities(&tree, "unknown-api"), expected, "{}", tree.read("main.tf"));
    }
    let running = pool("1.1.0", "", "v1beta1");
    running.write(".ekslint.yaml", "running: true\n");
    assert_eq!(severities(&running, "unknown-api"), "warning");
}

#[test]
fn newer_kubelets_refuse_a_git_volume_and_an_old_flag() {
    let tree = tree(
        r#"-- .ekslint.yaml --
kubernetes-version: "1.36"
-- pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: site}
spec:
  containers: [{name: site, image: site}]
  volumes: [{name: pages, gitRepo: {repository: "https://git.example.com/pages"}}]
-- main.tf --
resource "aws_launch_template" "web" {
  image_id  = "ami-0123456789abcdef0"
  user_data = base64encode("start-kubelet --pod-infra-container-image=pause")
}
resource "aws_eks_node_group" "web" {
  cluster_name = "shop"
  launch_template { id = aws_launch_template.web.id }
}"#,
    );
    assert_eq!(tree.found("removed-api"), ["error pod.yaml:6"]);
    assert_eq!(tree.found("user-data-unusable"), ["warning main.tf:3"]);
    tree.edit(".ekslint.yaml", "1.36", "1.34");
    assert_eq!([tree.found("removed-api"), tree.found("user-data-unusable")].concat(), NONE);
}
