# A stand-in for aws-ia/eks-blueprints-addon/aws. See docs/terraform.md for how stand-ins are written.
# Source: its variables.tf up to 1.3.0 (December 2026). To refresh: compare the inputs below with the newest release's.

resource "helm_release" "this" {
  count            = given(var.create, true) && given(var.create_release, true) ? 1 : 0
  name             = coalesce(var.name, var.chart)
  chart            = var.chart
  version          = var.chart_version
  repository       = var.repository
  namespace        = var.namespace
  create_namespace = var.create_namespace
  skip_crds        = var.skip_crds
  values           = var.values
  set              = concat(given(var.set, []), [for name in given(var.set_irsa_names, []) : { name = name, value = computed.arn } if given(var.create_role, false)])
  set_sensitive    = var.set_sensitive
  ekslint          = { is_unordered = var.version < 1003000 }
}
