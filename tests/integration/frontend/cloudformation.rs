//! CloudFormation templates and the CDK's output.

use serde_json::{Value, json};

use crate::tree::{NONE, Tree, tree};

const EFS: &str = "cdk.out/Files.template.json";
const ORDER: &str = "namespace-before-use";

fn efs() -> Tree {
    let tree = tree("-- cdk.json --\n{}\n-- .gitignore --\ncdk.out");
    tree.write(EFS, include_str!("../../../fixtures/cdk-efs/cdk.out/Files.template.json"));
    tree.write("cdk.out/manifest.json", include_str!("../../../fixtures/cdk-efs/cdk.out/manifest.json"));
    tree
}

fn manifest(objects: &[Value]) -> Value {
    let properties = json!({"ClusterName": "shop", "Manifest": json!(objects).to_string()});
    json!({"Type": "Custom::AWSCDK-EKS-KubernetesResource", "Properties": properties})
}

fn namespace() -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "efs"}})
}

fn account() -> Value {
    json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "api", "namespace": "efs"}})
}

fn template(resources: Value) -> String {
    json!({"Resources": resources}).to_string()
}

fn stacks(dependencies: &[&str]) -> String {
    let stack = |name: &str, after: &[&str]| {
        let properties = json!({"templateFile": format!("{name}.template.json")});
        json!({"type": "aws:cloudformation:stack", "properties": properties, "dependencies": after})
    };
    json!({"artifacts": {"Base": stack("Base", &[]), "App": stack("App", dependencies)}}).to_string()
}

#[test]
fn the_efs_account_is_needed_before_the_chart_makes_its_namespace() {
    let report = efs().check(&[]);
    let finding = report.only(ORDER);
    assert_eq!(finding["severity"], "error");
    assert!(
        finding["message"].as_str().unwrap().contains("`Files/Cluster/chart-aws-efs-csi-driver` creates it only after")
    );
    let help = finding["help"].as_str().unwrap();
    assert!(help.contains("`node.addDependency(ns)` on the construct `Files/Cluster/efs-csi-controller-sa/"), "{help}");
}

#[test]
fn the_advised_repair_works_and_half_of_it_leaves_a_race() {
    let (tree, mut made) = (efs(), manifest(&[namespace()]));
    made["Properties"]["ClusterName"] = json!({"Ref": "Cluster"});
    let mut template: Value = serde_json::from_str(&tree.read(EFS)).unwrap();
    template["Resources"]["Namespace"] = made;
    assert_eq!(tree.write(EFS, template.to_string()).found(ORDER), [format!("warning {EFS}:1")]);
    template["Resources"]["EfsAccount"]["DependsOn"] = json!("Namespace");
    assert_eq!(tree.write(EFS, template.to_string()).found(ORDER), NONE);
}

#[test]
fn a_list_is_applied_in_order_and_generated_files_are_not_repaired() {
    let (tree, late) = (tree(""), template(json!({"Both": manifest(&[account(), namespace()])})));
    assert_eq!(tree.write(EFS, &late).found(ORDER), [format!("error {EFS}:1")]);
    tree.run(&["check", "--fix"]);
    assert_eq!(tree.read(EFS), late);
    assert_eq!(tree.write(EFS, template(json!({"Both": manifest(&[namespace(), account()])}))).found(ORDER), NONE);
}

#[test]
fn stacks_of_a_stage_race_unless_the_manifest_or_an_import_orders_them() {
    let (tree, path) = (tree(""), |name: &str| format!("cdk.out/assembly-Prod/{name}.json"));
    let outputs = json!({"Done": {"Value": "yes", "Export": {"Name": "done"}}});
    tree.write(
        &path("Base.template"),
        json!({"Resources": {"Made": manifest(&[namespace()])}, "Outputs": outputs}).to_string(),
    );
    tree.write(&path("App.template"), template(json!({"Used": manifest(&[account()])})));
    assert_eq!(tree.found(ORDER), NONE, "with no manifest the order is not known");
    assert_eq!(tree.write(&path("manifest"), stacks(&[])).found(ORDER).len(), 1);
    assert_eq!(tree.write(&path("manifest"), stacks(&["Base"])).found(ORDER), NONE);
    let importer = json!({"Type": "AWS::SNS::Topic", "Properties": {"TopicName": {"Fn::ImportValue": "done"}}});
    tree.write(&path("App.template"), template(json!({"Used": manifest(&[account()]), "Topic": importer})));
    assert_eq!(tree.write(&path("manifest"), stacks(&[])).found(ORDER), NONE);
}

