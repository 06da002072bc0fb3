//! Kustomizations, HelmReleases, and `plan`.

use serde_json::Value;

use super::*;
use crate::tree::{NONE, Tree, tree};

fn kustomization(name: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1h, prune: true, sourceRef: {{kind: GitRepository, name: flux-system}}, path: ./{name}, {more}}}\n"
    )
}

fn two_layers(infra: &str, apps: &str) -> Tree {
    tree(&format!(
        "-- clusters/prod/flux-system/kustomization.yaml --\nresources: [gotk-sync.yaml]\n-- clusters/prod/flux-system/gotk-sync.yaml --\n\
         -- clusters/prod/a.yaml --\n{}---\n{}-- infra/a.yaml --\n{}-- apps/a.yaml --\n{}",
        kustomization("infra", infra),
        kustomization("apps", apps),
        namespace("shop"),
        account("shop")
    ))
}

#[test]
fn depends_on_settles_a_race_and_the_other_way_round_is_a_deadlock() {
    let found = |infra, apps| two_layers(infra, apps).found("namespace-before-use");
    assert_eq!(found("", ""), ["warning apps/a.yaml:3"]);
    assert_eq!(found("", "dependsOn: [{name: infra}]"), NONE);
    assert_eq!(found("dependsOn: [{name: apps}]", ""), ["error apps/a.yaml:3"]);
}

#[test]
fn a_ready_expression_proves_no_cycle() {
    let found = |more: &str| {
        two_layers(&format!("dependsOn: [{{name: apps{more}}}]"), "dependsOn: [{name: infra}]")
            .found("dependency-cycle")
    };
    assert_eq!([found("").len(), found(", readyExpr: 'true'").len()], [1, 0]);
}

#[test]
fn a_variable_is_filled_in_unless_a_source_outside_the_tree_may_set_it() {
    let found = |post_build: &str| {
        let tree = two_layers("", &format!("postBuild: {{{post_build}}}"));
        tree.write(".ekslint.yaml", "region: cn-north-1")
            .write("apps/a.yaml", pod(&OREGON.replace("us-west-2", "${region:=us-west-2}")));
        tree.found("image-region-mismatch").len()
    };
    assert_eq!(found("substitute: {other: a}"), 1);
    assert_eq!(found("substitute: {region: eu-west-1}"), 1);
    assert_eq!(found("substitute: {other: a}, substituteFrom: [{kind: Secret, name: far}]"), 0);
}

#[test]
fn a_releases_values_come_from_a_generated_config_map() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: default}\nspec:\n  interval: 1h\n  \
        chart: {spec: {chart: external-secrets, version: 0.9.13, sourceRef: {kind: HelmRepository, name: a}}}\n  valuesFrom: [{kind: ConfigMap, name: values}]";
    let tree = two_layers("", "");
    let generator = "configMapGenerator: [{name: values, namespace: default, files: [values.yaml], options: {disableNameSuffixHash: true}}]";
    tree.write("apps/a.yaml", release).write("apps/kustomization.yaml", format!("resources: [a.yaml]\n{generator}"));
    tree.write("apps/values.yaml", "webhook:\n  hostNetwork: true\n  port: 10250\n");
    assert_eq!(tree.found("webhook-port-clash"), ["error apps/values.yaml:3"]);
    assert_eq!(tree.edit("apps/values.yaml", "10250", "9443").found("webhook-port-clash"), NONE);
}

#[test]
fn a_plan_names_the_cluster_and_marks_the_faulty_edge() {
    let tree = two_layers("", "");
    let plan: Value =
        serde_json::from_str(&tree.run(&["plan", "--format", "json", "--region", "eu-west-2"]).stdout).unwrap();
    let cluster = &plan["clusters"][0];
    assert_eq!((cluster["name"].as_str(), cluster["facts"][0]["from"].as_str()), (Some("prod"), Some("--region")));
    assert_eq!(cluster["roots"][0]["faults"][0]["rule"], "namespace-before-use");
    let graph = tree.run(&["plan", "--format", "mermaid"]).stdout;
    assert!(graph.contains("-. \"namespace-before-use\" .->") && graph.contains("linkStyle"), "{graph}");
    let text = two_layers("", "dependsOn: [{name: infra}]").run(&["plan"]).stdout;
    assert!(
        text.find("`infra`: ready").unwrap() < text.find("`apps`: apply").unwrap() && !text.contains('!'),
        "{text}"
    );
}

