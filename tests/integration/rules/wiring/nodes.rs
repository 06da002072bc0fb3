use super::{API, CLUSTER, judge};

fn group() -> String {
    [
        CLUSTER,
        "availabilityZones: [eu-west-2a, eu-west-2b]
managedNodeGroups: [{name: a, instanceType: m6i.large, labels: {pool: general}}]
addons: [{name: vpc-cni, configurationValues: 'env: {}'}]
",
        API,
    ]
    .concat()
}

fn karpenter() -> String {
    [
        &group(),
        "-- k8s/pool.yaml --
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  template:
    metadata: {labels: {team: batch}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: main}
spec:
  amiFamily: AL2023
  amiSelectorTerms: [{name: amazon-eks-node-al2023-x86_64-standard-1.35-*}]
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: shop}}]
  #class
",
    ]
    .concat()
}

#[test]
fn some_node_must_take_the_pod() {
    judge(
        "pod-unschedulable",
        &group(),
        r"
        #pod => nodeSelector: {pool: general, topology.kubernetes.io/zone: eu-west-2a} => -
        #pod => nodeSelector: {pool: batch} => warning
        #pod => nodeSelector: {pool: batch} && #facts => existing-objects: ['Node/*'] => -
        #pod => nodeSelector: {kubernetes.io/arch: arm64} => warning
        #pod => nodeSelector: {nvidia.com/gpu.present: 'true'} => -
        labels: {pool: general} => taints: [{key: a, effect: NoSchedule}] => warning warning
        labels: {pool: general} => taints: [{key: CriticalAddonsOnly, effect: NoSchedule}] && #pod => tolerations: [{operator: Exists}] => -
        managedNodeGroups: => fargateProfiles: [{name: a, selectors: [{namespace: jobs}]}]\n# => warning
        Deployment => DaemonSet && #pod => tolerations: [{operator: Exists}] => -
        Deployment => DaemonSet && #pod => tolerations: [{operator: Exists}] && #facts => fargate: [{namespace: a}] => warning",
    );
    judge(
        "pod-unschedulable",
        &karpenter(),
        "
        #pod => nodeSelector: {team: batch, karpenter.sh/capacity-type: spot} => -
        #pod => nodeSelector: {team: batch, kubernetes.io/arch: arm64} => warning",
    );
}

#[test]
fn karpenters_images() {
    judge(
        "karpenter-image-mismatch",
        &karpenter(),
        r"
        Family: AL2023 => Family: AL2 => error
        Family: AL2023 => Family: Custom => -
        [amd64] => [arm64] => error
        [amd64] => [amd64, arm64] => warning
        1.35-* => 1.36-* => warning
        1.35-* => * => warning
        Family: AL2023 => Family: AL2 && name: amazon-eks-node-al2023-x86_64-standard-1.35-* => alias: al2@latest => error
        #class => userData: set -e; bash /etc/eks/bootstrap.sh shop => warning
        #class => userData: rm -f /etc/eks/bootstrap.sh => -
        Family: AL2023 => Family: Bottlerocket && amazon-eks => own && #class => userData: '#!/bin/sh\n\n    echo ${A}' => error
        #class => userData: /etc/eks/bootstrap.sh shop => warning
        Family: AL2023 => Family: Bottlerocket && amazon-eks => own && #class => userData: echo hello => error
        Family: AL2023 => Family: Bottlerocket && amazon-eks => own && #class => userData: settings.motd = 'hello' => -",
    );
}

