# A stand-in for the module `self-managed-node-group` of terraform-aws-modules/eks/aws.
# Source and refresh: as for eks.tf.

# Its nodes are not followed.
resource "aws_autoscaling_group" "this" {}
