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
Datacenter.spec.network: /lab/network/workload ; S.clusterNetwork.nodes.cidrMaskSize: 24
> warning version-step-refused
S.kubernetesVersion: "1.36"
> error version-step-refused
S.kubernetesVersion: "1.34"
W.kubernetesVersion: "1.34"
> error immutable-field-changed
P.endpoint.host: 10.20.0.11
Datacenter.spec.server: other.example.com
Machine.spec.storagePolicyName: gold
= tinkerbell
> error version-step-refused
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
