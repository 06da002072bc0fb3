//! Every rule has a page, and the example on it fails before its repair and passes after.
//!
//! A fence that names a file (```` ```yaml a.yaml ````) is part of the example. In a `diff` fence, the lines with `-`
//! are the fault and those with `+` the repair. `BASE:a.yaml` is the file at the revision that `--base` names.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::tree::{NONE, Tree, tree};

fn rules() -> Vec<Value> {
    serde_json::from_str(&tree("").run(&["rules", "--format", "json"]).stdout).unwrap()
}

/// The example's tree without the lines that start with `dropped`.
fn example(page: &str, dropped: char) -> Tree {
    let tree = tree("");
    let mut fences: Vec<_> = page.split("\n```").skip(1).step_by(2).collect();
    fences.sort_by_key(|fence| !fence.contains(" BASE:"));
    for fence in fences {
        let (info, body) = fence.split_once('\n').unwrap();
        let Some((language, file)) = info.split_once(' ') else { continue };
        let is_diff = language == "diff";
        let lines = body.lines().filter(|line| !(is_diff && line.starts_with(dropped)));
        let text: String = lines.map(|line| format!("{}\n", line.get(usize::from(is_diff)..).unwrap_or(""))).collect();
        match file.strip_prefix("BASE:") {
            Some(file) => _ = tree.write(file, text).commit(),
            None if text.is_empty() => {}
            None => _ = tree.write(file, text),
        }
    }
    tree
}

#[test]
fn every_example_fails_and_its_repair_passes() {
    let mut wrong = Vec::new();
    for rule in rules() {
        let name = rule["name"].as_str().unwrap();
        let page = tree("").run(&["explain", name]).stdout;
        assert!(page.contains(rule["summary"].as_str().unwrap()), "{name}");
        let args: &[&str] = if page.contains(" BASE:") { &["--base", "HEAD"] } else { &[] };
        let [found, repaired] = ['+', '-'].map(|dropped| example(&page, dropped).check(args).of(name));
        let is_graver =
            |severity: &str| rule["severity"] != "error" && rule["severity"] != severity && severity != "info";
        let is_too_grave = found.iter().any(|finding| is_graver(finding.split(' ').next().unwrap()));
        if found.is_empty() || is_too_grave || !repaired.is_empty() {
            wrong.push(format!("{name}: {found:?}, and once repaired {repaired:?}"));
        }
    }
    assert_eq!(wrong, NONE);
}

#[test]
fn every_page_belongs_to_one_rule() {
    let rules = rules();
    let names: BTreeSet<_> = rules.iter().map(|rule| format!("{}.md", rule["name"].as_str().unwrap())).collect();
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")).unwrap();
    let pages = files.map(|file| file.unwrap().file_name().into_string().unwrap()).filter(|name| name.ends_with(".md"));
    assert_eq!(pages.collect::<BTreeSet<_>>(), names);
    assert_eq!(names.len(), rules.len(), "a rule is listed twice");
}
