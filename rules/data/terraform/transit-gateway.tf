# A stand-in for terraform-aws-modules/transit-gateway/aws, which may give any route table a route.

resource "aws_route" "this" {
  route_table_id         = computed.table
  destination_cidr_block = computed.range
}
