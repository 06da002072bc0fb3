//! A `remoteNetworkConfig` that eksctl refuses.

use super::{ClusterConfig, Defined, Faults};
use crate::model::eksctl::{is_blank, is_used};

pub(super) fn check(config: ClusterConfig<'_>, _: &Defined<'_>, faults: &mut Faults<'_>) {
    let remote = config.at("remoteNetworkConfig");
    if !is_used(remote) {
        return;
    }
    if config.is_on_outpost() && is_blank(config.at("outpost.etcdInstanceType")) {
        faults.forbid(
            config.0,
            "remoteNetworkConfig",
            config.at("outpost"),
            "on an Outpost with no `etcdInstanceType`",
        );
    }
    for key in ["remoteNodeNetworks", "remotePodNetworks"].into_iter().filter(|key| remote.get(key).items().len() > 1) {
        faults.field(remote, key, "has several items", "put all ranges in the `cidrs` of one item");
    }
    let pods = remote.get("remotePodNetworks");
    let is_removal = pods.is_set() && is_blank(pods);
    if !is_removal && (!config.is_on_outpost() || is_blank(pods)) {
        faults.require(remote, "remoteNodeNetworks", "`remoteNetworkConfig`");
    }
    // eksctl looks no further.
    if is_blank(remote.get("remoteNodeNetworks")) {
        return;
    }
    let gateway = remote.get("vpcGatewayID");
    if is_used(config.at("vpc.id")) {
        faults.forbid(remote, "vpcGatewayID", config.at("vpc.id"), "with a VPC that exists");
    } else if gateway.str().is_some_and(|id| !id.is_empty() && !id.starts_with("tgw") && !id.starts_with("vgw")) {
        faults.field(
            remote,
            "vpcGatewayID",
            "is no transit or virtual private gateway",
            "its id starts with `tgw` or `vgw`",
        );
    }
    let provider = remote.at("iam.provider");
    match provider.str_or("ssm").map(str::to_lowercase).as_deref() {
        Some("ssm") => faults.forbid(remote, "iam.caBundleCert", provider, "with the provider `ssm`"),
        Some("ira") => faults.require(remote, "iam.caBundleCert", "the provider `ira`"),
        _ => faults.one_of(remote, "iam.provider", "ssm ira"),
    }
}
