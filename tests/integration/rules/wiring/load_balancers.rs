use super::{API, CLUSTER, judge};

const WEB: &str = "-- k8s/web.yaml --
apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: shop
  annotations:
    #service
spec:
  type: ClusterIP
  selector: {app: api}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  namespace: shop
  annotations:
    @target-type: ip
    #ingress
spec:
  ingressClassName: alb
  rules:
    - http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]
";

/// `@` stands for the prefix of an Ingress's annotations, and `%` for that of a Service's.
#[track_caller]
fn web(rule: &str, more: &str, rows: &str) {
    let expand = |text: &str| {
        text.replace('@', "alb.ingress.kubernetes.io/").replace('%', "service.beta.kubernetes.io/aws-load-balancer-")
    };
    judge(rule, &expand(&[API, WEB, more].concat()), &expand(rows));
}

#[test]
fn instance_targets_need_a_node_port_and_nodes() {
    web(
        "instance-target-unusable",
        "",
        r"
        type: ip => type: instance => error
        type: ip => type: instance && ClusterIP => NodePort => -
        type: ip => type: instance && #service => @target-type: ip => -
        type: ip => type: instance && Name: alb => Name: nginx => -
        type: ip => type: ${TYPE} => -
        @target-type: ip => a: b => warning
        @target-type: ip => a: b && example.com/api:1 => eks/aws-load-balancer-controller:v2.13.0 => error
        @target-type: ip => a: b && example.com/api:1 => eks/aws-load-balancer-controller:v2.13.0 && #container => args: [--default-target-type=ip] => -
        #service => %type: external\n    %nlb-target-type: instance => error
        #objects => ---\napiVersion: elbv2.k8s.aws/v1beta1\nkind: TargetGroupBinding\nmetadata: {name: a, namespace: shop}\nspec: {targetType: instance, serviceRef: {name: api, port: 80}} => error
        ClusterIP => LoadBalancer && #facts => fargate: [{namespace: shop}] => warning
        ClusterIP => LoadBalancer && #facts => fargate: [{namespace: shop}] && #service => %type: nlb-ip => -",
    );
}

#[test]
fn values_must_parse() {
    web(
        "load-balancer-annotation-invalid",
        "",
        r##"
        #ingress => @listen-ports: '[{"HTTP": 80}, {"HTTPS": 443}]' => -
        #ingress => @listen-ports: '[{"http": 80}]' => error
        #ingress => @listen-ports: '[]' => error
        #ingress => @listen-ports: '[{"HTTP": ${PORT}}]' => -
        #ingress => @scheme: public => error
        #ingress => @backend-protocol-version: gRPC => error
        #ingress => @inbound-cidrs: 192.0.2.1 => error
        #ingress => @inbound-cidrs: '192.0.2.1/24, ::/0, x.x.x.x/32' => -
        #ingress => @listener-attributes.HTTP-80: a => error
        #ingress => @listener-attributes.HTTP-81: a => -
        number: 80 => name: use-annotation && #ingress => @actions.api: '{"type": "forward", "targetGroupARN": "a", "forwardConfig": {}}' => error
        #service => %type: nlb-ip\n    %ssl-ports: '*' => error
        #service => %type: nlb-ip\n    %scheme: internet-facing\n    %private-ipv4-addresses: 10.0.0.1 => error
        #ingress => @group.name: Shop => error
        #ingress => @group.order: '1001' => error
        #ingress => @tags: a=b,c => error
        #ingress => @tags: 'a=b, c=d,' => -
        #ingress => @healthcheck-interval-seconds: '5' => error
        #ingress => @ssl-redirect: '443' => error
        #ingress => @ssl-redirect: '443'\n    @group.name: shop => warning
        #ingress => @ssl-redirect: '443'\n    @certificate-arn: ${ARN} => -
        #ingress => @conditions.api: '[{"field": "source-ip"}]' => error
        #ingress => @conditions.other: '[{' => -
        number: 80 => name: use-annotation && #ingress => @actions.api: '{"Type": "redirect", "RedirectConfig": {"Host": "#{host}", "StatusCode": "HTTP_301"}}' => -
        number: 80 => name: use-annotation && #ingress => @actions.api: '{"type": "redirect", "redirectConfig": {"host": "#{host}"}}' => error
        number: 80 => name: use-annotation && #ingress => @actions.api: '{"type": "fixed-response", "fixedResponseConfig": {"statusCode": 503}}' => error
        ClusterIP => LoadBalancer && #service => %type: nlb-ip\n    %ssl-ports: '443' => error
        ClusterIP => LoadBalancer && #service => %type: nlb-ip\n    %ssl-ports: http => -
        ClusterIP => LoadBalancer && #service => %type: nlb-ip\n    %scheme: internal\n    %eip-allocations: e-1\n    %subnets: a, b => error error"##,
    );
}

