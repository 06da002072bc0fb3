//! Ordinary checkouts: ignored files, submodules, sparse checkouts, links and exclusions.

use crate::samples::{ACCOUNT, NAMESPACE, late};
use crate::tree::{NONE, Tree, tree};

/// With this, a namespace that nothing creates is an error.
const NO_OTHER_NAMESPACES: &str = "-- .ekslint.yaml --\nexisting-namespaces: []\n";
const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n";

/// An overlay that patches an object of the submodule `base`.
pub(super) fn with_submodule() -> Tree {
    let base = tree(&format!("-- kustomization.yaml --\nresources: [a.yaml]\n-- a.yaml --\n{SETTINGS}"));
    let tree = tree(&format!(
        "-- app/kustomization.yaml --\nresources: [../base]\npatches: [{{path: p.yaml}}]\n-- app/p.yaml --\n{SETTINGS}"
    ));
    let address = base.commit().root().to_str().unwrap();
    tree.commit().git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", address, "base"]).commit();
    tree
}

#[test]
fn what_git_tracks_is_read_though_it_is_ignored() {
    let tree = tree("-- .gitignore --\nenv/\n*.local.yaml");
    tree.commit().write("env/a.yaml", late()).write("env/sub/b.yaml", late()).write("c.local.yaml", late());
    assert_eq!(tree.found("namespace-before-use"), NONE);
    tree.git(&["add", "-f", "env/a.yaml", "c.local.yaml"]);
    let expected = ["error c.local.yaml:3", "error env/a.yaml:3"];
    assert_eq!(tree.found("namespace-before-use"), expected);
    assert_eq!(tree.check(&["--staged"]).of("namespace-before-use"), expected);
}

#[test]
fn a_submodule_that_is_not_checked_out_is_unknown() {
    let tree = with_submodule();
    tree.write("shop/a.yaml", ACCOUNT).write(".ekslint.yaml", "existing-namespaces: []").commit();
    assert_eq!(tree.found("namespace-undeclared"), ["error shop/a.yaml:3"]);
    tree.git(&["submodule", "deinit", "-q", "-f", "base"]);
    for args in [&[][..], &["--staged"]] {
        let report = tree.check(args);
        assert_eq!(report.0["summary"]["errors"], 0, "{:#}", report.0);
        let reason = "a submodule that is not checked out";
        assert_eq!(report.unchecked(), [format!("app/kustomization.yaml:1 {reason}"), format!("base:1 {reason}")]);
    }
}

#[test]
fn a_file_that_a_checked_out_submodule_lacks_is_missing() {
    let tree = with_submodule();
    tree.write("app/kustomization.yaml", "resources: [../base/gone]");
    assert_eq!(tree.found("path-not-found"), ["error app/kustomization.yaml:1"]);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_unknown() {
    let tree = tree(&format!(
        "{NO_OTHER_NAMESPACES}-- base/kustomization.yaml --\nresources: [a.yaml]\n-- base/a.yaml --\n{NAMESPACE}\
         -- prod/kustomization.yaml --\nresources: [../base]\n-- shop/a.yaml --\n{ACCOUNT}-- docs/a.md --\n"
    ));
    tree.commit().git(&["sparse-checkout", "set", "--cone", "prod", "shop"]);
    for args in [&[][..], &["--staged"]] {
        let report = tree.check(args);
        assert_eq!(report.0["summary"]["errors"], 0, "{:#}", report.0);
        let reason = "left out by the sparse checkout";
        assert_eq!(report.unchecked(), [format!("base:1 {reason}"), format!("prod/kustomization.yaml:1 {reason}")]);
    }
    tree.write("prod/kustomization.yaml", "resources: [../base/never]");
    assert_eq!(tree.found("path-not-found"), ["error prod/kustomization.yaml:1"]);
}

#[test]
fn an_excluded_manifest_may_make_what_is_missing() {
    let tree = tree(&format!("{NO_OTHER_NAMESPACES}exclude: [vendor]\n-- app/a.yaml --\n{ACCOUNT}"));
    assert_eq!(tree.write("vendor/notes.yaml", "a: b").found("namespace-undeclared"), ["error app/a.yaml:3"]);
    assert_eq!(tree.write("vendor/shop.yaml", NAMESPACE).found("namespace-undeclared"), ["info app/a.yaml:3"]);
}

#[cfg(unix)]
#[test]
fn a_linked_base_is_the_same_base() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - name: a\n";
    let tree = tree(&format!(
        "-- bases/app/kustomization.yaml --\nresources: [a.yaml, ../shared]\n-- bases/app/a.yaml --\n{pod}\
         -- bases/shared/kustomization.yaml --\nresources: [b.yaml]\n-- bases/shared/b.yaml --\n{SETTINGS}data: {{a: 1}}\n\
         -- prod/kustomization.yaml --\nresources: [base]\npatches: [{{path: p.yaml}}]\n-- prod/p.yaml --\n{pod}      image: a"
    ));
    std::os::unix::fs::symlink("../bases/app", tree.path("prod/base")).unwrap();
    tree.commit();
    for args in [&[][..], &["--staged"]] {
        let report = tree.check(args);
        assert_eq!(report.of("wrong-type"), ["error bases/shared/b.yaml:4"]);
        assert_eq!(report.findings().len(), 1, "{:#}", report.0);
    }
}

