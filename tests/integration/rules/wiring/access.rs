use super::{API, CLUSTER, judge};

fn aws_auth() -> String {
    [
        CLUSTER,
        "accessConfig: {authenticationMode: CONFIG_MAP}
managedNodeGroups: [{name: a, iam: {instanceRoleARN: 'arn:aws:iam::1:role/team/nodes'}}]
-- k8s/aws-auth.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: aws-auth, namespace: kube-system}
data:
  mapRoles: |
    - rolearn: arn:aws:iam::1:role/nodes
      username: system:node:{{EC2PrivateDNSName}}
      groups: [system:nodes]
    - rolearn: arn:aws:iam::1:role/admins
      username: admin
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: a}
spec: {role: nodes}
",
    ]
    .concat()
}

#[test]
fn the_yaml_inside_aws_auth() {
    judge(
        "aws-auth-invalid",
        &aws_auth(),
        r#"
        - rolearn: arn:aws:iam::1:role/admins =>   - rolearn: arn:aws:iam::1:role/admins => error
        [system:nodes] => system:nodes => error
        [system:nodes] => system:nodes && CONFIG_MAP => API => -
        username: admin => username: {{SessionName}} => error
        username: admin => username: "{{SessionName}}" => -
        username: admin => username: {{ .Values.user }} => -
        username: admin => username: admin\n    ${MORE_ROLES} => -
        - rolearn: arn:aws:iam::1:role/admins => - userarn: arn:aws:iam::1:user/a => error
        [system:nodes] => [system:nodes, {rolearn: a}] => error
        - rolearn: arn:aws:iam::1:role/admins =>   rolearn: arn:aws:iam::1:role/admins => error
        groups: => group: => warning
        username: admin => username: admin\n      mapUsers: [] => warning
        rolearn => roleARN => info"#,
    );
}

#[test]
fn mappings_that_match_nobody() {
    judge(
        "aws-auth-entry-ignored",
        &aws_auth(),
        r"
        accessConfig => iamIdentityMappings: [{arn: 'arn:aws:iam::1:role/sso/a'}]\naccessConfig => error
        role/admins => role/sso/admins => error
        role/admins => role/sso/admins && CONFIG_MAP => API_AND_CONFIG_MAP => warning
        role/admins => instance-profile/admins => error
        role/admins => role/team/nodes => -
        role/admins => role/Nodes => warning
        CONFIG_MAP => API => warning",
    );
}

#[test]
fn nodes_need_a_way_in() {
    judge("node-role-unmapped", &aws_auth(), "
        team/nodes => team/others => error
        team/nodes => team/others && CONFIG_MAP => API_AND_CONFIG_MAP => -
        name: a, iam => name: a, amiFamily: WindowsServer2022CoreContainer, iam => error
        role: nodes => role: karpenter => warning
        role: nodes => role: karpenter && CONFIG_MAP => API, accessEntries: [{principalARN: 'arn:aws:iam::1:role/karpenter', type: EC2_LINUX}] => -
        role: nodes => role: karpenter && CONFIG_MAP => API, accessEntries: [{principalARN: 'arn:aws:iam::1:role/karpenter'}] => warning");
    judge("access-entry-invalid", &aws_auth(), "
        CONFIG_MAP => API, accessEntries: [{principalARN: 'arn:aws:iam::1:role/AWSReservedSSO_A_1'}] => warning
        CONFIG_MAP => API, accessEntries: [{principalARN: 'arn:aws:iam::1:role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_A_1'}] => -");
}

fn accounts() -> String {
    let rest = "managedNodeGroups: [{name: a}]
iam:
  serviceAccounts: [{metadata: {name: api, namespace: shop}, roleName: api, roleOnly: true}]
  podIdentityAssociations: [{namespace: shop, serviceAccountName: other}]
-- k8s/account.yaml --
apiVersion: v1
kind: ServiceAccount
metadata:
  name: api
  namespace: shop
  annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::1:role/api'}
";
    [CLUSTER, rest, &API.replace("#pod", "serviceAccountName: api\n      #pod")].concat()
}

#[test]
fn roles_for_service_accounts() {
    judge(
        "role-annotation-invalid",
        &accounts(),
        "
        role-arn => role_arn => warning
        annotations: => labels: => warning
        1:role/api => 1:policy/api => error
        1:role/api => 1:root => error
        1:role/api => 1:role/team/api => -
        'arn:aws:iam::1:role/api' => api => warning
        'arn:aws:iam::1:role/api' => ROLE_ARN => -
        #template => annotations: {eks.amazonaws.com/role-arn: a} => -
        #template => annotations: {eks.amazonaws.com/role-arn: a} && serviceAccountName: api => # => warning",
    );
    judge(
        "role-trust-mismatch",
        &accounts(),
        "
        {name: api, namespace: shop} => {name: api, namespace: web} => error
        {name: api, namespace: shop} => {name: web, namespace: shop} => error
        {name: api, namespace: shop} => {name: web, namespace: shop}, subjectPattern: 'a*' => -",
    );
    judge(
        "service-account-missing",
        &accounts(),
        r"
        serviceAccountName: api => serviceAccountName: web => info
        serviceAccountName: api => serviceAccountName: web && #facts => -- other/a.yaml --\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web, namespace: a} => warning
        serviceAccountName: api => serviceAccountName: web && #facts => existing-objects: ['ServiceAccount/shop/*'] => -
        namespace: shop\n  annotations => namespace: web\n  annotations => warning
        namespace: shop\n  annotations => namespace: web\n  annotations && roleOnly: true => roleOnly: false => -",
    );
}

#[test]
fn pod_identity_needs_its_agent() {
    judge("pod-identity-unavailable", &accounts().replace("serviceAccountName: api", "serviceAccountName: other"), "
        #facts => fargate: [{namespace: shop}] => error
        #facts => fargate: [{namespace: jobs}] => -
        #pod => nodeSelector: {kubernetes.io/os: windows} => error
        #container => env: [{name: HTTP_PROXY, value: 'http://proxy'}] => warning
        #container => env: [{name: HTTP_PROXY, value: 'http://proxy'}, {name: NO_PROXY, value: 'a,169.254.0.0/16'}] => -");
}

#[test]
fn controllers_that_need_instance_metadata() {
    let files = accounts().replace("example.com/api:1", "eks/aws-load-balancer-controller:v2.13.0");
    judge(
        "instance-metadata-unreachable",
        &files,
        r"
        managedNodeGroups: [{name: a}] => fargateProfiles: [{name: a, selectors: [{namespace: a}]}] && #objects => ---\napiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: a} => warning
        {name: a} => {name: a, disablePodIMDS: true} => warning
        {name: a} => {name: a, disablePodIMDS: true}, {name: b} => -
        {name: a} => {name: a, disablePodIMDS: true} && #pod => hostNetwork: true => -
        #facts => fargate: [{namespace: shop}] => error
        #facts => fargate: [{namespace: shop}] && #container => args: [--aws-vpc-id, vpc-1] => -",
    );
}