#[test]
fn what_waits_for_a_nested_stack_follows_all_of_it() {
    let tree = tree("");
    let nested =
        json!({"Type": "AWS::CloudFormation::Stack", "Metadata": {"aws:asset:path": "In.nested.template.json"}});
    let mut resources = json!({"Inner": nested, "Used": manifest(&[account()])});
    tree.write(EFS, template(resources.clone()));
    assert_eq!(tree.check(&[]).unchecked(), [format!("{EFS}:1 a nested stack whose template is not at hand")]);
    tree.write("cdk.out/In.nested.template.json", template(json!({"Made": manifest(&[namespace()])})));
    assert_eq!(tree.found(ORDER).len(), 1);
    resources["Used"]["DependsOn"] = json!(["Inner"]);
    assert_eq!(tree.write(EFS, template(resources)).found(ORDER), NONE);
}

#[test]
fn assets_are_skipped_and_a_program_with_no_output_is_listed() {
    let built = efs();
    built.write("cdk.out/asset.1a/broken.yaml", "apiVersion: v1\nkind: [").write("cdk.out/asset.1a/cdk.json", "{}");
    let report = built.check(&[]);
    assert_eq!(report.of("syntax"), NONE);
    assert!(!report.unchecked().concat().contains("cdk synth"));
    assert_eq!(
        tree("-- cdk.json --\n{}").check(&[]).unchecked(),
        ["cdk.json:1 a CDK program with no output: run `cdk synth`"]
    );
}

#[test]
fn a_secret_that_is_cut_into_pieces_is_not_shown() {
    let pieces = json!([
        r#"[{"apiVersion":"v1","kind":"Secret","stringData":{"a":""#,
        {"Ref": "AWS::Region"},
        r#"","b":"hunter2"},"metadata":{"name":"db","namespace":"absent"}}]"#
    ]);
    let mut secret = manifest(&[]);
    secret["Properties"]["Manifest"] = json!({"Fn::Join": ["", pieces]});
    let shown = tree("").write(EFS, template(json!({"Db": secret}))).run(&["check"]).stdout;
    assert!(shown.contains("namespace-undeclared") && !shown.contains("hunter2"), "{shown}");
}

fn network(range: &str) -> Tree {
    tree(&format!(
        "-- eks.yaml --
Parameters:
  Range: {{Type: String, Default: 10.8.0.0/16}}
  Stored: {{Type: 'AWS::SSM::Parameter::Value<String>', Default: 10.8.0.0/16}}
Mappings: {{Nets: {{Main: {{Cidr: 10.8.0.0/16}}}}}}
Conditions:
  Always: !Not [!Equals [a, b]]
  Maybe: !Equals [!Ref Range, 10.8.0.0/16]
  Loop: !Not [!Condition Loop]
Resources:
  Vpc: {{Type: 'AWS::EC2::VPC', Properties: {{CidrBlock: 10.8.0.0/16}}}}
  More: {{Type: 'AWS::EC2::VPCCidrBlock', Properties: {{VpcId: !Ref Vpc, CidrBlock: 10.9.0.0/16}}}}
  Nearby: {{Type: 'AWS::EC2::VPC', Properties: {{CidrBlock: 10.7.0.0/16}}}}
  Subnet: {{Type: 'AWS::EC2::Subnet', Properties: {{VpcId: !Ref Vpc}}}}
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      ResourcesVpcConfig: {{SubnetIds: [!Ref Subnet]}}
      KubernetesNetworkConfig:
        ServiceIpv4Cidr: {range}"
    ))
}

