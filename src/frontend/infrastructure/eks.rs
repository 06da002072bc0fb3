//! The resources of the EKS API, lowered into a cluster.

use std::path::Path;

use super::Properties;
use crate::finding::{Cause, Findings};
use crate::model::{
    AccessEntry, AccessPolicy, AccountRole, Addon, AutoModeParts, Cluster, ClusterNetwork, EndpointAccess,
    FargateProfile, FargateSelector, Identities, NodeGroup, Range, RangeRole, Subnet, Subnets,
};
use crate::project::{Project, StatedCluster};
use crate::syntax::{Dialect, Fact, HOLE, Node, Place, Shape, Truth, Value};

/// Managed add-ons that make a namespace.
const ADDON_NAMESPACES: [(&str, &str); 7] = [
    ("adot", "opentelemetry-operator-system"),
    ("amazon-cloudwatch-observability", "amazon-cloudwatch"),
    ("aws-guardduty-agent", "amazon-guardduty"),
    ("cert-manager", "cert-manager"),
    ("external-dns", "external-dns"),
    ("kube-state-metrics", "kube-state-metrics"),
    ("prometheus-node-exporter", "prometheus-node-exporter"),
];

/// The property in which a front end gives a node group the metadata hop limit of its launch template.
pub(in crate::frontend) const HOP_LIMIT: &str = "metadataHopLimit";
/// The property in which it says that a node group's desired size is sent only when the group is made.
pub(in crate::frontend) const ONLY_FIRST_SIZE: &str = "onlyFirstSize";

/// A resource that belongs to a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::frontend) enum Part {
    NodeGroup,
    FargateProfile,
    Addon,
    AccessEntry,
    /// One that is a resource of its own, apart from its entry.
    AccessPolicy,
    PodIdentityAssociation,
}

/// `head` is the resource's first line.
pub(super) fn cluster(resource: Properties<'_>, head: Place) -> Cluster {
    let (vpc, kubernetes) = (resource.at("vpcConfig|resourcesVpcConfig"), resource.at("kubernetesNetworkConfig"));
    let mut ranges =
        Vec::from_iter(kubernetes.at("serviceIpv4Cidr").fact().map(|net| Range::new(RangeRole::Services, net)));
    for (key, role) in [("remoteNodeNetworks", RangeRole::RemoteNodes), ("remotePodNetworks", RangeRole::RemotePods)] {
        let networks = resource.at("remoteNetworkConfig").at(key);
        // Pulumi has a map where there can be only one.
        let networks = networks.items().chain(networks.0.entries().next().map(|_| networks));
        ranges.extend(networks.flat_map(|network| network.at("cidrs").facts()).map(|net| Range::new(role, net)));
    }
    let remote = resource.at("remoteNetworkConfig.remoteNodeNetworks");
    let role = resource.at("computeConfig.nodeRoleArn");
    let (auto_mode, pools) = (resource.at("computeConfig.enabled"), resource.at("computeConfig.nodePools").0);
    let has_own_nodes = auto_mode.switch(false).is_none_or(|on| on.value);
    let logs = resource.at("logging.clusterLogging.enabledTypes").items().filter_map(|log| log.at("type").fact());
    Cluster {
        name: resource.at("name").fact(),
        place: head,
        is_made_here: true,
        written_region: resource.at("region").fact(),
        version: resource.at("version").fact(),
        written_version: Some(resource.at("version").0.to_value()),
        subnets: if resource.at("outpostConfig").is_unset() {
            subnets(vpc.at("subnetIds"))
        } else {
            Subnets::default()
        },
        arns: arns(resource),
        support_type: resource.at("upgradePolicy.supportType").fact(),
        network: ClusterNetwork {
            ranges,
            written_services: kubernetes.at("serviceIpv4Cidr").value(),
            remote: (!remote.is_unset() && !remote.0.is_unknown()).then(|| remote.0.key_place()),
            ..ClusterNetwork::default()
        },
        ipv6: kubernetes.at("ipFamily").fact_or::<String>("ipv4").map(|family| family.map(|family| family == "ipv6")),
        endpoint: EndpointAccess {
            public: vpc.at("endpointPublicAccess").switch(true),
            private: vpc.at("endpointPrivateAccess").switch(false),
            is_public_only_at_creation: false,
            public_ranges: vpc.at("publicAccessCidrs").value(),
        },
        secrets_key: resource.at("encryptionConfig.provider.keyArn").fact(),
        log_types: logs.chain(resource.at("enabledClusterLogTypes").facts()).collect(),
        auto_mode: (!auto_mode.is_unset()).then(|| {
            Fact::new(auto_mode.switch(false).map_or(Truth::Unknown, |on| on.value.into()), auto_mode.0.place())
        }),
        built_in_pools: (pools.shape() == Shape::List).then(|| pools.to_value()),
        auto_mode_parts: AutoModeParts {
            block_storage: resource.at("storageConfig.blockStorage.enabled").switch(false),
            load_balancing: kubernetes.at("elasticLoadBalancing.enabled").switch(false),
            role_without_pools: (!role.is_unset() && role.0.shape() != Shape::Unknown && Properties(pools).is_unset())
                .then(|| role.0.place()),
        },
        default_addons: Some(resource.at("bootstrapSelfManagedAddons"))
            .filter(|it| !it.is_unset())
            .and_then(|it| it.switch(true)),
        identities: Identities {
            node_roles: Vec::from_iter(has_own_nodes.then(|| node_role(resource.at("computeConfig")))),
            authentication_mode: resource.at("accessConfig.authenticationMode").fact_or("CONFIG_MAP"),
            ..Identities::default()
        },
        ..Cluster::default()
    }
}

