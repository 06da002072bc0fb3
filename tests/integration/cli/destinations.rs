//! What `--output` and `--write-baseline` may replace.

use crate::samples::late;
use crate::tree::tree;

#[test]
fn configuration_is_not_replaced_and_nothing_is_repaired_first() {
    for (name, text) in [
        ("b.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: b}\n"),
        ("values.YML", "replicas: 1\n"),
        ("main.tf", "locals {}\n"),
        ("stack.json", "\u{FEFF}{\"Resources\": {}}"),
        ("manifest.txt", "kind: Namespace\n"),
        ("deploy", "#!/bin/sh\n"),
        (".ekslint.yaml", "region: eu-west-2\n"),
    ] {
        let tree = tree(&format!("-- a.yaml --\n{}", late()));
        tree.write(name, text);
        for option in [format!("--write-baseline={name}"), format!("--output=json={name}")] {
            let run = tree.run(&["check", "--fix", &option]);
            assert!(run.status == 2 && run.stderr.contains("holds configuration"), "{name}: {}", run.stderr);
            assert_eq!((tree.read(name), tree.read("a.yaml")), (text.to_owned(), late()));
        }
    }
}

#[test]
fn an_earlier_report_or_baseline_is_replaced_whatever_its_name() {
    let tree = tree(&format!("-- a.yaml --\n{}-- old.log --\nan earlier step", late()));
    let formats = ["human", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown", "human"];
    for format in formats {
        assert_eq!(tree.run(&["check", "a.yaml", &format!("--output={format}=out.tpl")]).status, 1, "{format}");
    }
    for name in ["out.tpl", "out.tpl", "old.log"] {
        assert_eq!(tree.run(&["check", "a.yaml", "--write-baseline", name]).status, 0);
        assert!(tree.read(name).contains("fingerprint"));
    }
}

#[test]
#[cfg(unix)]
fn a_device_is_added_to() {
    let tree = tree(&format!("-- a.yaml --\n{}-- ci.log --\nan earlier step", late()));
    let script = "\"$0\" check --output concise=/dev/stdout --output github=/dev/fd/3 >> ci.log 3>> ci.log";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_ekslint")]).current_dir(tree.root()).status().unwrap();
    let log = tree.read("ci.log");
    assert!(
        log.starts_with("an earlier step\na.yaml:3:") && log.contains("\n::error") && log.contains("\nerror["),
        "{log}"
    );
}
