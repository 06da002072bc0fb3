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

fn config_map(name: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {data}\n")
}

#[test]
#[cfg(unix)]
fn no_text_of_a_user_is_a_command_to_a_runner() {
    const NAME: &str = "::warning::##[error].yaml";
    let tree =
        tree(&format!("-- {NAME} --\n{}-- ::b.yaml --\n$ANSIBLE_VAULT;1.1", config_map("a", "{a: 1} # ##[group]")));
    let formats =
        ["human", "concise", "json", "sarif", "gitlab", "junit", "markdown"].map(|name| format!("--format={name}"));
    for option in formats.iter().map(String::as_str).chain(["--diff"]) {
        let run = tree.run(&["check", option]);
        let output = run.stdout + &run.stderr;
        assert!(!output.contains("##[") && !output.lines().any(|line| line.trim().starts_with("::")), "{output}");
    }
    assert_eq!(tree.check(&[]).only("wrong-type")["file"], NAME);
}

#[test]
fn past_ten_annotations_the_totals_are_printed() {
    let last_line = |count: usize| {
        let maps: Vec<_> = (0..count).map(|number| config_map(&format!("a{number}"), "{a: 1}")).collect();
        let run = tree(&format!("-- a.yaml --\n{}", maps.join("---\n"))).run(&["check", "--format=github"]);
        run.stdout.lines().last().unwrap().to_owned()
    };
    assert!(last_line(10).starts_with("::error"));
    assert!(last_line(11).starts_with("ekslint: 11 errors, 0 warnings, 0 infos, 0 unchecked."));
}

#[test]
fn a_finding_with_many_places_keeps_to_githubs_limits() {
    let aliases: Vec<_> = (0..130).map(|number| config_map(&format!("a{number}"), "{a: *one}")).collect();
    let items: String = aliases.iter().map(|map| format!("- {}\n", map.trim_end().replace('\n', "\n  "))).collect();
    let tree = tree(&format!(
        "-- a-long-name-for-a-file.yaml --\napiVersion: v1\nkind: List\nmetadata: {{remainingItemCount: &one 1}}\nitems:\n{items}"
    ));
    assert!(tree.check(&[]).related("wrong-type").len() > 100);
    let log: Value = serde_json::from_str(&tree.run(&["check", "--format=sarif"]).stdout).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["relatedLocations"].as_array().unwrap().len(), 99);
    assert!(result["message"]["text"].as_str().unwrap().ends_with("more places"));
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    let command = tree.run(&["check", "--format=github"]).stdout.replace("%0A", "\n");
    assert!(command.rsplit("::").next().unwrap().trim_end().len() <= 4096);
}

#[test]
fn markdown_keeps_a_users_text_as_text() {
    let tree = tree(&format!("-- a|<b>*.yaml --\n{}", late()));
    let page = tree.run(&["check", "--format=markdown"]).stdout;
    assert!(page.starts_with("### ekslint\n\n1 error, 0 warnings, 0 infos, 0 unchecked.\n"), "{page}");
    assert!(page.contains("| error | namespace-before-use | a\\|\\<b\\>\\*.yaml:3 | "), "{page}");
    assert!(page.contains("<code>shop</code>"), "{page}");
}
