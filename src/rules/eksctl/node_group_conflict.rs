//! Fields of a node group that exclude each other, or that its kind of group does not take.

use std::collections::HashSet;

use super::{ClusterConfig, Defined, EKS, Faults, MAY_BE_NEW};
use crate::model::Arn;
use crate::model::eksctl::{Group, is_blank, is_used};
use crate::syntax::Node;

const PROCESSES: &str = "Launch Terminate AddToLoadBalancer AlarmNotification AZRebalance HealthCheck InstanceRefresh ReplaceUnhealthy ScheduledActions";
const ADDON_POLICIES: &str = "albIngress appMesh appMeshPreview autoScaler awsLoadBalancerController certManager cloudWatch \
    ebs efs externalDNS fsx imageBuilder xRay";
const SET_BY_TEMPLATE: &str = "instanceType ami ssh.enableSsm ssh.sourceSecurityGroupIds volumeSize preBootstrapCommands \
    overrideBootstrapCommand securityGroups.attachIDs instanceName instancePrefix disablePodIMDS placement";

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    for key in ["nodeGroups", "managedNodeGroups"] {
        for empty in config.at(key).items().filter(|item| item.is_absent()) {
            faults.at(&empty.place(), format!("`{key}` has an empty item"), "remove it");
        }
    }
    for group in config.groups() {
        check_either(group, faults);
        if group.managed {
            check_managed(group, faults);
            check_template(group, faults);
        } else {
            check_self_managed(group, faults);
        }
    }
    for group in &defined.cluster.node_groups {
        if let Some((step, max)) =
            group.max_unavailable.as_ref().zip(group.max_size.as_ref()).filter(|(step, max)| step.value > max.value)
        {
            faults.between(
                &step.place,
                &max.place,
                format!("`maxUnavailable` is above the maximum size, {}", max.value),
                "lower it",
            );
        }
    }
}

fn check_either(group: Group<'_>, faults: &mut Faults<'_>) {
    let node = group.node;
    let policies: Vec<_> = ADDON_POLICIES.split(' ').map(|key| format!("iam.withAddonPolicies.{key}")).collect();
    let policies = policies.join(" ");
    for given in ["iam.instanceRoleARN", "iam.instanceProfileARN"] {
        faults.exclusive(
            node,
            given,
            "iam.instanceRoleName iam.attachPolicy iam.attachPolicyARNs iam.instanceRolePermissionsBoundary",
        );
        faults.exclusive(node, given, &policies);
    }
    faults.exclusive(node, "disablePodIMDS", &policies);
    if group.at("ssh.enableSsm").bool() == Some(false) {
        faults.field(node, "ssh.enableSsm", "cannot be off, since the agent is built in", "remove it");
    }
    let reservation = group.at("capacityReservation");
    faults.at_most_one(reservation, "capacityReservationTarget capacityReservationPreference");
    faults.at_most_one(
        reservation.get("capacityReservationTarget"),
        "capacityReservationID capacityReservationResourceGroupARN",
    );
    if is_used(group.at("instanceMarketOptions")) {
        faults.require(node, "capacityReservation", "`instanceMarketOptions`");
    }
}

fn check_managed(group: Group<'_>, faults: &mut Faults<'_>) {
    let node = group.node;
    faults.forbid(
        node,
        "iam.instanceProfileARN outpostARN securityGroups.withLocal securityGroups.withShared",
        node.get("name"),
        "in a managed group",
    );
    faults.exclusive(node, "instanceTypes", "instanceType");
    if group.has_selector() {
        faults.exclusive(node, "instanceSelector", "instanceType");
    }
    if group.at("updateConfig").is_set() {
        faults.require_any(group.at("updateConfig"), "maxUnavailable maxUnavailablePercentage", "`updateConfig`");
        faults.at_most_one(group.at("updateConfig"), "maxUnavailable maxUnavailablePercentage");
    }
    if group.at("instanceMarketOptions.marketType").is("capacity-block").is_yes() && group.type_list().items().len() > 1
    {
        faults.field(
            node,
            "instanceTypes",
            "has several types for one capacity block",
            "keep the type that is reserved",
        );
    }
    let repair = group.at("nodeRepairConfig");
    for limit in ["maxParallelNodesRepaired", "maxUnhealthyNodeThreshold"] {
        faults.by(EKS).at_most_one(repair, &format!("{limit}Count {limit}Percentage"));
    }
    for item in repair.get("nodeRepairConfigOverrides").items() {
        faults.by(MAY_BE_NEW).one_of(item, "repairAction", "Replace Reboot NoAction");
    }
}