#[test]
fn functions_are_evaluated_as_far_as_the_template_settles_them() {
    for (range, expected) in [
        ("10.9.0.0/16", "error"),
        ("10.7.0.0/16", ""),
        ("!FindInMap [Nets, Main, Cidr]", "error"),
        ("!Select [1, !Cidr [!GetAtt Vpc.CidrBlock, 4, 12]]", "error"),
        ("!Sub ['10.${N}.0.0/16', {N: !Select [0, !Split [',', '8,7']]}]", "error"),
        ("{'Fn::Join': [/, [10.8.0.0, 16]]}", "error"),
        ("!If [Always, 10.8.0.0/16, 10.7.0.0/16]", "error"),
        ("!If [Maybe, 10.8.0.0/16, 10.7.0.0/16]", ""),
        ("!Ref Range", "warning"),
        ("!Sub '${Range}'", "warning"),
        ("!Ref Stored", ""),
        ("!Ref AWS::NoValue", ""),
    ] {
        let found = network(range).found("cidr-overlap").concat();
        assert_eq!(found.split(' ').next().unwrap(), expected, "{range}");
    }
}

#[test]
fn cycles_and_broken_text_get_a_message() {
    assert!(network("!If [Loop, a, b]").check(&[]).unchecked().concat().contains("refers to itself"));
    assert_eq!(network("[").found("syntax").len(), 1);
    let nests = |other: &str| {
        format!(
            "Resources: {{A: {{Type: 'AWS::EKS::Addon'}}, B: {{Type: 'AWS::CloudFormation::Stack', Properties: {{TemplateURL: {other}}}}}}}"
        )
    };
    let tree = tree(&format!("-- a.yaml --\n{}\n-- b.yaml --\n{}", nests("b.yaml"), nests("a.yaml")));
    assert_eq!(tree.check(&[]).unchecked()[0], "a.yaml:1 templates that nest each other");
}

#[test]
fn a_vpc_is_found_through_another_templates_export() {
    let tree = tree(
        "-- vpc.yaml --
Resources:
  Vpc: {Type: 'AWS::EC2::VPC', Properties: {CidrBlock: 10.8.0.0/16}}
  A: {Type: 'AWS::EC2::Subnet', Properties: {VpcId: !Ref Vpc}}
Outputs:
  Subnets: {Value: !Join [',', [!Ref A, !Ref A]], Export: {Name: subnets}}
-- eks.yaml --
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      ResourcesVpcConfig: {SubnetIds: !Split [',', !ImportValue subnets]}
      KubernetesNetworkConfig: {ServiceIpv4Cidr: 10.8.0.0/16}",
    );
    assert_eq!(tree.found("cidr-overlap"), ["error eks.yaml:6"]);
    assert_eq!(tree.edit("vpc.yaml", "Name: subnets", "Name: other").found("cidr-overlap"), NONE);
}

#[test]
fn a_profile_takes_only_the_charts_of_its_own_cluster() {
    let tree = tree(
        "-- eks.yaml --
Resources:
  Cluster: {Type: 'AWS::EKS::Cluster'}
  Profile: {Type: 'AWS::EKS::FargateProfile', Properties: {ClusterName: !Ref Cluster, Selectors: [{Namespace: vault}]}}
  Chart:
    Type: Custom::AWSCDK-EKS-HelmChart
    Properties:
      ClusterName: !Sub ${Cluster}
      Chart: external-secrets
      Version: 0.9.13
      Namespace: vault",
    );
    assert_eq!(tree.found("webhook-port-clash"), ["error eks.yaml:4"]);
    assert_eq!(tree.edit("eks.yaml", "!Sub ${Cluster}", "another").found("webhook-port-clash"), NONE);
}

#[test]
fn an_id_that_is_read_as_an_attribute_leads_to_the_vpc() {
    let tree = tree(
        "-- cluster.yaml --
Resources:
  Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16}}
  Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: !GetAtt Vpc.VpcId}}
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      ResourcesVpcConfig: {SubnetIds: [!GetAtt Subnet.SubnetId]}
      KubernetesNetworkConfig: {ServiceIpv4Cidr: 10.0.16.0/20}",
    );
    assert_eq!(tree.found("cidr-overlap"), ["error cluster.yaml:8"]);
}
