//! No output shows a secret, however it gets there and however the file is broken.

use proptest::prelude::*;

use crate::tree::tree;

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: default}\n";

#[track_caller]
fn assert_hidden(files: &str) {
    let tree = tree(files);
    assert!(!tree.check(&[]).findings().is_empty(), "{files}");
    for args in [&["check"][..], &["check", "--format=json"], &["check", "--diff"], &["render", "."]] {
        let run = tree.run(args);
        assert!(!(run.stdout + &run.stderr).contains("7788"), "{args:?}\n{files}");
    }
}

#[test]
fn a_broken_secret_shows_nothing() {
    for rest in [
        "stringData:\n  key: |\n    -----BEGIN\n-----7788\n7788\n",
        "stringData:\n  a: |\n    b\n---\n    c: 7788: d\n",
        "stringData:\n  .env: |\n  A=7788: y\n",
        "stringData: {a: b,7788/c}\n",
    ] {
        assert_hidden(&format!("-- a.yaml --\n{SECRET}{rest}"));
    }
}

#[test]
fn a_value_on_its_way_into_a_secret_is_hidden() {
    let base = format!("-- a.yaml --\n{SECRET}data: {{a: YQ==}}\n-- kustomization.yaml --\nresources: [a.yaml]\n");
    let operation = "[{op: add, path: /data/b, value: 7788}]";
    assert_hidden(&format!("{base}patches: [{{target: {{kind: Secret}}, patch: '{operation}'}}]\n"));
    assert_hidden(&format!("{base}patches: [{{target: {{kind: Secret}}, path: p.yaml}}]\n-- p.yaml --\n{operation}"));
    assert_hidden(&format!("{base}secretGenerator: [{{name: b, envs: [b.env]}}]\n-- b.env --\n7788 and more\n"));
}

const POD: &str = "-- a.yaml --\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - name: a\n      image: a\n";
const CONFIG: &str = "-- a.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
const RELEASE: &str = "-- a.yaml --\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n";
const SCRIPT: &str = "-- up.sh --\n#!/bin/bash\n";
const ASSUME: &str = "aws sts assume-role --role-arn x --duration-seconds 99999";

