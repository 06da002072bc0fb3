# A stand-in for aws-ia/eks-blueprints-addons/aws (1.x), and for its forerunner, the module `kubernetes-addons` of EKS
# Blueprints (4.x). See docs/terraform.md for how stand-ins are written.
# Source: main.tf at 1.24.3 (December 2026). To refresh: compare each `module` block there with its row here.

locals {
  # A chart, its release and its namespace are named after the key, with dashes, unless the row says otherwise.
  # The release creates any namespace but kube-system. A version is given where a table under rules/data depends on it.
  rows = {
    argocd                                = { chart = "argo-cd" }
    argo_events                           = {}
    argo_rollouts                         = {}
    argo_workflows                        = {}
    aws_cloudwatch_metrics                = { namespace = "amazon-cloudwatch" }
    aws_efs_csi_driver                    = { namespace = "kube-system" }
    aws_for_fluentbit                     = { namespace = "kube-system", chart = "aws-for-fluent-bit" }
    aws_fsx_csi_driver                    = { namespace = "kube-system" }
    aws_gateway_api_controller            = { namespace = "aws-application-networking-system", chart = "aws-gateway-controller-chart", name = "aws-gateway-api-controller" }
    aws_load_balancer_controller          = { namespace = "kube-system", set = [{ name = "clusterName", value = var.cluster_name }] }
    aws_node_termination_handler          = {}
    aws_privateca_issuer                  = { namespace = given(var.cert_manager.namespace, "cert-manager"), creates = false }
    bottlerocket_update_operator          = { namespace = "brupop-bottlerocket-aws", name = "brupop-operator" }
    cert_manager                          = { version = local.is_forerunner ? "v1.10.0" : "v1.14.3", set = [{ name = "installCRDs", value = true }] }
    cluster_autoscaler                    = { namespace = "kube-system" }
    cluster_proportional_autoscaler       = { namespace = "kube-system" }
    external_dns                          = {}
    external_secrets                      = { version = local.is_forerunner ? "0.6.0" : "0.9.13", set = local.sets_port ? [local.port] : [] }
    gatekeeper                            = { namespace = "gatekeeper-system" }
    ingress_nginx                         = {}
    karpenter                             = { version = local.karpenter_version, set = [for name in ["clusterName", "clusterEndpoint", "interruptionQueue", "aws"] : { name = "settings.${name}", value = computed.value }] }
    kube_prometheus_stack                 = { version = "48.2.3" }
    metrics_server                        = { namespace = "kube-system", version = local.is_forerunner ? "3.8.2" : "3.12.0" }
    secrets_store_csi_driver              = { namespace = "kube-system" }
    secrets_store_csi_driver_provider_aws = { namespace = "kube-system" }
    velero                                = {}
    vpa                                   = {}
  }

  # Where the module annotates a service account with the role that it makes.
  accounts = {
    aws_cloudwatch_metrics       = ["serviceAccount"]
    aws_efs_csi_driver           = ["controller.serviceAccount", "node.serviceAccount"]
    aws_for_fluentbit            = ["serviceAccount"]
    aws_fsx_csi_driver           = ["controller.serviceAccount", "node.serviceAccount"]
    aws_gateway_api_controller   = ["serviceAccount"]
    aws_load_balancer_controller = ["serviceAccount"]
    aws_node_termination_handler = ["serviceAccount"]
    aws_privateca_issuer         = ["serviceAccount"]
    cert_manager                 = ["serviceAccount"]
    cluster_autoscaler           = ["rbac.serviceAccount"]
    external_dns                 = ["serviceAccount"]
    external_secrets             = ["serviceAccount"]
    karpenter                    = ["serviceAccount"]
    velero                       = ["serviceAccount.server"]
  }

  karpenter_version = (
    local.is_forerunner ? "v0.27.3" : var.version >= 1016004 ? "0.37.0" : var.version >= 1016000 ? "0.35.0" :
    var.version >= 1010000 ? "v0.32.1" : var.version >= 1007002 ? "v0.30.0" : var.version >= 1005000 ? "v0.29.2" : "v0.27.2"
  )

  is_forerunner = var.version >= 4000000
  # The forerunner can leave its add-ons to Argo CD, which takes their values from another repository.
  installs = given(var.create_kubernetes_resources, true) && !given(var.argocd_manage_add_ons, false)
  # Helm provider 2 keeps `set` blocks in no order.
  is_unordered = var.version < 1024000 || local.is_forerunner
  sets_port    = var.version >= 1016001 && !local.is_forerunner
  port         = { name = "webhook.port", value = given(var.enable_eks_fargate, false) ? "9443" : "10250" }
  port_help    = "from 1.16.1 the module sets `webhook.port` itself, over `values`: add `enable_eks_fargate = true` to it"

  releases = {
    for key, row in local.rows : key => {
      row   = row
      chart = given(row.chart, replace(key, "_", "-"))
      input = local.is_forerunner ? "${key}_helm_config" : key
      own   = given(var[local.is_forerunner ? "${key}_helm_config" : key], {})
    } if contains(keys(var), "enable_${key}")
  }

  sets = {
    for key, release in local.releases : key => concat(
      given(release.row.set, []),
      [for account in given(local.accounts[key], []) : { name = "${account}.name", value = computed.name }],
      [
        for account in given(local.accounts[key], []) :
        { name = "${account}.annotations.eks\\.amazonaws\\.com/role-arn", value = computed.arn } if given(release.own.create_role, true)
      ],
      given(release.own.set, []),
    )
  }
}

