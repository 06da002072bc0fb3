//! Objects against built-in schemas, removed APIs, and CRDs.

use std::fs;
use std::path::Path;

use crate::tree::{NONE, Report, Tree, tree};

const RULES: &str = "unknown-field,wrong-type,missing-field,invalid-value,conflicting-fields,duplicate-entry,\
    selector-mismatch,undeclared-volume,crd-rule-failed,removed-api,deprecated-api,unknown-api,silent-conversion,syntax";

/// The manifests that tools/apiserver shows a real API server to take.
fn sound() -> Tree {
    let tree = tree("-- .ekslint.yaml --\nroot: true\nkubernetes-version: \"1.34\"\nschemas: [crds]");
    for folder in ["crds", "valid"] {
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/apiserver").join(folder)).unwrap()
        {
            let file = file.unwrap();
            tree.write(&format!("{folder}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
    tree
}

fn check(tree: &Tree, args: &[&str]) -> Report {
    tree.check(&[&["--select", RULES], args].concat())
}

/// Each finding as `SEVERITY RULE`.
fn verdicts(tree: &Tree, args: &[&str]) -> Vec<String> {
    let text = |finding: &serde_json::Value, key| finding[key].as_str().unwrap().to_owned();
    check(tree, args).findings().iter().map(|own| format!("{} {}", text(own, "severity"), text(own, "rule"))).collect()
}

/// Each row is an old text of the file, a new one, and the one finding that follows, if any.
#[track_caller]
fn edits(tree: &Tree, file: &str, rows: &[(&str, &str, &str)]) {
    let before = tree.read(file);
    for (old, new, expected) in rows {
        assert_eq!(verdicts(tree.edit(file, old, new), &[file]).join(", "), *expected, "{old} to {new}");
        tree.write(file, &before);
    }
}

#[test]
fn sound_manifests_of_every_kind_pass_with_nothing_unchecked() {
    let report = check(&sound(), &[]);
    assert_eq!(report.findings(), [] as [serde_json::Value; 0]);
    assert_eq!(report.unchecked(), NONE);
}

#[test]
fn a_definition_that_keeps_unknown_fields_needs_no_type() {
    let root = "openAPIV3Schema:\n          type: object";
    let keeping = "openAPIV3Schema:\n          x-kubernetes-preserve-unknown-fields: true";
    edits(&sound(), "valid/extensions.yaml", &[(root, "openAPIV3Schema:", "error missing-field"), (root, keeping, "")]);
}

#[test]
fn workloads_are_judged_as_the_api_server_judges_them() {
    edits(
        &sound(),
        "valid/workloads.yaml",
        &[
            ("value: info", "value: no", "error wrong-type"),
            ("value: info", "value: \"no\"", ""),
            ("replicas: 3", "replicas: \"3\"", "error wrong-type"),
            ("replicas: 3", "replicas: ${REPLICAS}", ""),
            ("imagePullPolicy: IfNotPresent", "imagePullSecrets: []", "error unknown-field"),
            ("imagePullPolicy: IfNotPresent", "imagePullPolicy: \"\"", ""),
            ("image: example.com/shop/web:2.1", "image: \"\"", "error missing-field"),
            ("{name: metrics, containerPort", "{name: prometheus-metrics, containerPort", "error invalid-value"),
            ("{name: metrics, containerPort", "{name: http, containerPort", "error duplicate-entry"),
            ("name: migrate", "name: web", "error duplicate-entry"),
            ("cpu: 250m", "cpu: 1001m", "error conflicting-fields"),
            ("cpu: 250m", "cpu: 1000m", ""),
            ("memory: 128Mi", "memory: 128MB", "error invalid-value"),
            ("type: RollingUpdate", "type: Recreate", "error conflicting-fields"),
            ("maxSurge: 25%", "maxSurge: 0", "error conflicting-fields"),
            ("tcpSocket: {port: 8080}", "timeoutSeconds: 1", "error missing-field"),
            ("labels: {app: shop, version: v2}", "labels: {app: web}", "error selector-mismatch"),
            ("labels: {app: shop, version: v2}", "labels: {app: \"${APP}\"}", ""),
            ("- name: scratch", "- name: spare", "error undeclared-volume"),
            ("- name: scratch", "- name: ${VOLUME}", ""),
            ("2-6 * * MON-FRI", "2-6 * * 7", "error invalid-value"),
            ("*/15 2-6 * * MON-FRI", "@every 90m", ""),
            ("name: report,", &format!("name: {},", "r".repeat(53)), "error invalid-value"),
            ("name: report,", &format!("name: {},", "r".repeat(52)), ""),
            ("minAvailable: 50%", "minAvailable: 1\n  maxUnavailable: 0", "error conflicting-fields"),
            ("apiVersion: apps/v1", "apiVersion: v1", "error unknown-api"),
            ("kind: Deployment", "kind: Deploymnet", "error unknown-api"),
            ("kind: Deployment", "Kind: Deployment", "error syntax"),
        ],
    );
}

#[test]
fn services_and_configuration_are_too() {
    let tree = sound();
    edits(
        &tree,
        "valid/network.yaml",
        &[
            ("{name: metrics, port: 9090,", "{port: 9090,", "error missing-field"),
            ("targetPort: 9090", "targetPort: \"9090\"", "error invalid-value"),
            ("targetPort: 9090", "nodePort: 30000", "error conflicting-fields"),
            ("targetPort: 9090", "nodePort: 0", ""),
            ("nodePort: 30443", "nodePort: 443", "warning invalid-value"),
            ("10.9.0.0/16", "11.9.0.0/16", "error conflicting-fields"),
        ],
    );
    edits(
        &tree,
        "valid/configuration.yaml",
        &[
            ("theme: dark", "on: dark", "warning silent-conversion"),
            ("theme: dark", "theme: ~", "warning silent-conversion"),
            ("theme: dark", "9000: dark", ""),
            ("theme: dark", "the/me: dark", "error invalid-value"),
            (", tls.key: ZXhhbXBsZQ==", "", "error missing-field"),
            ("{password: ZXhhbXBsZQ==}", "{password: \"ENC[AES256_GCM,data:x]\"}\nsops: {version: 3.9.0}", ""),
            ("{password: ZXhhbXBsZQ==}", "{password: op://shop/database/password}", ""),
            ("{password: ZXhhbXBsZQ==}", "{password: ref+vault://shop/database}", ""),
        ],
    );
}

#[test]
fn no_report_quotes_a_secret_that_is_not_base64() {
    let tree = sound();
    let run = tree.edit("valid/configuration.yaml", "password: ZXhhbXBsZQ==", "password: hunter-2").run(&["check"]);
    assert!(run.stdout.contains("is not base64") && !run.stdout.contains("hunter-2"), "{}", run.stdout);
}

#[test]
fn a_field_is_an_error_only_where_it_cannot_be_newer() {
    let pod =
        "-- pod.yaml --\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: a}]";
    let at = |field: &str, version: &[&str]| verdicts(&tree(&format!("{pod}\n  {field}: a")), version);
    assert_eq!(at("teleportPolicy", &[]), ["warning unknown-field"]);
    assert_eq!(at("teleportPolicy", &["--kubernetes-version", "1.99"]), ["warning unknown-field"]);
    assert_eq!(at("teleportPolicy", &["--kubernetes-version", "1.33"]), ["error unknown-field"]);
    assert_eq!(at("hostnameOverride", &["--kubernetes-version", "1.33"]), ["error unknown-field"]);
    assert_eq!(at("hostnameOverride", &["--kubernetes-version", "1.34"]), NONE);
    assert_eq!(at("hostnameOverride", &[]), NONE);
}

#[test]
fn the_version_says_what_an_upgrade_breaks() {
    let tree = tree(
        "-- flow.yaml --\napiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\nmetadata: {name: a}
spec: {priorityLevelConfiguration: {name: a}}",
    );
    let at = |version| verdicts(&tree, &["--kubernetes-version", version]);
    assert_eq!(
        [at("1.25"), at("1.31"), at("1.32")],
        [["error unknown-api"], ["warning deprecated-api"], ["error removed-api"]]
    );
    assert_eq!(verdicts(&tree, &[]), ["warning removed-api"]);
    tree.run(&["check", "--fix", "--kubernetes-version", "1.32"]);
    assert!(tree.read("flow.yaml").starts_with("apiVersion: flowcontrol.apiserver.k8s.io/v1\n"));
}

#[test]
fn a_custom_resource_is_held_to_its_crd() {
    edits(
        &sound(),
        "valid/extensions.yaml",
        &[
            ("keep: 14", "keep: 15", "error invalid-value"),
            ("keep: 14", "keep: 14\n  keep-least: 21", "error crd-rule-failed"),
            ("keep: 14", "keep: 14\n  keep-least: ${LEAST}", ""),
            ("keep: 14", "keep: 14\n  novelty: 1", "error unknown-field"),
            ("size: 10Gi", "size: 1Gi", "error crd-rule-failed"),
            ("timeout: 90m", "timeout: 5h", "error crd-rule-failed"),
            ("{name: always}", "{name: always, duration: 1h}", "error crd-rule-failed"),
            ("{name: always}", "{name: night}", "error duplicate-entry"),
            ("{bucket: backups}", "{bucket: backups, volume: a}", "error crd-rule-failed"),
            ("2026-01-02T03:04:05Z", "yesterday", "error invalid-value"),
            ("example.com/v1\nkind: Backup", "example.com/v2\nkind: Backup", "error unknown-api"),
        ],
    );
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_unchecked() {
    let nested = format!("{}true{}", "[1,2,3,4,5,6,7,8].all(a, ".repeat(12), ")".repeat(12));
    let [long, longer] = [1400, 50_000].map(|terms| vec!["1"; terms].join(" + ") + " > 0");
    for rule in [
        "self.frobnicate()",
        "self.spec.absent == 1",
        "1 +",
        &nested,
        &long,
        &longer,
        &"(".repeat(1400),
        &"[".repeat(1400),
    ] {
        let tree = sound();
        let report =
            check(tree.edit("crds/backup.yaml", "size(self.metadata.name) <= 40", &format!("\"{rule}\"")), &["valid"]);
        assert_eq!((report.findings().len(), report.unchecked().len()), (0, 1), "{:#}", report.0);
    }
}

#[test]
fn one_file_gets_the_same_answer_wherever_the_crd_is() {
    for settings in ["root: true", "root: true\nschemas: [crds]", "root: true\nschemas: [crds]\nexclude: [\"crds/**\"]"]
    {
        let tree = sound();
        tree.write(".ekslint.yaml", settings).edit("valid/extensions.yaml", "size: 10Gi", "size: 1Mi");
        let whole = check(&tree, &[]);
        assert!(whole.only("crd-rule-failed")["message"].as_str().unwrap().ends_with("not above 1Gi: 1Mi"));
        for file in ["valid/extensions.yaml", "crds/backup.yaml"] {
            assert_eq!(check(&tree, &[file]).findings(), whole.findings(), "{file} under {settings}");
        }
    }
}

#[test]
fn a_kind_with_no_schema_is_unchecked_and_a_missing_path_is_refused() {
    let tree = tree("-- a.yaml --\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}");
    assert_eq!(check(&tree, &[]).unchecked(), ["a.yaml:2 no schema for Widget of example.com/v1"]);
    let run = tree.write(".ekslint.yaml", "schemas: [crds]").run(&["check"]);
    assert_eq!(run.status, 2, "{}", run.stderr);
}

#[test]
fn widespread_custom_resources_need_no_crd() {
    let tree = tree(
        "-- a.yaml --
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{id: subnet-0a}]
  securityGroupSelectorTerms: [{id: sg-0a}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 1m, budgets: [{nodes: 10%}]}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts}
spec: {url: \"https://charts.example.com\", interval: 1h}",
    );
    edits(
        &tree,
        "a.yaml",
        &[
            ("role: nodes", "role: nodes\n  amiFamily: AL2023", ""),
            ("role: nodes", "role: nodes\n  amiFamily: AL2", "error invalid-value"),
            ("role: nodes", "role: nodes\n  instanceProfile: nodes", "error conflicting-fields"),
            ("role: nodes", "role: nodes\n  teleportPolicy: a", "warning unknown-field"),
            ("  role: nodes\n", "", "error missing-field"),
            ("{alias: al2023@latest}", "{id: ami-0a}", "error missing-field"),
            ("{alias: al2023@latest}", "{alias: al2023@latest}, {id: ami-0a}", "error conflicting-fields"),
            ("group: karpenter.k8s.aws,", "group: karpenter.k8s.aws/v1,", "error invalid-value"),
            (", consolidateAfter: 1m", "", "error missing-field"),
            ("WhenEmpty", "WhenUnderutilized", "error conflicting-fields"),
            ("al2023@latest", "windows2022@v1", "error invalid-value"),
            ("{nodes: 10%}", "{nodes: 10%, duration: 1h}", "error missing-field"),
            ("interval: 1h", "interval: 1d", "error invalid-value"),
            ("interval: 1h", "intreval: 1h", "error unknown-field"),
        ],
    );
}
