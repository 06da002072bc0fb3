//! The reports for CI.

use serde_json::{Value, json};

use crate::samples::*;
use crate::tree::{Tree, tree};

const ODD_NAME: &str = "sub/a <b>,c%:d.yaml";

fn repository() -> Tree {
    let tree = tree(&format!("-- {ODD_NAME} --\n{}-- sub/b.yaml --\n$ANSIBLE_VAULT;1.1", late()));
    tree.commit();
    tree
}

fn from_subfolder(format: &str) -> String {
    let tree = repository();
    let output = tree.command(&["check", "--format", format]).current_dir(tree.path("sub")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn sarif_has_help_related_places_and_fingerprints() {
    let log: Value = serde_json::from_str(&from_subfolder("sarif")).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "sub/a%20%3Cb%3E%2Cc%25%3Ad.yaml");
    assert_eq!(place["region"], json!({"startLine": 3, "startColumn": 34, "endLine": 3, "endColumn": 38}));
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 7);
    assert_eq!(result["partialFingerprints"]["ekslint/v1"].as_str().unwrap().len(), 24);
    assert!(
        run["tool"]["driver"]["rules"][0]["help"]["markdown"].as_str().unwrap().starts_with("# namespace-before-use")
    );
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"].as_array().unwrap().len(), 1);
}

#[test]
fn a_workflow_command_is_one_line_with_its_properties_escaped() {
    let text = from_subfolder("github");
    assert!(text.starts_with("::error file=sub/a <b>%2Cc%25%3Ad.yaml,line=3,col=34,endColumn=38,title="), "{text}");
    assert_eq!(text.lines().count(), 2);
}

#[test]
fn gitlab_and_junit_keep_names_as_text() {
    let issues: Value = serde_json::from_str(&from_subfolder("gitlab")).unwrap();
    assert_eq!((&issues[0]["location"]["path"], &issues[0]["severity"]), (&json!(ODD_NAME), &json!("critical")));
    let xml = from_subfolder("junit");
    assert!(
        xml.contains("name=\"a &lt;b&gt;,c%:d.yaml\"") && xml.contains("<failure") && xml.contains("<skipped"),
        "{xml}"
    );
}

#[test]
fn one_run_writes_several_reports() {
    let tree = repository();
    let run = tree.run(&["check", "--output", "junit=a.xml", "--output", "concise=a.txt"]);
    assert!(run.stdout.starts_with("error[") && tree.read("a.xml").starts_with("<?xml"));
    assert!(tree.read("a.txt").starts_with(ODD_NAME));
    assert_eq!(tree.run(&["check", "--output", "sarif=no/such/folder"]).status, 2);
    assert_eq!(tree.run(&["check", "--output", "pdf=a"]).status, 2);
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    assert!(tree("").run(&["completions", "bash"]).stdout.contains("--write-baseline"));
    assert!(tree("").run(&["man"]).stdout.contains(".TH ekslint 1"));
}
