use super::{FIRST, manifests, object, release};
use crate::tree::NONE;

const RULE: &str = "selector-matches-nothing";

fn deployment(name: &str, labels: &str) -> String {
    object("apps/v1", "Deployment", name, &format!("spec: {{template: {{metadata: {{labels: {{{labels}}}}}}}}}"))
}

fn budget(name: &str, labels: &str) -> String {
    object("policy/v1", "PodDisruptionBudget", name, &format!("spec: {{selector: {{matchLabels: {{{labels}}}}}}}"))
}

#[test]
fn a_misspelt_key_or_value_is_found_and_repaired() {
    for labels in ["app: ledgre, tier: web", "app: ledger, tiers: web"] {
        let tree = manifests(&[budget("keep", labels), deployment("ledger", "app: ledger, tier: web")]);
        assert_eq!(tree.found(RULE), FIRST, "{labels}");
        tree.run(&["check", "--fix", "--unsafe-fixes", "--select", RULE]);
        assert!(tree.read("all.yaml").contains("matchLabels: {app: ledger, tier: web}"), "{labels}");
    }
}

#[test]
fn pods_that_are_made_elsewhere_are_no_slip() {
    for labels in ["app: billing", "app: ledger-2", "app: ledgre, tier: jobs", "app: ledger"] {
        let tree = manifests(&[budget("keep", labels), deployment("ledger", "app: ledger, tier: web")]);
        assert_eq!(tree.found(RULE), NONE, "{labels}");
    }
}

#[test]
fn a_budget_is_for_the_deployment_of_its_name_unless_a_chart_may_have_the_pods() {
    let objects = [budget("ledger", "name: books"), deployment("ledger", "app: ledger"), release("wiki", "")];
    assert_eq!(manifests(&objects[..2]).found(RULE), FIRST);
    assert_eq!(manifests(&objects).found(RULE), NONE);
}

#[test]
fn a_monitor_looks_in_the_namespace_that_it_names() {
    let service =
        object("v1", "Service", "ledger", "spec: {}").replace("name: ledger", "name: ledger, labels: {app: ledger}");
    let found = |namespaces| {
        let spec = format!("spec: {{selector: {{matchLabels: {{app: ledgr}}}}, namespaceSelector: {{{namespaces}}}}}");
        manifests(&[object("monitoring.coreos.com/v1", "ServiceMonitor", "watch/all", &spec), service.clone()])
            .found(RULE)
    };
    assert_eq!(found("matchNames: [shop]"), FIRST);
    assert_eq!(found("matchNames: [other]"), NONE);
}

#[test]
fn a_typo_in_a_service_is_found_beside_an_unread_chart() {
    let service = object("v1", "Service", "books", "spec: {selector: {app: ledgr}}");
    let tree = manifests(&[service, deployment("ledger", "app: ledger"), release("wiki", "")]);
    assert_eq!(tree.found("service-without-pods"), FIRST);
}
