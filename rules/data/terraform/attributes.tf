# Attributes that a provider works out from a resource's own arguments. `self` is the resource, and `_v1` is left off.
# Source: the documentation of the providers aws 6, helm 3, kubernetes 2, kubectl 2 and template 2 (December 2026).

resource "aws_eks_cluster" "derived" {
  id       = self.name
  identity = [{ oidc = [{ issuer = "https://oidc.eks.${computed.issuer}" }] }]
}

data "aws_eks_cluster" "derived" {
  identity = [{ oidc = [{ issuer = "https://oidc.eks.${computed.issuer}" }] }]
}

resource "kubernetes_namespace" "derived" {
  id = self.metadata[0].name
}

resource "helm_release" "derived" {
  namespace = "default"
}

data "kubectl_file_documents" "derived" {
  documents = documents(self.content)
  manifests = { for at, text in self.documents : "document ${at}" => text }
}

data "kubectl_path_documents" "derived" {
  vars = {}
  documents = flatten([
    for name in fileset(dirname(self.pattern), basename(self.pattern)) :
    documents(templatefile("${dirname(self.pattern)}/${name}", self.vars))
  ])
  manifests = { for at, text in self.documents : "document ${at}" => text }
}

data "template_file" "derived" {
  vars     = {}
  rendered = templatestring(self.template, self.vars)
}

resource "aws_iam_role" "derived" {
  path = "/"
  name = "${self.name_prefix}${computed.suffix}"
  arn  = "arn:${computed.partition}:iam::${computed.account}:role${self.path}${self.name}"
}

# An id that is known not to be empty stays in its list when `compact` is called.
resource "aws_security_group" "derived" {
  id = "sg-${computed.id}"
}

resource "aws_iam_instance_profile" "derived" {
  arn = "arn:${computed.partition}:iam::${computed.account}:instance-profile/${computed.name}"
}

resource "aws_iam_openid_connect_provider" "derived" {
  arn = "arn:${computed.partition}:iam::${computed.account}:oidc-provider/${computed.issuer}"
}

data "aws_iam_openid_connect_provider" "derived" {
  arn = "arn:${computed.partition}:iam::${computed.account}:oidc-provider/${computed.issuer}"
}

resource "aws_sqs_queue" "derived" {
  arn = "arn:${computed.partition}:sqs:${computed.region}:${computed.account}:${computed.name}"
  url = "https://sqs.${computed.address}"
  id  = self.url
}
