//! The addresses, accounts and namespaces of charts and add-ons, and volumes.

use super::{ERROR, QUIET, WARNING, changes};

#[test]
fn a_curated_package_does_not_make_its_namespace() {
    let sound = "-- .ekslint.yaml --
existing-namespaces: [eksa-packages]
-- package.yaml --
apiVersion: packages.eks.amazonaws.com/v1alpha1
kind: Package
metadata: {name: registry, namespace: eksa-packages}
spec: {packageName: harbor, targetNamespace: registry}
---
apiVersion: packages.eks.amazonaws.com/v1alpha1
kind: PackageBundleController
metadata: {name: plant, namespace: eksa-packages}
spec: {createNamespace: true}";
    changes("namespace-undeclared", sound, &[("true", "false", ERROR)]);
}

#[test]
fn a_provisioned_volume_needs_a_hundred_iops() {
    let sound = r#"-- storage.yaml --
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: ebs.csi.aws.com
parameters: {type: io1, iopsPerGB: "10"}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: ledger}
spec: {storageClassName: fast, resources: {requests: {storage: 10Gi}}}"#;
    changes(
        "storage-class-invalid",
        sound,
        &[
            ("10Gi", "9Gi", WARNING),
            ("10Gi", "9300Mi", QUIET),
            ("io1, iopsPerGB: \"10\"", "gp3, iopsPerGB: \"1\"", QUIET),
        ],
    );
}