/// Only an id that is known counts, since an unknown item may stand for several.
fn subnets(ids: Properties<'_>) -> Subnets {
    let known: Vec<_> =
        ids.facts::<String>().into_iter().map(|id| Subnet { place: id.place, ..Subnet::default() }).collect();
    Subnets { place: ids.0.place(), is_complete: known.len() == ids.0.items().len(), known, ..Subnets::default() }
}

fn arns(resource: Properties<'_>) -> Vec<Fact<String>> {
    const KEYS: [&str; 5] = ["roleArn", "podExecutionRoleArn", "serviceAccountRoleArn", "principalArn", "policyArn"];
    KEYS.iter().filter_map(|key| resource.at(key).fact()).collect()
}

/// A part that is only `possible` leaves the cluster open to more than is known.
pub(super) fn add(cluster: &mut Cluster, part: Part, resource: Properties<'_>, head: Place, possible: bool) {
    if part == Part::Addon {
        let made = ADDON_NAMESPACES.iter().filter(|(name, _)| resource.at("addonName").0.str() == Some(name));
        cluster.namespaces.extend(made.map(|(_, namespace)| (*namespace).to_owned()));
    }
    cluster.arns.extend(arns(resource).into_iter().filter(|_| !possible));
    if part == Part::NodeGroup {
        cluster.identities.node_roles.push(node_role(resource));
    }
    match part {
        Part::NodeGroup | Part::FargateProfile if possible => cluster.has_unknown_nodes = true,
        Part::NodeGroup => cluster.node_groups.push(node_group(resource, head)),
        Part::FargateProfile => add_fargate_profile(cluster, resource, head),
        Part::Addon => match addon(resource).filter(|_| !possible) {
            Some(addon) => cluster.addons.push(addon),
            None => cluster.has_unknown_addons = true,
        },
        Part::AccessEntry if possible => cluster.identities.access_entries.push(AccessEntry::default()),
        Part::AccessEntry => cluster.identities.access_entries.push(access_entry(resource, head)),
        Part::AccessPolicy if possible => {}
        Part::AccessPolicy => {
            let entry = AccessEntry { place: head, policies: vec![access_policy(resource)], ..AccessEntry::default() };
            cluster.identities.access_entries.push(entry);
        }
        Part::PodIdentityAssociation => cluster.identities.accounts.extend(association(resource, head, possible)),
    }
}

fn node_role(nodes: Properties<'_>) -> String {
    nodes.at("nodeRole|nodeRoleArn").0.masked().map_or(HOLE.to_string(), Into::into)
}

