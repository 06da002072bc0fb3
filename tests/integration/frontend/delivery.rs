//! One fault, several verdicts: what each applier makes of an unknown field and of a key that is there twice.

use super::*;
use crate::tree::{NONE, Tree, tree};

/// A misplaced field, and two variables of one name.
fn faulty() -> String {
    format!("{}      imagePullSecrets: []\n      env: [{{name: A}}, {{name: A}}]\n", pod("app"))
}

/// The severities of `unknown-field` and of `duplicate-entry`.
#[track_caller]
fn verdicts(tree: &Tree) -> [String; 2] {
    let report = tree.check(&[]);
    ["unknown-field", "duplicate-entry"].map(|rule| report.only(rule)["severity"].as_str().unwrap().to_owned())
}

fn applied_by(applier: &str, object: &str) -> Tree {
    tree(&format!("-- a.yaml --\n{applier}-- shop/a.yaml --\n{object}"))
}

#[test]
fn kubectl_refuses_the_field_and_flux_the_variables() {
    assert_eq!(verdicts(&tree(&format!("-- a.yaml --\n{}", faulty()))), ["error", "warning"]);
    assert_eq!(verdicts(&applied_by(&flux_kustomization("shop", ""), &faulty())), ["warning", "error"]);
}

#[test]
fn flux_refuses_an_unknown_field_of_a_custom_resource() {
    let object = git_repository("a", "https://example.com/a", "suspnd: true");
    assert_eq!(applied_by(&flux_kustomization("shop", ""), &object).found("unknown-field"), ["error shop/a.yaml:4"]);
}

#[test]
fn argo_cd_refuses_both_only_on_the_servers_side() {
    let found = |shared: &str, own: &str| {
        let object = faulty().replace(
            "metadata: {",
            &format!("metadata: {{annotations: {{argocd.argoproj.io/sync-options: '{own}'}}, "),
        );
        verdicts(&applied_by(&application_of("shop", "", &format!("syncPolicy: {{syncOptions: [{shared}]}}")), &object))
    };
    assert_eq!(found("", ""), ["warning"; 2]);
    assert_eq!(found("ServerSideApply=true", ""), ["error"; 2]);
    assert_eq!(found("", "Prune=false, ServerSideApply=true"), ["error"; 2]);
    assert_eq!(found("ServerSideApply=true", "ServerSideApply=false"), ["warning"; 2]);
    assert_eq!(found("ServerSideApply=true", "Replace=true"), ["warning"; 2]);
}

#[test]
fn a_dropped_field_is_an_error_if_a_required_one_is_then_missing() {
    let report = applied_by(&application_of("shop", "", ""), &pod("app").replace("image:", "imgae:")).check(&[]);
    assert_eq!(report.of("unknown-field"), ["error shop/a.yaml:7"]);
    assert_eq!(report.of("missing-field"), NONE);
}

#[test]
fn a_port_with_no_protocol_is_one_of_tcp() {
    let found = |protocol: &str| {
        let object = format!(
            "{}      ports: [{{containerPort: 53}}, {{containerPort: 53, protocol: {protocol}}}]\n",
            pod("app")
        );
        applied_by(&flux_kustomization("shop", ""), &object).found("duplicate-entry")
    };
    assert_eq!(found("TCP"), ["error shop/a.yaml:8"]);
    assert_eq!(found("UDP"), NONE);
}

#[test]
fn the_kubectl_provider_refuses_both_only_on_the_servers_side() {
    let found = |more: &str| {
        let resource =
            format!("resource \"kubectl_manifest\" \"a\" {{\n  {more}\n  yaml_body = <<EOF\n{}EOF\n}}", faulty());
        verdicts(&tree(&format!("-- main.tf --\n{resource}")))
    };
    assert_eq!(found(""), ["warning"; 2]);
    assert_eq!(found("server_side_apply = true"), ["error"; 2]);
}
