//! `ekslint readiness`.

use serde_json::Value;

use super::coverage::release;
use crate::samples::cluster_config;
use crate::tree::{NONE, Tree, tree};

const FLOW_SCHEMA: &str = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3
kind: FlowSchema
metadata: {name: shop}
spec: {priorityLevelConfiguration: {name: global-default}}
";

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: default}\n";

fn eksctl(version: &str, rest: &str) -> Tree {
    let tree = tree("");
    tree.write("cluster.yaml", cluster_config("prod", "eu-west-2") + &format!("  version: '{version}'\n{rest}"));
    tree
}

#[track_caller]
fn clusters(tree: &Tree, args: &[&str]) -> Vec<Value> {
    let run = tree.run(&[&["readiness", "--format", "json", "--to"], args].concat());
    assert!(run.status < 2, "{}", run.stderr);
    let clusters = serde_json::from_str::<Value>(&run.stdout).unwrap()["clusters"].as_array().unwrap().clone();
    let mut items = clusters.iter().flat_map(|cluster| cluster["items"].as_array().unwrap());
    assert_eq!(run.status == 1, items.any(|item| item["verdict"] == "blocked"));
    clusters
}

#[track_caller]
fn items(tree: &Tree, to: &str) -> Vec<Value> {
    clusters(tree, &[to]).iter().flat_map(|cluster| cluster["items"].as_array().unwrap().clone()).collect()
}

/// The subjects that have this verdict.
#[track_caller]
fn with(verdict: &str, tree: &Tree, to: &str) -> Vec<String> {
    let items = items(tree, to).into_iter().filter(|item| item["verdict"] == verdict);
    items.map(|item| item["subject"].as_str().unwrap().to_owned()).collect()
}

/// The one item of a subject, as `VERDICT FILE:LINE MESSAGE`.
#[track_caller]
fn said_of(subject: &str, tree: &Tree, to: &str) -> String {
    let all = items(tree, to);
    let own = Vec::from_iter(all.iter().filter(|item| item["subject"] == subject));
    let [item] = own.as_slice() else { panic!("{subject}: {all:#?}") };
    let [verdict, file, message] = ["verdict", "file", "message"].map(|key| item[key].as_str().unwrap_or("-"));
    format!("{verdict} {file}:{} {message}", item["line"])
}

#[track_caller]
fn assert_says(said: &str, start: &str, part: &str) {
    assert!(said.starts_with(start) && said.contains(part), "{said}");
}

#[test]
fn node_groups_and_add_ons_are_judged_for_the_new_version() {
    let tree = eksctl(
        "1.32",
        "managedNodeGroups:
  - {name: old, amiFamily: AmazonLinux2}
  - {name: new, amiFamily: AmazonLinux2023}
  - {name: plain}
addons:
  - {name: kube-proxy, version: v1.31.2-eksbuild.3}
  - {name: coredns, version: v1.11.4-eksbuild.2}
",
    );
    let cluster = &clusters(&tree, &["1.35"])[0];
    assert_eq!([&cluster["name"], &cluster["from"], &cluster["to"]], ["prod", "1.32", "1.35"]);
    assert_eq!(cluster["steps"].as_array().unwrap().len(), 3);
    assert_eq!(with("blocked", &tree, "1.35"), ["add-on kube-proxy", "node group old"]);
    assert_eq!(with("unknown", &tree, "1.35"), ["add-on coredns", "add-on vpc-cni", "node group plain"]);
    assert_eq!(with("ready", &tree, "1.35"), ["control plane", "node group new"]);
    assert_says(&said_of("add-on kube-proxy", &tree, "1.35"), "blocked cluster.yaml:", "raise it to 1.32 or later");
    assert_eq!(with("blocked", &tree, "1.34"), ["node group old"]);
}