#[test]
fn a_hint_names_a_slip_and_never_another_environment() {
    let help = |listed: &str, present: &str| {
        let tree = tree(&format!("-- kustomization.yaml --\nresources: [{listed}]\n-- {present} --\n{SETTINGS}"));
        tree.check(&[]).only("path-not-found")["help"].as_str().unwrap().contains(present)
    };
    for (listed, present) in [("deploymnet.yaml", "deployment.yaml"), ("api.yml", "api.yaml"), ("a_b.yaml", "a-b.yaml")]
    {
        assert!(help(listed, present), "{listed}");
    }
    let environments = [("prod", "dev"), ("prod-eu", "prod-us"), ("us-east-1", "us-west-1"), ("prod1", "prod2")];
    for (listed, present) in environments {
        assert!(!help(&format!("settings-{listed}.yaml"), &format!("settings-{present}.yaml")), "{listed}");
    }
}

#[test]
fn test_data_is_judged_only_if_it_is_named_or_applied() {
    let tree = tree(&format!(
        "-- pkg/testdata/plain/a.yaml --\n{}-- pkg/testdata/built/kustomization.yaml --\nresources: [gone.yaml]\n\
         -- test/a.yaml --\n{0}",
        late()
    ));
    let report = tree.check(&[]);
    assert_eq!((report.of("namespace-before-use"), report.findings().len()), (vec!["error test/a.yaml:3".into()], 1));
    assert_eq!(report.unchecked(), ["pkg/testdata:1 test data that nothing applies"]);
    assert_eq!(tree.check(&["pkg/testdata"]).findings().len(), 2);
    assert_eq!(tree.check(&["pkg/testdata/plain/a.yaml"]).findings().len(), 1);
    tree.write("app/kustomization.yaml", "resources: [../pkg/testdata/built]");
    assert_eq!(tree.found("path-not-found"), ["error pkg/testdata/built/kustomization.yaml:1"]);
}

#[test]
fn a_project_below_a_folder_of_test_data_is_none() {
    let tree = tree(&format!("-- fixtures/own/a.yaml --\n{}", late()));
    tree.command(&["check"]).current_dir(tree.path("fixtures/own")).assert().code(1);
}

#[test]
fn a_base_may_be_completed_by_an_overlay_that_is_not_checked_out() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - name: a\n";
    let tree = tree(&format!(
        "-- base/kustomization.yaml --\nresources: [a.yaml]\n-- base/a.yaml --\n{pod}-- docs/a.md --\n\
         -- prod/kustomization.yaml --\nresources: [../base]\npatches: [{{path: p.yaml}}]\n-- prod/p.yaml --\n{pod}      image: a"
    ));
    tree.commit().git(&["sparse-checkout", "set", "--cone", "base"]);
    let report = tree.check(&[]);
    assert_eq!(report.of("missing-field"), NONE);
    assert!(report.unchecked().iter().any(|skip| skip.starts_with("base/a.yaml") && skip.contains("overlay")));
    tree.git(&["rm", "-qr", "--sparse", "prod"]).commit();
    assert_eq!(tree.found("missing-field"), ["error base/a.yaml:6"]);
}
