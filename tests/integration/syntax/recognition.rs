//! Which files are manifests, and which only look like them.

use crate::samples::{NAMESPACE, cluster_config, late, pod};
use crate::tree::{NONE, tree};

#[test]
fn an_object_that_has_lost_or_misspelt_its_first_keys_is_an_error() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec: {}\n";
    let slips = [
        ("apiVersion", "apiVerison"),
        ("apiVersion", "APIVersion"),
        ("apiVersion", "api_version"),
        ("apiVersion", "piVersion"),
        ("apiVersion", "# apiVersion"),
        ("apiVersion:", "apiVersion"),
        ("kind", "knid"),
        ("kind", "Kind"),
        ("kind", "# kind"),
        ("kind", "type"),
        ("kind:", "kind"),
    ];
    for text in [pod("a"), cluster_config("a", "eu-west-2"), release.to_owned()] {
        for (right, wrong) in slips {
            let damaged = text.replacen(right, wrong, 1);
            assert_eq!(tree("").write("a.yaml", &damaged).run(&["check"]).status, 1, "{damaged}");
        }
    }
    let json = r#"{"kind": "Namespace", "metadata": {"name": "a"}}"#;
    assert_eq!(tree("").write("a.json", json).found("syntax"), ["error a.json:1"]);
}

#[test]
fn other_programs_files_with_some_of_those_keys_are_passed_over() {
    let others = [
        "kind: role\nversion: v7\nmetadata: {name: a}",
        "kind: Service\nschemaVersion: 2\nmetadata: {name: a}",
        "kind: Deployment\nmetadata: {labels: {a: b}}",
        "apiVersion: 1\nmetadata: {name: a}",
        "apiVersion: v2\nname: a\nmetadata: {name: a}",
        "apiVersion: backstage.io/v1alpha1\nmetadata: {name: a}",
    ];
    for text in others {
        let report = tree("").write("a.yaml", text).check(&[]);
        assert_eq!((report.findings().len(), report.unchecked().len()), (0, 0), "{text}");
    }
}

#[test]
fn an_ending_that_appliers_pass_over_is_a_warning_unless_the_file_is_listed() {
    for name in ["a.YAML", "a.Yml", "a.ymal"] {
        let tree = tree(&format!("-- {name} --\n{NAMESPACE}"));
        assert_eq!(tree.found("file-ending-skipped"), [format!("warning {name}:2")]);
        assert_eq!(tree.write("kustomization.yaml", format!("resources: [{name}]")).found("file-ending-skipped"), NONE);
    }
}