resource "helm_release" "addon" {
  for_each         = { for key, release in local.releases : key => release if key != "cert_manager" }
  name             = given(each.value.own.name, each.value.row.name, each.value.chart)
  chart            = given(each.value.own.chart, each.value.chart)
  version          = given(local.is_forerunner ? each.value.own.version : each.value.own.chart_version, each.value.row.version)
  repository       = given(each.value.own.repository)
  namespace        = given(each.value.own.namespace, each.value.row.namespace, replace(each.key, "_", "-"))
  create_namespace = local.is_forerunner || given(each.value.own.create_namespace, each.value.row.creates, given(each.value.row.namespace, "") != "kube-system")
  skip_crds        = given(each.value.own.skip_crds)
  wait             = given(each.value.own.wait, local.is_forerunner)
  atomic           = given(each.value.own.atomic)
  values           = given(each.value.own.values)
  set              = local.sets[each.key]
  set_sensitive    = given(each.value.own.set_sensitive)
  ekslint = {
    part         = each.key
    switch       = local.installs ? var["enable_${each.key}"] : false
    is_unordered = local.is_unordered
    how_to_set   = "add `${each.value.input} = { set = [{ name = \"{key}\", value = \"{value}\" }] }` to the module"
    exception    = each.key == "external_secrets" && local.sets_port ? local.port_help : null
  }
}

# An edge joins whole blocks, and the managed add-ons wait for this release alone.
resource "helm_release" "cert_manager" {
  for_each         = { for key, release in local.releases : key => release if key == "cert_manager" }
  name             = given(each.value.own.name, each.value.chart)
  chart            = given(each.value.own.chart, each.value.chart)
  version          = given(local.is_forerunner ? each.value.own.version : each.value.own.chart_version, each.value.row.version)
  repository       = given(each.value.own.repository)
  namespace        = given(each.value.own.namespace, "cert-manager")
  create_namespace = local.is_forerunner || given(each.value.own.create_namespace, true)
  skip_crds        = given(each.value.own.skip_crds)
  wait             = given(each.value.own.wait, local.is_forerunner)
  atomic           = given(each.value.own.atomic)
  values           = given(each.value.own.values)
  set              = local.sets[each.key]
  set_sensitive    = given(each.value.own.set_sensitive)
  ekslint = {
    part         = each.key
    switch       = local.installs ? var.enable_cert_manager : false
    is_unordered = local.is_unordered
    how_to_set   = "add `${each.value.input} = { set = [{ name = \"{key}\", value = \"{value}\" }] }` to the module"
  }
}

resource "helm_release" "further" {
  for_each         = local.installs ? given(var.helm_releases, {}) : {}
  name             = given(each.value.name, each.key)
  chart            = each.value.chart
  version          = given(each.value.chart_version)
  repository       = given(each.value.repository)
  namespace        = given(each.value.namespace)
  create_namespace = given(each.value.create_namespace)
  skip_crds        = given(each.value.skip_crds)
  wait             = given(each.value.wait, false)
  atomic           = given(each.value.atomic)
  values           = given(each.value.values)
  set              = given(each.value.set)
  set_sensitive    = given(each.value.set_sensitive)
  ekslint          = { part = "helm_releases.${each.key}", is_unordered = local.is_unordered }
  depends_on       = [aws_eks_addon.this]
}

resource "kubernetes_namespace_v1" "observability" {
  count = local.installs && given(var.enable_fargate_fluentbit, false) ? 1 : 0
  metadata {
    name = "aws-observability"
  }
}

resource "aws_eks_addon" "this" {
  for_each                 = given(var.eks_addons, {})
  cluster_name             = var.cluster_name
  addon_name               = given(each.value.name, each.key)
  addon_version            = given(each.value.addon_version)
  configuration_values     = given(each.value.configuration_values)
  service_account_role_arn = given(each.value.service_account_role_arn)
  pod_identity_association = given(each.value.pod_identity_association)
  depends_on               = [helm_release.cert_manager]
}

# The forerunner has many more add-ons than these rows, so it might make anything.
resource "terraform_data" "others" {
  count = local.is_forerunner ? 1 : 0
  provisioner "unread" {}
}
