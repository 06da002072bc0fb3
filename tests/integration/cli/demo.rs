//! The tree that the README shows.

use std::collections::BTreeSet;

use crate::tree::{Report, tree};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_demo_shows_each_core_fault_and_no_other() {
    let Report(report) = tree("").check(&[&format!("{ROOT}/fixtures/demo")]);
    let rules: BTreeSet<_> =
        report["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect();
    let expected = [
        "cidr-dhcp-overlap",
        "cidr-overlap",
        "clone-mode-disk-conflict",
        "clone-mode-implicit",
        "drain-blocked",
        "endpoint-address-conflict",
        "image-region-mismatch",
        "namespace-before-use",
        "namespace-undeclared",
        "resource-before-crd",
        "syntax",
        "webhook-port-clash",
    ];
    assert_eq!(rules, expected.into());
}

#[test]
fn the_readme_quotes_what_the_program_prints() {
    let args = ["check", "fixtures/demo", "--select", "cidr-dhcp-overlap"];
    let printed = tree("").command(&args).current_dir(ROOT).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    let (finding, _counts) = printed.split_once("\n\n").unwrap();
    assert!(include_str!("../../../README.md").contains(finding), "{finding}");
}
