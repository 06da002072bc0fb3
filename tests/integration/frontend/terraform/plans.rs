//! The output of `terraform show -json`.

use serde_json::{Value, json};

use crate::tree::{NONE, Tree, tree};

const RULE: &str = "namespace-before-use";

fn change(address: &str, action: &str, after: Value) -> Value {
    let kind = address.rsplit('.').nth(1).unwrap();
    json!({"address": address, "mode": "managed", "type": kind, "change": {"actions": [action], "after": after}})
}

fn plan(changes: &[Value], module: &Value) -> Tree {
    let configuration = json!({"root_module": module});
    tree(&format!(
        "-- plan.json --\n{}",
        json!({"format_version": "1.2", "resource_changes": changes, "configuration": configuration})
    ))
}

/// A namespace, and in a module a release that gets its namespace from `input`.
fn release(action: &str, input: Value) -> Tree {
    let changes = [
        change("kubernetes_namespace.shop", action, json!({"metadata": [{"name": "shop"}]})),
        change(
            "module.a[\"x.y\"].helm_release.a",
            "create",
            json!({"chart": "karpenter", "namespace": "shop", "repository_password": "hunter2"}),
        ),
    ];
    let inner = json!({"resources": [{"address": "helm_release.a", "expressions": {"namespace": {"references": ["var.namespace"]}}}]});
    let module = json!({
        "resources": [{"address": "kubernetes_namespace.shop", "expressions": {"metadata": [{}]}}],
        "module_calls": {"a": {"expressions": {"namespace": input}, "module": inner}},
    });
    plan(&changes, &module)
}

#[test]
fn references_order_a_plan_and_a_local_may_hide_any() {
    let constant = || json!({"constant_value": "shop"});
    assert_eq!(release("create", constant()).found(RULE), ["warning plan.json:1"]);
    assert_eq!(release("no-op", constant()).found(RULE), NONE);
    assert_eq!(
        release("create", json!({"references": ["kubernetes_namespace.shop.id", "kubernetes_namespace.shop"]}))
            .found(RULE),
        NONE
    );
    assert_eq!(release("create", json!({"references": ["local.namespace"]})).found(RULE), NONE);
}

#[test]
fn no_line_of_a_plan_is_shown_even_if_it_is_cut_short() {
    let tree = release("create", json!({"constant_value": "shop"}));
    let shown = tree.run(&["check"]).stdout;
    assert!(shown.contains(RULE) && !shown.contains("hunter2") && !shown.contains("repository_password"), "{shown}");
    let shown = tree
        .write("plan.json", r#"{"format_version":"1.2","terraform_version":"1.11.4","a":"hunter2","#)
        .run(&["check"])
        .stdout;
    assert!(shown.contains("syntax") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn a_cluster_finds_its_vpc_through_references() {
    let network =
        json!({"name": "a", "vpc_config": [{}], "kubernetes_network_config": [{"service_ipv4_cidr": "10.0.0.0/20"}]});
    let mut cluster = change("aws_eks_cluster.a", "create", network);
    cluster["change"]["after_unknown"] = json!({"vpc_config": [{"subnet_ids": true}]});
    let mut subnet = change("aws_subnet.a[0]", "create", json!({}));
    subnet["change"]["after_unknown"] = json!({"vpc_id": true});
    let changes = [cluster, subnet, change("aws_vpc.a", "create", json!({"cidr_block": "10.0.0.0/16"}))];
    let found = |subnets: &str| {
        let module = json!({"resources": [
            {"address": "aws_eks_cluster.a", "expressions": {"vpc_config": [{"subnet_ids": {"references": [subnets]}}]}},
            {"address": "aws_subnet.a", "expressions": {"vpc_id": {"references": ["aws_vpc.a.id", "aws_vpc.a"]}}},
        ]});
        plan(&changes, &module).found("cidr-overlap")
    };
    assert_eq!(found("aws_subnet.a"), ["error plan.json:1"]);
    assert_eq!(found("var.subnets"), NONE);
}

#[test]
fn a_providers_cluster_and_token_are_found_through_its_references() {
    let with_host = |host: &str| {
        let changes = [
            change("aws_eks_cluster.a", "create", json!({"name": "a"})),
            change(
                "aws_eks_fargate_profile.a",
                "create",
                json!({"cluster_name": "a", "selector": [{"namespace": "*"}]}),
            ),
            change("helm_release.a", "create", json!({"chart": "external-secrets", "version": "0.9.13"})),
        ];
        let resources = json!([
            {"address": "helm_release.a", "provider_config_key": "helm.b"},
            {"address": "data.aws_eks_cluster_auth.a"},
            {"address": "data.aws_eks_cluster.a", "expressions": {"name": {"references": ["aws_eks_cluster.a.name"]}}},
        ]);
        let connection = json!({"kubernetes": {"references": [host, "data.aws_eks_cluster_auth.a.token"]}});
        let providers = json!({"helm.b": {"name": "helm", "alias": "b", "expressions": connection}});
        let tree = plan(&changes, &json!({"resources": resources}));
        tree.edit("plan.json", "\"root_module\"", &format!("\"provider_config\":{providers},\"root_module\""));
        let report = tree.check(&[]);
        ["webhook-port-clash", "credential-lifetime"].map(|rule| report.of(rule).len())
    };
    assert_eq!(with_host("aws_eks_cluster.a.endpoint"), [1, 1]);
    assert_eq!(with_host("data.aws_eks_cluster.a.endpoint"), [1, 1]);
    assert_eq!(with_host("var.elsewhere"), [0, 1]);
}
