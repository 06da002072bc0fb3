# A stand-in for the module `eks-managed-node-group` of terraform-aws-modules/eks/aws. Source and refresh: as for eks.tf.

locals {
  create = given(var.create, true)
  role   = given(var.iam_role_name, "${var.name}-eks-node-group")
  # Whether it has a launch template of the module's, one that it is given, or none.
  template = (
    var.version >= 19000000 && !given(var.use_custom_launch_template, true) ? "none" :
    given(var.create_launch_template, true) ? "made" :
    var.version < 19000000 && given(var.launch_template_name, "") == "" ? "none" : "given"
  )
}

resource "aws_eks_node_group" "this" {
  count                  = local.create ? 1 : 0
  cluster_name           = var.cluster_name
  node_group_name        = given(var.use_name_prefix, true) ? null : var.name
  node_group_name_prefix = given(var.use_name_prefix, true) ? "${var.name}-" : null
  version                = given(var.ami_id, "") != "" ? null : given(var.kubernetes_version, var.cluster_version)
  ami_type               = given(var.ami_id, "") != "" ? null : given(var.ami_type, var.version >= 21000000 ? "AL2023_x86_64_STANDARD" : null)
  instance_types         = var.instance_types
  capacity_type          = var.capacity_type
  labels                 = var.labels
  taint                  = [for taint in given(var.taints, []) : taint]
  update_config          = var.update_config
  node_role_arn          = given(aws_iam_role.this[0].arn, var.iam_role_arn, computed.arn)
  subnet_ids             = var.subnet_ids
  remote_access          = length(given(var.remote_access, {})) > 0 ? var.remote_access : null
  launch_template        = local.template == "made" ? { id = aws_launch_template.this.id } : local.template == "given" ? computed.template : null
  ekslint                = { key = var.name }

  scaling_config {
    min_size     = given(var.min_size, var.version >= 21000000 ? 1 : 0)
    max_size     = given(var.max_size, 3)
    desired_size = given(var.desired_size, 1)
  }

  lifecycle { ignore_changes = [scaling_config[0].desired_size] }
}

# Its security groups, its metadata options and the text of its user data are not followed.
resource "aws_launch_template" "this" {
  image_id           = var.ami_id
  network_interfaces = length(given(var.network_interfaces, [])) > 0 ? [computed.interface] : null
  user_data = given(var.enable_bootstrap_user_data, false) || given(
    var.user_data_template_path, var.bootstrap_extra_args, var.pre_bootstrap_user_data, var.cloudinit_pre_nodeadm,
  ) != null ? computed.text : null
}

resource "aws_iam_role" "this" {
  count               = local.create && given(var.create_iam_role, true) ? 1 : 0
  name                = given(var.iam_role_use_name_prefix, true) ? null : local.role
  name_prefix         = given(var.iam_role_use_name_prefix, true) ? "${local.role}-" : null
  path                = var.iam_role_path
  assume_role_policy  = jsonencode({ Statement = [{ Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
  managed_policy_arns = [for arn in given(var.iam_role_additional_policies, {}) : arn]
}

output "iam_role_arn" { value = given(aws_iam_role.this[0].arn, var.iam_role_arn, computed.arn) }
output "iam_role_name" { value = aws_iam_role.this[0].name }
