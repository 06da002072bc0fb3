//! eksctl and EKS Anywhere: their catalogues of faults, the hardware file, upgrades, and pipelines.

mod catalogue;
mod hardware;
mod pipelines;
mod upgrades;

use serde::Deserialize;
use serde_json::Value;

use crate::tree::{Tree, tree};

/// A valid definition of `fixtures/definitions`, with `patches` laid over it.
///
/// Each is `Kind.path: value`, separated by ` ; `. A number in the path is an index, and null removes the field.
fn patched(name: &str, patches: &str) -> String {
    let text =
        std::fs::read_to_string(format!("{}/fixtures/definitions/{name}/cluster.yaml", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let mut objects: Vec<_> =
        serde_yaml::Deserializer::from_str(&text).map(|object| Value::deserialize(object).unwrap()).collect();
    for (path, value) in patches.split(" ; ").filter_map(|patch| patch.split_once(": ")) {
        let (kind, path) = path.split_once('.').unwrap();
        let object = objects.iter_mut().find(|object| object["kind"].as_str().unwrap().contains(kind)).unwrap();
        let (above, last) = path.rsplit_once('.').unwrap_or(("", path));
        let parent = above.split_terminator('.').fold(object, |node, key| match key.parse::<usize>() {
            Ok(index) => &mut node[index],
            Err(_) => &mut node[key],
        });
        match serde_yaml::from_str(value).unwrap() {
            Value::Null => drop(parent.as_object_mut().unwrap().remove(last)),
            value => parent[last] = value,
        }
    }
    objects.iter().map(|object| serde_yaml::to_string(object).unwrap()).collect::<Vec<_>>().join("---\n")
}

fn definition(name: &str, patches: &str) -> Tree {
    tree(&format!("-- cluster.yaml --\n{}", patched(name, patches)))
}

/// The errors and warnings, each as `SEVERITY RULE`, without repeats.
fn verdicts(tree: &Tree, args: &[&str]) -> Vec<String> {
    let report = tree.check(args);
    let grave = report.findings().iter().filter(|finding| finding["severity"] != "info");
    let mut found: Vec<_> = grave
        .map(|finding| format!("{} {}", finding["severity"].as_str().unwrap(), finding["rule"].as_str().unwrap()))
        .collect();
    found.sort();
    found.dedup();
    found
}

/// Runs the rows of a table: `= NAME` picks a definition, `> VERDICT, …` says all that the rows below it give, and any
/// other line is patches. The verdict `nothing` is no error and no warning.
fn run_table(table: &str, judge: impl Fn(&str, &str) -> Vec<String>) {
    let (mut name, mut verdict, mut wrong) = ("", "", Vec::new());
    for line in table.lines().filter(|line| !line.is_empty()) {
        match line.split_at(2) {
            ("= ", rest) => name = rest,
            ("> ", rest) => verdict = rest,
            _ => {
                let found = judge(name, line);
                let mut expected: Vec<_> = verdict.split(", ").filter(|own| *own != "nothing").collect();
                expected.sort_unstable();
                if found != expected {
                    wrong.push(format!("{name}: {line}: {found:?}, not {verdict}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
