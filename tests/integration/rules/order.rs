//! Namespaces and CRDs under `kubectl apply -f`.

use crate::samples::{account, namespace};
use crate::tree::{NONE, tree};

const RULE: &str = "namespace-before-use";

#[test]
fn a_namespace_later_in_the_file_is_an_error_and_earlier_is_quiet() {
    let report = tree(&format!("-- a.yaml --\n{}---\n{}", account("shop"), namespace("shop"))).check(&[]);
    assert_eq!(report.of(RULE), ["error a.yaml:3"]);
    assert_eq!(report.related(RULE), ["a.yaml:7"]);
    assert_eq!(tree(&format!("-- a.yaml --\n{}---\n{}", namespace("shop"), account("shop"))).found(RULE), NONE);
}

#[test]
fn a_later_file_is_a_warning_whose_help_names_a_file_name_that_sorts_first() {
    let report = tree(&format!("-- 00-a.yaml --\n{}-- ns.yaml --\n{}", account("shop"), namespace("shop"))).check(&[]);
    assert_eq!(report.of(RULE), ["warning 00-a.yaml:3"]);
    assert!(report.only(RULE)["help"].as_str().unwrap().contains("000-ns.yaml"));
}

#[test]
fn files_are_ordered_by_bytes() {
    let found = |user, maker| {
        tree(&format!("-- {user} --\n{}-- {maker} --\n{}", account("shop"), namespace("shop"))).found(RULE).len()
    };
    assert_eq!(found("app.yaml", "Namespace.yaml"), 0);
    assert_eq!(found("10-app.yaml", "2-namespace.yaml"), 1);
}

#[test]
fn the_items_of_a_list_keep_their_order() {
    let list = "-- a.yaml --
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: api, namespace: shop}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}";
    assert_eq!(tree(list).found(RULE), ["error a.yaml:4"]);
}

#[test]
fn a_namespace_that_may_exist_already_is_never_late() {
    let late = format!("-- app/a.yaml --\n{}---\n{}", account("shop"), namespace("shop"));
    assert_eq!(tree(&format!("{late}-- setup/ns.yaml --\n{}", namespace("shop"))).found(RULE), NONE);
    assert_eq!(tree(&format!("{late}-- .ekslint.yaml --\nexisting-namespaces: [\"sh*\"]")).found(RULE), NONE);
    assert_eq!(tree(&format!("{late}-- app/0.yaml --\n{}", namespace("\"${TEAM}\""))).found(RULE), NONE);
    assert_eq!(tree(&late.replace("shop", "kube-system")).found(RULE), NONE);
}

#[test]
fn a_cluster_scoped_object_needs_no_namespace() {
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: a, namespace: shop}";
    assert_eq!(tree(&format!("-- a.yaml --\n{role}\n---\n{}", namespace("shop"))).found(RULE), NONE);
}

#[test]
fn an_undeclared_namespace_is_an_error_only_where_the_list_is_complete() {
    let tree = tree(&format!("-- a.yaml --\n{}", account("monitorng")));
    assert_eq!(tree.found("namespace-undeclared"), ["info a.yaml:3"]);
    let report = tree.check(&["--existing-namespace", "monitoring"]);
    assert_eq!(report.of("namespace-undeclared"), ["error a.yaml:3"]);
    assert!(report.only("namespace-undeclared")["help"].as_str().unwrap().contains("did you mean `monitoring`"));
    tree.write("secret.yaml", "$ANSIBLE_VAULT;1.1;AES256\n3061\n");
    assert_eq!(tree.check(&["--existing-namespace", "monitoring"]).of("namespace-undeclared"), ["info a.yaml:3"]);
}

#[test]
fn kubectl_cannot_apply_a_resource_together_with_its_crd() {
    let crd = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets}}";
    let widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}";
    assert_eq!(tree(&format!("-- a.yaml --\n{crd}\n---\n{widget}")).found("resource-before-crd"), ["warning a.yaml:7"]);
    assert_eq!(tree(&format!("-- crds/a.yaml --\n{crd}\n-- a.yaml --\n{widget}")).found("resource-before-crd"), NONE);
}
