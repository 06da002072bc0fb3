//! Whether a source of Flux or Argo CD is this tree. The objects of one that is get the controller's namespace.

use super::*;
use crate::tree::{NONE, Tree, tree};

const BARE: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: api}\n";

fn application(path: &str) -> String {
    application_of(path, "", "")
        .replace("name: shop", &format!("name: {path}"))
        .replace("namespace: default", &format!("namespace: {path}"))
}

fn with_remote(tree: Tree, remote: &str) -> Tree {
    tree.commit().git(&["remote", "add", "origin", remote]);
    tree
}

fn one_application() -> Tree {
    tree(&format!("-- apps/a.yaml --\n{}-- shop/a.yaml --\n{BARE}", application("shop")))
}

#[test]
fn a_path_of_another_repository_is_not_looked_for_here() {
    let other = with_remote(one_application(), "https://example.com/b.git");
    assert_eq!(namespaces_used(&other), NONE);
    assert_eq!(other.check(&[]).unchecked(), ["apps/a.yaml:7 remote source"]);
}

#[test]
fn a_clone_a_fork_and_a_copy_with_no_remote_are_followed() {
    assert_eq!(namespaces_used(&one_application()), ["shop"]);
    for remote in ["git@example.com:a.git", "https://example.org/someone/a"] {
        assert_eq!(namespaces_used(&with_remote(one_application(), remote)), ["shop"], "{remote}");
    }
}

#[test]
fn a_mirror_of_another_name_is_followed_where_the_files_show_it() {
    let mirror = || with_remote(one_application(), "https://example.org/mirror.git");
    assert_eq!(namespaces_used(mirror().write("root.yaml", application("apps"))), ["shop"]);
    assert_eq!(
        namespaces_used(mirror().write("apps/b.yaml", application("till")).write("till/a.yaml", BARE)),
        ["shop", "till"]
    );
}

#[test]
fn with_no_remote_an_app_of_apps_shows_which_address_is_this_trees() {
    let tree = one_application();
    tree.write("root.yaml", application("apps")).write("till/a.yaml", BARE);
    assert_eq!(namespaces_used(tree.write("apps/b.yaml", application("till").replace("a.git", "b.git"))), ["shop"]);
}

#[test]
fn a_missing_path_is_an_error_only_in_what_is_proved_to_be_this_tree() {
    let found = |remote: &str, options: &str| {
        with_remote(tree(&format!("-- a.yaml --\n{}", application_of("lost", options, ""))), remote)
            .found("path-not-found")
    };
    assert_eq!(found("https://example.com/a.git", "targetRevision: HEAD"), ["error a.yaml:7"]);
    assert_eq!(found("https://example.com/a.git", "targetRevision: rendered"), NONE);
    assert_eq!(found("https://example.org/someone/a.git", "targetRevision: HEAD"), NONE);
}

#[test]
fn the_repository_of_the_bootstrap_is_this_tree_whatever_the_remotes_are() {
    let fleet = |source: &str| {
        tree(&format!("{}-- clusters/prod/a.yaml --\n{}", bootstrap(source), flux_kustomization("lost", "")))
    };
    assert_eq!(fleet("").found("path-not-found"), ["error clusters/prod/a.yaml:4"]);
    assert_eq!(
        with_remote(fleet(""), "https://example.org/mirror").found("path-not-found"),
        ["error clusters/prod/a.yaml:4"]
    );
    assert_eq!(fleet("include: [{repository: {name: other}, toPath: lost}]").found("path-not-found"), NONE);
}

#[test]
fn a_tenants_repository_is_not_this_tree_though_it_has_the_same_path() {
    let used = |url: &str| {
        let own = flux_kustomization("shop", "targetNamespace: shop").replace("name: flux-system}", "name: tenant}");
        let source = git_repository("tenant", url, "");
        namespaces_used(&tree(&format!(
            "{}-- clusters/prod/a.yaml --\n{source}---\n{own}-- shop/a.yaml --\n{BARE}",
            bootstrap("")
        )))
    };
    assert_eq!(used("https://example.com/tenant/shop.git"), NONE);
    assert_eq!(used("https://example.com/platform/fleet.git"), ["shop"]);
}