#[test]
fn nodes_follow_the_clusters_own_value_and_a_pin_stays() {
    let tree = tree(
        r#"-- main.tf --
resource "aws_eks_cluster" "shop" {
  name    = "shop"
  version = "1.31"
}
resource "aws_eks_node_group" "follows" {
  cluster_name    = aws_eks_cluster.shop.name
  node_group_name = "follows"
  ami_type        = "AL2023_x86_64_STANDARD"
  version         = aws_eks_cluster.shop.version
}
resource "aws_eks_node_group" "pinned" {
  cluster_name    = aws_eks_cluster.shop.name
  node_group_name = "pinned"
  ami_type        = "AL2023_x86_64_STANDARD"
  release_version = "1.31.7-20250519"
}"#,
    );
    assert_eq!(with("blocked", &tree, "1.34"), NONE);
    assert_eq!(with("blocked", &tree, "1.35"), ["node group pinned"]);
    assert_says(&said_of("node group pinned", &tree, "1.35"), "blocked main.tf:15", "1.32 or later");
}

#[test]
fn a_root_that_only_adds_to_a_cluster_casts_no_doubt_on_it() {
    let tree = tree(
        r#"-- cluster/main.tf --
resource "aws_eks_cluster" "shop" {
  name    = "shop"
  version = "1.34"
}
-- extras/main.tf --
resource "aws_eks_addon" "proxy" {
  cluster_name  = "shop"
  addon_name    = "kube-proxy"
  addon_version = "v1.31.2-eksbuild.3"
}"#,
    );
    assert_says(&said_of("control plane", &tree, "1.35"), "ready cluster/main.tf:3", "EKS offers");
    assert_says(&said_of("add-on kube-proxy", &tree, "1.35"), "blocked extras/main.tf:4", "1.32 or later");
}

#[test]
fn karpenter_is_held_to_its_floor_and_its_old_api_goes_with_it() {
    let tree = eksctl("1.31", "");
    tree.write(".ekslint.yaml", "installed: {karpenter: '1.0.8', keda: '2.15'}\n");
    tree.write("pool.yaml", "apiVersion: karpenter.sh/v1beta1\nkind: NodePool\nmetadata: {name: main}\n");
    assert_eq!(with("blocked", &tree, "1.34"), ["controller karpenter", "API karpenter.sh/v1beta1 NodePool"]);
    assert_says(&said_of("controller karpenter", &tree, "1.34"), "blocked .ekslint.yaml:1", "1.6 or later");
    assert_says(&said_of("controller keda", &tree, "1.34"), "unknown", "no table");
    tree.edit(".ekslint.yaml", "1.0.8", "1.6.2").edit("pool.yaml", "v1beta1", "v1");
    assert_says(&said_of("controller karpenter", &tree, "1.34"), "ready", "1.6.2");
    assert_eq!(with("blocked", &tree, "1.34"), NONE);
}

#[test]
fn charts_are_rendered_for_the_new_version() {
    let tree = tree(
        "-- .ekslint.yaml --
clusters:
  - {name: prod, kubernetes-version: '1.30', releases: [{chart: chart, name: shop, namespace: default}]}
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
kubeVersion: '>=1.28.0-0 <1.34.0-0'",
    );
    tree.write("chart/templates/flow.yaml", FLOW_SCHEMA);
    assert_eq!(with("blocked", &tree, "1.31"), NONE);
    assert_eq!(with("blocked", &tree, "1.32"), ["API flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema"]);

    let chosen = r#"{{ if semverCompare ">=1.32-0" .Capabilities.KubeVersion.Version }}v1{{ else }}v1beta3{{ end }}"#;
    tree.edit("chart/templates/flow.yaml", "v1beta3", chosen);
    assert_eq!(with("ready", &tree, "1.32"), ["chart chart", "API flowcontrol.apiserver.k8s.io/v1 FlowSchema"]);
    assert_says(&said_of("chart chart", &tree, "1.34"), "blocked chart/Chart.yaml:4", "Helm refuses");
}