fn node_group(group: Properties<'_>, head: Place) -> NodeGroup {
    let (types, ami_type) = (group.at("instanceTypes"), group.at("amiType").fact::<String>());
    let instance_types = types.facts();
    let has_template = !group.at("launchTemplate").is_unset();
    let hop_limit = group.at(HOP_LIMIT);
    // With no launch template, EKS keeps the pods of Amazon Linux 2023 from the instance metadata service.
    let usual_limit =
        ami_type.clone().filter(|kind| !has_template && kind.value.starts_with("AL2023_")).map(|kind| kind.map(|_| 1));
    let size = |key| group.at("scalingConfig").at(key).fact();
    NodeGroup {
        name: group.at("nodeGroupName").fact().or_else(|| group.at("ekslint.key").fact()),
        has_name_suffix: group.at("nodeGroupName").is_unset(),
        place: head,
        managed: true,
        has_unknown_types: instance_types.is_empty() || instance_types.len() < types.0.items().len(),
        instance_types,
        custom_image: ami_type.as_ref().map_or(has_template, |ami_type| ami_type.value == "CUSTOM"),
        metadata_hop_limit: if hop_limit.is_unset() { usual_limit } else { hop_limit.fact() },
        ami_type,
        version: group.at("version").fact(),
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
    }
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

fn add_fargate_profile(cluster: &mut Cluster, profile: Properties<'_>, place: Place) {
    let (name, selectors) = (profile.at("fargateProfileName").fact::<String>(), profile.at("selectors|selector"));
    cluster.fargate.extend(
        selectors.items().filter_map(|selector| {
            FargateSelector::new(selector.at("namespace").0, selector.at("labels").pairs().node())
        }),
    );
    let is_known = !selectors.0.is_unknown() && !selectors.0.items().any(Node::is_unknown);
    cluster.has_unknown_nodes |= !is_known;
    let selectors = is_known.then(|| Fact::new(selectors.0.items().len(), selectors.0.key_place()));
    cluster.fargate_profiles.push(FargateProfile { name, place, selectors, ..FargateProfile::default() });
}

fn addon(addon: Properties<'_>) -> Option<Addon> {
    let values = addon.at("configurationValues");
    let parsed = || values.0.embedded()?.documents(Dialect::Kubectl).next().map(Node::to_value);
    Some(Addon {
        name: addon.at("addonName").fact()?,
        version: addon.at("addonVersion").fact(),
        configuration_text: values.value(),
        configuration: match values.0.entries().next() {
            // What a function would encode is kept as it is.
            Some(_) => values.value(),
            None => values.value().map(|_| parsed().unwrap_or_else(|| Value::unknown(values.0.place()))),
        },
        has_credentials: !addon.at("serviceAccountRoleArn").is_unset()
            || !addon.at("podIdentityAssociations|podIdentityAssociation").is_unset(),
    })
}

fn access_entry(entry: Properties<'_>, head: Place) -> AccessEntry {
    AccessEntry {
        place: head,
        principal: entry.at("principalArn").fact(),
        kind: entry.at("type").fact_or("STANDARD"),
        groups: entry.at("kubernetesGroups").facts(),
        username: entry.at("username").fact(),
        policies: entry.at("accessPolicies").items().map(access_policy).collect(),
    }
}

fn access_policy(policy: Properties<'_>) -> AccessPolicy {
    let namespaces = policy.at("accessScope.namespaces");
    AccessPolicy {
        place: policy.at("policyArn").0.place(),
        arn: policy.at("policyArn").fact(),
        scope: policy.at("accessScope.type").fact(),
        lists_namespaces: (!namespaces.0.is_unknown())
            .then(|| Fact::new(!namespaces.is_unset(), namespaces.0.key_place())),
    }
}

fn association(association: Properties<'_>, head: Place, possible: bool) -> Option<AccountRole> {
    // With a hole in it the name might be the account's, and is never known to be.
    let hole = if possible { HOLE.to_string() } else { String::new() };
    Some(AccountRole {
        place: head,
        namespace: association.at("namespace").0.masked()?.into_owned(),
        name: association.at("serviceAccount").0.masked()?.into_owned() + &hole,
        pod_identity: true,
        creates_account: false,
    })
}

/// Names the settings that would supply what the files leave open. A cluster that sets no version lacks none.
pub(super) fn list_unknown_facts(
    project: &Project,
    folder: &Path,
    cluster: &Cluster,
    sets_version: bool,
    remedy: &'static str,
    findings: &mut Findings,
) {
    let name = cluster.stated.as_deref().or(cluster.name());
    let holds =
        |stated: &StatedCluster| stated.holds(folder) || cluster.place.path().is_some_and(|at| stated.holds(at));
    let stated = project.settings.clusters().find(|stated| name == Some(&stated.name.value) || holds(stated));
    let facts = project.settings.facts(folder, stated);
    let lacks_version = sets_version && cluster.version.is_none() && facts.version.is_none();
    let (what, settings) = match (cluster.region.is_none() && facts.region.is_none(), lacks_version) {
        (true, true) => ("region and version are", "`region` and `kubernetes-version`"),
        (true, false) => ("region is", "`region`"),
        (false, true) => ("version is", "`kubernetes-version`"),
        (false, false) => return,
    };
    findings.unchecked(
        &cluster.place,
        Cause::MissingFact,
        format!("a cluster whose {what} not in the files: state {settings}"),
        remedy,
    );
}
