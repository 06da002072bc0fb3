//! A managed node group, with its launch template.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::catalogue::Entry;
use super::eks::Surroundings;
use super::{Kind, Properties};
use crate::model::{LaunchSetting, LaunchTemplate, NodeGroup};
use crate::syntax::{Fact, Node, Truth, Value};

/// The property in which a front end gives a launch template's user data as it is before it is encoded.
pub(in crate::frontend) const PLAIN_USER_DATA: &str = "plainUserData";
/// The property in which it says that a node group's desired size is sent only when the group is made.
pub(in crate::frontend) const ONLY_FIRST_SIZE: &str = "onlyFirstSize";

const SETTINGS: [(&str, &str); 10] = [
    ("amiType", "amiType"),
    ("version", "version"),
    ("releaseVersion", "releaseVersion"),
    ("spot", "capacityType"),
    ("role", "nodeRole|nodeRoleArn"),
    ("subnets", "subnetIds|subnets"),
    ("diskSize", "diskSize"),
    ("minSize", "scalingConfig.minSize"),
    ("maxSize", "scalingConfig.maxSize"),
    ("desiredSize", "scalingConfig.desiredSize"),
];

/// `control_plane` lists the ids of the security groups of the cluster.
pub(super) fn read(entry: Entry<'_>, control_plane: Properties<'_>, around: &Surroundings<'_>) -> NodeGroup {
    let (group, reference) = (entry.properties, entry.at("launchTemplate"));
    let template = around.catalogue.source(reference.at("id|name"), Kind::LaunchTemplate);
    let data = match template {
        // CloudFormation has it one level down.
        Some(it) if !it.at("launchTemplateData").is_unset() => it.at("launchTemplateData"),
        Some(it) => it.properties,
        None => Properties::unlinked(if reference.is_unset() { Node::unset() } else { Node::unknown() }),
    };
    let (types, ami_type) = (group.at("instanceTypes"), group.at("amiType").fact::<String>());
    let instance_types = if types.is_unset() { Vec::from_iter(data.at("instanceType").fact()) } else { types.facts() };
    let has_image = data.at("imageId").is_given();
    let is_plain = has_image.is_no() && data.at("userData").is_unset();
    let subnets = around.vpcs.subnets(group.at("subnetIds|subnets"));
    let ids = match data.at("networkInterfaces").0.items().len() {
        0 => data.at("vpcSecurityGroupIds|securityGroupIds"),
        _ => data.at("networkInterfaces.securityGroups|groups"),
    };
    let (security_groups, knows_security_groups) = around.security_groups.named(ids, control_plane);
    let size = |key| group.at("scalingConfig").at(key).fact();
    let mut read = NodeGroup {
        name: group.at("nodeGroupName").fact().or_else(|| group.at("ekslint.key").fact()),
        has_name_suffix: group.at("nodeGroupName").is_unset(),
        name_prefix: group.at("nodeGroupNamePrefix").masked(),
        place: entry.resource.head.clone(),
        managed: true,
        has_unknown_types: instance_types.is_empty() || instance_types.len() < types.0.items().len(),
        instance_types,
        custom_image: ami_type.as_ref().map_or(!is_plain, |ami_type| ami_type.value == "CUSTOM"),
        has_default_image: group.at("amiType").is_unset() && has_image.is_no() && !entry.resource.exists,
        metadata_hop_limit: if reference.is_unset() { usual_hop_limit(ami_type.as_ref()) } else { hop_limit(data) },
        ami_type,
        // What a plan says of a group that exists is what EKS has filled in.
        launch_template: (reference.is_given().is_yes() && !entry.resource.exists)
            .then(|| launch_template(group, data)),
        zones: subnets.zones(),
        subnets,
        security_groups,
        knows_security_groups: knows_security_groups && !around.has_unread,
        version: group.at("version").fact(),
        release: group.at("releaseVersion").fact(),
        min_size: size("minSize"),
        max_size: size("maxSize"),
        desired_size: size("desiredSize"),
        is_only_first_size: group.at(ONLY_FIRST_SIZE).0.bool() == Some(true),
        max_unavailable: group.at("updateConfig.maxUnavailable").fact(),
        max_unavailable_percent: group.at("updateConfig.maxUnavailablePercentage").fact(),
        labels: group.at("labels").value(),
        taints: taints(group.at("taints|taint")),
        api_effects: group.at("taints|taint").items().filter_map(|taint| taint.at("effect").value()).collect(),
        spot: group.at("capacityType").fact_or::<String>("ON_DEMAND").map(|capacity| capacity.value == "SPOT"),
        role: group.at("nodeRole|nodeRoleArn").fact(),
        ..NodeGroup::default()
    };
    read.written.settings = group.settings(&SETTINGS);
    read.written.resources = group.value().into_iter().chain(template.and_then(|it| it.properties.value())).collect();
    read
}

