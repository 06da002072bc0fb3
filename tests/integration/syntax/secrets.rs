//! No output shows a Secret's data, however it gets there and however the file is broken.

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