/// Trees with a fault on or beside the line of a secret. `NAME` stands for a name of one, and `SEKRET` for its value.
fn hiding_places() -> Vec<String> {
    let kustomization = format!("-- s.yaml --\n{SECRET}-- kustomization.yaml --\nresources: [s.yaml]\n");
    let terraform = "-- main.tf --\nresource \"aws_eks_cluster\" \"a\" {\n";
    let chart = "chartRef: {kind: OCIRepository, name: a}, interval: 1";
    vec![
        format!(
            "{POD}      env:\n        - name: NAME\n          value: SEKRET\n        - name: PORT\n          value: 1"
        ),
        format!("{POD}      env: [{{value: SEKRET, name: NAME}}, {{name: PORT, value: 1}}]"),
        format!("{POD}      env: [{{name: NAME, vaule: SEKRET}}]"),
        format!("{POD}      env: [{{name: NAME, value: [SEKRET]}}]"),
        format!("{POD}      env: [{{name: NAME, valueFrom: SEKRET}}]"),
        format!("{POD}      env:\n        - name: NAME\n        - value: SEKRET"),
        format!("{POD}      env:\n        - name: NAME\n           value: SEKRET"),
        format!("{POD}      env:\n        - NAME: SEKRET"),
        format!("{POD}      env:\n        - NAME=SEKRET"),
        format!("{POD}      env: {{NAME: SEKRET}}"),
        format!("{POD}      args: [--NAME, 'SEKRET', 1]"),
        format!("{POD}      args: [--NAME=SEKRET, 1]"),
        format!("{POD}      args: ['postgres://app:SEKRET@db:5432/a', 1]"),
        format!("{POD}      args: ['mysql -u root -pSEKRET', 1]"),
        format!("{POD}      args: ['curl -u app:SEKRET https://example.com', 1]"),
        format!("{CONFIG}data:\n  NAME: SEKRET\n  port: 1"),
        format!("{CONFIG}data:\n  NAME: *SEKRET"),
        format!("{CONFIG}data:\n  NAME: \"SEKRET"),
        format!("{CONFIG}data:\n  port: 1 # NAME: SEKRET"),
        format!("{CONFIG}data:\n  app.ini: |\n    NAME = SEKRET\n  port: 1"),
        format!("{CONFIG}data: {{app.json: '{{\"NAME\":\"SEKRET\"}}', port: 1}}"),
        format!("{CONFIG}data:\n  a: |\n    -----BEGIN PRIVATE KEY-----\n    SEKRET\n  port: 1"),
        format!("-- a.yaml --\n{SECRET}stringdata: {{a: SEKRET}}"),
        format!("-- a.yaml --\n{SECRET}stringData:\na: SEKRET"),
        format!("-- a.yaml --\n{SECRET}data: {{a: SEKRET!}}"),
        format!("-- a.yaml --\n{}data: {{a: SEKRET}}", SECRET.replace("Secret", "secret")),
        format!("{RELEASE}spec: {{{chart}, values: {{db: {{NAME: SEKRET}}}}}}"),
        format!("{RELEASE}spec: {{{chart}, values: {{more: [{{kind: Secret, data: {{a: SEKRET}}}}]}}}}"),
        format!("{RELEASE}spec: {{{chart}, values: {{more: ['{{kind: Secret, data: {{a: SEKRET}}}}']}}}}"),
        format!("{kustomization}secretGenerator: [{{name: b, literal: [a=SEKRET], envs: [NAME=SEKRET]}}]"),
        format!("{kustomization}secretGenerator: [{{name: b, literals: [{{a: SEKRET}}]}}]"),
        format!("{kustomization}configMapGenerator: [{{name: b, literals: [NAME=SEKRET, b]}}]"),
        format!(
            "{kustomization}patches: [{{target: {{kind: Secret}}, path: p.yaml}}]\n\
             -- p.yaml --\n- {{op: replace, path: /data/b, value: SEKRET}}"
        ),
        format!(
            "{kustomization}patches: [{{target: {{kind: Secret}}, patch: '[{{op: replace, path: /data/b, value: SEKRET}}]'}}]"
        ),
        format!("{CONFIG}data:\n  app.xml: <NAME>SEKRET</NAME>\n  port: 1"),
        format!("{CONFIG}data:\n  app.yaml: |\n    NAME:\n      SEKRET\n  port: 1"),
        format!("{CONFIG}data: {{secretKey: a, run: NAME=SEKRET, port: 1}}"),
        format!("{POD}      env: [{{key: API_KEY, value: SEKRET}}]"),
        format!(
            "{POD}      env: [{{name: NAME}}]\n-- kustomization.yaml --\nresources: [a.yaml]\n\
             patches: [{{target: {{kind: Pod}}, path: p.yaml}}]\n\
             -- p.yaml --\n- {{op: add, path: /spec/containers/0/env/0/value, value: [SEKRET]}}"
        ),
        format!("{SCRIPT}NAME=a'SEKRET' {ASSUME}"),
        format!("{SCRIPT}curl -H 'Authorization: token SEKRET' example.com; {ASSUME}"),
        format!("{SCRIPT}NAME=SEKRET {ASSUME}"),
        format!("{SCRIPT}export NAME='a SEKRET'; {ASSUME}"),
        format!("{SCRIPT}echo SEKRET | docker login --password-stdin && {ASSUME}"),
        format!("{SCRIPT}kubectl create secret generic a --from-literal=b=SEKRET; {ASSUME}"),
        format!("{terraform}  version = \"1.20\" # NAME = \"SEKRET\"\n}}"),
        format!(
            "{terraform}  version = \"1.34\"\n}}\nmodule \"a\" {{ source = \"git::https://a:SEKRET@example.com/eks.git\" }}"
        ),
        "-- kustomization.yaml --\nresources: ['https://a:SEKRET@example.com/a.git//b']".to_owned(),
    ]
}