#[test]
fn what_a_bootstrap_applies_beside_itself_gets_its_variables() {
    let cluster = |stage: &str| {
        let own = kustomization("flux-system", &format!("postBuild: {{substitute: {{STAGE: {stage}}}}}"));
        format!(
            "-- clusters/{stage}/blue/kustomization.yaml --\nresources: [own.yaml, ../../apps.yaml]\n\
             -- clusters/{stage}/blue/own.yaml --\n{}-- apps/{stage}/a.yaml --\n{}",
            own.replace("./flux-system", &format!("./clusters/{stage}/blue")),
            account("shop").replace(", namespace: shop", "")
        )
    };
    let apps = kustomization("apps", "").replace("./apps", "'./apps/${STAGE}'");
    let report = tree(&format!("{}{}-- clusters/apps.yaml --\n{apps}", cluster("dev"), cluster("prod"))).check(&[]);
    assert_eq!(report.of("namespace-not-specified"), ["error apps/dev/a.yaml:3", "error apps/prod/a.yaml:3"]);
    assert_eq!(report.findings()[1]["clusters"][0], "clusters/prod/blue");
    assert_eq!(report.of("file-outside-kustomization"), NONE);
}

#[test]
fn a_patch_that_is_left_over_is_unchecked_and_an_applied_one_fails() {
    let patch = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: shop}\n\
                 spec: {chartRef: {kind: OCIRepository, name: a}}\n";
    let tree = two_layers("", "dependsOn: [{name: infra}]");
    let report = tree.write("old/a.yaml", patch).check(&[]);
    assert_eq!(report.of("missing-field"), NONE);
    assert!(report.unchecked().iter().any(|skip| skip.starts_with("old/a.yaml") && skip.ends_with("may be a patch")));
    assert_eq!(tree.write("apps/b.yaml", patch).found("missing-field"), ["error apps/b.yaml:4"]);
}

#[test]
fn a_folder_inside_the_tree_is_not_taken_for_another_branch() {
    let found = |branch: &str| {
        let source = format!(
            "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: team, namespace: flux-system}}\n\
             spec: {{interval: 1h, url: 'https://example.com/a', ref: {{branch: {branch}}}}}\n"
        );
        let team = kustomization("live", "").replace("name: flux-system", "name: team");
        let tree = two_layers("", "");
        tree.write("apps/live/a.yaml", format!("{source}---\n{team}")).found("object-owned-twice").len()
    };
    assert_eq!([found("main"), found("team")], [2, 0]);
}

#[test]
fn the_names_of_files_do_not_order_a_folder_of_flux_objects() {
    let files = format!("-- a.yaml --\n{}-- b.yaml --\n{}", account("shop"), namespace("shop"));
    let tree = tree(&files);
    assert_eq!(tree.found("namespace-before-use"), ["warning a.yaml:3"]);
    assert_eq!(tree.write("c.yaml", kustomization("elsewhere", "")).found("namespace-before-use"), NONE);
}

#[test]
fn flux_takes_every_yaml_file_that_the_source_does_not_ignore() {
    let tree = two_layers("", "dependsOn: [{name: infra}]");
    tree.write("apps/values.yaml", "replicas: 2")
        .write("apps/old/a.yaml", account("shop"))
        .write("apps/.sops.yaml", "a: b");
    assert_eq!(tree.found("build-fails"), ["warning apps/values.yaml:1"]);
    assert_eq!(tree.found("duplicate-object").len(), 1);
    tree.write(".sourceignore", "values.yaml").write("apps/.sourceignore", "old/");
    assert_eq!([tree.found("build-fails"), tree.found("duplicate-object")], [NONE; 2]);
}

#[test]
fn flux_mends_the_kustomization_of_its_own_path() {
    let tree = two_layers("", "dependsOn: [{name: infra}]");
    tree.write("apps/kustomization.yaml", "resources: [a.yaml]\nimages: [{name: a, newTag: 1.2}]");
    assert_eq!(tree.found("wrong-type"), NONE);
    assert_eq!(tree.write("apps/kustomization.yaml", "kind: Kustomization").found("build-fails"), NONE);
}
