# A stand-in for terraform-aws-modules/eks-pod-identity/aws, 1 and 2. See docs/terraform.md for how stand-ins are written.
# Source: its main.tf at 2.8.1 (December 2026). To refresh: compare the inputs below with the newest release's variables.tf.

resource "aws_iam_role" "this" {
  count       = given(var.create, true) ? 1 : 0
  name        = given(var.use_name_prefix, true) ? null : var.name
  name_prefix = given(var.use_name_prefix, true) ? "${var.name}-" : null
  path        = var.path
  assume_role_policy = jsonencode({
    Statement = concat(
      [{ Action = "sts:AssumeRole", Principal = { Service = "pods.eks.amazonaws.com" } }],
      given(var.trust_policy_statements) == null ? [] : [{}],
    )
  })
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = given(var.additional_policy_arns, {})
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

resource "aws_eks_pod_identity_association" "this" {
  for_each        = given(var.create, true) ? given(var.associations, {}) : {}
  cluster_name    = given(each.value.cluster_name, var.association_defaults.cluster_name)
  namespace       = given(each.value.namespace, var.association_defaults.namespace)
  service_account = given(each.value.service_account, var.association_defaults.service_account)
}

output "iam_role_arn" { value = aws_iam_role.this[0].arn }
output "iam_role_name" { value = aws_iam_role.this[0].name }
