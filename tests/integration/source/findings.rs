//! Where a finding in a remote chart stands, and which are worth making.

use super::*;
use crate::tree::NONE;

/// A release with no slip of its own, of a chart with these files, and somebody who has fetched it.
fn fetched(files: &[(&str, &str)]) -> (Tree, User) {
    let server = Server::start();
    offer(&server, &[("1.0.0", &web_with("1.0.0", files))]);
    let tree = release(&server.url, "1.0.0");
    tree.edit("web.yaml", "many", "2");
    let user = User::new();
    user.fetch(&tree);
    (tree, user)
}

#[test]
fn a_fault_of_the_chart_that_fails_the_deploy_stands_on_the_release() {
    let other = BAD_SERVICE.replace("db", "queue");
    let (tree, user) = fetched(&[("templates/db.yaml", BAD_SERVICE), ("templates/queue.yaml", &other)]);
    let report = user.check(&tree, &[]);
    assert_eq!(faults(&report), [format!("error {HEAD}"), format!("error {HEAD}")]);
    assert!(message(&report).contains("templates/db.yaml, line 5 of chart web 1.0.0"), "{}", message(&report));
    assert!(!report.0.to_string().contains("web.yaml!"), "{:#}", report.0);
    assert_eq!(faults(&user.check(&tree, &["web.yaml"])), faults(&report));

    let rule = report.findings()[0]["rule"].as_str().unwrap();
    tree.edit("web.yaml", "chart: web", &format!("chart: web # ekslint: ignore[{rule}] mended upstream"));
    assert_eq!(user.faults(&tree), NONE);
}

#[test]
fn a_blemish_that_the_user_cannot_change_is_not_reported() {
    let loose = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\ncolour: blue\n";
    let (tree, user) = fetched(&[("templates/db.yaml", loose)]);
    assert_eq!(user.faults(&tree), NONE);
    assert_eq!(user.faults(tree.write("own/db.yaml", loose.replace("db", "own"))), ["warning own/db.yaml:4"]);
}

#[test]
fn the_charts_definitions_check_the_trees_resources() {
    let definition = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pages.web.example.com}
spec:
  group: web.example.com
  scope: Namespaced
  names: {kind: Page, plural: pages}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {weight: {type: integer}}}
";
    let (tree, user) = fetched(&[("crds/page.yaml", definition)]);
    let page = "apiVersion: web.example.com/v1\nkind: Page\nmetadata: {name: home, namespace: default}\nspec:\n  weight: heavy\n";
    tree.write("pages/home.yaml", page);
    assert_eq!(user.faults(&tree), ["error pages/home.yaml:5"]);
    assert_eq!(faults(&user.check(&tree, &["pages/home.yaml"])), ["error pages/home.yaml:5"]);
    assert!(message(&user.check(&tree, &[])).ends_with("(judged with chart web 1.0.0)"));
    assert_eq!(User::new().faults(&tree), NONE);
}

#[test]
fn a_fingerprint_is_the_same_wherever_the_chart_is_kept() {
    let archive = web_with("1.0.0", &[("templates/db.yaml", BAD_SERVICE)]);
    let server = Server::start();
    offer(&server, &[("1.0.0", &archive)]);
    let tree = release(&server.url, "1.0.0");
    let fingerprints =
        |report: Report| report.findings().iter().map(|one| one["fingerprint"].clone()).collect::<Vec<_>>();
    let first = fingerprints(User::new().check(&tree, &["--fetch"]));
    assert_eq!(first.len(), 2);
    assert_eq!(fingerprints(User::new().check(&tree, &["--fetch"])), first);
    tree.write("vendor/web-1.0.0.tgz", archive);
    assert_eq!(fingerprints(User::new().check(&tree, &["--source", &format!("{}=vendor", server.url)])), first);
}

#[test]
fn a_finding_from_the_table_keeps_its_fingerprint_when_the_chart_is_at_hand() {
    let templates = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: external-secrets-webhook}
spec:
  selector: {matchLabels: {app: webhook}}
  template:
    metadata: {labels: {app: webhook}}
    spec:
      containers:
        - name: webhook
          image: webhook
          ports:
            - name: webhook
              containerPort: {{ .Values.webhook.port }}
---
apiVersion: v1
kind: Service
metadata: {name: external-secrets-webhook}
spec:
  selector: {app: webhook}
  ports: [{port: 443, targetPort: webhook}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: externalsecret-validate}
webhooks:
  - name: validate.external-secrets.io
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: external-secrets-webhook, namespace: default}
";
    let tree = release("https://charts.example.com", "0.10.0");
    tree.edit("web.yaml", "chart: web", "chart: external-secrets").edit(
        "web.yaml",
        "  values:\n    replicas: many\n",
        "",
    );
    tree.write(".ekslint.yaml", "fargate: [{namespace: default}]\n");
    let before = tree.check(&[]).only("webhook-port-clash").clone();

    tree.write("vendor/external-secrets/Chart.yaml", chart_file("external-secrets", "0.10.0"));
    tree.write("vendor/external-secrets/values.yaml", "webhook:\n  port: 10250\n");
    tree.write("vendor/external-secrets/templates/webhook.yaml", templates);
    let report = tree.check(&["--source", "https://charts.example.com=vendor"]);
    let after = report.only("webhook-port-clash");
    assert!(after["message"].as_str().unwrap().contains("chart external-secrets 0.10.0"), "{after:#}");
    assert_eq!(after["fingerprint"], before["fingerprint"]);
}

#[test]
fn a_repair_never_touches_a_chart_that_is_kept_in_the_tree() {
    let tree = release("https://charts.example.com", "1.0.0");
    let misspelt = DEPLOYMENT.replace("containers:", "contaners:");
    tree.write(".ekslint.yaml", "sources: {https://charts.example.com: vendor}\n").edit("web.yaml", "many", "2");
    tree.write("vendor/web/Chart.yaml", chart_file("web", "1.0.0")).write("vendor/web/templates/web.yaml", &misspelt);
    let run = tree.run(&["check", "--fix", "--unsafe-fixes", "--format", "concise"]);
    assert!(run.status == 1 && run.stdout.starts_with(HEAD), "{}{}", run.stdout, run.stderr);
    assert_eq!(tree.read("vendor/web/templates/web.yaml"), misspelt);
}
