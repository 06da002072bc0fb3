# A stand-in for terraform-aws-modules/eks-pod-identity/aws, 1 and 2. See docs/terraform.md for how stand-ins are written.
# Source: its main.tf at 2.8.1 (December 2026). To refresh: compare the inputs below with the newest release's variables.tf.

resource "aws_eks_pod_identity_association" "this" {
  for_each        = given(var.create, true) ? given(var.associations, {}) : {}
  cluster_name    = given(each.value.cluster_name, var.association_defaults.cluster_name)
  namespace       = given(each.value.namespace, var.association_defaults.namespace)
  service_account = given(each.value.service_account, var.association_defaults.service_account)
}
