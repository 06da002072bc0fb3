//! `--base`, in a real repository.

use super::{definition, patched, run_table, verdicts};
use crate::tree::NONE;

/// `S.` is the Cluster's `spec`, `P.` its control plane and `W.` its first worker group.
pub(super) fn expand(row: &str) -> String {
    let short = [("S.", ""), ("P.", "controlPlaneConfiguration."), ("W.", "workerNodeGroupConfigurations.0.")];
    let patches = row.split(" ; ").map(|patch| {
        short
            .iter()
            .find_map(|(mark, path)| Some(format!("Cluster.spec.{path}{}", patch.strip_prefix(mark)?)))
            .unwrap_or(patch.to_owned())
    });
    patches.collect::<Vec<_>>().join(" ; ")
}

const CHANGES: &str = r#"
= eksctl
> nothing
Config.metadata.version: "1.36" ; Config.managedNodeGroups.0.maxSize: 9 ; Config.vpc.cidr: 192.168.0.0/16
Config.accessConfig.authenticationMode: API ; Config.secretsEncryption.keyARN: "arn:aws:kms:eu-west-2:1:key/a"
> warning version-step-refused
Config.metadata.version: "1.34"
> error version-step-refused
Config.metadata.version: "1.33"
> error immutable-field-changed
Config.accessConfig.authenticationMode: CONFIG_MAP
> warning change-not-applied
Config.metadata.name: other
Config.vpc.cidr: 10.0.0.0/16
Config.managedNodeGroups.0.spot: true
= vsphere
> nothing
S.kubernetesVersion: "1.36" ; Machine.spec.template: /lab/vm/new ; W.count: 5 ; Machine.spec.osFamily: bottlerocket
Datacenter.spec.network: /lab/network/workload
> warning version-step-refused
S.kubernetesVersion: "1.36"
> error version-step-refused, warning version-step-refused, warning image-version-mismatch
W.kubernetesVersion: "1.34"
> error version-step-refused, warning version-step-refused
S.kubernetesVersion: "1.34"
> error immutable-field-changed
P.endpoint.host: 10.20.0.11
S.clusterNetwork.nodes.cidrMaskSize: 24
Datacenter.spec.server: other.example.com
Machine.spec.storagePolicyName: gold
= tinkerbell
> error version-step-refused
Datacenter.spec.osImageURL: /patched-1-35.gz ; W.count: 2
> error version-step-refused, error image-version-mismatch
S.kubernetesVersion: "1.36" ; W.count: 2
> error immutable-field-changed
W.labels: {a: b}
Datacenter.spec.tinkerbellIP: 10.20.0.12
= cloudstack
> nothing
P.endpoint.host: "10.20.0.10:6443"
> error immutable-field-changed
Datacenter.spec.availabilityZones.0.name: other
"#;

#[test]
fn each_change_gives_its_verdict() {
    run_table(CHANGES, |name, row| {
        verdicts(definition(name, "").commit().write("cluster.yaml", patched(name, &expand(row))), &["--base", "HEAD"])
    });
}

#[test]
fn a_renamed_file_is_followed_and_the_work_tree_is_not_touched() {
    let (tree, new) = (definition("eksctl", ""), patched("eksctl", "Config.metadata.version: '1.33'"));
    tree.commit().git(&["mv", "cluster.yaml", "prod.yaml"]).write("prod.yaml", &new);
    assert_eq!(verdicts(&tree, &["--base", "HEAD"]), ["error version-step-refused"]);
    assert_eq!(verdicts(&tree, &[]), NONE);
    assert!(tree.read("prod.yaml") == new && !tree.path("cluster.yaml").exists());
}

#[test]
fn a_revision_that_a_shallow_clone_lacks_is_named_so() {
    let origin = definition("eksctl", "");
    let (url, clone) = (format!("file://{}", origin.commit().commit().root().display()), crate::tree::tree(""));
    let run = clone.git(&["clone", "-q", "--depth=1", &url, "."]).run(&["check", "--base", "HEAD~1"]);
    assert!(run.status == 2 && run.stderr.contains("shallow clone"), "{}", run.stderr);
}

fn change(name: &str, old: &str, new: &str) -> Vec<String> {
    verdicts(
        definition(name, &expand(old)).commit().write("cluster.yaml", patched(name, &expand(new))),
        &["--base", "HEAD"],
    )
}

