//! `cloneMode` against `diskGiB`.

use crate::tree::{NONE, Tree, tree};

fn machine(spec: &str) -> Tree {
    tree(&format!(
        "-- lab.yaml --
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: Cluster
metadata: {{name: lab}}
spec: {{controlPlaneConfiguration: {{machineGroupRef: {{kind: VSphereMachineConfig, name: cp}}}}}}
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: VSphereMachineConfig
metadata: {{name: cp}}
spec: {{template: /dc/vm/node, {spec}}}"
    ))
}

#[test]
fn a_linked_clone_cannot_outgrow_its_template() {
    let found = |spec: &str| machine(&format!("cloneMode: linkedClone, {spec}")).found("clone-mode-disk-conflict");
    assert_eq!(found("osFamily: bottlerocket, diskGiB: 25"), ["error lab.yaml:9"]);
    assert_eq!(found("osFamily: bottlerocket, diskGiB: 22"), NONE);
    assert_eq!(found("osFamily: ubuntu, diskGiB: 25"), ["warning lab.yaml:9"]);
    assert_eq!(found("osFamily: ubuntu, diskGiB: 20"), NONE);
}

#[test]
fn a_stated_template_settles_it() {
    let found = |template: &str| {
        let tree = machine("cloneMode: linkedClone, osFamily: ubuntu, diskGiB: 40");
        tree.write(".ekslint.yaml", format!("vsphere-templates: {{node: {template}}}"));
        tree.found("clone-mode-disk-conflict")
    };
    assert_eq!(found("{disk-gib: 40}"), NONE);
    assert_eq!(found("{disk-gib: 39}"), ["error lab.yaml:9"]);
    assert_eq!(found("{disk-gib: 40, snapshot: false}"), ["error lab.yaml:9"]);
}

#[test]
fn a_large_disk_with_no_mode_is_a_full_clone_unasked() {
    assert_eq!(machine("diskGiB: 25").found("clone-mode-implicit"), ["warning lab.yaml:9"]);
    assert_eq!(machine("diskGiB: 25, cloneMode: fullClone").found("clone-mode-implicit"), NONE);
    assert_eq!(machine("diskGiB: 22").found("clone-mode-implicit"), NONE);
}

#[test]
fn no_help_offers_a_full_clone_without_its_risk() {
    for (rule, spec) in
        [("clone-mode-implicit", "diskGiB: 25"), ("clone-mode-disk-conflict", "diskGiB: 25, cloneMode: linkedClone")]
    {
        let help = machine(spec).check(&[]).only(rule)["help"].to_string();
        assert!(help.contains("`cloneMode: fullClone`, though") && help.contains("refused"), "{help}");
    }
}
