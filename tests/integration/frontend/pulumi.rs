//! Pulumi's YAML programs, previews and exports.

use serde_json::{Value, json};

use crate::tree::{NONE, Tree, tree};

const IMAGES: &str = "image-region-mismatch";
const ORDER: &str = "namespace-before-use";

fn cni() -> Tree {
    let tree = tree("");
    tree.write("Pulumi.yaml", include_str!("../../../fixtures/pulumi-cni/Pulumi.yaml"));
    tree.write("Pulumi.prod.yaml", include_str!("../../../fixtures/pulumi-cni/Pulumi.prod.yaml"));
    tree.write(".ekslint.yaml", include_str!("../../../fixtures/pulumi-cni/.ekslint.yaml"));
    tree
}

fn help(tree: &Tree) -> String {
    tree.check(&[]).only(IMAGES)["help"].as_str().unwrap().to_owned()
}

#[test]
fn the_cni_images_that_are_left_out_come_from_oregon() {
    let tree = cni();
    assert_eq!(tree.found(IMAGES), ["error Pulumi.yaml:4"]);
    assert!(help(&tree).contains("`initImage: 602401143452.dkr.ecr.eu-west-2.amazonaws.com/amazon-k8s-cni-init:TAG`"));
    assert!(help(tree.edit("Pulumi.yaml", "2.8.1", "0.30.0")).contains("0.30.0 has no `initImage`"));
}

#[test]
fn each_advised_repair_of_the_cni_works() {
    for (old, new) in [
        ("2.8.1", "3.0.0"),
        ("vpcCniOptions:", "useDefaultVpcCni: true\n      vpcCniOptions:"),
        ("image:", "initImage: mirror/init\n        nodeAgentImage: mirror/agent\n        image:"),
    ] {
        assert_eq!(cni().edit("Pulumi.yaml", old, new).found(IMAGES), NONE, "{new}");
    }
}

fn program(rest: &str) -> Tree {
    tree(&format!("-- Pulumi.yaml --\nname: shop\nruntime: yaml\n{rest}"))
}

#[test]
fn a_release_races_its_namespace_unless_something_orders_them() {
    let release = |more: &str| {
        program(&format!(
            "variables: {{name: '${{ns.metadata.name}}'}}
resources:
  ns: {{type: 'kubernetes:core/v1:Namespace', properties: {{metadata: {{name: web}}}}}}
  api:
    type: kubernetes:helm.sh/v3:Release
    properties:
      chart: api
      namespace: {more}"
        ))
    };
    assert_eq!(release("web").found(ORDER), ["warning Pulumi.yaml:10"]);
    for more in ["${name}", "web\n    options: {parent: '${ns}'}", "web\n    options: {dependsOn: ['${ns}']}"] {
        assert_eq!(release(more).found(ORDER), NONE, "{more}");
    }
}

#[test]
fn each_stack_file_is_judged_with_its_own_values() {
    let tree = program(
        "config: {port: {type: integer, default: 10250}}
resources:
  cluster: {type: 'eks:Cluster', properties: {fargate: true}}
  operator:
    type: kubernetes:helm.sh/v3:Release
    properties:
      chart: external-secrets
      version: 0.9.13
      valueYamlFiles: [{'fn::fileAsset': values.yaml}]
      values: {webhook: {port: '${port}'}}
    options: {provider: '${cluster.provider}'}
-- values.yaml --
webhook: {port: 9443}",
    );
    let found = || tree.found("webhook-port-clash");
    assert_eq!(found(), ["warning Pulumi.yaml:3"]);
    tree.write("Pulumi.dev.yaml", "config: {'shop:port': 9443}")
        .write("Pulumi.qa.yaml", "config: {'shop:port': {secure: x}}");
    assert_eq!(found(), NONE);
    tree.write("Pulumi.prod.yaml", "config: {'shop:port': 10250}");
    assert_eq!(found(), ["error Pulumi.prod.yaml:1"]);
    tree.edit("Pulumi.yaml", "{webhook: {port: '${port}'}}", "{}");
    assert_eq!(found(), NONE);
    tree.edit("values.yaml", "9443", "10250");
    assert_eq!(found(), ["error values.yaml:1"]);
}

