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
