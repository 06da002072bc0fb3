//! Applications and ApplicationSets.

use super::*;
use crate::tree::{NONE, tree};

fn application(name: &str, wave: u8, destination: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\n\
         metadata: {{name: {name}, namespace: argocd, annotations: {{argocd.argoproj.io/sync-wave: '{wave}'}}}}\n\
         spec: {{project: default, source: {{repoURL: 'https://example.com/a.git', path: {name}}}, destination: {{name: {destination}}}}}\n"
    )
}

#[test]
fn waves_of_an_app_of_apps_are_taken_as_meant() {
    let found = |wave| {
        let children = [application("infra", 0, "in-cluster"), application("shop", wave, "in-cluster")].join("---\n");
        let root = application("apps", 0, "in-cluster");
        tree(&format!(
            "-- root.yaml --\n{root}-- apps/a.yaml --\n{children}-- infra/a.yaml --\n{}-- shop/a.yaml --\n{}",
            namespace("shop"),
            account("shop")
        ))
        .found("namespace-before-use")
    };
    assert_eq!(found(0), ["warning shop/a.yaml:3"]);
    assert_eq!(found(1), NONE);
}

#[test]
fn each_destination_is_a_cluster_with_its_own_facts() {
    let config = "clusters: [{name: east, region: cn-north-1}, {name: west, region: us-west-2}]";
    let applications =
        [application("shop", 0, "east"), application("shop", 0, "west").replace("name: shop", "name: other")]
            .join("---\n");
    let report = tree(&format!(
        "-- .ekslint.yaml --\n{config}\n-- hub/a.yaml --\n{applications}-- shop/a.yaml --\n{}",
        pod(OREGON)
    ))
    .check(&[]);
    assert_eq!(report.only("image-region-mismatch")["clusters"], serde_json::json!(["east"]));
    assert_eq!(report.of("object-owned-twice"), NONE);
}

#[test]
fn a_set_makes_an_application_for_each_folder_that_it_does_not_exclude() {
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: teams, namespace: argocd}\nspec:\n  \
        generators: [{git: {repoURL: a, revision: HEAD, directories: [{path: teams/*}, {path: teams/old, exclude: true}]}}]\n  template:\n    \
        metadata: {name: '{{path.basename}}'}\n    \
        spec: {project: default, source: {repoURL: a, path: '{{path}}'}, destination: {name: in-cluster, namespace: '{{path.basename}}'}}";
    let bare = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: api}";
    let tree = tree(&format!("-- set.yaml --\n{set}\n-- teams/shop/a.yaml --\n{bare}\n-- teams/old/a.yaml --\n{bare}"));
    let report = tree.check(&["--existing-namespace", "other"]);
    assert!(report.only("namespace-undeclared")["message"].as_str().unwrap().contains("`shop`"));
}

#[test]
fn a_path_that_is_not_here_is_unchecked() {
    let report = tree(&format!("-- a.yaml --\n{}", application("far", 0, "in-cluster"))).check(&[]);
    assert_eq!(
        (report.findings().len(), report.unchecked()),
        (0, vec!["a.yaml:4 a source that is not this tree".to_owned()])
    );
}

#[test]
fn a_values_file_that_may_be_missing_hides_nothing() {
    let tree = tree(
        "-- .ekslint.yaml --
fargate: [{namespace: '*'}]
-- values/all.yaml --
replicaCount: 2
-- a.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: a, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: default}
  sources:
    - repoURL: https://charts.example.com
      chart: cert-manager
      targetRevision: v1.15.0
      helm: {valueFiles: [$own/values/all.yaml, $own/prod/own.yaml], ignoreMissingValueFiles: true}
    - {repoURL: https://example.com/a.git, ref: own}",
    );
    assert_eq!(tree.found("webhook-port-clash").len(), 1);
    let report = tree.edit("a.yaml", "prod/", "$STAGE/").check(&[]);
    assert_eq!((report.of("webhook-port-clash").len(), report.unchecked().len()), (0, 1));
}
