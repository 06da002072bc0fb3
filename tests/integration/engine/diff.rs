//! `ekslint diff`, and what `check --base` says of objects.

use serde_json::{Value, json};

use super::coverage::release;
use crate::samples::{cluster_config, namespace};
use crate::tree::{NONE, Tree, tree};

const API: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
        - name: api
          image: api:1
          env:
            - {name: MODE, value: plain}
            - {name: DB_PASSWORD, value: hunter2-old}
";

/// Two clusters over one base, committed.
fn fleet() -> Tree {
    let tree = tree("-- base/kustomization.yaml --\nresources: [namespace.yaml, api.yaml]");
    tree.write("base/api.yaml", API).write("base/namespace.yaml", namespace("shop"));
    for name in ["east", "west"] {
        let groups = "  version: '1.33'\nmanagedNodeGroups:\n  - {name: main, instanceType: m5.large}\n";
        tree.write(&format!("{name}/cluster.yaml"), cluster_config(name, "eu-west-2") + groups);
        tree.write(&format!("{name}/apps/kustomization.yaml"), "resources: [../../base]\n");
    }
    tree.commit();
    tree
}

#[track_caller]
fn diff(tree: &Tree) -> Value {
    let run = tree.run(&["diff", "--base", "HEAD", "--format", "json"]);
    assert!(run.status < 2, "{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

/// Each as `CLUSTER CHANGE OBJECT`, with `!` if it is dangerous.
#[track_caller]
fn changes(tree: &Tree) -> Vec<String> {
    let mut all = Vec::new();
    for cluster in diff(tree)["clusters"].as_array().unwrap() {
        for object in cluster["objects"].as_array().unwrap() {
            let words =
                [&cluster["name"], &object["change"], &object["object"]].map(|word| word.as_str().unwrap_or("-"));
            all.push(words.join(" ") + if object["danger"].is_string() { " !" } else { "" });
        }
    }
    all
}

#[test]
fn a_field_is_told_by_the_line_that_sets_it_and_other_clusters_are_left_out() {
    let tree = fleet();
    tree.write("east/apps/kustomization.yaml", "resources: [../../base]\nreplicas:\n  - {name: api, count: 3}\n");
    let field =
        json!({"path": "spec.replicas", "before": 2, "after": 3, "file": "east/apps/kustomization.yaml", "line": 3});
    assert_eq!(changes(&tree), ["east changed Deployment/shop/api"]);
    assert_eq!(diff(&tree)["clusters"][0]["objects"][0]["fields"], json!([field]));
}

#[test]
fn comments_order_and_moved_files_are_no_change() {
    let tree = fleet();
    let [mode, password] = ["{name: MODE, value: plain}", "{name: DB_PASSWORD, value: hunter2-old}"];
    let reordered = API.replace(mode, "@").replace(password, mode).replace('@', password);
    tree.git(&["rm", "-q", "base/api.yaml"]).write("base/moved.yaml", format!("# The shop.\n{reordered}"));
    tree.write("base/kustomization.yaml", "resources: [moved.yaml, namespace.yaml]\n");
    assert_eq!(diff(&tree), json!({"version": 1, "clusters": [], "findings": [], "unchecked": []}));
}

#[test]
fn the_report_shows_a_shared_change_once_and_no_secret() {
    let tree = fleet();
    tree.edit("base/api.yaml", "api:1", "api:2").edit("base/api.yaml", "hunter2-old", "hunter2-new");
    tree.edit("east/cluster.yaml", "1.33", "1.34").edit("east/cluster.yaml", "m5.large", "m7i.large");
    tree.edit("base/kustomization.yaml", "namespace.yaml, ", "").git(&["rm", "-q", "base/namespace.yaml"]);
    insta::assert_snapshot!(tree.run(&["diff", "--base", "HEAD"]).stdout);
    for format in ["human", "json", "markdown"] {
        let said = tree.run(&["diff", "--base", "HEAD", "--format", format]).stdout;
        assert!(said.contains("DB_PASSWORD") && !said.contains("hunter2"), "{said}");
    }
}

#[test]
fn an_unknown_is_never_said_to_change() {
    let tree = fleet();
    tree.edit("base/api.yaml", "value: plain", "value: '${MODE}'");
    assert_eq!(changes(&tree), NONE);
    assert_eq!(diff(&tree)["unchecked"][0]["line"], 14);
    tree.commit().edit("base/api.yaml", "image: api:1", "image: 'other:${TAG}'");
    assert_eq!(changes(&tree).len(), 2);
}

#[test]
fn a_field_that_no_update_may_change_is_dangerous_and_an_error() {
    let tree = fleet();
    tree.write("east/apps/kustomization.yaml", "resources: [../../base]\ncommonLabels: {team: shop}\n");
    assert!(changes(&tree).contains(&"east changed Deployment/shop/api !".to_owned()));
    assert_eq!(tree.run(&["diff", "--base", "HEAD"]).status, 1);
    assert_eq!(tree.check(&["--base", "HEAD"]).of("update-refused"), ["error east/apps/kustomization.yaml:2"]);

    let forced = "metadata: {annotations: {kustomize.toolkit.fluxcd.io/force: enabled}, name";
    tree.edit("base/api.yaml", "metadata: {name", forced);
    assert_eq!(tree.check(&["--base", "HEAD"]).of("update-refused"), NONE);
}

#[test]
fn a_default_that_is_written_out_and_a_claim_that_grows_may_be_updated() {
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}\n";
    let tree = tree("");
    tree.write("a.yaml", claim).commit();
    let found =
        |old, new| tree.write("a.yaml", claim.replace(old, new)).check(&["--base", "HEAD"]).of("update-refused");
    assert_eq!(found("2Gi", "3Gi"), NONE);
    assert_eq!(found("spec: {", "spec: {volumeMode: Filesystem, storageClassName: gp3, "), NONE);
    assert_eq!(found("2Gi", "1024Mi"), ["error a.yaml:4"]);
    assert_eq!(found("spec: {", "spec: {volumeMode: Block, "), ["error a.yaml:4"]);
}

#[test]
fn only_what_the_change_brings_is_found() {
    let faulty = |name| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {{a: 1}}\n");
    let tree = tree("");
    tree.write("old.yaml", faulty("old")).commit().git(&["mv", "old.yaml", "moved.yaml"]);
    assert_eq!(tree.run(&["diff", "--base", "HEAD"]).status, 0);
    tree.write("new.yaml", faulty("new"));
    assert_eq!(changes(&tree), ["- added ConfigMap/new"]);
    let files: Vec<_> = diff(&tree)["findings"].as_array().unwrap().iter().map(|found| found["file"].clone()).collect();
    assert_eq!(files, ["new.yaml"]);
}

#[test]
fn a_release_that_is_not_rendered_shows_its_version_and_says_so() {
    let tree = tree("");
    tree.write("shop.yaml", release("shop", "default", "size: 1")).commit().edit("shop.yaml", "1.0.0", "1.1.0");
    assert_eq!(changes(&tree), ["- changed Application/argocd/shop"]);
    let object = diff(&tree)["clusters"][0]["objects"][0].take();
    assert_eq!(object["fields"].as_array().unwrap().len(), 1);
    assert!(object["note"].as_str().unwrap().contains("not rendered"));
}

#[test]
fn terraform_gives_facts_node_groups_and_addons() {
    let tree = tree(
        r#"-- main.tf --
resource "aws_eks_cluster" "main" {
  name    = "prod"
  version = "1.33"
}
resource "aws_eks_node_group" "main" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "main"
  instance_types  = ["m5.large"]
}
resource "aws_eks_addon" "dns" {
  cluster_name = aws_eks_cluster.main.name
  addon_name   = "coredns"
}"#,
    );
    tree.commit().edit("main.tf", "1.33", "1.34").edit("main.tf", "m5.large", "m7i.large").edit(
        "main.tf",
        "coredns",
        "kube-proxy",
    );
    assert_eq!(
        changes(&tree),
        ["prod removed Addon/coredns", "prod added Addon/kube-proxy", "prod changed NodeGroup/main !"]
    );
    let facts = json!([{"name": "kubernetes-version", "before": "1.33", "after": "1.34"}]);
    assert_eq!(diff(&tree)["clusters"][0]["facts"], facts);
}

