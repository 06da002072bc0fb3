# A stand-in for terraform-aws-modules/eks/aws, 17 to 21, in every spelling. See docs/terraform.md for how stand-ins are written.
# Source: its variables.tf and node_groups.tf at the last release of each major version, up to 21.19 (December 2026).
# To refresh: read the module's upgrade guide for renamed inputs and changed defaults.

locals {
  create  = given(var.create, var.create_eks, true)
  remote  = given(var.remote_network_config, var.cluster_remote_network_config)
  compute = given(var.compute_config, var.cluster_compute_config)
  entries = local.create ? given(var.access_entries, {}) : {}
  groups = local.create ? {
    for key, group in given(var.eks_managed_node_groups, var.node_groups, {}) :
    key => merge(given(var.eks_managed_node_group_defaults, var.node_groups_defaults), group)
  } : {}
  profiles = local.create ? {
    for key, profile in given(var.fargate_profiles, {}) : key => merge(var.fargate_profile_defaults, profile)
  } : {}
}

resource "aws_eks_cluster" "this" {
  count                 = local.create ? 1 : 0
  name                  = given(var.name, var.cluster_name)
  version               = given(var.kubernetes_version, var.cluster_version)
  region                = var.region
  compute_config        = local.compute
  storage_config        = { block_storage = local.compute }
  outpost_config        = given(var.outpost_config)
  upgrade_policy        = given(var.upgrade_policy, var.cluster_upgrade_policy)
  remote_network_config = local.remote

  bootstrap_self_managed_addons = var.version >= 21000000 ? false : given(var.bootstrap_self_managed_addons, !given(local.compute.enabled, false))

  vpc_config {
    subnet_ids              = concat(given(var.control_plane_subnet_ids, []), given(var.subnet_ids, var.subnets, []))
    endpoint_public_access  = given(var.endpoint_public_access, var.cluster_endpoint_public_access, var.version < 19000000)
    endpoint_private_access = given(var.endpoint_private_access, var.cluster_endpoint_private_access, var.version >= 19000000)
    public_access_cidrs     = given(var.endpoint_public_access_cidrs, var.cluster_endpoint_public_access_cidrs)
    vpc_id                  = var.vpc_id
  }

  kubernetes_network_config {
    ip_family         = given(var.ip_family, var.cluster_ip_family)
    service_ipv4_cidr = given(var.service_ipv4_cidr, var.cluster_service_ipv4_cidr)

    elastic_load_balancing = local.compute
  }

  access_config {
    authentication_mode = given(var.authentication_mode, var.version >= 20000000 ? "API_AND_CONFIG_MAP" : null)
  }
}

resource "aws_eks_node_group" "this" {
  for_each     = { for key, group in local.groups : key => group if given(group.create, true) }
  cluster_name = aws_eks_cluster.this[0].name
  node_group_name = given(each.value.use_name_prefix, true) ? null : given(each.value.name, each.key)
  version         = given(each.value.kubernetes_version, each.value.cluster_version)
  instance_types  = given(each.value.instance_types)
  capacity_type   = given(each.value.capacity_type)
  labels          = given(each.value.labels, each.value.k8s_labels)
  taint           = [for taint in given(each.value.taints, []) : taint]
  update_config   = given(each.value.update_config)
  node_role_arn = var.version >= 18000000 && given(each.value.create_iam_role, true) ? (
    "${given(each.value.iam_role_name, "${given(each.value.name, each.key)}-eks-node-group")}${computed.suffix}"
  ) : given(each.value.iam_role_arn, computed.arn)
  ami_type = given(each.value.ami_id, "") != "" ? "CUSTOM" : given(
    each.value.ami_type, var.version >= 21000000 ? "AL2023_x86_64_STANDARD" : null,
  )

  ekslint = {
    # The real name gets a unique suffix by default, so the key is what tells groups apart.
    key = each.key
    hop_limit = var.version >= 19000000 && given(each.value.use_custom_launch_template, true) && given(each.value.create_launch_template, true) ? given(
      each.value.metadata_options.http_put_response_hop_limit, var.version >= 21000000 ? 1 : null,
      given(each.value.metadata_options) == null ? 2 : computed.limit,
    ) : computed.limit
  }

  lifecycle { ignore_changes = [scaling_config[0].desired_size] }

  scaling_config {
    min_size     = given(each.value.min_size, each.value.min_capacity, var.version >= 18000000 ? 1 : null)
    max_size     = given(each.value.max_size, each.value.max_capacity, var.version >= 18000000 ? 3 : null)
    desired_size = given(each.value.desired_size, each.value.desired_capacity, var.version >= 18000000 ? 1 : null)
  }
}

# Those of the nodes and of the control plane, and the one that EKS makes.
resource "aws_security_group" "this" {
  count = local.create ? 3 : 0
  tags = merge(var.tags, [
    var.node_security_group_tags, given(var.security_group_tags, var.cluster_security_group_tags), var.cluster_tags,
  ][count.index])
}

# Nodes that EKS does not manage.
resource "aws_autoscaling_group" "this" {
  count = length(given(var.self_managed_node_groups, var.worker_groups, var.worker_groups_launch_template, [])) > 0 ? 1 : 0
}

resource "aws_eks_fargate_profile" "this" {
  for_each             = { for key, profile in local.profiles : key => profile if given(profile.create, true) }
  cluster_name         = aws_eks_cluster.this[0].name
  fargate_profile_name = given(each.value.name, each.key)
  selector             = given(each.value.selectors, [{ namespace = each.value.namespace, labels = given(each.value.labels) }])
}

resource "aws_eks_addon" "this" {
  for_each                 = local.create ? given(var.addons, var.cluster_addons, {}) : {}
  cluster_name             = aws_eks_cluster.this[0].name
  addon_name               = given(each.value.name, each.key)
  addon_version            = given(each.value.addon_version)
  configuration_values     = given(each.value.configuration_values)
  service_account_role_arn = given(each.value.service_account_role_arn)
  pod_identity_association = given(each.value.pod_identity_association)
}

resource "aws_eks_access_entry" "this" {
  for_each          = local.entries
  cluster_name      = aws_eks_cluster.this[0].name
  principal_arn     = each.value.principal_arn
  type              = given(each.value.type)
  kubernetes_groups = given(each.value.kubernetes_groups)
  user_name         = given(each.value.user_name)
  access_policies   = [for policy in given(each.value.policy_associations, {}) : policy]
}

# Up to 19 the module writes aws-auth, and so uses the kubernetes provider.
resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = local.create && anytrue([
    given(var.manage_aws_auth, var.version < 18000000), var.manage_aws_auth_configmap, var.create_aws_auth_configmap,
  ]) ? 1 : 0
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = {
    mapRoles = yamlencode(concat([computed.nodes], given(var.aws_auth_roles, var.map_roles, [])))
    mapUsers = yamlencode(given(var.aws_auth_users, var.map_users, []))
  }
}

output "cluster_name" { value = aws_eks_cluster.this[0].name }
output "cluster_id" { value = var.version < 19000000 ? aws_eks_cluster.this[0].name : aws_eks_cluster.this[0].cluster_id }
output "cluster_version" { value = aws_eks_cluster.this[0].version }
output "cluster_endpoint" { value = aws_eks_cluster.this[0].endpoint }
output "cluster_certificate_authority_data" { value = aws_eks_cluster.this[0].certificate_authority }
output "oidc_provider_arn" { value = aws_eks_cluster.this[0].identity }
output "cluster_arn" { value = aws_eks_cluster.this[0].arn }
