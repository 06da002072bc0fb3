# A stand-in for the module `fargate-profile` of terraform-aws-modules/eks/aws. Source and refresh: as for eks.tf.

resource "aws_eks_fargate_profile" "this" {
  count                = given(var.create, true) ? 1 : 0
  cluster_name         = var.cluster_name
  fargate_profile_name = var.name
  selector             = var.selectors
}
