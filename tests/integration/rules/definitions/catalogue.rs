//! A row for each thing that the tools refuse, and near misses that they take.

use super::{definition, run_table, verdicts};
use crate::tree::NONE;

#[test]
fn each_row_of_eksctls_table_gives_its_verdict() {
    let expand = |row: &str| {
        row.replace("C.", "ClusterConfig.")
            .replace("M.", "ClusterConfig.managedNodeGroups.0.")
            .replace("N.", "ClusterConfig.nodeGroups.0.")
    };
    run_table(include_str!("eksctl.txt"), |name, row| verdicts(&definition(name, &expand(row)), &[]));
}

#[test]
fn each_row_of_eks_anywheres_table_gives_its_verdict() {
    run_table(include_str!("anywhere.txt"), |name, row| {
        verdicts(&definition(name, &super::upgrades::expand(row)), &[])
    });
}

#[test]
fn what_only_a_creation_refuses_is_an_error_once_a_script_creates_the_cluster() {
    let tree = definition("eksctl", "ClusterConfig.autoModeConfig.enabled: true");
    assert_eq!(verdicts(&tree, &[]), ["warning auto-mode-conflict"]);
    assert_eq!(
        verdicts(tree.write("up.sh", "eksctl create cluster -f cluster.yaml"), &[]),
        ["error auto-mode-conflict"]
    );
    assert_eq!(verdicts(tree.commit(), &["--base", "HEAD"]), NONE);
}

#[test]
fn what_the_cli_fills_in_is_missing_once_a_kustomization_applies_it() {
    let tree = definition("vsphere", "Machine.spec.users: null");
    assert_eq!(verdicts(&tree, &[]), NONE);
    assert_eq!(
        verdicts(tree.write("kustomization.yaml", "resources: [cluster.yaml]"), &[]),
        ["error host-settings-invalid"]
    );
}

#[test]
fn the_webhook_gives_an_applied_machine_its_size() {
    let tree = definition(
        "vsphere",
        "Machine.spec.numCPUs: null ; Machine.spec.memoryMiB: null ; Machine.spec.osFamily: null",
    );
    assert_eq!(verdicts(tree.write("kustomization.yaml", "resources: [cluster.yaml]"), &[]), NONE);
}

#[test]
fn a_creation_is_found_however_the_file_reaches_it() {
    let scripts = [
        ("up.sh", "eksctl create cluster -f cluster.yaml --without-nodegroup"),
        ("up.sh", "envsubst < cluster.yaml | eksctl create cluster -f -"),
        ("up.sh", "cat cluster.yaml | eksctl create cluster -f -"),
        ("up.sh", "eksctl create cluster -f - < cluster.yaml"),
        ("bin/up", "#!/bin/sh\nHERE=$(dirname \"$0\")\neksctl create cluster -f \"$HERE/../cluster.yaml\""),
        ("Makefile", "FILE ?= cluster.yaml\nup:\n\t@eksctl create cluster \\\n\t  -f $(FILE)\n"),
    ];
    for (name, text) in scripts {
        let tree = definition("eksctl", "ClusterConfig.autoModeConfig.enabled: true");
        assert_eq!(verdicts(tree.write(name, text), &[]), ["error auto-mode-conflict"], "{text}");
    }
}

#[test]
fn a_creation_bears_only_on_its_own_file_and_on_the_groups_that_it_builds() {
    let tree = definition("eksctl", "ClusterConfig.autoModeConfig.enabled: true");
    tree.write("lab/cluster.yaml", super::patched("eksctl", "ClusterConfig.metadata.name: lab"));
    assert_eq!(
        verdicts(tree.write("lab/up.sh", "eksctl create cluster -f cluster.yaml"), &[]),
        ["warning auto-mode-conflict"]
    );

    let zones =
        "Config.availabilityZones: [eu-west-2a, eu-west-2b] ; Config.nodeGroups.0.availabilityZones: [eu-west-2c]";
    for (flag, verdict) in [("", "error node-subnet-mismatch"), ("--without-nodegroup", "warning node-subnet-mismatch")]
    {
        let script = format!("eksctl create cluster -f cluster.yaml {flag}");
        assert_eq!(verdicts(definition("eksctl", zones).write("up.sh", script), &[]), [verdict]);
    }
}

#[test]
fn a_key_that_eksctl_drops_conflicts_with_nothing() {
    let role = "arn:aws:iam::1:role/a";
    for patches in [
        format!("Config.nodeGroups.0.iam: {{instanceRoleARN: '{role}', withAddonPolicies: {{xray: true}}}}"),
        format!(
            "Config.addons: [{{name: a, serviceAccountRoleARN: '{role}', wellKnownPolicies: {{ebsCsiController: true}}}}]"
        ),
        "Config.nodeGroups.0.instanceType: m5.large ; Config.nodeGroups.0.instanceSelector.vcpus: 2".to_owned(),
    ] {
        assert_eq!(verdicts(&definition("eksctl", &patches), &[]), ["warning unknown-field"], "{patches}");
    }
}

#[test]
fn a_failure_domain_of_nutanix_lists_machine_configs() {
    let judge = |group: &str, listed: &str| {
        let id = "{type: name, name: a}";
        let domain = format!("{{name: a, cluster: {id}, subnets: [{id}], workerMachineGroups: [{listed}]}}");
        let patches = format!("W.count: 1 ; W.name: {group} ; Datacenter.spec.failureDomains: [{domain}]");
        verdicts(&definition("nutanix", &super::upgrades::expand(&patches)), &[])
    };
    assert_eq!(judge("lab", "lab"), NONE);
    assert_eq!(judge("general", "lab"), ["warning nutanix-config-invalid"]);
    assert_eq!(judge("general", "general"), ["error nutanix-config-invalid"]);
}

#[test]
fn the_webhook_gives_an_applied_machine_on_metal_bottlerocket() {
    let found = |version: &str| {
        let tree = definition(
            "tinkerbell",
            &format!("Machine.spec.osFamily: null ; Cluster.spec.kubernetesVersion: '{version}'"),
        );
        tree.write("kustomization.yaml", "resources: [cluster.yaml]");
        tree.found("tinkerbell-config-invalid").len() + tree.found("missing-field").len()
    };
    assert_eq!([found("1.28"), found("1.29")], [0, 1]);
}