#[test]
fn karpenters_references_labels_and_releases() {
    judge("karpenter-selector-mismatch", &karpenter(), "
        Class, name: main => Class, name: other => warning
        Class, name: main => Class, name: other && #facts => existing-objects: [EC2NodeClass/other] => -
        '1.35' => '1.35', tags: {karpenter.sh/discovery: prod} => warning
        '1.35' => '1.35', tags: {karpenter.sh/discovery: shop} => -
        karpenter.sh/discovery: shop => Name: subnet-0a1b2c3d => warning
        #class => securityGroupSelectorTerms: [{tags: {kubernetes.io/cluster/shop: owned}}] => -
        #class => securityGroupSelectorTerms: [{tags: {kubernetes.io/cluster/shop: owned}}] && #facts => installed: {aws-load-balancer-controller: '*'} => info");
    judge(
        "karpenter-config-invalid",
        &karpenter(),
        "
        team: batch => karpenter.sh/team: batch => error
        team: batch => karpenter.k8s.aws/nitro-sandbox: a => -
        team: batch => karpenter.k8s.aws/instance-type: a => error
        team: batch => karpenter.k8s.aws/instance-famly: a => error
        team: batch => karpenter.k8s.aws/instance-something-new: a => warning
        #class => tags: {kubernetes.io/cluster/shop: owned, team: a} => error
        team: batch => node.kubernetes.io/team: batch => -
        team: batch => node-role.kubernetes.io/batch: a => warning
        team: batch => node-role.kubernetes.io/batch: a && #facts => installed: {karpenter: '1.8'} => warning error
        team: batch => node-role.kubernetes.io/batch: a && #facts => installed: {karpenter: '1.9'} => -
        example.com/api:1 => public.ecr.aws/karpenter/controller:1.6.0 => warning
        example.com/api:1 => public.ecr.aws/karpenter/controller:1.9.0 => -",
    );
}

#[test]
fn the_vpc_cnis_settings() {
    judge(
        "vpc-cni-invalid",
        &group(),
        r#"
        env: {} => env: {ENABLE_PREFIX_DELEGATION: "true", WARM_PREFIX_TARGET: "0"} => error
        env: {} => env: {ENABLE_PREFIX_DELEGATION: "true", WARM_PREFIX_TARGET: "0", WARM_IP_TARGET: "5"} => -
        env: {} => env: {ENABLE_PREFIX_DELEGATION: "true"} && m6i => m4 => info
        env: {} => env: {AWS_VPC_ENI_MTU: "500"} => error
        env: {} => env: {WARM_IP_TARGET: 5} => error
        env: {} => enableNetworkPolicy: true => warning
        env: {} => enableNetworkPolicies: "true" => warning
        env: {} => InitEnv: {} => warning
        env: {} => somethingNew: {} => -
        m6i => t3 && #objects => ---\napiVersion: vpcresources.k8s.aws/v1beta1\nkind: SecurityGroupPolicy\nmetadata: {name: a} => warning
        env: {} => env: {WARM_IP_TARGETS: "5"} => warning
        env: {} => env: {DISABLE_TCP_EARLY_DEMUX: "true"} => warning
        env: {} => env: {ENABLE_POD_ENI: "true"} => -
        env: {} => env: {ENABLE_POD_ENI: "true"} && m6i => t3 => warning
        addons: => kubernetesNetworkConfig: {ipFamily: IPv6}\naddons: => -
        addons: => kubernetesNetworkConfig: {ipFamily: IPv6}\naddons: && m6i => t2 => error"#,
    );
}

#[test]
fn custom_networking_and_network_policies() {
    let config = "-- k8s/eni.yaml --\napiVersion: crd.k8s.amazonaws.com/v1alpha1\nkind: ENIConfig\nmetadata: {name: eu-west-2a}\n";
    judge(
        "eni-config-missing",
        &(group() + config),
        r#"
        env: {} => env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "true"} => warning
        env: {} => env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "true"} && pool: general => k8s.amazonaws.com/eniConfig: eu-west-2a => -
        env: {} => env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "true", ENI_CONFIG_LABEL_DEF: topology.kubernetes.io/zone} => warning
        env: {} => env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "true", ENI_CONFIG_LABEL_DEF: topology.kubernetes.io/zone} && name: a, => name: a, availabilityZones: [eu-west-2a], => -"#,
    );
    judge(
        "network-policy-unenforced",
        &group(),
        r"
        #objects => ---\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: a} => info
        #objects => ---\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: a} && #facts => installed: {cilium: '*'} => -",
    );
}

#[test]
fn webhooks_of_charts_behind_an_overlay() {
    let release = |name: &str, values: &str| {
        let head = format!(
            "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}, namespace: a}}\n"
        );
        format!(
            "{head}spec:\n  chart: {{spec: {{chart: {name}, version: 1.17.0, sourceRef: {{kind: HelmRepository, name: a}}}}}}\n  values: {values}\n"
        )
    };
    let files = [
        CLUSTER,
        "-- k8s/charts.yaml --\n",
        &release("cilium", "{eni: {enabled: true}}"),
        &release("cert-manager", "{a: b}"),
    ]
    .concat();
    judge(
        "webhook-behind-overlay",
        &files,
        "
        eni: {enabled: true} => routingMode: tunnel => warning
        eni: {enabled: true} => routingMode: tunnel && a: b => webhook: {hostNetwork: true} => -",
    );
}

#[test]
fn a_large_object_under_argo_cd() {
    let files = format!(
        "-- app.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: a, namespace: argocd}}
spec:
  source: {{repoURL: 'https://example.com/a.git', path: big}}
  destination: {{server: 'https://kubernetes.default.svc'}}
  syncPolicy: {{syncOptions: [ServerSideApply=true]}}
-- big/a.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {{name: big}}
data: {{a: {}}}
",
        "x".repeat(256 << 10)
    );
    judge("object-too-large", &files, "
        ServerSideApply => Validate => warning
        ServerSideApply => Validate && {name: big} => {name: big, annotations: {argocd.argoproj.io/sync-options: Replace=true}} => -");
}