#[test]
fn what_was_not_judged_is_unknown() {
    let tree = eksctl("1.33", "");
    tree.write("release.yaml", release("podinfo", "default", ""));
    tree.write("broken.yaml", format!("{SETTINGS}data: [\n"));
    tree.write("widget.yaml", "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: one}\n");
    let unknown = items(&tree, "1.34").into_iter().filter(|item| item["verdict"] == "unknown");
    let files: Vec<_> = unknown.map(|item| item["file"].clone()).collect();
    for file in ["release.yaml", "broken.yaml", "widget.yaml"] {
        assert!(files.contains(&file.into()), "{file}: {files:?}");
    }
    assert_eq!(with("blocked", &tree, "1.34"), NONE);
}

#[test]
fn nothing_is_ready_for_a_version_beyond_the_tables() {
    let tree = eksctl("1.35", "managedNodeGroups: [{name: main, amiFamily: Bottlerocket}]\n");
    tree.write("settings.yaml", SETTINGS);
    assert_eq!(with("ready", &tree, "1.36"), ["control plane", "node group main", "API v1 ConfigMap"]);
    assert_eq!(with("ready", &tree, "1.60"), NONE);
    assert_says(&said_of("control plane", &tree, "1.34"), "blocked", "does not go back");
}

#[test]
fn a_budget_blocks_and_silencing_it_does_not_make_it_ready() {
    let tree = eksctl("1.33", "");
    let budget = "apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: default}
spec:
  selector: {matchLabels: {app: db}}
  maxUnavailable: 0
";
    tree.write("budget.yaml", budget);
    assert_says(&said_of("budget default/db", &tree, "1.34"), "blocked budget.yaml:6", "no eviction");
    tree.edit("budget.yaml", ": 0", ": 0 # ekslint: ignore[drain-blocked] moved by hand");
    assert_says(&said_of("budget default/db", &tree, "1.34"), "unknown", "silenced");
    tree.write("budget.yaml", budget.replace(": 0", ": 1"));
    assert_says(&said_of("budget default/db", &tree, "1.34"), "ready", "evict");
    // No file shows how many pods there are.
    tree.edit("budget.yaml", "maxUnavailable", "minAvailable");
    assert_says(&said_of("budget default/db", &tree, "1.34"), "unknown", "do not settle");
}

#[test]
fn credentials_must_outlast_the_upgrade() {
    let tree = eksctl("1.33", "");
    let workflow = "on: push
jobs:
  upgrade:
    runs-on: ubuntu-latest
    steps:
      - uses: aws-actions/configure-aws-credentials@v4
        with: {role-to-assume: 'arn:aws:iam::111122223333:role/deploy', role-duration-seconds: 1800}
      - run: eksctl upgrade cluster -f cluster.yaml --approve
";
    tree.write(".github/workflows/upgrade.yaml", workflow);
    assert_eq!(with("blocked", &tree, "1.34"), ["credentials of `eksctl upgrade cluster`"]);
    tree.edit(".github/workflows/upgrade.yaml", "1800", "7200");
    assert_says(&said_of("credentials of `eksctl upgrade cluster`", &tree, "1.34"), "ready", "outlast");
}

#[test]
fn eks_anywhere_needs_its_release_its_images_and_spare_hardware() {
    let tree = tree(
        "-- cluster.yaml --
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: Cluster
metadata: {name: lab}
spec:
  kubernetesVersion: '1.33'
  eksaVersion: v0.23.1
  datacenterRef: {kind: TinkerbellDatacenterConfig, name: lab}
  controlPlaneConfiguration:
    count: 1
    machineGroupRef: {kind: TinkerbellMachineConfig, name: plane}
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: TinkerbellDatacenterConfig
metadata: {name: lab}
spec: {osImageURL: 'http://images.example.com/ubuntu-1-33.gz'}
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: TinkerbellMachineConfig
metadata: {name: plane}
spec: {osFamily: ubuntu, hardwareSelector: {type: plane}}
-- hardware.csv --
hostname,mac,ip_address,netmask,gateway,nameservers,labels,disk
one,00:00:00:00:00:01,10.0.0.11,255.255.255.0,10.0.0.1,10.0.0.1,type=plane,/dev/sda",
    );
    let spare = "spare hardware for control plane machines";
    assert_eq!(with("blocked", &tree, "1.34"), ["control plane", "control plane machines", spare]);
    assert_says(&said_of("control plane", &tree, "1.34"), "blocked cluster.yaml:5", "first release with 1.34 is 0.24");
    assert!(clusters(&tree, &["1.34"])[0]["steps"][0].as_str().unwrap().contains("`eksaVersion` to 0.24"));

    let row = "two,00:00:00:00:00:02,10.0.0.12,255.255.255.0,10.0.0.1,10.0.0.1,type=plane,/dev/sda\n";
    tree.write("hardware.csv", tree.read("hardware.csv") + row).edit("cluster.yaml", "v0.23.1", "v0.24.0");
    assert_eq!(with("ready", &tree, "1.34"), ["control plane", spare]);
}