#[test]
fn markdown_keeps_text_as_text_and_fits_a_comment() {
    let map = |at: usize, text: &str| {
        format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: m{at}}}\ndata: {{a: '{text}'}}\n")
    };
    let tree = tree("");
    tree.write("a.yaml", String::from_iter((0..900).map(|at| map(at, "old")))).commit();
    tree.write("a.yaml", String::from_iter((0..900).map(|at| map(at, "```</details><img src=x>"))));
    let said = tree.run(&["diff", "--base", "HEAD", "--format", "markdown"]).stdout;
    assert!(said.len() < 65_536 && said.contains("There is no room here for"));
    let outside: String = said.split("\n````").step_by(2).collect();
    assert!(said.contains("<img") && !outside.contains("<img"), "{outside}");
}

#[test]
fn a_revision_that_is_not_there_is_a_wrong_call() {
    let run = fleet().run(&["diff", "--base", "nowhere"]);
    assert!(run.status == 2 && run.stderr.contains("git knows no revision `nowhere`"), "{}", run.stderr);
}

#[test]
fn a_value_that_a_chart_puts_into_a_secret_is_not_shown_where_it_is_given() {
    let chart = "-- chart/Chart.yaml --\n{apiVersion: v2, name: app, version: 1.0.0}\n-- chart/templates/a.yaml --
apiVersion: v1
kind: Secret
metadata: {name: a, labels: {tier: {{ .Values.tier | quote }}}}
stringData: {connection: {{ .Values.connection | quote }}}
data: {pin: {{ .Values.pin | toString | b64enc }}}
";
    let ways = [
        "valuesObject: {connection: plover-old, pin: 7341, tier: gold}",
        "values: |\n        connection: plover-old\n        pin: 7341\n        tier: gold",
        "parameters: [{name: connection, value: plover-old}, {name: pin, value: '7341'}, {name: tier, value: gold}]",
    ];
    for way in ways {
        let tree = tree(&format!(
            "{chart}-- argo/app.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: a, namespace: argocd}}
spec:
  project: default
  destination: {{server: 'https://kubernetes.default.svc', namespace: default}}
  source:
    repoURL: https://git.example.com/platform
    path: chart
    helm:
      {way}"
        ));
        tree.commit().git(&["remote", "add", "origin", "https://git.example.com/platform"]);
        tree.edit("argo/app.yaml", "plover-old", "plover-new").edit("argo/app.yaml", "7341", "7342");
        tree.edit("argo/app.yaml", "gold", "silver");
        for command in [&["diff", "--base", "HEAD", "--format", "json"][..], &["render", "argo"]] {
            let said = tree.run(command).stdout;
            assert!(said.contains("silver") && said.contains("stringData"), "{said}");
            assert!(!said.contains("plover") && !said.contains("734"), "{said}");
        }
    }
}

