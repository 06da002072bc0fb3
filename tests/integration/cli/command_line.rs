//! Exit status, standard input, and the shape of each report.

use serde_json::json;

use crate::samples::{OREGON_IMAGE, account, cluster_config, namespace, pod};
use crate::tree::{NONE, Run, Tree, tree};

fn warned() -> Tree {
    tree(&format!("-- a.yaml --\n{}-- cluster.yaml --\n{}", pod(OREGON_IMAGE), cluster_config("prod", "eu-west-2")))
}

#[test]
fn the_exit_status_follows_fail_on() {
    let status = |args: &[&str]| warned().run(&[&["check"], args].concat()).status;
    assert_eq!(status(&[]), 0);
    assert_eq!(status(&["--fail-on", "warning"]), 1);
    assert_eq!(status(&["--fail-on", "warning", "--ignore", "image-region-mismatch"]), 0);
    assert_eq!(status(&["missing.yaml"]), 2);
}

#[test]
fn an_unknown_rule_is_a_wrong_call_with_the_nearest_name() {
    for args in [&["check", "--select", "drain-block"][..], &["explain", "drain-block"]] {
        let run = warned().run(args);
        assert!(run.status == 2 && run.stderr.contains("`drain-blocked`"), "{}", run.stderr);
    }
}

#[test]
fn json_has_the_promised_fields() {
    let mut report = warned().check(&["--select", "image-region-mismatch"]).0;
    let finding = report["findings"][0].as_object_mut().unwrap();
    assert!(["message", "help"].iter().all(|key| finding.remove(*key).unwrap().is_string()));
    let none = json!({"seen": 0, "judged": 0});
    // Baselines store the fingerprint, so this value may never change.
    let expected = json!({
        "version": 1,
        "findings": [{
            "rule": "image-region-mismatch", "severity": "warning", "object": "Pod/api", "clusters": ["prod"],
            "file": "a.yaml", "line": 7, "column": 14, "end_line": 7, "end_column": 73,
            "fingerprint": "4464a5007ebfec30f768d8cc",
            "related": [{"file": "cluster.yaml", "line": 5, "column": 11, "message": "the cluster's region"}],
        }],
        "unchecked": [],
        "coverage": [
            {"cluster": "prod", "objects": {"seen": 2, "judged": 2}, "releases": none, "modules": none, "idle": []},
            {"cluster": null, "objects": none, "releases": none, "modules": none, "idle": []},
        ],
        "summary": {"files": 2, "documents": 2, "errors": 0, "warnings": 1, "infos": 0},
    });
    assert_eq!(report, expected);
}

#[test]
fn a_fingerprint_survives_lines_moving() {
    let tree = warned();
    let fingerprint = || tree.check(&[]).only("image-region-mismatch")["fingerprint"].clone();
    let before = fingerprint();
    tree.write("a.yaml", format!("{}---\n{}", namespace("other"), pod(OREGON_IMAGE)));
    assert_eq!(fingerprint(), before);
}

#[test]
fn the_human_report_shows_both_sides_with_no_colour_in_a_pipe() {
    insta::assert_snapshot!(warned().run(&["check", "--select", "image-region-mismatch"]).stdout);
}

#[test]
fn concise_is_a_line_a_finding() {
    let shown = warned().run(&["check", "--format", "concise"]).stdout;
    assert!(shown.starts_with("a.yaml:7:14: warning[image-region-mismatch]"), "{shown}");
}

#[test]
fn naming_either_side_of_a_conflict_reports_it() {
    for file in ["a.yaml", "cluster.yaml"] {
        assert_eq!(warned().check(&[file]).of("image-region-mismatch"), ["warning a.yaml:7"]);
    }
    assert_eq!(warned().write("b.yaml", namespace("b")).check(&["b.yaml"]).of("image-region-mismatch"), NONE);
}

#[test]
fn standard_input_is_a_file_of_its_own_or_stands_in_for_one() {
    let piped = |args: &[&str], text: String| {
        let args = [&["check", "--format", "concise"], args].concat();
        Run::from(warned().command(&args).write_stdin(text).output().unwrap()).stdout
    };
    assert!(piped(&["-"], format!("{}---\n{}", account("a"), namespace("a"))).starts_with("<stdin>:3:"));
    assert!(piped(&["--stdin-filename", "a.yaml"], format!("\n{}", pod(OREGON_IMAGE))).starts_with("a.yaml:8:"));
}

#[test]
fn the_library_gives_what_the_program_prints() {
    let tree = warned();
    let report = ekslint::check(&ekslint::Options::new(["."]).in_dir(tree.root())).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&report.to_json()).unwrap(), tree.check(&[]).0);
    assert!(!report.has_errors());
}

#[test]
fn a_missing_base_names_the_cause() {
    let origin = warned();
    assert!(origin.run(&["check", "--base", "HEAD"]).stderr.contains("needs a git repository"));
    origin.commit().commit();
    assert_eq!(origin.run(&["check", "--base", "HEAD~1"]).status, 0);
    assert!(origin.run(&["check", "--base=--help"]).stderr.contains("knows no revision `--help`"));
    let clone = tree("");
    clone.git(&["clone", "-q", "--depth=1", &format!("file://{}", origin.root().display()), "."]);
    let run = clone.run(&["check", "--base", "HEAD~1"]);
    assert!(run.status == 2 && run.stderr.contains("shallow clone"), "{}", run.stderr);
}