#[test]
fn the_provider_orders_the_objects_of_a_file_or_a_kustomization() {
    let objects = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: api, namespace: web}
---\napiVersion: v1\nkind: Namespace\nmetadata: {name: web}
---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: job}";
    for applies in [
        "'kubernetes:yaml/v2:ConfigGroup', properties: {files: ['app/a*.yaml']}",
        "'kubernetes:kustomize/v2:Directory', properties: {directory: app}",
    ] {
        let tree = program(&format!(
            "resources:
  k8s: {{type: 'pulumi:providers:kubernetes', properties: {{namespace: jobs}}}}
  app: {{type: {applies}, options: {{provider: '${{k8s}}'}}}}"
        ));
        tree.write("app/all.yaml", objects).write("Pulumi.a.yaml", "config: {}").write("Pulumi.b.yaml", "config: {}");
        if applies.contains("Directory") {
            tree.write("app/kustomization.yaml", "resources: [all.yaml]");
        }
        let report = tree.check(&[]);
        assert_eq!(report.of("namespace-undeclared"), ["info Pulumi.yaml:4"]);
        assert_eq!(report.findings().len(), 1, "{:#}", report.0);
    }
}

#[test]
fn the_service_range_is_compared_with_the_vpc_of_the_subnets() {
    let tree = program(
        "resources:
  vpc: {type: 'aws:ec2:Vpc', properties: {cidrBlock: 10.8.0.0/16}}
  subnet: {type: 'aws:ec2:Subnet', properties: {vpcId: '${vpc.id}'}}
  cluster:
    type: aws:eks:Cluster
    properties:
      vpcConfig: {subnetIds: ['${subnet.id}']}
      kubernetesNetworkConfig: {serviceIpv4Cidr: {'fn::join': [/, [10.8.0.0, '16']]}}",
    );
    assert_eq!(tree.found("cidr-overlap"), ["error Pulumi.yaml:10"]);
    assert_eq!(tree.edit("Pulumi.yaml", "${subnet.id}", "subnet-1").found("cidr-overlap"), NONE);
}

#[test]
fn variables_that_loop_or_explode_get_a_message() {
    let doubling: String = (0..60).map(|at| format!("  v{at}: ['${{v{0}}}', '${{v{0}}}']\n", at + 1)).collect();
    for variables in ["  v0: ${v0}\n", &doubling] {
        let resource = "resources: {a: {type: 'kubernetes:core/v1:ConfigMap', properties: {data: '${v0}'}}}";
        let unchecked = program(&format!("variables:\n{variables}{resource}")).check(&[]).unchecked();
        assert!(unchecked.concat().contains("refers to itself or grows too large"), "{unchecked:?}");
    }
}

fn state(name: &str, kind: &str, inputs: Value) -> Value {
    json!({"urn": format!("urn:pulumi:prod::shop::{kind}::{name}"), "custom": true, "type": kind, "inputs": inputs})
}

fn namespace_and_release() -> [Value; 2] {
    let release = json!({"chart": "api", "namespace": "web", "values": {"token": "hunter2"}, "__defaults": []});
    [
        state("ns", "kubernetes:core/v1:Namespace", json!({"metadata": {"name": "web"}})),
        state("api", "kubernetes:helm.sh/v3:Release", release),
    ]
}

#[test]
fn a_preview_knows_what_exists_and_what_it_leaves_out() {
    let preview = |op: &str, same: usize| {
        let steps = [op, "create"].into_iter().zip(namespace_and_release());
        let steps: Vec<_> =
            steps.map(|(op, state)| json!({"op": op, "urn": state["urn"], "newState": state})).collect();
        tree(&format!("-- preview.json --\n{}", json!({"steps": steps, "changeSummary": {"same": same}})))
    };
    assert_eq!(preview("create", 0).found(ORDER), ["warning preview.json:1"]);
    assert_eq!(preview("same", 1).found(ORDER), NONE);
    assert_eq!(preview("create", 3).found(ORDER), NONE);
    assert!(preview("create", 3).check(&[]).unchecked().concat().contains("leaves out unchanged resources"));
}

