use super::{FIRST, manifests, object, pod_with, release, secret};
use crate::tree::NONE;

const RULE: &str = "key-not-found";

fn taking(key: &str) -> String {
    pod_with("api", &format!("env: [{{name: A, valueFrom: {{secretKeyRef: {{name: db, key: {key}}}}}}}]"), "")
}

fn external(spec: &str) -> String {
    object("external-secrets.io/v1", "ExternalSecret", "db", &format!("spec: {{{spec}}}"))
}

#[test]
fn each_maker_has_its_keys() {
    let fetched = "data: [{secretKey: token, remoteRef: {key: a}}]";
    let sealed = "spec: {encryptedData: {token: x}, template: {metadata: {annotations: {sealedsecrets.bitnami.com/managed: a}}}}";
    let makers = [
        (secret("db"), "token"),
        (object("bitnami.com/v1alpha1", "SealedSecret", "db", sealed), "token"),
        (object("cert-manager.io/v1", "Certificate", "web", "spec: {secretName: db}"), "tls.key"),
        (external(fetched), "token"),
        (external(&format!("{fetched}, target: {{template: {{mergePolicy: Merge, data: {{url: x}}}}}}")), "token"),
        (external("dataFrom: [{extract: {key: a}}], target: {template: {data: {url: x}}}"), "url"),
    ];
    for (maker, key) in makers {
        assert_eq!(manifests(&[taking(key), maker.clone()]).found(RULE), NONE, "{maker}");
        assert_eq!(manifests(&[taking("password"), maker.clone()]).found(RULE), FIRST, "{maker}");
    }
    let replaced = external(&format!("{fetched}, target: {{template: {{data: {{url: x}}}}}}"));
    assert_eq!(manifests(&[taking("token"), replaced]).found(RULE), FIRST);
}

#[test]
fn keys_that_are_not_all_known_lack_nothing() {
    let makers = [
        external("dataFrom: [{extract: {key: a}}], data: [{secretKey: token}]"),
        external("data: [{secretKey: token}], target: {creationPolicy: Merge}"),
        external("data: [{secretKey: \"${KEY}\"}]"),
        object("v1", "Secret", "db", "type: Opaque"),
        secret("db")
            .replace("name: db", "name: db, annotations: {secret-generator.v1.mittwald.de/autogenerate: password}"),
        secret("other/db"),
    ];
    for maker in makers {
        assert_eq!(manifests(&[taking("password"), maker.clone()]).found(RULE), NONE, "{maker}");
    }
}

#[test]
fn a_near_key_is_repaired_and_no_value_is_shown() {
    let tree = manifests(&[taking("tokne"), secret("db").replace("token: x", "token: hunter2hunter2")]);
    assert!(!tree.run(&["check"]).stdout.contains("hunter2"));
    tree.run(&["check", "--fix", "--unsafe-fixes"]);
    assert!(tree.read("all.yaml").contains("key: token}"));
}

#[test]
fn flux_takes_values_yaml_by_default() {
    let release = |more: &str| {
        release("wiki", "").replace("values: {}", &format!("valuesFrom: [{{kind: Secret, name: db{more}}}]"))
    };
    assert_eq!(manifests(&[release(""), secret("db")]).found(RULE), FIRST);
    assert_eq!(manifests(&[release(", valuesKey: token"), secret("db")]).found(RULE), NONE);
    assert_eq!(manifests(&[release(", optional: true"), secret("db")]).found(RULE), NONE);
}

#[test]
fn a_generator_whose_file_is_not_there_may_have_any_key() {
    let tree = manifests(&[taking("password")]);
    tree.write(
        "kustomization.yaml",
        "namespace: shop\nresources: [all.yaml]\nsecretGenerator: [{name: db, literals: [a=b], envs: [db.env]}]",
    );
    assert_eq!(tree.write(".gitignore", "*.env").found(RULE), NONE);
    assert_eq!(tree.write("db.env", "user=api").found(RULE), FIRST);
    assert_eq!(tree.write("db.env", "password=x").found(RULE), NONE);
}
