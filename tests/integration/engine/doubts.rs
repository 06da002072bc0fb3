//! How far the doubt about something unread reaches.

use super::coverage::release;
use crate::samples::{account, cluster_config};
use crate::tree::{NONE, Tree, tree};

const SERVICE: &str = "apiVersion: v1
kind: Service
metadata: {name: api, namespace: default}
spec: {selector: {app: api}, ports: [{port: 80}]}
";

fn pods(label: &str, name: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: default, labels: {{app: {label}}}}}
spec: {{containers: [{{name: a, image: a}}]}}\n"
    )
}

fn beside(chart: &str, own: &str) -> Tree {
    let tree = tree("-- .ekslint.yaml --\nexisting-namespaces: [argocd, tools]");
    tree.write("chart.yaml", chart).write("own.yaml", own);
    tree
}

#[test]
fn an_unread_chart_may_make_pods_only_where_its_release_points() {
    let own = format!("{SERVICE}---\n{}", pods("web", "api"));
    let found = |chart: String| beside(&chart, &own).found("service-without-pods");
    assert_eq!(found(release("other", "tools", "")), ["warning own.yaml:4"]);
    assert_eq!(found(release("other", "default", "")), NONE);
    assert_eq!(found(release("other", "tools", "namespaceOverride: default")), NONE);
}

#[test]
fn an_unread_chart_may_make_only_the_namespaces_that_its_release_names() {
    let found = |values| beside(&release("other", "tools", values), &account("shop")).found("namespace-undeclared");
    assert_eq!(found(""), ["error own.yaml:3"]);
    assert_eq!(found("namespaces: [{name: shop}]"), ["info own.yaml:3"]);
    assert_eq!(found("extraObjects: [{kind: Namespace, metadata: {name: shop}}]"), ["info own.yaml:3"]);
}

#[test]
fn pods_of_a_known_cluster_count_for_manifests_of_none() {
    let tree = tree("");
    tree.write("one/cluster.yaml", cluster_config("one", "eu-west-2"));
    tree.write("two/cluster.yaml", cluster_config("two", "eu-west-2"));
    tree.write("shared/service.yaml", format!("{SERVICE}---\n{}", pods("apii", "near")));
    assert_eq!(tree.found("service-without-pods"), ["warning shared/service.yaml:4"]);
    tree.write("one/pods.yaml", pods("api", "api"));
    assert_eq!(tree.found("service-without-pods"), NONE);
}

#[test]
fn a_missing_namespace_is_one_finding_that_names_its_cluster() {
    let tree = tree("");
    tree.write("cluster.yaml", cluster_config("prod", "eu-west-2"));
    tree.write("a/a.yaml", account("shop"))
        .write("b/b.yaml", account("shop"))
        .write("b/c.yaml", account("flux-system"));
    tree.write(
        "b/source.yaml",
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: a, namespace: flux-system}
spec: {url: 'https://charts.example.com'}\n",
    );
    let report = tree.check(&[]);
    assert!(report.only("namespace-undeclared")["message"].as_str().unwrap().contains("`shop` for cluster `prod`"));
    assert_eq!(report.related("namespace-undeclared"), ["b/b.yaml:3"]);
}
