//! What a control plane or a node group on an Outpost cannot have.

use super::{ClusterConfig, Defined, EKSCTL, Faults, if_new, on_creation_of_nodes};
use crate::model::eksctl::{is_blank, is_used};
use crate::model::{Arn, Os};
use crate::syntax::Node;

const WITH: &str = "with a control plane on an Outpost";

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let own = config.at("outpost.controlPlaneOutpostARN");
    let arns = [own].into_iter().chain(config.groups().map(|group| group.at("outpostARN")));
    let arns: Vec<_> = arns.filter_map(Node::fact::<String>).filter(|arn| !arn.value.is_empty()).collect();
    for arn in &arns {
        if Arn::parse(&arn.value).is_none_or(|arn| arn.service != "outposts") {
            faults.at(&arn.place, "this is no Outpost's ARN", "write `arn:aws:outposts:REGION:ACCOUNT:outpost/ID`");
        } else if arn.value != arns[0].value {
            faults.between(
                &arn.place,
                &arns[0].place,
                "the cluster would be on two Outposts",
                "use one of them throughout",
            );
        }
    }
    for group in config.groups().filter(|group| !group.managed) {
        let cause = if config.is_on_outpost() { own } else { group.at("outpostARN") };
        if is_used(cause) {
            faults.forbid(group.node, "availabilityZones localZones", cause, "on an Outpost");
            if group.has_selector() {
                faults.forbid(group.node, "instanceSelector", cause, "on an Outpost");
            }
        }
        if config.is_on_outpost() {
            faults.one_of(group.node, "volumeType", "gp2");
            if group.os().is_some_and(|os| !matches!(os, Os::AmazonLinux2 | Os::AmazonLinux2023)) {
                faults.field(group.node, "amiFamily", &format!("cannot be used {WITH}"), "use Amazon Linux");
            }
        } else if config.is_private().is_yes() {
            faults.forbid(group.node, "outpostARN", config.at("privateCluster.enabled"), "in a private cluster");
        } else if config.has_subnets().is_no() {
            faults.by(on_creation_of_nodes(defined)).forbid(
                group.node,
                "outpostARN",
                cause,
                "until the cluster and its VPC exist",
            );
        }
    }
    if config.is_on_outpost() {
        check_control_plane(config, defined, faults);
    }
}

fn check_control_plane(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let (outpost, own) = (config.at("outpost"), config.at("outpost.controlPlaneOutpostARN"));
    let barred = "addons identityProviders fargateProfiles karpenter secretsEncryption.keyARN availabilityZones localZones gitops \
        iam.withOIDC vpc.autoAllocateIPv6 vpc.publicAccessCIDRs";
    faults.forbid(config.0, barred, own, WITH);
    if config.is_ipv6().is_yes() {
        faults.field(config.0, "kubernetesNetworkConfig.ipFamily", &format!("cannot be used {WITH}"), "use IPv4");
    }
    let must_be_on = [
        ("accessConfig.bootstrapClusterCreatorAdminPermissions", Some(EKSCTL)),
        ("vpc.clusterEndpoints.privateAccess", if_new(defined, EKSCTL)),
    ];
    for (path, outcome) in must_be_on.into_iter().filter(|(path, _)| config.at(path).bool() == Some(false)) {
        faults.by(outcome).field(config.0, path, &format!("cannot be used {WITH}"), "remove it");
    }
    faults.by(if_new(defined, EKSCTL)).forbid(
        config.0,
        "managedNodeGroups vpc.clusterEndpoints.publicAccess",
        own,
        WITH,
    );
    if is_blank(outpost.get("etcdInstanceType")) {
        faults.forbid(outpost, "etcdPlacement controlPlanePlacement.spreadLevel", own, "without `etcdInstanceType`");
    } else if is_used(outpost.get("etcdInstanceType")) {
        faults.exclusive(outpost, "etcdInstanceType", "controlPlanePlacement.groupName");
        if config.at("accessConfig.authenticationMode").is("CONFIG_MAP").is_yes() {
            faults.field(
                config.0,
                "accessConfig.authenticationMode",
                "cannot be used with `etcdInstanceType`",
                "write `API_AND_CONFIG_MAP`",
            );
        }
    }
    if config.has_subnets().is_no() && is_used(config.at("nodeGroups")) {
        let help =
            "create the cluster with `--without-nodegroup`, connect its VPC to the local gateway, then add the groups";
        let outcome = on_creation_of_nodes(defined).filter(|_| !defined.cluster.defers_node_groups);
        faults.by(outcome).field(config.0, "nodeGroups", "cannot be made together with a new VPC on an Outpost", help);
    }
}
