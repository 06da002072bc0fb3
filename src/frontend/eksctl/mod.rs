//! eksctl's `ClusterConfig`.

mod identities;
mod network;
mod node_groups;

use rayon::prelude::*;

use super::{Survey, kubectl};
use crate::finding::{Cause, Findings};
use crate::model::eksctl::{ClusterConfig, is_blank, is_on};
use crate::model::{Applier, Cluster, Definition, FargateProfile, FargateSelector, Tags};
use crate::project::{Entry, Mark};
use crate::syntax::{Dialect, Fact, Node, Value};

static EKSCTL: Applier = kubectl::cluster_tool("eksctl");

pub(super) fn survey(survey: &mut Survey<'_>) {
    let project = survey.project;
    let read = survey.unclaimed_with(Mark::Eksctl).into_par_iter().filter_map(|entry| {
        let file = project.parse(entry).ok()?;
        let config = file.documents(Dialect::Kubectl).find(|document| api_version(*document).is_some())?;
        Some((entry, config.to_value()))
    });
    for (entry, config) in read.collect::<Vec<_>>() {
        if is_readable(config.node(), &mut survey.findings) {
            survey.clusters.push(cluster(ClusterConfig(config.node()), entry));
        }
        kubectl::add_tool_input(survey, entry, &EKSCTL, Dialect::Kubectl);
    }
}

fn api_version(document: Node<'_>) -> Option<&str> {
    document.get("apiVersion").written()?.strip_prefix("eksctl.io/")
}

/// If it is of another version or kind, it says so.
fn is_readable(config: Node<'_>, findings: &mut Findings) -> bool {
    let (version, kind) = (config.get("apiVersion"), config.get("kind"));
    let findings = findings.under("invalid-value");
    match api_version(config) {
        Some("v1alpha5") if kind.is("ClusterConfig").is_no() => {
            findings
                .error(kind.place(), "eksctl reads no other kind than `ClusterConfig`")
                .help("write `kind: ClusterConfig`");
        }
        Some("v1alpha5") => return true,
        Some("v1alpha1" | "v1alpha2" | "v1alpha3" | "v1alpha4") => {
            findings
                .error(version.place(), "eksctl no longer reads this version of its file")
                .help("write `eksctl.io/v1alpha5`");
        }
        _ => findings.unchecked(
            &version.place(),
            Cause::Unsupported,
            "a version of eksctl's file that ekslint does not know",
            "write `eksctl.io/v1alpha5`, or upgrade ekslint",
        ),
    }
    false
}

fn cluster(config: ClusterConfig<'_>, entry: &Entry) -> Cluster {
    let profiles = config.at("fargateProfiles").items();
    let selectors = profiles.clone().flat_map(|profile| {
        let selectors = profile.get("selectors").items();
        selectors.filter_map(move |selector| FargateSelector::new(selector.get("namespace"), selector.get("labels")))
    });
    let identities = identities::read(config);
    // eksctl makes the namespace of each service account that it makes.
    let accounts = identities.accounts.iter().filter(|account| account.creates_account);
    let installed =
        [("karpenter", "karpenter"), ("gitops", "flux-system")].into_iter().filter(|(key, _)| config.at(key).is_set());
    let namespaces = accounts.map(|account| account.namespace.as_str()).chain(installed.map(|(_, name)| name));
    let has_unknown = |list: Node<'_>| list.is_unknown() || list.items().any(Node::is_unknown);
    let (auto_mode, family) = (config.at("autoModeConfig.enabled"), config.at("kubernetesNetworkConfig.ipFamily"));
    let written = |path| (!config.at(path).is_absent()).then(|| config.at(path).to_value());
    let version = config.at("metadata.version");
    let is_chosen = matches!(version.str(), Some("auto" | "latest" | "default"));
    let tags = Vec::from_iter(written("metadata.tags"));
    Cluster {
        name: text(config.at("metadata.name")),
        place: config.at("kind").place(),
        definition: Definition::Eksctl(config.0.to_value()),
        inputs: vec![entry.path.clone()],
        lends_to: vec![entry.folder().to_owned()],
        is_made_here: true,
        region: config.at("metadata.region").fact(),
        written_region: text(config.at("metadata.region")),
        version: version.fact(),
        written_version: Some(if is_chosen { Value::null(version.place()) } else { version.to_value() }),
        support_type: text(config.at("upgradePolicy.supportType")),
        zones: network::zones(config),
        local_zones: facts(config.at("localZones")),
        subnets: network::subnets(config),
        network: network::read(config),
        ipv6: match family.is_absent() {
            true => Some(Fact::by_default(false)),
            false => text(family).map(|family| family.map(|_| config.is_ipv6().is_yes())),
        },
        endpoint: network::endpoint(config),
        secrets_key: text(config.at("secretsEncryption.keyARN")),
        arns: identities::arns(config.0),
        log_types: log_types(config),
        tags: Tags { subnets: tags.clone(), security_groups: tags },
        fargate: selectors.collect(),
        fargate_profiles: profiles.map(|profile| fargate_profile(config, profile)).collect(),
        node_groups: config.groups().map(node_groups::read).collect(),
        has_unknown_nodes: ["nodeGroups", "managedNodeGroups", "fargateProfiles"]
            .map(|key| config.at(key))
            .into_iter()
            .any(has_unknown),
        auto_mode: (!auto_mode.is_absent()).then(|| Fact::new(is_on(auto_mode), auto_mode.place())),
        built_in_pools: written("autoModeConfig.nodePools"),
        addons: config.at("addons").items().filter_map(|addon| identities::addon(config, addon)).collect(),
        has_unknown_addons: config.at("addons").is_unknown()
            || config.at("addons").items().any(|addon| addon.get("name").is_unknown()),
        karpenter: masked(config.at("karpenter.version")),
        namespaces: namespaces.map(str::to_owned).collect(),
        identities,
        ..Cluster::default()
    }
}

fn fargate_profile(config: ClusterConfig<'_>, profile: Node<'_>) -> FargateProfile {
    let (name, selectors) = (profile.get("name"), profile.get("selectors"));
    let place = if name.is_set() { name.place() } else { profile.place() };
    let list = if selectors.is_missing() { place } else { selectors.key_place() };
    FargateProfile {
        name: text(name),
        place: config.at("fargateProfiles").key_place(),
        subnets: network::listed(config, profile.get("subnets")),
        selectors: (!selectors.is_unknown()).then(|| Fact::new(selectors.items().len(), list)),
    }
}

/// A wildcard stands for every type, and eksctl then looks at no other item.
fn log_types(config: ClusterConfig<'_>) -> Vec<Fact<String>> {
    let types = config.at("cloudWatch.clusterLogging.enableTypes");
    let has_wildcard = types.items().any(|item| !(item.is("*") | item.is("all")).is_no());
    if has_wildcard { Vec::new() } else { facts(types) }
}

/// A known text that is not empty.
fn text(node: Node<'_>) -> Option<Fact<String>> {
    node.fact().filter(|_| !is_blank(node))
}

/// A text that is not empty, with its unknown parts masked.
fn masked(node: Node<'_>) -> Option<Fact<String>> {
    node.masked().filter(|text| !text.is_empty()).map(|text| Fact::new(text.into_owned(), node.place()))
}

/// The known items of a list.
fn facts(list: Node<'_>) -> Vec<Fact<String>> {
    list.items().filter_map(text).collect()
}

fn switch(node: Node<'_>, default: bool) -> Option<Fact<bool>> {
    if node.is_absent() { Some(Fact::by_default(default)) } else { Some(Fact::new(node.bool()?, node.place())) }
}
