//! Baselines, ignores, `init` and `--verbose`.

use crate::samples::*;
use crate::tree::{NONE, tree};

#[test]
fn a_baseline_holds_when_lines_move_and_one_more_is_new() {
    let tree = tree(&format!("-- .ekslint.yaml --\nregion: cn-north-1\n-- a.yaml --\n{}", pod(OREGON_CNI)));
    assert_eq!(tree.run(&["check", "--write-baseline", "known.json"]).status, 0);
    let found = || tree.check(&["--baseline", "known.json"]).of("image-region-mismatch");
    tree.write("a.yaml", format!("# moved\n\n{}", pod(OREGON_CNI)));
    assert_eq!(found(), NONE);
    tree.write("a.yaml", format!("{}---\n{}", pod(OREGON_CNI), pod(OREGON_CNI)));
    assert_eq!(found(), ["error a.yaml:15"]);
}

/// What users have stored must open in every later release.
#[test]
fn a_baseline_of_version_one_still_holds() {
    let tree = tree(&format!("-- a.yaml --\n{}", late()));
    let held = r#"{"file": "a.yaml", "rule": "namespace-before-use", "fingerprint": "8817df9d4110e6a7b04c3b5e"}"#;
    tree.write("known.json", format!("\u{FEFF}{{\"version\": 1, \"findings\": [{held}]}}\r\n"));
    assert!(
        tree.run(&["check", "--baseline", "known.json"])
            .stdout
            .contains("0 errors, 0 warnings, 0 infos in 1 file (2 documents); 1 in the baseline")
    );
    tree.edit("known.json", "1,", "2,");
    assert!(tree.run(&["check", "--baseline", "known.json"]).stderr.contains("a baseline of version 2"));
}

#[test]
fn an_ignore_that_silences_nothing_is_reported_only_where_its_rule_ran() {
    let config = "ignore:\n  - {rule: drain-blocked}\n  - {path: b.yaml}";
    let comment = "# ekslint: ignore[drain-blocked]";
    let tree =
        tree(&format!("-- .ekslint.yaml --\n{config}\n-- a.yaml --\n{comment}\n{}-- b.yaml --\n{ACCOUNT}", pod("a")));
    assert_eq!(tree.check(&[]).of("unused-ignore"), ["info .ekslint.yaml:2", "info a.yaml:1"]);
    assert_eq!(tree.check(&["--ignore", "drain-blocked"]).of("unused-ignore"), NONE);
}

#[test]
fn what_is_unchecked_can_fail_the_run() {
    let tree = tree("-- a.yaml --\n$ANSIBLE_VAULT;1.1");
    assert_eq!([tree.run(&["check"]).status, tree.run(&["check", "--fail-on-unchecked"]).status], [0, 1]);
}

#[test]
fn init_asks_what_only_the_user_knows_and_never_overwrites() {
    let cluster = include_str!("../../../fixtures/demo/datacenter/cluster.yaml");
    let tree = tree(&format!("-- lab/cluster.yaml --\n{cluster}-- tests/a.yaml --\n{}", late()));
    assert_eq!(tree.run(&["init"]).status, 0);
    let written = tree.read(".ekslint.yaml");
    for wanted in ["\nroot: true", "#   - dhcp:", "\"tests/**\""] {
        assert!(written.contains(wanted), "{wanted} in {written}");
    }
    assert_eq!(tree.run(&["init"]).status, 2);
    assert_eq!(tree.read(".ekslint.yaml"), written);
    tree.write(".ekslint.yaml", written.replace("\n# ", "\n"));
    assert_eq!(tree.check(&[]).of("namespace-before-use"), NONE);
}

#[test]
fn verbose_names_the_facts_and_the_idle_rules() {
    let tree = tree(&format!("-- a.yaml --\n{}", pod("a")));
    assert!(
        tree.run(&["check", "-v", "--select", "image-region-mismatch"])
            .stderr
            .contains("as the region is not known: image-region-mismatch")
    );
    assert!(tree.run(&["check", "-v", "--region", "eu-west-2"]).stderr.contains("  region: eu-west-2"));
}

#[test]
fn a_help_names_the_setting_that_would_settle_it() {
    let tree = tree(&format!("-- a.yaml --\n{}", late()));
    assert!(tree.check(&[]).only("namespace-before-use")["help"].as_str().unwrap().contains("`running: true`"));
    tree.write(".ekslint.yaml", "running: true");
    assert_eq!(tree.found("namespace-before-use"), ["info a.yaml:3"]);
}