#[test]
fn an_export_stands_for_a_program_and_is_never_quoted() {
    let tree = tree("-- Pulumi.yaml --\nname: shop\nruntime: {name: nodejs}");
    assert!(tree.check(&[]).unchecked().concat().contains("pulumi preview --json --show-sames"));
    let [mut namespace, mut release] = namespace_and_release();
    let export = |resources: Value| json!({"version": 3, "deployment": {"resources": resources}}).to_string();
    let shown = tree.write("stack.json", export(json!([namespace, release]))).run(&["check"]).stdout;
    assert!(shown.contains(ORDER) && !shown.contains("hunter2") && !shown.contains("--show-sames"), "{shown}");

    let mut component = state("base", "shop:index:Base", json!({}));
    component["custom"] = json!(false);
    (namespace["parent"], release["dependencies"]) = (component["urn"].clone(), json!([component["urn"]]));
    assert_eq!(tree.write("stack.json", export(json!([component, namespace, release]))).found(ORDER), NONE);
}

/// A program of these resources, with a stack in London.
fn in_london(resources: &str) -> Tree {
    tree(&format!(
        "-- Pulumi.yaml --\nname: a\nruntime: yaml\nresources:\n{resources}\n-- Pulumi.prod.yaml --\nconfig: {{aws:region: eu-west-2}}"
    ))
}

#[test]
fn a_default_provider_gives_its_region_and_its_version_to_its_package() {
    let tree = in_london(
        "  eks: {type: pulumi:providers:eks, defaultProvider: true, options: {version: 2.8.1}}
  oregon: {type: pulumi:providers:aws, defaultProvider: false, properties: {region: us-west-2}}
  cluster: {type: eks:Cluster}",
    );
    assert_eq!(tree.found(IMAGES), ["warning Pulumi.yaml:6"]);
    let pod = "{spec: {containers: [{name: a, image: 111122223333.dkr.ecr.us-west-2.amazonaws.com/a:1}]}}";
    tree.edit(
        "Pulumi.yaml",
        "eks:Cluster}",
        &format!("aws:eks:Cluster}}\n  pod: {{type: kubernetes:core/v1:Pod, properties: {pod}}}"),
    );
    assert_eq!(tree.found(IMAGES), ["warning Pulumi.yaml:7"]);
    assert_eq!(tree.edit("Pulumi.yaml", "false", "true").found(IMAGES), NONE);
}

#[test]
fn a_provider_that_names_no_cluster_is_for_the_programs_own() {
    let tree = in_london(
        "  cluster: {type: eks:Cluster, properties: {fargate: true}}
  system: {type: pulumi:providers:kubernetes, defaultProvider: true, properties: {namespace: kube-system}}
  secrets: {type: kubernetes:helm.sh/v3:Release, properties: {chart: external-secrets, version: 0.9.13}}",
    );
    assert_eq!(tree.found("webhook-port-clash").len(), 1);
    assert_eq!(tree.edit("Pulumi.yaml", "namespace:", "context: hub, namespace:").found("webhook-port-clash"), NONE);
}

#[test]
fn packages_that_are_not_read_are_listed() {
    for kind in ["aws-native:eks:Cluster", "kubernetes-cert-manager:CertManager"] {
        assert_eq!(in_london(&format!("  a: {{type: {kind}}}")).check(&[]).unchecked().len(), 1, "{kind}");
    }
}

#[test]
fn a_key_of_the_project_is_found_with_its_name_or_without() {
    for (declared, used) in [("a:name", "name"), ("name", "a:name")] {
        let map =
            format!("{{type: kubernetes:core/v1:ConfigMap, properties: {{metadata: {{namespace: '${{{used}}}'}}}}}}");
        let tree = in_london(&format!("  map: {map}\nconfig:\n  {declared}: shop"));
        assert_eq!(tree.found("namespace-undeclared"), ["info Pulumi.yaml:6"], "{declared}");
    }
}
