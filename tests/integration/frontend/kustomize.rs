//! Builds, their faults, and `render`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::*;
use crate::tree::{NONE, tree};

fn documents(text: &[u8]) -> Vec<Value> {
    let read = serde_yaml::Deserializer::from_slice(text).map(|document| Value::deserialize(document).unwrap());
    read.map(|mut object| {
        if object["kind"] == "Secret" {
            object["data"] = object["data"].as_object().unwrap().keys().cloned().collect();
        }
        object
    })
    .collect()
}

#[test]
#[ignore = "needs kustomize"]
fn render_gives_what_the_real_program_gives() {
    for name in ["base", "prod", "old"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/kustomize").join(name);
        let real = assert_cmd::Command::new("kustomize").arg("build").arg(&folder).assert().success();
        let own = tree("").run(&["render", folder.to_str().unwrap()]);
        assert_eq!(documents(own.stdout.as_bytes()), documents(&real.get_output().stdout), "{name}");
    }
}

#[test]
fn render_masks_secrets_and_quotes_what_kubectl_would_misread() {
    let files =
        "-- kustomization.yaml --\nsecretGenerator: [{name: a, literals: [key=hunter2]}]\ncommonAnnotations: {a: yes}";
    let text = tree(files).run(&["render", "."]).stdout;
    assert!(text.contains("key: '********'") && text.contains("a: \"yes\""), "{text}");
}

#[test]
fn a_fault_in_a_shared_base_is_one_finding_without_the_overlay_that_repairs_it() {
    let clusters: Vec<_> = (1..=5).map(|at| format!("{{name: c{at}, roots: [o{at}]}}")).collect();
    let tree = tree(&format!(
        "{IN_CHINA}clusters: [{}]\n-- base/kustomization.yaml --\nresources: [a.yaml]\n-- base/a.yaml --\n{}",
        clusters.join(", "),
        pod(OREGON)
    ));
    for at in 1..=5 {
        let images =
            if at == 3 { format!("images: [{{name: {OREGON}, newName: example.com/cni}}]") } else { String::new() };
        tree.write(&format!("o{at}/kustomization.yaml"), format!("resources: [../base]\n{images}"));
    }
    for args in [&[][..], &["base/a.yaml"]] {
        let report = tree.check(args);
        assert_eq!(report.of("image-region-mismatch"), ["error base/a.yaml:7"]);
        assert_eq!(report.only("image-region-mismatch")["clusters"], serde_json::json!(["c1", "c2", "c4", "c5"]));
    }
}

#[test]
fn a_value_from_a_transformer_is_placed_there_and_at_its_field() {
    let files = format!(
        "{IN_CHINA}-- kustomization.yaml --\nresources: [a.yaml]\nimages: [{{name: a, newName: {OREGON}}}]\n-- a.yaml --\n{}",
        pod("a:1")
    );
    let report = tree(&files).check(&[]);
    assert_eq!(report.of("image-region-mismatch"), ["error kustomization.yaml:2"]);
    assert!(report.related("image-region-mismatch").contains(&"a.yaml:7".to_owned()));
}

#[test]
fn a_remote_base_is_unchecked_and_excuses_a_patch_but_not_the_rest() {
    let patch = "patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: far}}'}]";
    let files = format!(
        "{IN_CHINA}-- kustomization.yaml --\nresources: [https://example.com/base, a.yaml]\n{patch}\n-- a.yaml --\n{}",
        pod(OREGON)
    );
    let report = tree(&files).check(&[]);
    assert_eq!(report.unchecked(), ["kustomization.yaml:1 remote base"]);
    assert_eq!((report.of("patch-not-applicable").len(), report.of("image-region-mismatch").len()), (0, 1));
}

#[test]
fn a_patch_that_is_commented_out_is_no_object() {
    let files = "-- kustomization.yaml --\nresources: []\n# - path: proxy.yaml\n-- proxy.yaml --\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {}";
    let report = tree(files).check(&[]);
    assert_eq!((report.findings().len(), report.unchecked().len()), (0, 1));
}

#[test]
fn a_missing_file_that_git_ignores_is_unchecked() {
    let tree = tree("-- kustomization.yaml --\nsecretGenerator: [{name: a, envs: [a.env]}]");
    assert_eq!(tree.found("path-not-found"), ["error kustomization.yaml:1"]);
    assert_eq!(tree.write(".gitignore", "*.env").found("path-not-found"), NONE);
}

