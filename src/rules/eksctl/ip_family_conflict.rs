//! Settings that belong to the other IP family.

use super::{ClusterConfig, Defined, Faults, on_creation};
use crate::model::eksctl::{is_blank, is_on};
use crate::syntax::Truth;

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (family, vpc) = (config.at("kubernetesNetworkConfig.ipFamily"), config.at("vpc"));
    match config.is_ipv6() {
        Truth::Unknown => return,
        Truth::No => {
            if !family.str_or("ipv4").is_some_and(|family| family.eq_ignore_ascii_case("ipv4")) {
                faults.among(family, "`ipFamily`", "IPv4 IPv6");
            }
            return faults.by(on_creation(defined)).forbid(
                vpc,
                "extraIPv6CIDRs ipv6Cidr ipv6Pool",
                family,
                "without IPv6",
            );
        }
        Truth::Yes => {}
    }
    faults.forbid(config.0, "nodeGroups", family, "with IPv6, which only managed node groups support");

    let faults = &mut faults.by(on_creation(defined));
    faults.forbid(config.0, "vpc.nat vpc.autoAllocateIPv6 localZones", family, "with IPv6");
    if !is_blank(vpc.get("ipv6Cidr")) || !is_blank(vpc.get("ipv6Pool")) {
        faults.require(vpc, "ipv6Cidr ipv6Pool", "an IPv6 range of your own");
        faults.exclusive(vpc, "id", "ipv6Cidr ipv6Pool");
    }
    if defined.cluster.in_auto_mode().is_no() {
        check_addons(config, defined, faults);
    }
}

fn check_addons(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let family = config.at("kubernetesNetworkConfig.ipFamily").place();
    if defined.cluster.lists_addon("coredns").is_no() {
        faults.at(&family, "IPv6 needs `coredns` among the add-ons", "add `- name: coredns` under `addons`");
    }
    let Some(cni) = config.at("addons").items().find(|addon| addon.get("name").is("vpc-cni").is_yes()) else { return };
    let associated = is_on(config.at("addonsConfig.autoApplyPodIdentityAssociations"))
        | is_on(cni.get("useDefaultPodIdentityAssociations"))
        | Truth::from(!is_blank(cni.get("podIdentityAssociations")));
    let fault = match defined.cluster.lists_addon("eks-pod-identity-agent") {
        Truth::No if is_on(config.at("iam.withOIDC")).is_no() => {
            "with IPv6, `vpc-cni` needs OIDC or the pod identity agent"
        }
        Truth::Yes if associated.is_no() => "with IPv6 and the pod identity agent, `vpc-cni` needs an association",
        _ => return,
    };
    let help =
        "set `iam.withOIDC: true`; or, with the agent, set `useDefaultPodIdentityAssociations: true` on the add-on";
    faults.between(&cni.get("name").place(), &family, fault, help);
}
