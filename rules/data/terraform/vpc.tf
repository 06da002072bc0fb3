# A stand-in for terraform-aws-modules/vpc/aws. See docs/terraform.md for how stand-ins are written.
# Source: its variables.tf at 5.21 and 6.6 (December 2026). To refresh: compare the inputs below with the newest release's.

resource "aws_vpc" "this" {
  count      = given(var.create_vpc, true) ? 1 : 0
  cidr_block = given(var.use_ipam_pool, false) ? null : given(var.cidr, var.version >= 4000000 ? "10.0.0.0/16" : null)
}

resource "aws_vpc_ipv4_cidr_block_association" "this" {
  count      = length(given(var.secondary_cidr_blocks, []))
  vpc_id     = aws_vpc.this[0].id
  cidr_block = var.secondary_cidr_blocks[count.index]
}

# Stands for all subnets: only which VPC they are in matters.
resource "aws_subnet" "any" {
  vpc_id = aws_vpc.this[0].id
}

# One for each set of tags that subnets may have.
resource "aws_subnet" "tagged" {
  count = length(local.tags)
  tags  = merge(var.tags, local.tags[count.index])
}

locals {
  tags = [
    var.private_subnet_tags, var.public_subnet_tags, var.intra_subnet_tags, var.database_subnet_tags, var.outpost_subnet_tags,
    var.elasticache_subnet_tags, var.redshift_subnet_tags,
    given(var.private_subnet_tags_per_az, var.public_subnet_tags_per_az) == null ? {} : computed.tags,
  ]
}

output "vpc_id" { value = aws_vpc.this[0].id }
output "vpc_cidr_block" { value = aws_vpc.this[0].cidr_block }
output "vpc_secondary_cidr_blocks" { value = given(var.secondary_cidr_blocks, []) }
output "private_subnets" { value = aws_subnet.any.id }
output "public_subnets" { value = aws_subnet.any.id }
output "intra_subnets" { value = aws_subnet.any.id }
output "private_subnets_cidr_blocks" { value = given(var.private_subnets, []) }
output "public_subnets_cidr_blocks" { value = given(var.public_subnets, []) }
output "intra_subnets_cidr_blocks" { value = given(var.intra_subnets, []) }