#[test]
fn kustomize_reads_one_document_of_a_utf16_file() {
    let tree = tree("-- kustomization.yaml --\nresources: [a.yaml]");
    let save = |text: &str| {
        tree.write("a.yaml", format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
    };
    assert_eq!(save(NAMESPACE).found("syntax"), NONE);
    assert_eq!(save(&late()).found("syntax"), ["warning a.yaml:5"]);
}

#[test]
fn kustomize_takes_an_env_file_only_in_utf8() {
    let tree = tree("-- kustomization.yaml --\nconfigMapGenerator: [{name: a, envs: [a.env]}]");
    assert_eq!(tree.write("a.env", "\u{FEFF}A=1\r\n").found("syntax"), NONE);
    assert_eq!(tree.write("a.env", b"\xFF\xFEA\0=\x001\0").found("syntax"), ["error kustomization.yaml:1"]);
    assert_eq!(tree.write("a.env", b"# caf\xE9\nA=1\n").found("syntax"), ["error kustomization.yaml:1"]);
}

#[test]
fn a_broken_workflow_is_an_error_if_it_runs_eksctl() {
    let tree =
        tree("-- .github/workflows/a.yml --\non: push\njobs:\n\troll:\n    steps:\n      - run: eksctl get cluster");
    assert_eq!(tree.found("syntax"), ["error .github/workflows/a.yml:3"]);
    assert_eq!(tree.edit(".github/workflows/a.yml", "eksctl", "make").found("syntax"), NONE);
}

#[test]
fn a_mark_that_stands_for_whole_lines_makes_a_template() {
    for mark in ["__MORE__", "%MORE%", "@@MORE@@", "$MORE", "__more_lines__", "MORE_PLACEHOLDER"] {
        let report = tree("").write("a.yaml", pod("a").replace("spec:\n", &format!("spec:\n  {mark}\n"))).check(&[]);
        assert_eq!((report.findings().len(), report.unchecked().len()), (0, 1), "{mark}");
    }
    assert_eq!(tree("").write("a.yaml", pod("a").replace("spec:\n", "spec:\n  MORE\n")).found("syntax").len(), 1);
}

#[test]
fn a_mark_in_a_value_is_unknown_and_the_rest_is_judged() {
    for mark in ["%POLICY%", "__PULL-POLICY__", "POLICY_PLACEHOLDER", "PLACEHOLDER"] {
        let text = format!("{}      imagePullPolicy: {mark}\n      tty: 1\n", pod("a"));
        let report = tree("").write("a.yaml", text).check(&[]);
        assert_eq!(
            (report.findings().len(), report.of("wrong-type")),
            (1, vec!["error a.yaml:9".to_owned()]),
            "{mark}"
        );
    }
}

#[test]
fn user_data_is_no_manifest() {
    let mime = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: application/node.eks.aws\n\n\
                ---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n--B--\n";
    let script = format!("#!/bin/bash\ncat <<END\n{NAMESPACE}END\n");
    for text in [mime, &script] {
        let report = tree("").write("boot.tftpl", text).check(&[]);
        assert_eq!((report.findings().len(), report.unchecked().len()), (0, 1), "{text}");
    }
}

#[test]
fn jenkins_completes_the_pod_of_an_agent() {
    let nameless = pod("a").replace("metadata: {name: api}\n", "");
    let errors = |files: String| tree(&files).check(&[]).0["summary"]["errors"].as_u64().unwrap();
    assert_eq!(errors(format!("-- ci/pod.yaml --\n{nameless}")), 1);
    assert_eq!(errors(format!("-- ci/pod.yaml --\n{}", nameless.replace("name: api", "name: jnlp"))), 0);
    assert_eq!(errors(format!("-- .jenkins/pod.yaml --\n{nameless}")), 0);
    assert_eq!(errors(format!("-- ci/pod.yaml --\n{nameless}-- Jenkinsfile --\nyamlFile 'ci/pod.yaml'")), 0);
}

#[test]
fn a_configured_severity_wins_over_every_guess() {
    let tree = tree(&format!("-- a/a.yaml --\n{}-- b/b.yaml --\n{}", NAMESPACE.replace("shop", "YOUR_NAME"), late()));
    let severities = |config: &str| {
        let report = tree.write(".ekslint.yaml", format!("running: true\n{config}")).check(&[]);
        [report.of("invalid-value"), report.of("namespace-before-use")].concat()
    };
    assert_eq!(severities(""), ["warning a/a.yaml:3", "info b/b.yaml:3"]);
    let configured = severities("rules: {invalid-value: error, namespace-before-use: warning}");
    assert_eq!(configured, ["error a/a.yaml:3", "warning b/b.yaml:3"]);
}

#[test]
fn a_file_of_too_many_values_is_unchecked() {
    let text = format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{}1]}}"#, "1,".repeat(5_000_000));
    assert_eq!(tree("").write("a.json", text).check(&[]).unchecked(), ["a.json:1 more than 5000000 keys and values"]);
}

#[test]
fn a_list_whose_items_are_under_another_key_is_reported() {
    let list =
        "-- a.yaml --\napiVersion: v1\nkind: List\nitem: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]";
    assert_eq!(tree(list).found("syntax"), ["warning a.yaml:3"]);
    assert_eq!(tree(&list.replace("item", "items")).found("syntax"), NONE);
    assert_eq!(tree("-- a.yaml --\napiVersion: v1\nkind: List").found("syntax"), NONE);
}
