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
