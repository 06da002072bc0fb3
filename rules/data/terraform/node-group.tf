# A stand-in for the modules `eks-managed-node-group` and `self-managed-node-group` of terraform-aws-modules/eks/aws.
# Source and refresh: as for eks.tf.

# Their nodes are not followed.
resource "aws_autoscaling_group" "this" {}