#[test]
fn what_flux_fills_into_a_secret_and_a_charts_maps_of_secrets_are_not_shown() {
    let tree = tree(
        "-- flux/all.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: own, namespace: default}
spec: {interval: 1m, url: 'https://git.example.com/platform'}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: default}
spec:
  interval: 1m
  path: ./apps
  prune: true
  sourceRef: {kind: GitRepository, name: own}
  postBuild: {substitute: {connection: plover-a}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: default}
spec:
  interval: 1m
  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: charts}}}
  values:
    secrets: {stripe: Plover1b, name: shop-keys}
    extraSecretEnv: {DSN: Plover1c}
    secret: {data: {dsn: plover-d}}
-- apps/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: a, namespace: default}
stringData: {a: 'host=${connection}'}",
    );
    tree.commit().git(&["remote", "add", "origin", "https://git.example.com/platform"]);
    tree.write("flux/all.yaml", tree.read("flux/all.yaml").replace("lover", "lovers").replace("-keys", "-vault"));
    for command in [&["diff", "--base", "HEAD"][..], &["render", "flux"]] {
        let said = tree.run(command).stdout;
        assert!(said.contains("shop-vault") && !said.contains("lover"), "{said}");
    }
}

const EKS: &str = r#"-- main.tf --
resource "aws_eks_cluster" "main" {
  name     = "prod"
  version  = "1.33"
  role_arn = "arn:aws:iam::111122223333:role/plane"
}
resource "aws_eks_node_group" "main" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "main"
  subnet_ids      = ["subnet-0a"]
  disk_size       = 20
  release_version = "1.33.0-20250620"
  ami_type        = "AL2023_x86_64_STANDARD"
  scaling_config { max_size = 2 }
  update_config { max_unavailable = 1 }
}
data "aws_ssm_parameter" "a" { name = "a" }
data "aws_ssm_parameter" "b" { name = "b" }
"#;

