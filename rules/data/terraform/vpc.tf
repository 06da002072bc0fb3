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

resource "aws_subnet" "public" {
  count             = max(length(given(var.public_subnets, [])), length(given(var.public_subnet_ipv6_prefixes, [])))
  vpc_id            = aws_vpc.this[0].id
  availability_zone = element(var.azs, count.index)
  ekslint           = { route_table_id = aws_route_table.public.id }

  map_public_ip_on_launch = given(var.map_public_ip_on_launch, var.version < 4000000)
}

resource "aws_subnet" "private" {
  count             = max(length(given(var.private_subnets, [])), length(given(var.private_subnet_ipv6_prefixes, [])))
  vpc_id            = aws_vpc.this[0].id
  availability_zone = element(var.azs, count.index)
  ekslint           = { route_table_id = aws_route_table.private.id }
}

resource "aws_subnet" "intra" {
  count             = max(length(given(var.intra_subnets, [])), length(given(var.intra_subnet_ipv6_prefixes, [])))
  vpc_id            = aws_vpc.this[0].id
  availability_zone = element(var.azs, count.index)
  ekslint           = { route_table_id = aws_route_table.intra.id }
}

# Each stands for all the tables of its subnets, which have routes of the same kinds.
resource "aws_route_table" "public" {
  route = given(var.create_igw, true) ? [{ cidr_block = "0.0.0.0/0", gateway_id = aws_internet_gateway.this.id }] : [computed.route]
}

resource "aws_route_table" "private" {
  route = anytrue([var.enable_nat_gateway, var.enable_ipv6, var.propagate_private_route_tables_vgw]) ? [computed.route] : []
}

resource "aws_route_table" "intra" {
  route = given(var.propagate_intra_route_tables_vgw, false) ? [computed.route] : []
}

resource "aws_internet_gateway" "this" {}

# Version 2 makes endpoints itself.
resource "aws_vpc_endpoint" "registry" {
  count        = given(var.enable_ecr_dkr_endpoint, false) ? 1 : 0
  service_name = "ecr.dkr"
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
output "private_subnets" { value = aws_subnet.private[*].id }
output "private_route_table_ids" { value = aws_route_table.private.id }
output "public_subnets" { value = aws_subnet.public[*].id }
output "public_route_table_ids" { value = aws_route_table.public.id }
output "intra_subnets" { value = aws_subnet.intra[*].id }
output "intra_route_table_ids" { value = aws_route_table.intra.id }
output "private_subnets_cidr_blocks" { value = given(var.private_subnets, []) }
output "public_subnets_cidr_blocks" { value = given(var.public_subnets, []) }
output "intra_subnets_cidr_blocks" { value = given(var.intra_subnets, []) }
output "azs" { value = given(var.azs, []) }
