# A stand-in for the module `iam-role-for-service-accounts-eks` of terraform-aws-modules/iam/aws, which lost its `-eks` in 6.
# Source: the main.tf of each (December 2026). To refresh: compare the inputs below with the newest release's variables.tf.

data "aws_iam_policy_document" "trust" {
  source_policy_documents   = var.source_trust_policy_documents
  override_policy_documents = var.override_trust_policy_documents
  statement = [
    for provider in given(var.oidc_providers, {}) : {
      principals = [{ type = "Federated", identifiers = [provider.provider_arn] }]
      condition = [{
        test     = given(var.trust_condition_test, var.assume_role_condition_test, "StringEquals")
        variable = "issuer:sub"
        values   = [for account in provider.namespace_service_accounts : "system:serviceaccount:${account}"]
      }]
    }
  ]
}

resource "aws_iam_role" "this" {
  count              = given(var.create, var.create_role, true) ? 1 : 0
  name               = given(var.use_name_prefix, var.version >= 6000000) ? null : given(var.name, var.role_name)
  name_prefix        = given(var.use_name_prefix, var.version >= 6000000) ? "${var.name}-" : var.role_name_prefix
  path               = given(var.path, var.role_path)
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = given(var.policies, var.role_policy_arns, {})
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

output "arn" { value = aws_iam_role.this[0].arn }
output "name" { value = aws_iam_role.this[0].name }
output "iam_role_arn" { value = aws_iam_role.this[0].arn }
output "iam_role_name" { value = aws_iam_role.this[0].name }