#[test]
fn annotations_that_nothing_reads() {
    web(
        "load-balancer-annotation-ignored",
        "",
        r"
        #ingress => @schema: internal => warning
        #ingress => alb.ingres.kubernetes.io/scheme: internal => warning
        #service => @healthcheck-paths: / => warning
        #service => %schema: internal => warning
        #service => %connection-idle-timeout: '60' => -
        #ingress => @action.api: '{}' => warning
        #ingress => @something-new: a => -
        #ingress => @listener-attributes.HTTP-80: a=b => -
        #ingress => @actions.ssl-redirect: '443' => warning
        number: 80 => name: use-annotation => warning
        ClusterIP => LoadBalancer && #service => %type: nlb\n    %scheme: internal => warning
        ClusterIP => LoadBalancer && #service => %type: nlb\n    %scheme: internal\n    %internal: 'true' => -",
    );
}

#[test]
fn members_of_a_group_agree() {
    let other = "---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: admin
  annotations: {@group.name: g, @scheme: internal, @subnets: 'a, b', @security-groups: 'a, b', @tags: 'team=x,env=y'}
spec: {ingressClassName: alb}
";
    web(
        "ingress-group-conflict",
        other,
        r#"
        #ingress => @group.name: g\n    @scheme: internet-facing => error
        #ingress => @group.name: h\n    @scheme: internet-facing => -
        #ingress => @group.name: g\n    @subnets: b,a\n    @tags: team=x,tier=z => -
        #ingress => @group.name: g\n    @security-groups: b,a => error
        #ingress => @group.name: g\n    @tags: team=z => error
        #ingress => @group.name: g\n    @listen-ports: '[{"HTTPS": 80}]' => error"#,
    );
}

#[test]
fn a_group_spans_the_folders_of_a_cluster() {
    let other = "-- admin/ingress.yaml --
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: admin, annotations: {@group.name: g, @scheme: internal}}
spec: {ingressClassName: alb}
";
    web(
        "ingress-group-conflict",
        &[other, CLUSTER].concat(),
        r"
        #ingress => @group.name: g\n    @scheme: internet-facing => warning
        #ingress => @group.name: g\n    @scheme: internet-facing && name: admin => name: web => -
        #ingress => @group.name: g\n    @scheme: internet-facing && eksctl.io/v1alpha5 => example.com/v1 => -",
    );
}

#[test]
fn annotations_in_the_values_of_a_remote_chart() {
    let release = "-- k8s/release.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: a, namespace: shop}
spec:
  chart: {spec: {chart: a, sourceRef: {kind: HelmRepository, name: a}}}
  values:
    server:
      enabled: true
      ingress: {enabled: true, className: alb, annotations: {@scheme: internal, @ssl-redirect: '443'}}
      service: {annotations: {%type: nlb, %name: a}}
      serviceAccount: {annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::1:role/a'}}
";
    web(
        "load-balancer-annotation-invalid",
        release,
        "
        scheme: internal => scheme: public => error
        scheme: internal => scheme: public && className: alb => className: nginx => -
        scheme: internal => scheme: public && enabled: true => enabled: false => -
        scheme: internal => scheme: public && enabled: true, => tls: [], => -",
    );
    web("load-balancer-annotation-ignored", release, "%name: a => %scheme: internal => warning");
    web("role-annotation-invalid", release, "1:role/a => 1:policy/a => error");
}

#[test]
fn paths_ports_certificates_and_selectors() {
    web(
        "ingress-path-wildcard",
        "",
        "
        path: / => path: /api/* => error
        path: / => path: /api/* && Prefix => ImplementationSpecific => -",
    );
    web(
        "conflicting-fields",
        "",
        "
        #ingress => kubernetes.io/ingress.class: nginx => error
        #ingress => kubernetes.io/ingress.class: alb => -",
    );
    web(
        "backend-port-missing",
        "",
        "
        number: 80 => number: 8080 => error
        number: 80 => name: https => error
        number: 80 => name: http => -
        number: 80 => number: 8080 && Name: alb => Name: nginx => info
        number: 80 => number: 8080 && Name: alb => Name: traefik => warning",
    );
    web(
        "certificate-region-mismatch",
        "",
        r#"
        #ingress => @certificate-arn: arn:aws:acm:us-east-1:1:certificate/a\n    @listen-ports: '[{"HTTP": 80}]' && #facts => region: eu-west-2 => -
        #ingress => @certificate-arn: arn:aws:acm:us-east-1:1:certificate/a => -
        #ingress => @certificate-arn: arn:aws:acm:us-east-1:${ID}:certificate/a && #facts => region: eu-west-2 => error
        #ingress => @certificate-arn: arn:aws:iam::1:server-certificate/a && #facts => region: eu-west-2 => -
        #ingress => @certificate-arn: arn:arn:aws:acm:eu-west-2:1:certificate/a => error
        #ingress => @certificate-arn: CERTIFICATE_ARN => -"#,
    );
    web(
        "service-without-pods",
        "",
        r"
        selector: {app: api} => selector: {app: shop} => warning
        selector: {app: api} => selector: {app: api, tier: a} && name: api\n  namespace => name: other\n  namespace => warning
        selector: {app: api} => selector: {app: shop, tier: a} && name: api\n  namespace => name: other\n  namespace => -
        selector: {app: api} => selector: {app: shop} && #objects => ---\napiVersion: example.com/v1\nkind: Database\nmetadata: {name: a, namespace: shop} => -
        selector: {app: api} => selector: {app: api, role: leader} && Deployment => StatefulSet => -",
    );
}
