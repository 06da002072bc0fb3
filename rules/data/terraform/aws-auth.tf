# A stand-in for the module `aws-auth` of terraform-aws-modules/eks/aws 20. Source and refresh: as for eks.tf.

resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = given(var.create, true) && (given(var.manage_aws_auth_configmap, true) || given(var.create_aws_auth_configmap, false)) ? 1 : 0
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = {
    mapRoles = yamlencode(given(var.aws_auth_roles, []))
    mapUsers = yamlencode(given(var.aws_auth_users, []))
  }
}
