//! Nodes in a subnet from which they cannot reach the registry and the EC2 API.

use crate::finding::Findings;
use crate::model::{Defined, NodeGroup, Subnet, WayOut};
use crate::syntax::{HOLE, Place};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    for group in &defined.cluster.node_groups {
        // The subnets of one group commonly share the fault, so the first speaks for all.
        let mut routed = group.subnets.known.iter().filter_map(|subnet| Some((subnet, subnet.way_out.as_ref()?)));
        let faulty = routed.find(|(subnet, way)| match way.value {
            WayOut::InternetGateway => lacks_address(group, subnet),
            WayOut::Nowhere => !may_use_proxy(group),
        });
        match faulty {
            Some((subnet, way)) if way.value == WayOut::Nowhere => report_no_route(group, subnet, &way.place, findings),
            Some((subnet, way)) => report_no_address(group, subnet, &way.place, findings),
            None => {}
        }
    }
}

fn lacks_address(group: &NodeGroup, subnet: &Subnet) -> bool {
    subnet.gives_public_address.as_ref().is_some_and(|gives| !gives.value)
        && group.launch_template.as_ref().is_none_or(|template| template.asks_for_public_address.is_no())
}

fn may_use_proxy(group: &NodeGroup) -> bool {
    let text = group.launch_template.as_ref().and_then(|template| template.user_data.node().masked());
    text.is_some_and(|text| text.starts_with(HOLE) || text.to_lowercase().contains("proxy"))
}

fn report_no_address(group: &NodeGroup, subnet: &Subnet, route: &Place, findings: &mut Findings) {
    let written = subnet.gives_public_address.as_ref().filter(|gives| !gives.is_default());
    let message = format!(
        "{} is in a public subnet that gives its machines no public address: EKS fails the group",
        group.label()
    );
    findings
        .error(written.map_or(&subnet.place, |gives| &gives.place).clone(), message)
        .related(route.clone(), "it leads to an internet gateway")
        .related(group.subnets.place.clone(), "the group's subnets")
        .help("put the group in private subnets, or let the subnet map a public address on launch");
}

fn report_no_route(group: &NodeGroup, subnet: &Subnet, table: &Place, findings: &mut Findings) {
    let message = format!(
        "{} is in a subnet with no route out, so its nodes never join unless a route or endpoints are added elsewhere",
        group.label()
    );
    let help = "route 0.0.0.0/0 to a NAT gateway (in the VPC module, `enable_nat_gateway = true`), or add endpoints for ECR, S3 and EC2";
    findings
        .warning(table.clone(), message)
        .related(subnet.place.clone(), "the subnet")
        .related(group.subnets.place.clone(), "the group's subnets")
        .help(help);
}
