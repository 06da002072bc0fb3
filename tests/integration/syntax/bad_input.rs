//! Limits, odd files, and text that must not reach a report.

use crate::samples::{account, namespace};
use crate::tree::{NONE, tree};

const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

#[track_caller]
fn only_skip(text: String) -> String {
    let report = tree("").write("a.yaml", text).check(&[]);
    assert_eq!((report.findings().len(), report.unchecked().len()), (0, 1), "{:#}", report.0);
    report.unchecked().remove(0)
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["[", "{a: ", "- "] {
        let reason = only_skip(format!("{HEAD}data:\n  {}", opener.repeat(100_000)));
        assert!(reason.contains("255"), "{reason}");
    }
}

#[test]
fn aliases_that_multiply_are_refused() {
    let levels: String = (1..30).map(|n| format!("  k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    let reason = only_skip(format!("{HEAD}data:\n  k0: &k0 [a]\n{levels}"));
    assert!(reason.contains("alias"), "{reason}");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let tree = tree("");
    std::fs::File::create(tree.path("a.yaml")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_eq!(tree.check(&[]).unchecked(), ["a.yaml:1 larger than 64 MiB"]);
}

#[test]
fn text_that_trips_the_parser_is_a_finding() {
    for data in ["[!Ref, c", "*missing", "&a [*a]", "\"\\ud83d\"", "\u{1}"] {
        assert_eq!(tree("").write("a.yaml", format!("{HEAD}data: {data}")).found("syntax").len(), 1, "{data}");
    }
    assert_eq!(tree("").write("a.yaml", format!("{HEAD}data:\n  a: |\n    no final newline")).found("syntax"), NONE);
}

#[cfg(unix)]
#[test]
fn links_and_pipes_neither_hang_nor_hide() {
    use std::os::unix::fs::symlink;
    let tree = tree(&format!("-- a.yaml --\n{}", namespace("a")));
    symlink(".", tree.path("here")).unwrap();
    symlink("loop.yaml", tree.path("loop.yaml")).unwrap();
    symlink("gone", tree.path("dangling.yaml")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(tree.path("pipe.yaml")).status().unwrap().success());
    let skipped: Vec<_> =
        tree.check(&[]).unchecked().iter().map(|skip| skip.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(skipped, ["dangling.yaml", "loop.yaml", "pipe.yaml"]);
    assert_eq!(tree.run(&["check", "dangling.yaml"]).status, 2);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_is_not_followed() {
    let tree = tree(&format!("-- project/.ekslint.yaml --\nroot: true\n-- outside.yaml --\n{}", account("shop")));
    std::os::unix::fs::symlink("../outside.yaml", tree.path("project/a.yaml")).unwrap();
    assert_eq!(
        tree.check(&["project"]).unchecked(),
        ["project/a.yaml:1 outside the project, or with `--isolated` outside the named paths"]
    );
}

#[test]
fn a_closed_output_ends_the_run_quietly() {
    let tree = tree(&format!("-- a.yaml --\n{}---\n{}", account("shop"), namespace("shop")));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ekslint"));
    let output = command.arg("check").current_dir(tree.root()).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn no_report_shows_a_secrets_data() {
    let one_line = "{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}, stringData: {key: hunter2}}";
    let broken = "apiVersion: v1\nkind: Secret\nmetadata: {name: b}\nstringData:\n  key: hunter2: hunter2";
    let tree = tree(&format!("-- a.yaml --\n{one_line}\n-- b.yaml --\n{broken}"));
    for format in ["human", "concise", "json"] {
        let shown = tree.run(&["check", "--format", format]).stdout;
        assert!(shown.contains("a.yaml") && shown.contains("b.yaml") && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn a_users_text_cannot_steer_the_terminal_or_flood_it() {
    let long = format!("{} # {}", account("\"a\\e[31mb\"").trim_end(), "x".repeat(100_000));
    let tree = tree(&format!("-- a.yaml --\n{long}"));
    for format in ["human", "concise"] {
        let shown = tree.run(&["check", "--format", format]).stdout;
        assert!(shown.contains("[31mb") && !shown.contains('\u{1b}') && shown.len() < 5000, "{shown}");
    }
}
