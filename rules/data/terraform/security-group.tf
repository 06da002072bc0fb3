# A stand-in for terraform-aws-modules/security-group/aws, of which only the input `tags` counts.

resource "aws_security_group" "this" {
  tags = var.tags
}
