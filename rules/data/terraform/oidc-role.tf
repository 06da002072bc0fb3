# A stand-in for the module `iam-assumable-role-with-oidc` of terraform-aws-modules/iam/aws, which ended with version 5.
# Source: its main.tf at 5.60.0.

locals {
  exact = given(var.oidc_fully_qualified_subjects, [])
}

resource "aws_iam_role" "this" {
  count       = given(var.create_role, false) ? 1 : 0
  name        = var.role_name
  name_prefix = var.role_name_prefix
  path        = var.role_path
  # A subject must be in both lists if both are given, so either bounds it.
  assume_role_policy = jsonencode({
    Statement = [{
      Principal = { Federated = computed.provider }
      Condition = length(local.exact) > 0 ? { StringEquals = { "issuer:sub" = local.exact } } : {
        StringLike = { "issuer:sub" = given(var.oidc_subjects_with_wildcards, []) }
      }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "this" {
  count      = length(given(var.role_policy_arns, []))
  role       = aws_iam_role.this[0].name
  policy_arn = var.role_policy_arns[count.index]
}

output "iam_role_arn" { value = aws_iam_role.this[0].arn }
output "iam_role_name" { value = aws_iam_role.this[0].name }
output "this_iam_role_arn" { value = aws_iam_role.this[0].arn }
