//! `--staged`, and the real pre-commit.

use std::fs;

use assert_cmd::Command;

use crate::samples::*;
use crate::tree::{NONE, Tree, tree};

fn errors(tree: &Tree, args: &[&str]) -> Vec<String> {
    let report = tree.check(&[&["--staged"], args].concat());
    let errors = report.findings().iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["file"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_old_fault_elsewhere_blocks_nothing_until_everything_is_asked_for() {
    let tree = tree(&format!("-- old/a.yaml --\n{}-- .pre-commit-config.yaml --\nrepos: []", late()));
    assert_eq!(errors(tree.commit(), &[]), ["old/a.yaml"]);
    tree.write("new/a.yaml", pod("a")).git(&["add", "new"]);
    assert_eq!(errors(&tree, &[]), NONE);
    assert_eq!(errors(&tree, &["--pre-commit"]), NONE);
    assert_eq!(errors(&tree, &["--pre-commit", ".pre-commit-config.yaml"]), ["old/a.yaml"]);
}

#[test]
fn a_deletion_is_caught_and_an_untracked_file_does_not_save_it() {
    let files = format!(
        "-- .ekslint.yaml --\nexisting-namespaces: []\n-- app/a.yaml --\n{ACCOUNT}-- ns/a.yaml --\n{NAMESPACE}"
    );
    let tree = tree(&files);
    tree.commit().git(&["rm", "-q", "--cached", "ns/a.yaml"]);
    assert_eq!(errors(&tree, &[]), ["app/a.yaml"]);
}

#[test]
fn a_change_of_the_configuration_alone_is_caught() {
    let tree = tree(&format!("-- .ekslint.yaml --\nregion: us-west-2\n-- a.yaml --\n{}", pod(OREGON_CNI)));
    tree.commit().write(".ekslint.yaml", "region: cn-north-1").git(&["add", "-A"]);
    assert_eq!(errors(&tree, &[]), ["a.yaml"]);
}

#[test]
fn the_staged_text_counts_and_not_the_work_tree() {
    let tree = tree(&format!("-- a.yaml --\n{}", in_time()));
    tree.commit().write("a.yaml", late()).git(&["add", "-A"]).write("a.yaml", in_time());
    assert_eq!(errors(&tree, &[]), ["a.yaml"]);
}

#[test]
fn outside_a_repository_it_is_a_wrong_call() {
    let run = tree("").run(&["check", "--staged"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("needs a git repository"), "{}", run.stderr);
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_refuses_a_faulty_commit_and_takes_the_repaired_one() {
    // The published hooks, with the program that is built already.
    let hooks = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/.pre-commit-hooks.yaml")).unwrap();
    let source =
        tree(&format!("-- .pre-commit-hooks.yaml --\n{}", hooks.replace("language: rust", "language: system")));
    source.commit();
    let (home, tree) = (tree(""), tree("-- README --\n"));
    tree.commit().write("a.yaml", late()).git(&["add", "-A"]);
    let passes = |hook: &str| {
        let mut command = Command::new("pre-commit");
        command.current_dir(tree.root()).env("PATH", path_with_ekslint()).env("PRE_COMMIT_HOME", home.root());
        command.arg("try-repo").arg(source.root()).arg(hook).output().unwrap().status.success()
    };
    assert!(!passes("ekslint") && !passes("ekslint-fix"));
    assert_eq!(tree.read("a.yaml"), in_time());
    tree.git(&["add", "-A"]);
    assert!(passes("ekslint"));
}