#[test]
fn the_order_of_a_list_is_no_change() {
    let proxy =
        |hosts| format!("S.proxyConfiguration: {{httpProxy: 'p.io:80', httpsProxy: 'p.io:80', noProxy: {hosts}}}");
    assert_eq!(change("vsphere", &proxy("[a, b]"), &proxy("[b, a]")), NONE);
    assert_eq!(change("vsphere", &proxy("[a, b]"), &proxy("[a, c]")), ["error immutable-field-changed"]);

    let groups = |names: [&str; 2]| {
        let items = names
            .map(|name| format!("{{name: {name}, machineGroupRef: {{kind: TinkerbellMachineConfig, name: lab}}}}"));
        format!("S.workerNodeGroupConfigurations: [{}]", items.join(", "))
    };
    let upgrade =
        |names| format!("{} ; S.kubernetesVersion: '1.36' ; Datacenter.spec.osImageURL: /1-36.gz", groups(names));
    assert_eq!(change("tinkerbell", &groups(["a", "b"]), &upgrade(["b", "a"])), NONE);
    assert_eq!(change("tinkerbell", &groups(["a", "b"]), &upgrade(["a", "c"])), ["error version-step-refused"]);
}

#[test]
fn a_group_that_keeps_its_version_cannot_scale_during_an_upgrade_on_metal() {
    let old = "W.kubernetesVersion: '1.35' ; Datacenter.spec.osImageURL: /1-35/1-36.gz";
    assert_eq!(change("tinkerbell", old, &format!("{old} ; S.kubernetesVersion: '1.36'")), NONE);
    assert_eq!(
        change("tinkerbell", old, &format!("{old} ; S.kubernetesVersion: '1.36' ; W.count: 2")),
        ["error version-step-refused"]
    );
}

#[test]
fn an_annotation_frees_the_release() {
    let (old, new) = ("S.eksaVersion: v0.26.0", "S.eksaVersion: v0.25.0");
    let skip = "Cluster.metadata.annotations: {anywhere.eks.amazonaws.com/skip-eksa-version-skew-check: 'true'}";
    assert_eq!(change("vsphere", old, new), ["error version-step-refused"]);
    assert_eq!(change("vsphere", old, &format!("{new} ; {skip}")), NONE);
}

#[test]
fn flux_may_have_its_default_path_written_out() {
    let file = |path: &str| {
        let flux = "apiVersion: anywhere.eks.amazonaws.com/v1alpha1\nkind: FluxConfig\nmetadata: {name: lab}";
        let cluster = patched("vsphere", &expand("S.gitOpsRef: {kind: FluxConfig, name: lab}"));
        format!("{cluster}---\n{flux}\nspec:\n  github: {{owner: a, repository: b}}\n  {path}\n")
    };
    let tree = crate::tree::tree("");
    tree.write("cluster.yaml", file("")).commit();
    let verdicts = |path| verdicts(tree.write("cluster.yaml", file(path)), &["--base", "HEAD"]);
    assert_eq!(verdicts("clusterConfigPath: clusters/lab"), NONE);
    assert_eq!(verdicts("clusterConfigPath: other"), ["error immutable-field-changed"]);
}

#[test]
fn the_repair_of_a_revision_that_was_refused_is_no_error() {
    for old in ["P.endpoint.host: nowhere", "S.clusterNetwork.pods.cidrBlocks: [10.96.0.0/16]"] {
        assert_eq!(change("vsphere", old, ""), ["warning immutable-field-changed"], "{old}");
    }
    let tree = definition("vsphere", &expand("P.endpoint.host: nowhere"));
    tree.write(".ekslint.yaml", "clusters: [{name: lab, roots: [.], running: true}]").commit();
    tree.write("cluster.yaml", patched("vsphere", ""));
    assert_eq!(verdicts(&tree, &["--base", "HEAD"]), ["error immutable-field-changed"]);
}

#[test]
fn a_paused_object_and_a_generated_zone_name_may_change() {
    let paused = "Machine.metadata.annotations: {anywhere.eks.amazonaws.com/paused: 'true'}";
    assert_eq!(change("nutanix", paused, "Machine.spec.subnet.name: other"), NONE);
    assert_eq!(change("cloudstack", paused, "Machine.spec.affinity: anti"), NONE);
    let zone = |name| format!("Datacenter.spec.availabilityZones.0.name: {name}");
    assert_eq!(change("cloudstack", &zone("default-az-0"), &zone("0a1b2c3d-0000-4000-8000-000000000001")), NONE);
}
