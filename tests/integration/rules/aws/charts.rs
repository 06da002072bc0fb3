//! The addresses, accounts and namespaces of charts and add-ons, and volumes.

use super::{ERROR, QUIET, WARNING, changes, release};

#[test]
fn argo_cd_takes_an_oci_address_as_the_whole() {
    let application = "-- app.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: karpenter, namespace: argocd}
spec:
  project: default
  source: {repoURL: public.ecr.aws/karpenter, chart: karpenter, targetRevision: 1.8.1}
  destination: {name: in-cluster, namespace: kube-system}";
    let address = "public.ecr.aws/karpenter";
    changes(
        "chart-address-mismatch",
        application,
        &[
            (address, "oci://public.ecr.aws/karpenter", WARNING),
            (address, "oci://public.ecr.aws/karpenter/karpenter", QUIET),
            (address, "public.ecr.aws/karpenter/karpenter", WARNING),
            (address, "registry.example.com/karpenter", QUIET),
        ],
    );
}

#[test]
fn helm_adds_the_name_of_a_dependency_under_argo_cd_too() {
    let application = "-- app.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: karpenter, namespace: argocd}
spec:
  project: default
  source: {repoURL: 'https://git.example.com/platform', path: wrapper}
  destination: {name: in-cluster, namespace: kube-system}
-- wrapper/Chart.yaml --
apiVersion: v2
name: wrapper
version: 1.0.0
dependencies: [{name: karpenter, version: 1.8.1, repository: 'oci://public.ecr.aws/karpenter'}]";
    changes("chart-address-mismatch", application, &[("aws/karpenter", "aws/karpenter/karpenter", WARNING)]);
}

#[test]
fn a_chart_does_not_take_over_the_account_that_eksctl_makes() {
    let sound = format!(
        "-- cluster.yaml --
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {{name: shop, region: eu-west-2, version: \"1.35\"}}
iam:
  withOIDC: true
  serviceAccounts: [{{metadata: {{name: aws-load-balancer-controller, namespace: kube-system}}, roleOnly: true}}]
-- main.tf --\n{}",
        release("aws-load-balancer-controller", "# own")
    );
    changes("service-account-taken", &sound, &[("roleOnly: true", "roleOnly: false", ERROR)]);
    for setting in ["take_ownership = true", "values = [\"serviceAccount: {create: false}\"]", "values = [var.unset]"] {
        changes(
            "service-account-taken",
            &sound.replace("roleOnly: true", "roleOnly: false").replace("# own", setting),
            &[],
        );
    }
}

#[test]
fn an_add_on_makes_its_namespace_wherever_the_cluster_is_defined() {
    let sound = r#"-- .ekslint.yaml --
existing-namespaces: []
-- cluster/main.tf --
resource "aws_eks_cluster" "shop" { name = "shop" }
-- addons/main.tf --
resource "aws_eks_addon" "watch" {
  cluster_name = "shop"
  addon_name   = "amazon-cloudwatch-observability"
}
-- apps/settings.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: amazon-cloudwatch}}"#;
    changes("namespace-undeclared", sound, &[("amazon-cloudwatch-observability", "coredns", ERROR)]);
}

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
