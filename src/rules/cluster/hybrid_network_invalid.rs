//! A cluster cannot have hybrid nodes.

use crate::model::Defined;
use crate::rules::faults::Faults;

pub(in crate::rules) fn check(defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let cluster = defined.cluster;
    let Some(remote) = &cluster.network.remote else { return };
    let ipv6 = cluster.ipv6.as_ref().filter(|ipv6| ipv6.value);
    let mode = cluster.identities.authentication_mode.as_ref().filter(|mode| mode.value == "CONFIG_MAP");
    let (cause, with, help) = match (ipv6, mode) {
        (Some(ipv6), _) => (&ipv6.place, "IPv6", "make the cluster IPv4, or remove the remote networks"),
        (_, Some(mode)) => (&mode.place, "the authentication mode `CONFIG_MAP`", "set it to `API_AND_CONFIG_MAP`"),
        (None, None) => return,
    };
    if let Some(finding) = faults.at(remote, format!("remote networks cannot be used with {with}"), help) {
        finding.related(cause.clone(), "because of this").discriminator("remoteNetworkConfig");
    }
}
