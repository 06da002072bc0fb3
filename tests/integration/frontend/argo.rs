//! Applications and ApplicationSets.

use super::*;
use crate::tree::{NONE, Tree, tree};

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
    assert_eq!((report.findings().len(), report.unchecked()), (0, vec!["a.yaml:4 remote source".to_owned()]));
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

/// An Application of the folder `shop`, which has a kustomization with `own` in it.
fn kustomized(own: &str, options: &str, object: &str) -> Tree {
    tree(&format!(
        "-- a.yaml --\n{}-- shop/kustomization.yaml --\n{own}\nresources: [a.yaml]\n-- shop/a.yaml --\n{object}",
        application_of("shop", options, "")
    ))
}

#[test]
fn options_of_two_tools_are_refused_unless_one_says_nothing() {
    let found = |options| kustomized("", options, &account("default")).found("conflicting-fields");
    assert_eq!(found("kustomize: {namePrefix: a}, directory: {recurse: true}"), ["error a.yaml:7"]);
    assert_eq!(
        found("kustomize: {namePrefix: a}, directory: {recurse: false, jsonnet: {}}, helm: {valueFiles: []}"),
        NONE
    );
}

#[test]
fn directory_options_send_the_kustomization_as_an_object() {
    let head = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization";
    let found = |options| kustomized(head, options, &account("default")).found("unknown-api");
    assert_eq!(found("directory: {recurse: true}"), ["error shop/kustomization.yaml:2"]);
    assert_eq!(found("directory: {recurse: true, exclude: kustomization.yaml}"), NONE);
    assert_eq!(found("directory: {recurse: false}"), NONE);
}

#[test]
fn a_kustomization_beats_a_chart_in_its_folder() {
    let tree = kustomized("namespace: built", "", &account("default"));
    assert_eq!(namespaces_used(tree.write("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")), ["built"]);
}

#[test]
fn an_image_of_the_options_replaces_the_entry_of_its_name() {
    let found = |image: &str| {
        let own = format!("images: [{{name: app, newName: {OREGON}}}]");
        let tree = kustomized(&own, &format!("kustomize: {{images: ['{image}']}}"), &pod("app"));
        tree.write(".ekslint.yaml", "region: cn-north-1").found("image-region-mismatch").len()
    };
    assert_eq!([found("other:v2"), found("app:v2"), found("app=*:v2")], [1, 0, 1]);
}

#[test]
fn a_label_that_the_kustomization_has_needs_force() {
    let found = |more: &str| {
        let options = format!("kustomize: {{commonLabels: {{team: b}}, {more}}}");
        kustomized("commonLabels: {team: a}", &options, &account("default")).found("build-fails")
    };
    assert_eq!(found(""), ["error a.yaml:7"]);
    assert_eq!(found("forceCommonLabels: true"), NONE);
}

#[test]
fn override_files_patch_the_source_and_the_applications_own_comes_last() {
    let tree = kustomized("namespace: file", "kustomize: {namespace: option}", &account("default"));
    assert_eq!(namespaces_used(&tree), ["option"]);
    assert_eq!(namespaces_used(tree.write("shop/.argocd-source.yaml", "kustomize: {namespace: all}")), ["all"]);
    assert_eq!(namespaces_used(tree.write("shop/.argocd-source-other.yaml", "kustomize: {namespace: other}")), ["all"]);
    assert_eq!(namespaces_used(tree.write("shop/.argocd-source-shop.yaml", "kustomize: {namespace: own}")), ["own"]);
}

fn annotated(object: &str, annotations: &str) -> String {
    object.replace("metadata: {", &format!("metadata: {{annotations: {{{annotations}}}, "))
}

#[test]
fn a_hook_is_judged_unless_argo_cd_never_runs_it() {
    let found = |annotations| {
        let other = annotated(&account("default"), "argocd.argoproj.io/hook: PostSync");
        let objects = format!("{}---\n{other}", annotated(&pod("[]"), annotations));
        kustomized("", "", &objects).found("wrong-type").len()
    };
    for judged in ["helm.sh/hook: pre-install", "helm.sh/hook: post-delete", "argocd.argoproj.io/hook: SyncFail"] {
        assert_eq!(found(judged), 1, "{judged}");
    }
    for left_out in ["helm.sh/hook: test", "argocd.argoproj.io/hook: Skip, helm.sh/hook: pre-install"] {
        assert_eq!(found(left_out), 0, "{left_out}");
    }
}

#[test]
fn the_weight_of_a_helm_hook_is_the_wave_of_any_object() {
    let found = |annotations| {
        let user =
            annotated(&format!("{}  serviceAccountName: api\n", pod("app")), "argocd.argoproj.io/sync-wave: '-1'");
        let objects = format!("{}---\n{user}", annotated(&account("default"), annotations));
        kustomized("", "", &objects).found("wave-deadlock").len()
    };
    assert_eq!(found("helm.sh/hook-weight: '-5'"), 0);
    assert_eq!(found("helm.sh/hook-weight: '-5', argocd.argoproj.io/sync-wave: '0'"), 1);
}

/// The namespace of the chart's one object, which is given by `action`.
fn rendered(options: &str, action: &str) -> Vec<String> {
    namespaces_used(&tree(&format!(
        "-- a.yaml --\n{}-- shop/Chart.yaml --\napiVersion: v2\nname: shop\nversion: 1.0.0\n-- shop/more.yaml --\na: {{b: file}}\n\
         -- shop/templates/a.yaml --\n{}",
        application_of("shop", &format!("helm: {{{options}}}"), ""),
        account(&format!("'{{{{ {action} }}}}'"))
    )))
}

#[test]
fn a_parameter_is_read_as_by_set() {
    let kind = |parameter: &str| rendered(&format!("parameters: [{{name: a, {parameter}}}]"), "kindOf .Values.a");
    assert_eq!(kind("value: '{x,y}'"), ["slice"]);
    assert_eq!(kind("value: 'x,y'"), ["string"]);
    assert_eq!(kind("value: 'true'"), ["bool"]);
    assert_eq!(kind("value: 'true', forceString: true"), ["string"]);
}

#[test]
fn a_key_with_marks_hides_no_other_value() {
    assert_eq!(
        rendered("valueFiles: [more.yaml], values: 'a: {\"x{{ .Release.Name }}\": y}'", ".Values.a.b"),
        ["file"]
    );
}

#[test]
fn the_options_say_what_the_chart_is_rendered_for() {
    assert_eq!(rendered("namespace: other", ".Release.Namespace"), ["other"]);
    assert_eq!(rendered("kubeVersion: 1.29.3", "print \"v\" .Capabilities.KubeVersion.Minor"), ["v29"]);
}
