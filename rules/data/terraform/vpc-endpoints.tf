# A stand-in for the module `vpc-endpoints` of terraform-aws-modules/vpc/aws. Source and refresh: as for vpc.tf.

resource "aws_vpc_endpoint" "this" {
  for_each     = { for key, endpoint in given(var.endpoints, {}) : key => endpoint if given(var.create, true) && given(endpoint.create, true) }
  service_name = given(each.value.service_endpoint, each.value.service_name, each.value.service)
  # The module joins both lists and drops what is in both, which only the ids would show.
  subnet_ids = given(each.value.service_type, "Interface") != "Interface" ? null : given(each.value.subnet_ids, var.subnet_ids)
}