#[test]
fn a_cycle_and_overlays_that_multiply_each_get_a_finding() {
    let tree = tree("-- a/kustomization.yaml --\nresources: [../b]\n-- b/kustomization.yaml --\nresources: [../a]");
    assert_eq!(tree.found("dependency-cycle"), ["error b/kustomization.yaml:1"]);
    for level in 0..40 {
        tree.write(
            &format!("c{level}/kustomization.yaml"),
            format!("kind: Component\ncomponents: [../c{0}, ../c{0}]", level + 1),
        );
    }
    tree.write("c40/kustomization.yaml", "kind: Component\nresources: []")
        .write("top/kustomization.yaml", "components: [../c0]");
    assert_eq!(tree.found("build-fails").len(), 1);
}

#[test]
fn bases_that_double_at_each_level_are_not_built() {
    let found = |levels: usize| {
        let tree = tree(&format!(
            "-- l{levels}/kustomization.yaml --\nresources: [a.yaml]\n-- l{levels}/a.yaml --\n{}",
            namespace("a")
        ));
        for level in 0..levels {
            tree.write(&format!("l{level}/kustomization.yaml"), format!("resources: [../a{level}, ../b{level}]"));
            for side in ["a", "b"] {
                let overlay = format!("namePrefix: {side}\nresources: [../l{}]", level + 1);
                tree.write(&format!("{side}{level}/kustomization.yaml"), overlay);
            }
        }
        tree.found("build-fails")
    };
    assert_eq!(found(5), NONE);
    assert_eq!(found(70), ["warning l0/kustomization.yaml:1"; 2]);
}

/// Each with the rule that says why kustomize refuses it.
const REFUSED: [(&str, &str); 19] = [
    ("images: [{name: a, newTag: 1.20}]", "wrong-type"),
    ("commonLabels: {a: yes}", "wrong-type"),
    ("namespace: 123", "wrong-type"),
    ("patches: [a.yaml, {path: a.yaml}]", "wrong-type"),
    ("images: [{name: a, newTga: v2}]", "unknown-field"),
    ("patches: [{path: a.yaml, kind: Namespace}]", "unknown-field"),
    ("configMapGenerator: [{name: a, literal: [a=b]}]", "unknown-field"),
    ("configMapGenerator: [{name: a, disableNameSuffixHash: true}]", "unknown-field"),
    ("configMapGenerator: [{name: a, literals: [1]}]", "wrong-type"),
    ("bases: [number.yaml]", "wrong-type"),
    ("bases: [values.yaml]", "syntax"),
    ("kind: Kustomisation", "invalid-value"),
    ("apiVersion: kustomize.config.k8s.io/v1", "invalid-value"),
    ("sortOptions: {order: FIFO}", "invalid-value"),
    ("patches: [{target: {kind: Namespace}, patch: ''}]", "patch-not-applicable"),
    ("patches: [{target: {kind: Namespace}, patch: 'spec: {}'}]", "patch-not-applicable"),
    ("patches: [{target: {kind: Namespace}, path: two.yaml}]", "patch-not-applicable"),
    ("vars: [{name: A, objref: {apiVersion: v1, kind: Service, name: a}}]", "build-fails"),
    ("", "build-fails"),
];

fn with_line(line: &str) -> crate::tree::Tree {
    let tree = tree(&format!("-- a.yaml --\n{0}-- two.yaml --\n{0}---\n{0}-- values.yaml --\na: b\n", namespace("a")));
    tree.write("number.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {80: a}\n");
    tree.write(
        "kustomization.yaml",
        if line.is_empty() { "kind: Kustomization".into() } else { format!("resources: [a.yaml]\n{line}") },
    );
    tree
}

#[test]
fn what_fails_the_build_is_an_error() {
    for (line, rule) in REFUSED {
        assert!(with_line(line).found(rule).iter().any(|found| found.starts_with("error")), "{line}");
    }
    assert_eq!(with_line("images: [{name: a, newTag: '1.20'}]").found("wrong-type"), NONE);
}

#[test]
#[ignore = "needs kustomize"]
fn the_real_build_fails_on_each_of_them() {
    let builds = |line| {
        let tree = with_line(line);
        std::process::Command::new("kustomize").arg("build").arg(tree.root()).output().unwrap().status.success()
    };
    assert!(builds("namespace: a"));
    REFUSED.iter().for_each(|(line, _)| assert!(!builds(line), "{line}"));
}

