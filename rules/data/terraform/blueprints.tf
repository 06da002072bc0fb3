# A stand-in for the cluster module of EKS Blueprints 4. See docs/terraform.md for how stand-ins are written.
# Source: main.tf and modules/aws-eks-fargate-profiles of aws-ia/terraform-aws-eks-blueprints at 4.32.1, its last release.

resource "aws_eks_cluster" "this" {
  count   = given(var.create_eks, true) ? 1 : 0
  name    = var.cluster_name
  version = var.cluster_version

  vpc_config {
    subnet_ids              = var.private_subnet_ids
    endpoint_public_access  = var.cluster_endpoint_public_access
    endpoint_private_access = var.cluster_endpoint_private_access
    public_access_cidrs     = var.cluster_endpoint_public_access_cidrs
    vpc_id                  = var.vpc_id
  }

  kubernetes_network_config {
    ip_family         = var.cluster_ip_family
    service_ipv4_cidr = var.cluster_service_ipv4_cidr
  }
}

resource "aws_eks_fargate_profile" "this" {
  for_each             = given(var.fargate_profiles, {})
  cluster_name         = aws_eks_cluster.this[0].name
  fargate_profile_name = each.value.fargate_profile_name
  selector = [
    for selector in each.value.fargate_profile_namespaces : { namespace = selector.namespace, labels = given(selector.k8s_labels) }
  ]
}

# It writes aws-auth, and so uses the kubernetes provider.
resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = given(var.create_eks, true) ? 1 : 0
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = {
    mapRoles = yamlencode(concat([computed.nodes], given(var.map_roles, [])))
    mapUsers = yamlencode(given(var.map_users, []))
  }
}

# Its node groups and its teams' namespaces are not followed.
resource "terraform_data" "others" {
  provisioner "unread" {}
}

output "eks_cluster_id" { value = aws_eks_cluster.this[0].name }
output "eks_cluster_version" { value = aws_eks_cluster.this[0].version }
output "eks_cluster_endpoint" { value = aws_eks_cluster.this[0].endpoint }
