//! What a fully private cluster cannot have.

use super::{ClusterConfig, Defined, Faults, on_creation};
use crate::model::eksctl::{is_on, is_used};
use crate::syntax::Node;

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    if !config.is_private().is_yes() {
        return;
    }
    let (private, switch) = (config.at("privateCluster"), config.at("privateCluster.enabled"));
    for group in config.groups().filter(|group| is_on(group.at("privateNetworking")).is_no()) {
        let own = if group.at("privateNetworking").is_set() { group.at("privateNetworking") } else { group.at("name") };
        faults.between(
            &own.place(),
            &switch.place(),
            "a private cluster has a public node group",
            "set `privateNetworking: true` on the group",
        );
    }
    faults.forbid(config.0, "localZones", switch, "in a private cluster");
    if is_used(config.at("vpc.id")) {
        faults.require(config.0, "vpc.subnets.private", "a private cluster in a VPC that exists");
    }
    faults.exclusive(private, "skipEndpointCreation", "additionalEndpointServices");
    let services = private.get("additionalEndpointServices").items();
    faults.unique(services.clone().filter_map(Node::fact), "endpoint service");
    services.for_each(|service| faults.among(service, "an endpoint service", "cloudformation autoscaling logs"));
    for key in
        ["publicAccess", "privateAccess"].into_iter().filter(|key| config.at("vpc.clusterEndpoints").get(key).is_set())
    {
        let fault = "is for eksctl to decide in a private cluster";
        faults.by(on_creation(defined)).field(
            config.at("vpc.clusterEndpoints"),
            key,
            fault,
            "remove `clusterEndpoints`",
        );
    }
}
