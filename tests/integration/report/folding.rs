//! One cause is one finding, with the others as its related places.

use crate::samples::account;
use crate::tree::{NONE, Tree, tree};

const RULE: &str = "namespace-undeclared";

fn users_of_two_namespaces() -> Tree {
    let tree = tree("-- .ekslint.yaml --\nexisting-namespaces: []");
    for (folder, namespace) in [("a", "shop"), ("b", "shop"), ("c", "shop"), ("d", "bank")] {
        tree.write(&format!("{folder}/a.yaml"), account(namespace));
    }
    tree
}

#[test]
fn the_uses_of_one_missing_namespace_are_one_finding() {
    let tree = users_of_two_namespaces();
    assert_eq!(tree.found(RULE), ["error a/a.yaml:3", "error d/a.yaml:3"]);
    assert_eq!(tree.check(&["c"]).related(RULE), [".ekslint.yaml:1", "b/a.yaml:3", "c/a.yaml:3"]);
    assert_eq!(tree.check(&["c"]).of(RULE), ["error a/a.yaml:3"]);
}

#[test]
fn a_baseline_holds_each_place_and_hides_no_new_one() {
    let tree = users_of_two_namespaces();
    assert_eq!(tree.run(&["check", "--write-baseline", "baseline.json"]).status, 0);
    let new = || tree.check(&["--baseline", "baseline.json"]).of(RULE);
    tree.write("a/a.yaml", account("default"));
    assert_eq!(new(), NONE);
    tree.write("e/a.yaml", account("shop"));
    assert_eq!(new(), ["error e/a.yaml:3"]);
    assert_eq!(tree.check(&["--baseline", "baseline.json", "b"]).of(RULE), NONE);
}

#[test]
fn overlays_of_one_missing_base_are_one_finding() {
    let tree =
        tree("-- a/kustomization.yaml --\nresources: [../base]\n-- b/kustomization.yaml --\nresources: [../base]");
    assert_eq!(tree.check(&[]).related("path-not-found"), ["b/kustomization.yaml:1"]);
}
