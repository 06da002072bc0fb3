# A stand-in for the module `karpenter` of terraform-aws-modules/eks/aws. Source and refresh: as for eks.tf.

resource "aws_eks_pod_identity_association" "this" {
  count = alltrue([
    given(var.create, true),
    given(var.create_iam_role, true),
    given(var.enable_pod_identity, true),
    given(var.create_pod_identity_association, var.version >= 21000000),
  ]) ? 1 : 0
  cluster_name    = var.cluster_name
  namespace       = given(var.namespace, "kube-system")
  service_account = given(var.service_account, "karpenter")
}

# Nodes that EKS does not manage.
resource "aws_autoscaling_group" "this" {}

locals {
  # Up to 19 the inputs `iam_role_…` are for the nodes' role, and neither role is followed.
  create     = given(var.create, true) && var.version >= 20000000
  controller = given(var.iam_role_name, "KarpenterController")
  node       = given(var.node_iam_role_name, "Karpenter-${var.cluster_name}")
  queue      = given(var.queue_name, "Karpenter-${var.cluster_name}")
}

data "aws_iam_policy_document" "controller" {
  source_policy_documents   = var.iam_role_source_assume_policy_documents
  override_policy_documents = var.iam_role_override_assume_policy_documents
  # Version 21 no longer has the statement for IRSA.
  statement = concat(
    [{ actions = ["sts:AssumeRole"], principals = [{ type = "Service", identifiers = ["pods.eks.amazonaws.com"] }] }],
    var.version < 21000000 && given(var.enable_irsa, false) ? [{
      condition = [{
        test     = given(var.irsa_assume_role_condition_test, "StringEquals")
        variable = "issuer:sub"
        values   = [for account in given(var.irsa_namespace_service_accounts, ["karpenter:karpenter"]) : "system:serviceaccount:${account}"]
      }]
    }] : [],
  )
}

resource "aws_iam_role" "controller" {
  count              = local.create && given(var.create_iam_role, true) ? 1 : 0
  name               = given(var.iam_role_use_name_prefix, true) ? null : local.controller
  name_prefix        = given(var.iam_role_use_name_prefix, true) ? "${local.controller}-" : null
  path               = var.iam_role_path
  assume_role_policy = data.aws_iam_policy_document.controller.json
}

resource "aws_iam_role" "node" {
  count              = local.create && given(var.create_node_iam_role, true) ? 1 : 0
  name               = given(var.node_iam_role_use_name_prefix, true) ? null : local.node
  name_prefix        = given(var.node_iam_role_use_name_prefix, true) ? "${local.node}-" : null
  path               = var.node_iam_role_path
  assume_role_policy = jsonencode({ Statement = [{ Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}

resource "aws_eks_access_entry" "node" {
  count         = local.create && given(var.create_access_entry, true) ? 1 : 0
  cluster_name  = var.cluster_name
  principal_arn = given(aws_iam_role.node[0].arn, var.node_iam_role_arn)
  type          = given(var.access_entry_type, "EC2_LINUX")
}

resource "aws_sqs_queue" "this" {
  name = local.queue
}

output "iam_role_arn" { value = aws_iam_role.controller[0].arn }
output "iam_role_name" { value = aws_iam_role.controller[0].name }
output "node_iam_role_arn" { value = given(aws_iam_role.node[0].arn, var.node_iam_role_arn, computed.arn) }
output "node_iam_role_name" { value = aws_iam_role.node[0].name }
output "queue_arn" { value = aws_sqs_queue.this.arn }
output "queue_url" { value = aws_sqs_queue.this.url }
output "queue_name" { value = aws_sqs_queue.this.name }
