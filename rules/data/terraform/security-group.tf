# A stand-in for terraform-aws-modules/security-group/aws. Its rules are not followed.

resource "aws_security_group" "this" {
  tags = var.tags
}

# It can add its rules to a group that exists.
resource "aws_security_group_rule" "this" {
  count             = given(var.create_sg, true) ? 0 : 1
  security_group_id = var.security_group_id
  protocol          = computed.protocol
  cidr_blocks       = computed.ranges
}
