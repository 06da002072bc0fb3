use super::{FIRST, manifests, object, pod_with, release, service};
use crate::tree::{NONE, tree};

const RULE: &str = "address-not-found";

fn calling(address: &str, pod: &str) -> String {
    pod_with("api", &format!("env: [{{name: TO, value: \"{address}\"}}]"), pod)
}

#[test]
fn an_address_must_say_the_namespace_of_its_service() {
    let found = |address| manifests(&[calling(address, ""), service("pricing/rates")]).found(RULE);
    for wrong in [
        "http://rates",
        "rates:8080",
        "amqp://me:pw@rates/x",
        "rates.shop:80",
        "rates.prcing.svc",
        "http://ratse.pricing",
    ] {
        assert_eq!(found(wrong), FIRST, "{wrong}");
    }
    let right = ["http://rates.pricing", "rates.pricing.svc.cluster.local:80", "rates-0.rates.pricing.svc"];
    let no_address = ["rates", "s3://rates/a", "rates:1", "http://rates.com", "http://${PREFIX}rates", "http://other"];
    for quiet in right.into_iter().chain(no_address) {
        assert_eq!(found(quiet), NONE, "{quiet}");
    }
}

#[test]
fn the_repair_adds_the_namespace() {
    let tree = manifests(&[calling("http://rates:80/rates", ""), service("pricing/rates")]);
    tree.run(&["check", "--fix", "--unsafe-fixes"]);
    assert!(tree.read("all.yaml").contains("\"http://rates.pricing:80/rates\""));
}

#[test]
fn a_pod_that_looks_names_up_in_another_way_is_left_alone() {
    for pod in
        ["dnsConfig: {searches: [pricing.svc.cluster.local]}", "hostNetwork: true", "hostAliases: [{ip: 10.0.0.1}]"]
    {
        assert_eq!(manifests(&[calling("http://rates", pod), service("pricing/rates")]).found(RULE), NONE, "{pod}");
    }
}

#[test]
fn a_short_name_in_a_config_map_counts_only_for_the_pods_that_read_it() {
    let map = object("v1", "ConfigMap", "settings", "data: {TO: \"http://rates\"}");
    let reader = pod_with("api", "envFrom: [{configMapRef: {name: settings}}]", "");
    assert_eq!(manifests(&[map.clone(), service("pricing/rates"), reader]).found(RULE), FIRST);
    assert_eq!(manifests(&[map, service("pricing/rates")]).found(RULE), NONE);
}

#[test]
fn a_full_name_is_placed_on_its_line_of_a_generated_file() {
    let tree = tree(&format!(
        "-- kustomization.yaml --\nresources: [all.yaml]\nconfigMapGenerator: [{{name: tunnel, files: [tunnel.yaml]}}]\n\
         -- tunnel.yaml --\n# was: gate.old.svc\nrules:\n  - to: https://gate-controller.ingress.svc.cluster.local:443\n-- all.yaml --\n{}",
        release("network/gate", "")
    ));
    assert_eq!(tree.found(RULE), ["warning tunnel.yaml:3"]);
    assert_eq!(tree.edit("tunnel.yaml", ".ingress.", ".network.").found(RULE), NONE);
}

#[test]
fn a_pod_of_a_stateful_set_needs_its_service() {
    let set = object("apps/v1", "StatefulSet", "store", "spec: {serviceName: stores}");
    let found = |address| manifests(&[calling(address, ""), set.clone(), service("stores")]).found(RULE);
    assert_eq!(found("mongodb://store-0/orders"), FIRST);
    assert_eq!(found("mongodb://store-0.stores/orders"), NONE);
}
