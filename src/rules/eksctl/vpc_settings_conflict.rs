//! Settings of the VPC that do not go together.

use super::{ClusterConfig, Defined, EKSCTL, Faults, Outcome, if_new, on_creation};
use crate::model::eksctl::{is_blank, is_used};
use crate::syntax::{Shape, Truth};

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let vpc = config.at("vpc");
    faults.at_most_one(vpc, "securityGroup controlPlaneSecurityGroupIDs");
    if vpc.get("manageSharedNodeSecurityGroupRules").bool() == Some(false) {
        faults.require(vpc, "sharedNodeSecurityGroup", "`manageSharedNodeSecurityGroupRules: false`");
    }
    faults.exclusive(config.0, "vpc.id", "localZones");
    if vpc.at("nat.gateway").is("HighlyAvailable").is_yes() {
        faults.forbid(config.0, "localZones", vpc.at("nat.gateway"), "with a highly available NAT gateway");
    }
    match config.has_subnets() {
        Truth::Yes => check_existing(config, defined, faults),
        Truth::No => check_new(config, &mut faults.by(if_new(defined, EKSCTL)), defined),
        Truth::Unknown => {}
    }
}

fn check_existing(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let subnets = config.at("vpc.subnets");
    faults.forbid(config.0, "vpc.hostnameType", subnets, "with subnets that exist");
    faults.by(on_creation(defined)).forbid(config.0, "availabilityZones", subnets, "together with `vpc.subnets`");
    if is_blank(config.at("vpc.id")) {
        // The private ones are imported first, and give away the VPC.
        let shows_vpc = config.subnets().any(|subnet| subnet.private && !is_blank(subnet.get("id")));
        for subnet in config.subnets().filter(|subnet| is_blank(subnet.get("id")) && (subnet.private || !shows_vpc)) {
            let help = "give its `id`, or `vpc.id`: `vpc.subnets` selects subnets that exist, and never creates them";
            faults.at(&subnet.key.place(), "the subnet has no `id`, and there is no VPC to look in", help);
        }
    }
}

fn check_new(config: ClusterConfig<'_>, faults: &mut Faults<'_>, defined: &Defined<'_>) {
    let vpc = config.at("vpc");
    if is_used(vpc.get("id")) {
        let outcome =
            if_new(defined, Outcome::warning("`eksctl create cluster` plans subnets there, and creates none"));
        return faults.by(outcome).field(
            vpc,
            "id",
            "comes without `subnets`",
            "list the VPC's subnets under `vpc.subnets`",
        );
    }
    if config.at("availabilityZones").items().len() + config.at("localZones").items().len() > 8 {
        faults.field(config.0, "availabilityZones", "and `localZones` come to more than 8", "list at most 8 in all");
    }
    if config.is_ipv6().is_no() && config.is_private().is_no() {
        faults.one_of(vpc, "nat.gateway", "HighlyAvailable Single Disable");
        if vpc.get("nat").shape() == Shape::Map && vpc.at("nat.gateway").is_absent() {
            faults.require(vpc.get("nat"), "gateway", "`nat`");
        }
    }
}
