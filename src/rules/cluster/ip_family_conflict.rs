//! An IPv6 cluster has settings that need IPv4.

use super::{REFUSED, if_new};
use crate::model::{ControllerVersion, Defined, Version};
use crate::rules::faults::Faults;

pub(in crate::rules) fn check(defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (cluster, faults) = (defined.cluster, &mut faults.by(if_new(defined, REFUSED)));
    let Some(family) = cluster.ipv6.as_ref().filter(|ipv6| ipv6.value).map(|ipv6| &ipv6.place) else { return };
    if let Some(range) = cluster.network.written_services.as_ref().filter(|range| !range.node().is_unknown())
        && let Some(finding) =
            faults.at(&range.node().key_place(), "an IPv6 cluster takes no service range", "remove it")
    {
        finding.related(family.clone(), "because of this").discriminator("kubernetesNetworkConfig.serviceIPv4CIDR");
    }
    let is_old = |text: &str| ControllerVersion::parse(text).is_some_and(|cni| (cni.0, cni.1) < (1, 10));
    if let Some(old) = cluster.addon("vpc-cni").and_then(|cni| cni.version.as_ref()).filter(|it| is_old(&it.value)) {
        faults.between(&old.place, family, "IPv6 needs vpc-cni 1.10 or later", "take a newer version");
    }
    if let Some(old) = cluster.version.as_ref().filter(|version| version.value < Version(21)) {
        faults.between(&old.place, family, "IPv6 needs Kubernetes 1.21 or later", "take a newer version");
    }
}
