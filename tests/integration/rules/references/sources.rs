use super::{FIRST, FLUX, manifests, object, release};
use crate::tree::{NONE, tree};

const RULE: &str = "source-not-found";

fn repository(name: &str) -> String {
    object("source.toolkit.fluxcd.io/v1", "HelmRepository", name, "spec: {url: \"https://charts.example.com\"}")
}

#[test]
fn the_only_source_that_nothing_uses_is_meant() {
    assert_eq!(manifests(&[release("wiki", ""), repository("acme")]).found(RULE), FIRST);
    assert_eq!(manifests(&[release("wiki", ""), repository("acme"), repository("other")]).found(RULE), NONE);
    assert_eq!(manifests(&[release("wiki", "")]).found(RULE), NONE);
}

#[test]
fn a_source_that_others_use_may_be_meant_too() {
    let user = release("blog", "").replace("name: charts", "name: acme-charts");
    assert_eq!(manifests(&[release("wiki", ""), repository("acme-charts"), user]).found(RULE), FIRST);
}

#[test]
fn the_source_of_the_bootstrap_needs_no_file() {
    let tree = tree(&format!("{FLUX}-- apps/all.yaml --\n{}", repository("charts")));
    assert_eq!(tree.found(RULE), NONE);
    tree.edit("cluster/apps.yaml", "GitRepository, name: flux-system", "GitRepository, name: flux-sytsem");
    assert_eq!(tree.found(RULE), ["warning cluster/apps.yaml:4"]);
}

#[test]
fn a_source_in_a_file_that_is_not_listed_is_not_there() {
    let tree = tree(&format!(
        "{FLUX}-- apps/kustomization.yaml --\nresources: [release.yaml]\n-- apps/release.yaml --\n{}\n-- apps/source.yaml --\n{}",
        release("wiki", ""),
        repository("charts")
    ));
    assert_eq!(tree.check(&[]).related(RULE), ["apps/source.yaml:1"]);
    assert_eq!(tree.write("setup.sh", "kubectl apply -f apps/source.yaml").found(RULE), NONE);
}

#[test]
fn nothing_waits_in_a_folder_that_flux_does_not_apply() {
    let waiting = release("wiki", "").replace("values: {}", "dependsOn: [{name: store}]");
    let tree = tree(&format!("{FLUX}-- apps/all.yaml --\n{}\n-- parked/all.yaml --\n{waiting}", repository("charts")));
    assert_eq!(tree.found("unknown-dependency"), NONE);
    assert_eq!(tree.write("apps/wiki.yaml", waiting).found("unknown-dependency"), ["warning apps/wiki.yaml:1"]);
}

#[test]
fn the_default_project_is_always_there() {
    let found = |project| {
        let application =
            object("argoproj.io/v1alpha1", "Application", "team/api", &format!("spec: {{project: {project}}}"));
        manifests(&[application, object("argoproj.io/v1alpha1", "AppProject", "argocd/finance", "spec: {}")])
            .found("project-not-found")
    };
    assert_eq!(found("default"), NONE);
    assert_eq!(found("finance"), NONE);
    assert_eq!(found("ledger"), FIRST);
}