/// With no launch template, EKS keeps the pods of Amazon Linux 2023 from the instance metadata service.
fn usual_hop_limit(ami_type: Option<&Fact<String>>) -> Option<Fact<i64>> {
    ami_type.filter(|kind| kind.value.starts_with("AL2023_")).map(|kind| Fact::new(1, kind.place.clone()))
}

fn hop_limit(template: Properties<'_>) -> Option<Fact<i64>> {
    let options = template.at("metadataOptions");
    // Without tokens the limit does not apply.
    options.at("httpPutResponseHopLimit").fact().filter(|_| options.at("httpTokens").0.is("optional").is_no())
}

fn launch_template(group: Properties<'_>, data: Properties<'_>) -> LaunchTemplate {
    let market = data.at("instanceMarketOptions.marketType");
    let candidates = [
        (LaunchSetting::GroupDiskSize, group.at("diskSize")),
        (LaunchSetting::GroupRemoteAccess, group.at("remoteAccess")),
        (LaunchSetting::GroupInstanceTypes, group.at("instanceTypes")),
        (LaunchSetting::GroupVersion, group.at("version")),
        (LaunchSetting::GroupReleaseVersion, group.at("releaseVersion")),
        (LaunchSetting::InstanceType, data.at("instanceType")),
        (LaunchSetting::Subnet, data.at("networkInterfaces.subnetId")),
        (LaunchSetting::InstanceProfile, data.at("iamInstanceProfile.arn|name")),
    ];
    let spot = (market.0.str() == Some("spot")).then_some((LaunchSetting::SpotMarket, market));
    let given = candidates.into_iter().chain(spot).filter(|(_, it)| it.is_given().is_yes() && it.0.int() != Some(0));
    let address = data.at("networkInterfaces.associatePublicIpAddress").switch(false);
    LaunchTemplate {
        place: group.at("launchTemplate").0.key_place(),
        has_image: Fact::new(data.at("imageId").is_given(), data.at("imageId").0.place()),
        user_data: user_data(data),
        asks_for_public_address: Truth::from(address.map(|asks| asks.value)),
        settings: given.map(|(setting, value)| Fact::new(setting, value.0.place())).collect(),
    }
}

fn user_data(template: Properties<'_>) -> Value {
    let encoded = template.at("userData");
    if encoded.is_unset() {
        return Value::null(encoded.0.place());
    }
    let decoded = || String::from_utf8(BASE64_STANDARD.decode(encoded.0.str()?).ok()?).ok();
    let plain = template.at(PLAIN_USER_DATA).value().or_else(|| Some(Value::text(decoded()?, encoded.0.place())));
    plain.unwrap_or_else(|| Value::unknown(encoded.0.place()))
}

fn taints(list: Properties<'_>) -> Option<Value> {
    if list.is_unset() || list.0.is_unknown() {
        return list.value();
    }
    let taint = |taint: Properties<'_>| {
        let effect = taint.at("effect").0;
        let effect = match effect.str() {
            Some("NO_SCHEDULE") => Value::text("NoSchedule", effect.place()),
            Some("NO_EXECUTE") => Value::text("NoExecute", effect.place()),
            Some("PREFER_NO_SCHEDULE") => Value::text("PreferNoSchedule", effect.place()),
            _ => Value::unknown(effect.place()),
        };
        let fields =
            [("key", taint.at("key").0.to_value()), ("value", taint.at("value").0.to_value()), ("effect", effect)];
        Value::map(fields.map(|(key, value)| (Value::text(key, taint.0.place()), value)).into(), false, taint.0.place())
    };
    Some(Value::list(list.items().map(taint).collect(), list.0.place()))
}