fn check_template(group: Group<'_>, faults: &mut Faults<'_>) {
    let (node, template) = (group.node, group.at("launchTemplate"));
    if !is_used(template) {
        return;
    }
    if template.get("version").written().is_some_and(|text| {
        !template.get("version").is_unknown() && text.parse::<u64>().map_or(true, |number| number < 1)
    }) {
        faults.field(
            node,
            "launchTemplate.version",
            "is no number from 1",
            "write the version's number, or leave it out for the default",
        );
    }
    faults.exclusive(node, "launchTemplate", SET_BY_TEMPLATE);
    if group.at("ssh.allow").bool() != Some(false) {
        faults.exclusive(node, "launchTemplate", "ssh.allow ssh.publicKey ssh.publicKeyName ssh.publicKeyPath");
    }
    if group.at("maxPodsPerNode").int() > Some(0) {
        faults.exclusive(node, "launchTemplate", "maxPodsPerNode");
    }
    if group.at("disableIMDSv1").bool() == Some(false) {
        faults.field(node, "disableIMDSv1", "cannot be used together with `launchTemplate`", "set it in the template");
    }
}

fn check_self_managed(group: Group<'_>, faults: &mut Faults<'_>) {
    let (node, mix, types) = (group.node, group.at("instancesDistribution"), group.type_list());
    for policy in
        group.at("iam.attachPolicyARNs").items().filter(|item| item.str().is_some_and(|arn| Arn::parse(arn).is_none()))
    {
        faults.at(
            &policy.place(),
            "an item of `attachPolicyARNs` is no ARN",
            "write `arn:aws:iam::ACCOUNT:policy/NAME`",
        );
    }
    faults.at_most_one(group.at("iam.withAddonPolicies"), "awsLoadBalancerController albIngress");
    faults.at_most_one(group.at("ssh"), "publicKey publicKeyName publicKeyPath");
    faults.exclusive(node, "localZones", "availabilityZones");
    group.at("asgSuspendProcesses").items().for_each(|process| faults.among(process, "a process", PROCESSES));

    if (is_used(mix) || group.has_selector()) && group.at("instanceType").is("mixed").is_no() {
        faults.exclusive(node, if is_used(mix) { "instancesDistribution" } else { "instanceSelector" }, "instanceType");
    }
    if is_used(mix) && !group.has_selector() {
        faults.require(mix, "instanceTypes", "`instancesDistribution`");
    }
    if !group.has_selector() && types.items().filter_map(Node::str).collect::<HashSet<_>>().len() > 20 {
        faults.field(mix, "instanceTypes", "has more than 20 types", "split the group");
    }
    if mix.get("spotAllocationStrategy").str().is_some_and(|strategy| strategy.starts_with("capacity-optimized")) {
        faults.exclusive(mix, "spotAllocationStrategy", "spotInstancePools");
    }
    let credits = group.at("cpuCredits");
    let cannot_burst = |kind: Node<'_>| is_blank(kind) || kind.str().is_some_and(|name| !name.starts_with('t'));
    if !types.is_unknown() && types.items().chain([group.at("instanceType")]).all(cannot_burst) {
        faults.forbid(node, "cpuCredits", group.at("instanceType"), "without an instance type of the `t` series");
    } else if credits.str().is_some_and(|mode| !matches!(mode.to_lowercase().as_str(), "standard" | "unlimited")) {
        faults.one_of(node, "cpuCredits", "standard unlimited");
    }
}
