//! The chain from a caller through a Service to the kubelet's port.

use crate::tree::{NONE, Tree, tree};

const RULE: &str = "webhook-port-clash";

fn on_fargate() -> Tree {
    tree(
        "-- .ekslint.yaml --
fargate: [{namespace: \"pol*\"}]
-- a.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: policy, namespace: policy}
spec:
  selector: {matchLabels: {app: policy}}
  template:
    metadata: {labels: {app: policy}}
    spec:
      containers:
        - {name: a, image: a, ports: [{name: https, containerPort: 10250}, {name: metrics, containerPort: 8080}]}
-- b.yaml --
apiVersion: v1
kind: Service
metadata: {name: policy, namespace: policy}
spec: {selector: {app: policy}, ports: [{port: 443, targetPort: https}]}
-- c.yaml --
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: policy}
webhooks:
  - {name: a.example.com, clientConfig: {service: {name: policy, namespace: policy}}}",
    )
}

#[test]
fn the_finding_shows_every_link() {
    let report = on_fargate().check(&[]);
    assert_eq!(report.of(RULE), ["error a.yaml:10"]);
    assert_eq!(report.related(RULE), [".ekslint.yaml:1", "b.yaml:4", "c.yaml:5"]);
}

#[test]
fn a_broken_link_is_quiet() {
    for (file, old, new) in [
        ("b.yaml", "targetPort: https", "targetPort: metrics"),
        ("b.yaml", "app: policy", "app: other"),
        ("b.yaml", "port: 443", "port: 8443"),
        ("c.yaml", "service: {name: policy", "service: {name: other"),
        ("a.yaml", "10250", "\"${PORT}\""),
        ("a.yaml", "metadata: {labels", "metadata: {annotations: {eks.amazonaws.com/compute-type: ec2}, labels"),
        (".ekslint.yaml", "pol*", "other"),
        (".ekslint.yaml", "\"}", "\", labels: {compute: fargate}}"),
    ] {
        assert_eq!(on_fargate().edit(file, old, new).found(RULE), NONE, "{new}");
    }
}

#[test]
fn the_host_network_clashes_without_fargate() {
    let tree = on_fargate();
    tree.write(".ekslint.yaml", "").edit("a.yaml", "      containers:", "      hostNetwork: true\n      containers:");
    assert_eq!(tree.found(RULE), ["error a.yaml:11"]);
}

#[test]
fn a_webhook_that_may_fail_is_a_warning_unless_another_may_not() {
    let tree = on_fargate();
    assert_eq!(
        tree.edit("c.yaml", "clientConfig", "failurePolicy: Ignore, clientConfig").found(RULE),
        ["warning a.yaml:10"]
    );
    tree.write(
        "d.yaml",
        "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: v1.example.com}\nspec: {service: {name: policy, namespace: policy}}",
    );
    assert_eq!(tree.found(RULE), ["error a.yaml:10"]);
}