#[test]
fn each_cluster_has_its_own_items_and_can_be_asked_about_alone() {
    let tree = tree("");
    for (name, version) in [("east", "1.31"), ("west", "1.30")] {
        let config = cluster_config(name, "eu-west-2") + &format!("  version: '{version}'\n");
        tree.write(&format!("{name}/cluster.yaml"), config);
    }
    tree.write("east/flow.yaml", FLOW_SCHEMA);
    let is_blocked = |cluster: &Value| cluster["items"][0]["verdict"] == "blocked";
    assert_eq!(Vec::from_iter(clusters(&tree, &["1.32"]).iter().map(is_blocked)), [true, false]);
    for args in [&["1.32", "--cluster", "west"][..], &["1.32", "west"]] {
        assert_eq!(Vec::from_iter(clusters(&tree, args).iter().map(|own| own["from"].clone())), ["1.30"]);
    }
    let run = tree.run(&["readiness", "--to", "1.32", "--cluster", "wets"]);
    assert!(run.status == 2 && run.stderr.contains("`west`"), "{}", run.stderr);
}

#[test]
fn a_wrong_call_or_an_empty_tree_is_no_approval() {
    for args in [&["readiness"][..], &["readiness", "--to", "next"], &["readiness", "--to", "1.34"]] {
        assert_eq!(tree("").run(args).status, 2, "{args:?}");
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let tree = eksctl("1.33", "managedNodeGroups: [{name: \"a|*b*\\e[31m\\n::error::x\", amiFamily: Bottlerocket}]\n");
    for format in ["human", "markdown"] {
        let text = tree.run(&["readiness", "--to", "1.34", "--format", format]).stdout;
        assert!(text.contains("node group a") && !text.contains('\u{1b}') && !text.contains("\n::error"), "{text}");
        assert!(format == "human" || text.contains(r"a\|\*b\*"), "{text}");
    }
}

#[test]
fn markdown_is_cut_to_a_comments_size() {
    let tree = eksctl("1.31", "");
    let many = (0..1500).map(|number| FLOW_SCHEMA.replace("shop", &format!("shop-{number}")));
    tree.write("flows.yaml", Vec::from_iter(many).join("---\n"));
    let text = tree.run(&["readiness", "--to", "1.32", "--format", "markdown"]).stdout;
    assert!(text.len() < 65_536 && text.contains("| blocked |") && text.contains("no room here"), "{}", text.len());
}

#[test]
fn the_manual_opens_with_real_output() {
    let tree = eksctl(
        "1.32",
        "managedNodeGroups:
  - {name: batch, amiFamily: AmazonLinux2}
  - {name: web, amiFamily: Bottlerocket}
addons:
  - {name: kube-proxy, version: v1.32.6-eksbuild.2}
",
    );
    tree.write(".ekslint.yaml", "installed: {karpenter: '1.3.2'}\n").write("settings.yaml", SETTINGS);
    let text = tree.run(&["readiness", "--to", "1.35"]).stdout;
    assert!(include_str!("../../../docs/readiness.md").contains(&text), "{text}");
}