#[track_caller]
fn unchecked_lines(tree: &Tree) -> Vec<String> {
    let line = |entry: &Value| format!("{}:{}", entry["file"].as_str().unwrap(), entry["line"]);
    diff(tree)["unchecked"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn what_replaces_a_cluster_or_its_nodes_is_dangerous() {
    let tree = tree(EKS);
    for (old, new) in [("subnet-0a", "subnet-0b"), ("= 20", "= 100"), ("20250620", "20250920")] {
        tree.commit().edit("main.tf", old, new);
        assert_eq!(changes(&tree), ["prod changed NodeGroup/main !"], "{new}");
        assert_eq!(unchecked_lines(&tree), NONE);
    }
    tree.commit().edit("main.tf", "role/plane", "role/other");
    assert_eq!(changes(&tree), ["prod changed Cluster/prod !"]);
}

#[test]
fn a_setting_that_is_not_compared_is_unchecked() {
    let tree = tree(EKS);
    tree.commit().edit("main.tf", "max_unavailable = 1", "max_unavailable = 2");
    assert_eq!(unchecked_lines(&tree), ["main.tf:14"]);
    assert!(!tree.run(&["diff", "--base", "HEAD"]).stdout.contains("No cluster changes"));
    tree.commit().write("main.tf", format!("# The cluster.\n{}", tree.read("main.tf")));
    assert_eq!(unchecked_lines(&tree), NONE);
}

#[test]
fn a_setting_that_becomes_unknown_is_not_removed_and_not_ready() {
    let tree = tree(EKS);
    tree.commit().edit("main.tf", "\"AL2023_x86_64_STANDARD\"", "data.aws_ssm_parameter.a.value");
    tree.edit("main.tf", "max_size = 2", "max_size = data.aws_ssm_parameter.b.value");
    assert_eq!(changes(&tree), NONE);
    assert_eq!(unchecked_lines(&tree), ["main.tf:12", "main.tf:13"]);
    let said = tree.run(&["readiness", "--to", "1.34"]).stdout;
    assert!(said.contains("unknown  node group main") && said.contains("its image type is not known"), "{said}");
}

#[test]
fn a_hidden_value_that_is_rewritten_is_unchecked_and_never_shown() {
    let rest = r#"variable "key" { sensitive = true }
resource "kubernetes_config_map" "a" {
  metadata { name = "a" }
  data = {
    a = sensitive("plover-a")
    b = var.key
    c = data.aws_ssm_parameter.a.value
  }
}
resource "helm_release" "a" {
  name          = "a"
  repository    = "https://charts.example.com"
  chart         = "a"
  set_sensitive = [{ name = "licence", value = "plover-b" }]
}
-- terraform.tfvars --
key = "plover-c"
"#;
    let tree = tree(&format!("{EKS}{rest}"));
    for (file, old, new) in [
        ("main.tf", "plover-a", "plover-x"),
        ("main.tf", "plover-b", "plover-y"),
        ("terraform.tfvars", "plover-c", "plover-z"),
        ("main.tf", "parameter.a.value", "parameter.b.value"),
    ] {
        tree.commit().edit(file, old, new);
        assert_eq!(changes(&tree), NONE);
        assert!(matches!(&unchecked_lines(&tree)[..], [only] if only.starts_with(file)), "{new}: {}", diff(&tree));
        assert!(!tree.run(&["diff", "--base", "HEAD"]).stdout.contains("plover"));
    }
}

#[test]
fn a_new_default_of_a_hidden_parameter_is_unchecked() {
    let tree = tree(
        r#"-- stack.yaml --
Parameters:
  Licence: {Type: String, NoEcho: true, Default: plover-a}
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties: {Name: prod, Version: "1.33"}
  Agent:
    Type: AWS::EKS::Addon
    Properties:
      ClusterName: !Ref Cluster
      AddonName: agent
      ConfigurationValues: !Sub '{"licence":"${Licence}"}'"#,
    );
    tree.commit().edit("stack.yaml", "plover-a", "plover-b");
    assert_eq!(unchecked_lines(&tree), ["stack.yaml:2"]);
    assert!(!tree.run(&["diff", "--base", "HEAD"]).stdout.contains("plover"));
}

#[test]
fn the_order_of_routes_is_a_change() {
    let service = "apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {name: shop}\nspec:\n  http: ";
    let tree = tree("");
    tree.write("a.yaml", format!("{service}[{{name: canary}}, {{name: all}}]\n")).commit();
    tree.write("a.yaml", format!("{service}[{{name: all}}, {{name: canary}}]\n"));
    assert_eq!(changes(&tree), ["- changed VirtualService/shop"]);
}

#[test]
fn another_spelling_of_what_is_stored_may_be_updated() {
    let class =
        "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: a}\nprovisioner: a\nparameters: {}";
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nimmutable: true\ndata: {a: Yg==}";
    let all = format!("{secret}\n---\n{class}\n---\n{API}");
    let tree = tree("");
    tree.write("a.yaml", &all).commit();
    let found = |old, new| tree.write("a.yaml", all.replace(old, new)).check(&["--base", "HEAD"]).of("update-refused");
    assert_eq!(found("parameters: {}", ""), NONE);
    assert_eq!(found("{matchLabels:", "{matchExpressions: [], matchLabels:"), NONE);
    assert_eq!(found("data: {a: Yg==}", "stringData: {a: b}"), NONE);
    assert_eq!(found("data: {a: Yg==}", "stringData: {a: c}"), ["error a.yaml:5"]);
    assert_eq!(found("data: {a: Yg==}", "data: {}"), ["error a.yaml:5"]);
    assert_eq!(found("parameters: {}", "parameters: {type: gp3}"), ["error a.yaml:11"]);
}
