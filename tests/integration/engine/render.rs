//! `render` of roots that are more than one folder.

use crate::samples::{account, namespace};
use crate::tree::tree;

#[test]
fn a_flux_root_gives_all_that_flux_applies() {
    let tree = tree(
        "-- clusters/prod/flux-system/kustomization.yaml --\nresources: [gotk-sync.yaml]
-- clusters/prod/flux-system/gotk-sync.yaml --\n# Filled in by the bootstrap.
-- clusters/prod/apps.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {interval: 1m, prune: true, path: apps, targetNamespace: moved, sourceRef: {kind: GitRepository, name: flux-system}}",
    );
    tree.write("apps/a.yaml", account("shop"));
    assert!(tree.run(&["render", "clusters/prod"]).stdout.contains("namespace: moved"));
    // By itself the folder is what kubectl makes of it.
    assert!(tree.run(&["render", "apps"]).stdout.contains("namespace: shop"));
}

#[test]
fn a_root_that_serves_several_clusters_asks_which() {
    let application = |cluster: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {cluster}, namespace: argocd}}
spec:\n  project: default\n  destination: {{name: {cluster}}}
  source: {{repoURL: 'https://git.example.com/platform', path: {cluster}}}\n"
        )
    };
    let tree = tree("");
    tree.write("hub/apps.yaml", format!("{}---\n{}", application("east"), application("west")));
    tree.write("east/a.yaml", namespace("in-east")).write("west/a.yaml", namespace("in-west"));
    let unsure = tree.run(&["render", "hub"]);
    assert_eq!(unsure.status, 2);
    assert!(unsure.stderr.contains("(east, west); choose one with `--cluster`"), "{}", unsure.stderr);
    let east = tree.run(&["render", "hub", "--cluster", "east"]).stdout;
    assert!(east.contains("in-east") && !east.contains("in-west"), "{east}");
    assert!(tree.run(&["render", "hub", "--cluster", "eats"]).stderr.contains("`east`"));
}

#[test]
fn a_terraform_root_gives_its_objects() {
    let tree =
        tree("-- main.tf --\nresource \"kubernetes_namespace\" \"a\" {\n  metadata { name = \"sh${\"op\"}\" }\n}");
    assert!(tree.run(&["render", "."]).stdout.contains("name: shop"));
}

#[test]
fn nothing_to_print_is_a_wrong_call_that_says_why() {
    let run = tree("-- notes.yaml --\na: 1").run(&["render", "."]);
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.contains("nothing to render: found no manifest"), "{}", run.stderr);
}
