use super::{API, CLUSTER, judge};

fn claim() -> String {
    [
        CLUSTER,
        "addons: [{name: aws-ebs-csi-driver}]
-- k8s/data.yaml --
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: ebs.csi.aws.com
parameters: {type: gp3}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {storageClassName: fast, accessModes: [ReadWriteOnce]}
",
        API,
    ]
    .concat()
}

#[test]
fn a_claim_needs_a_class_and_a_driver() {
    judge(
        "claim-never-provisioned",
        &claim(),
        r"
        storageClassName: fast => volumeMode: Filesystem => warning
        storageClassName: fast => volumeMode: Filesystem && 1.35 => 1.29 => -
        storageClassName: fast => storageClassName: '' => -
        storageClassName: fast => storageClassName: slow => info
        storageClassName: fast => storageClassName: slow && #facts => existing-objects: [StorageClass/slow] => -
        aws-ebs-csi-driver => coredns => warning
        aws-ebs-csi-driver => coredns && version: '1.35' => tags: {} => -
        aws-ebs-csi-driver => coredns && #facts => installed: {aws-ebs-csi-driver: '*'} => -
        aws-ebs-csi-driver => coredns && #facts => -- more/kustomization.yaml --\nresources: [https://example.com/base] => -
        ebs.csi.aws.com => ebs.csi.eks.amazonaws.com => warning
        addons: => autoModeConfig: {enabled: true}\naddons: => warning",
    );
}

#[test]
fn drivers_refuse_modes_and_parameters() {
    judge(
        "access-mode-unsupported",
        &claim(),
        "
        ReadWriteOnce => ReadWriteMany => error
        ReadWriteOnce => ReadWriteOncePod => -
        ReadWriteOnce] => ReadWriteMany], volumeMode: Block && gp3 => io2 => -
        ReadWriteOnce] => ReadWriteMany], volumeName: a => -
        ReadWriteOnce => ReadWriteMany && ebs.csi => efs.csi => -
        ReadWriteOnce => ReadOnlyMany && ebs.csi => efs.csi => error",
    );
    judge(
        "storage-class-invalid",
        &claim(),
        r"
        type: gp3 => type: gp3, IOPS: '3000', tagSpecification_1: a=b => -
        type: gp3 => volumeType: gp3 => warning
        gp3 => io1 => warning
        ebs.csi => efs.csi => warning
        ebs.csi => efs.csi && #objects => ---\napiVersion: v1\nkind: PersistentVolume\nmetadata: {name: a}\nspec: {storageClassName: fast} => -",
    );
}

#[test]
fn what_fargate_refuses() {
    judge(
        "fargate-pod-unsupported",
        &claim().replace("#facts", "fargate: [{namespace: 'sh*'}]"),
        "
        #pod => volumes: [{name: a, persistentVolumeClaim: {claimName: data}}] => error
        #pod => volumes: [{name: a, hostPath: {path: /}}] => error
        #pod => hostNetwork: true && name: api, namespace: shop => name: api => -
        #pod => hostNetwork: true && name: api, namespace: shop => name: api && 'sh*' => default => warning
        #pod => hostNetwork: true && Deployment => DaemonSet => -
        #pod => hostNetwork: true && #template => annotations: {eks.amazonaws.com/compute-type: ec2} => -
        #pod => nodeSelector: {kubernetes.io/arch: arm64} => error
        #container => ports: [{containerPort: 80, hostPort: 80}] => error
        #container => resources: {limits: {cpu: 17}} => error
        #container => resources: {requests: {cpu: 16}, limits: {cpu: 17}} => -
        #container => securityContext: {capabilities: {add: [CHOWN]}} => warning
        #container => securityContext: {capabilities: {add: [NET_BIND_SERVICE]}} => -",
    );
}
