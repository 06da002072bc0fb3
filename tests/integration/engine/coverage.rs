//! How much was judged, and gating on what was not.

use serde_json::{Value, json};

use crate::samples::{cluster_config, pod};
use crate::tree::{NONE, Report, Tree, tree};

const WIDGET: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n";

pub(super) fn release(chart: &str, namespace: &str, values: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: {chart}, namespace: argocd}}
spec:
  project: default
  destination: {{server: 'https://kubernetes.default.svc', namespace: {namespace}}}
  source: {{repoURL: 'https://charts.example.com', chart: {chart}, targetRevision: 1.0.0, helm: {{valuesObject: {{{values}}}}}}}
"
    )
}

fn platform() -> Tree {
    let tree = tree("");
    tree.write("cluster.yaml", cluster_config("prod", "eu-west-2"));
    tree.write("apps/pod.yaml", pod("nginx:1")).write("apps/widget.yaml", WIDGET);
    tree.write("apps/shop.yaml", release("shop", "default", ""));
    tree.write("apps/metrics.yaml", release("metrics-server", "kube-system", ""));
    tree
}

fn coverage_of<'r>(report: &'r Report, cluster: &Value) -> &'r Value {
    report.0["coverage"].as_array().unwrap().iter().find(|item| item["cluster"] == *cluster).unwrap()
}

fn causes(report: &Report) -> Vec<String> {
    let entries = report.0["unchecked"].as_array().unwrap().iter();
    entries.map(|entry| format!("{} {}", entry["file"].as_str().unwrap(), entry["cause"].as_str().unwrap())).collect()
}

#[test]
fn what_is_seen_and_not_judged_is_counted_and_listed() {
    let report = platform().check(&[]);
    let prod = coverage_of(&report, &json!("prod"));
    assert_eq!(prod["objects"], json!({"seen": 5, "judged": 4}));
    // A chart that is known only from the table is not rendered either.
    assert_eq!(prod["releases"], json!({"seen": 2, "judged": 0}));
    assert_eq!(
        causes(&report),
        ["apps/metrics.yaml remote-chart", "apps/shop.yaml remote-chart", "apps/widget.yaml no-schema"]
    );
    assert_eq!(coverage_of(&report, &Value::Null)["objects"], json!({"seen": 0, "judged": 0}));
}

#[test]
fn a_named_file_counts_only_its_own() {
    let report = platform().check(&["apps/widget.yaml"]);
    assert_eq!(coverage_of(&report, &json!("prod"))["objects"], json!({"seen": 1, "judged": 0}));
}

#[test]
fn calls_of_modules_are_counted() {
    let tree = tree(
        r#"-- main.tf --
resource "aws_eks_cluster" "main" {
  name = "prod"
}
module "near" {
  source = "./near"
}
module "far" {
  source = "example.com/team/far/aws"
}
-- near/main.tf --
resource "kubernetes_namespace" "shop" {
  metadata { name = "shop" }
}"#,
    );
    let report = tree.check(&[]);
    assert_eq!(coverage_of(&report, &json!("prod"))["modules"], json!({"seen": 2, "judged": 1}));
    assert!(causes(&report).contains(&"main.tf remote-module".to_owned()));
}

#[test]
fn a_rule_that_lacks_its_fact_is_idle() {
    let tree = tree("");
    tree.write("pod.yaml", pod("nginx:1"));
    let is_idle = |args: &[&str]| {
        let idle = json!({"rule": "image-region-mismatch", "reason": "the region is not known"});
        coverage_of(&tree.check(args), &Value::Null)["idle"].as_array().unwrap().contains(&idle)
    };
    assert!(is_idle(&[]));
    assert!(!is_idle(&["--region", "eu-west-2"]));
}

#[test]
fn the_report_for_people_names_each_cause_once_and_ends_with_the_next_step() {
    let tree = platform();
    let short = tree.run(&["check", "--select", "syntax"]).stdout;
    insta::assert_snapshot!(short);
    assert!(!short.contains("apps/shop.yaml"));
    assert!(tree.run(&["check", "--verbose"]).stdout.contains("apps/shop.yaml"));
    let commands = tree.run(&["check", "--format", "github"]).stdout;
    assert_eq!(commands.matches("title=ekslint unchecked").count(), 2);
}

#[test]
fn a_baseline_holds_skips_so_that_only_new_ones_fail() {
    let tree = platform();
    let gate = ["check", "--fail-on-unchecked", "--baseline", "accepted.json"];
    tree.run(&["check", "--write-baseline", "accepted.json"]);
    assert_eq!(tree.run(&gate).status, 0);
    tree.write("apps/widget.yaml", format!("# Lines move.\n{WIDGET}"));
    assert_eq!(causes(&tree.check(&gate[1..])), NONE);
    tree.write("apps/widget.yaml", format!("{WIDGET}---\n{}", WIDGET.replace("name: w", "name: x")));
    assert_eq!(tree.run(&gate).status, 1);
    assert_eq!(causes(&tree.check(&gate[1..])), ["apps/widget.yaml no-schema"]);
}

#[test]
fn the_hook_shows_only_what_a_change_makes_unchecked() {
    let tree = platform();
    tree.commit().write("apps/new.yaml", release("new", "default", "")).git(&["add", "-A"]);
    assert_eq!(causes(&tree.check(&["--staged"])), ["apps/new.yaml remote-chart"]);
}

#[test]
fn a_folder_that_terraform_bootstraps_is_the_same_cluster() {
    let tree = tree(
        r#"-- .git/HEAD --
-- infra/main.tf --
resource "aws_eks_cluster" "main" {
  name = "blue"
}
resource "flux_bootstrap_git" "main" {
  path = "clusters/production"
}
resource "kubernetes_service_account" "api" {
  metadata {
    name      = "api"
    namespace = "shop"
  }
}
-- other/cluster.yaml --
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: other, region: eu-west-2}
-- clusters/production/flux-system/kustomization.yaml --
resources: [gotk-sync.yaml]
-- clusters/production/flux-system/gotk-sync.yaml --
# Filled in by the bootstrap.
-- clusters/production/shop.yaml --
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: flux-system}
spec: {url: 'https://charts.example.com'}"#,
    );
    let report = tree.check(&[]);
    let names: Value = report.0["coverage"].as_array().unwrap().iter().map(|item| item["cluster"].clone()).collect();
    assert_eq!(names, json!(["blue", "other", null]));
    assert_eq!(report.of("namespace-undeclared"), NONE);
    // What the bootstrap applies is read, so it raises no doubt.
    assert!(!coverage_of(&report, &json!("blue"))["idle"].to_string().contains("something unread"));
    assert!(tree.run(&["plan", "--cluster", "production", "--format", "json"]).stdout.contains("Namespace/shop"));
}