#[test]
fn an_image_that_an_overlay_finds_by_name_is_not_renamed() {
    let tree = tree(&format!(
        "-- .ekslint.yaml --\nregion: eu-west-2\n-- a.yaml --\n{}-- kustomization.yaml --\nresources: [a.yaml]\n",
        pod(OREGON)
    ));
    assert!(tree.run(&["check", "--diff"]).stdout.contains("eu-west-2"));
    tree.write("kustomization.yaml", format!("resources: [a.yaml]\nimages: [{{name: {OREGON}, newTag: v2}}]"));
    tree.run(&["check", "--fix"]);
    assert_eq!(tree.read("a.yaml"), pod(OREGON));
}

#[test]
fn what_depends_on_the_version_of_kustomize_is_a_warning() {
    assert_eq!(with_line("patches: [a.yaml]").found("wrong-type"), ["warning kustomization.yaml:2"]);
    assert_eq!(
        with_line("images: [{name: a, platform: arm}]").found("unknown-field"),
        ["warning kustomization.yaml:2"]
    );
    assert_eq!(with_line("Images: [{NAME: a, newtag: v2}]").found("unknown-field"), NONE);
}

#[test]
fn a_key_that_is_set_twice_loses_its_first_value() {
    assert_eq!(with_line("resources: [a.yaml]").found("repeated-key"), ["warning kustomization.yaml:2"]);
}

#[test]
fn build_metadata_says_where_each_object_came_from() {
    let tree = tree(&format!(
        "-- base/kustomization.yaml --\nresources: [sub/a.yaml]\nconfigMapGenerator: [{{name: a}}]\n-- base/sub/a.yaml --\n{}\
         -- top/kustomization.yaml --\nresources: [../base]\nbuildMetadata: [originAnnotations, transformerAnnotations]",
        namespace("a")
    ));
    let rendered = tree.run(&["render", "top"]).stdout;
    assert!(rendered.contains("path: ../base/sub/a.yaml"), "{rendered}");
    assert!(rendered.contains("configuredIn: ../base/kustomization.yaml"), "{rendered}");
    assert_eq!(
        tree.check(&[]).unchecked(),
        ["top/kustomization.yaml:2 the annotation that `transformerAnnotations` adds"]
    );
    assert!(!tree.run(&["render", "base"]).stdout.contains("origin"));
}

/// A base with the chart `shop`, whose object is in the namespace `vMINOR`, for the version that it is rendered for.
fn with_chart(more: &str) -> crate::tree::Tree {
    tree(&format!(
        "-- shop/kustomization.yaml --\nhelmCharts: [{{name: shop}}]\n{more}\n\
         -- shop/charts/shop/Chart.yaml --\napiVersion: v2\nname: shop\nversion: 1.0.0\n-- shop/charts/shop/templates/a.yaml --\n{}---\n{}",
        account("'v{{ .Capabilities.KubeVersion.Minor }}'"),
        account("'{{ .Release.Namespace }}'").replace("name: api", "name: '{{ .Release.Name }}'")
    ))
}

#[test]
fn a_chart_beside_a_kustomization_is_rendered_for_each_cluster() {
    let tree = with_chart("");
    let clusters = "clusters: [{name: a, roots: [a], kubernetes-version: '1.31'}, {name: b, roots: [b], kubernetes-version: '1.32'}]";
    tree.write(".ekslint.yaml", clusters);
    tree.write("a/kustomization.yaml", "resources: [../shop]").write("b/kustomization.yaml", "resources: [../shop]");
    assert_eq!(namespaces_used(&tree), ["v31", "v32"]);
    assert_eq!(tree.check(&[]).unchecked(), NONE);
}

#[test]
fn a_patch_finds_an_object_of_a_chart_with_no_name_or_namespace_given() {
    let patched = |name: &str| {
        let patch = format!("{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: {name}}}, secrets: none}}");
        with_chart(&format!("patches: [{{patch: '{patch}'}}]")).check(&[])
    };
    assert_eq!(patched("release-name").of("wrong-type"), ["error shop/kustomization.yaml:2"]);
    assert_eq!(patched("release-name").of("patch-not-applicable"), NONE);
    assert_eq!(patched("other").of("patch-not-applicable"), ["error shop/kustomization.yaml:2"]);
}

#[test]
fn flux_builds_no_chart_of_a_kustomization() {
    let found = |applier: String| with_chart("").write("a.yaml", applier).found("build-fails");
    assert_eq!(found(flux_kustomization("shop", "")), ["error shop/kustomization.yaml:1"]);
    assert_eq!(found(application_of("shop", "", "")), NONE);
}