const NAMES: [&str; 10] = [
    "DB_PASSWORD",
    "password",
    "adminPassword",
    "PASWORD",
    "GITHUB_TOKEN",
    "api-key",
    "AWS_SECRET_ACCESS_KEY",
    "clientSecret",
    "STRIPE_KEY",
    "db_pass",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, max_shrink_iters: 0, rng_seed: proptest::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_planted_secret_shows_in_no_output(
        number in "[1-9][0-9]{9}",
        word in "[a-zA-Z][a-zA-Z0-9]{7,20}",
        first in 0..NAMES.len(),
        line_end in prop::sample::select(vec!["\n", "\r\n"]),
    ) {
        for (turn, files) in (first..).zip(hiding_places()) {
            let secret = if turn % 2 == 0 { &number } else { &word };
            let files = files.replace("NAME", NAMES[turn % NAMES.len()]).replace("SEKRET", secret);
            let tree = tree(&files);
            if files.starts_with("-- a.yaml") {
                tree.write("a.yaml", tree.read("a.yaml").replace('\n', line_end));
            }
            let reports = ["concise", "json", "sarif", "github", "gitlab", "junit", "markdown"];
            let reports = reports.map(|format| format!("--output={format}=/dev/stdout"));
            let check: Vec<_> = ["check"].into_iter().chain(reports.iter().map(String::as_str)).collect();
            let checked = tree.run(&check);
            prop_assert!(checked.stdout.contains("\"line\""), "nothing is reported of\n{}", files);
            for run in [checked, tree.run(&["check", "--diff", "--unsafe-fixes"]), tree.run(&["render", "."]), tree.run(&["plan"])] {
                let output = run.stdout + &run.stderr;
                prop_assert!(!output.contains(secret), "{}\n{}", files, output.lines().find(|line| line.contains(secret)).unwrap());
            }
        }
    }
}

#[test]
fn what_is_only_about_a_secret_stays_readable() {
    let lines = [
        "secretName: db-credentials",
        "existingSecret: postgres1",
        "tlsSecret: shop-tls",
        "tokenTTL: 3600s",
        "tokenUrl: https://example.com/oauth2/token",
        "key: topology.kubernetes.io/zone",
        "topologyKey: kubernetes.io/hostname",
        "passwordKey: admin-password",
        "password_file: /run/secrets/db",
        "automountServiceAccountToken: 'false'",
        "httpTokens: required",
        "password: ${DB_PASSWORD}",
        "KMS_KEY: arn:aws:kms:eu-west-2:111122223333:key/1a2b",
        "image: registry.example.com:5000/token@sha256:1a2b",
        "url: ssh://git@example.com/a.git",
    ];
    for line in lines {
        let tree = tree(&format!("{CONFIG}data:\n  {line}\n  port: 1"));
        assert!(tree.run(&["check", "--diff"]).stdout.contains(line), "{line}");
        assert!(!tree.run(&["render", "."]).stdout.contains('*'), "{line}");
    }
    let reference =
        "env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}, {name: A, value: 1}]";
    let tree = tree(&format!("{POD}      {reference}"));
    assert!(tree.run(&["check"]).stdout.contains(reference));
    assert!(!tree.run(&["render", "."]).stdout.contains('*'));
}

#[test]
fn render_masks_the_secret_and_keeps_the_rest() {
    let tree = tree(&format!("{CONFIG}data: {{url: 'postgres://app:hunter2@db/shop', TOKEN: abc, user: app}}"));
    let shown = tree.run(&["render", "."]).stdout;
    assert!(shown.contains("postgres://app:********@db/shop") && shown.contains("user: app"), "{shown}");
    assert!(shown.contains("TOKEN: '********'"), "{shown}");
}

#[test]
fn a_secret_is_repaired_without_being_shown() {
    let tree = tree(&format!("{CONFIG}data:\n  DB_PASSWORD: 9081726354"));
    let run = tree.run(&["check", "--fix"]);
    assert!(run.status == 0 && !run.stderr.contains("9081"), "{}", run.stderr);
    assert!(tree.read("a.yaml").ends_with("DB_PASSWORD: \"9081726354\"\n"));
}

#[test]
fn no_mix_of_marks_and_wide_characters_is_an_internal_fault() {
    let marks =
        ["password", "name", "value", "curl -u", "login -p", "--from-literal", "<token>", "PRIVATE KEY-----", "a://"];
    let joints = ["=", ": ", ":", " = ", " = <<", ": |", "=\"", "=\\\"", ": [", " = f(", "@", ":\n", "=$("];
    let ends = ["", "é", "\n", "😀'é", "é:é@é", "\r\n é"];
    let mut lines = Vec::new();
    for (mark, joint) in marks.iter().flat_map(|mark| joints.map(|joint| (mark, joint))) {
        lines.extend(ends.map(|end| format!("{mark}{joint}{end}")));
    }
    let data: serde_json::Map<_, _> = (0..).zip(lines).map(|(at, line)| (format!("k{at}"), line.into())).collect();
    let run = tree(&format!("{CONFIG}data: {}", serde_json::Value::from(data))).run(&["render", "."]);
    assert!(run.status == 0 && run.stdout.contains("k700:"), "{}", run.stderr);
}
