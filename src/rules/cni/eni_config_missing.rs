//! With custom networking, a node that finds no ENIConfig gives its pods no address.

use std::collections::HashSet;

use crate::finding::Findings;
use crate::model::{Cluster, Controller, Install, Installs, NodePool, Scope, Sought, ZONE, current_label};
use crate::syntax::Fact;

const DEFAULT_LABEL: &str = "k8s.amazonaws.com/eniConfig";

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for (_, install) in Installs::of(scope).own_installs().filter(|&(controller, _)| controller == Controller::VpcCni) {
        if install.variable("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG").is("true").is_yes()
            && !scope.inventory.doubts(Sought::Anywhere)
        {
            check_install(scope, install, findings);
        }
    }
}

fn check_install<'a>(scope: &Scope<'a>, install: Install<'a>, findings: &mut Findings) {
    let objects = || {
        scope
            .inventory
            .of_kind("crd.k8s.amazonaws.com", "ENIConfig")
            .map(|(_, config)| config.node().at("metadata.name"))
    };
    let of_values = install.values().at("eniConfig.subnets");
    let names: Vec<_> = objects().chain(of_values.entries().map(|(zone, _)| zone)).collect();
    let Some(known) = names.iter().map(|name| name.str()).collect::<Option<HashSet<_>>>() else { return };
    let Some(other) = names.first().filter(|_| matches!(install, Install::Pods(..)) || !of_values.is_open()) else {
        return;
    };
    let lacks = |name: &str| !known.contains(name) && !scope.facts.lists_object("ENIConfig", None, Some(name));
    let label = install.variable("ENI_CONFIG_LABEL_DEF");
    let finding = match label.str_or(DEFAULT_LABEL).map(current_label) {
        Some(ZONE) => {
            let Some(zone) = scope.in_every_cluster(|cluster| node_zones(cluster).find(|zone| lacks(&zone.value))) else { return };
            findings
                .warning(label.place(), format!("nodes find their ENIConfig by zone and none is called `{}`, so pods there get no address unless it is made elsewhere", zone.value))
                .related(zone.place.clone(), "the zone")
                .help(format!("add an ENIConfig called `{}`, with a subnet of that zone", zone.value))
        }
        Some(DEFAULT_LABEL) if lacks("default") && !may_have_label(scope) && install.variable("ENI_CONFIG_ANNOTATION_DEF").is_absent() => findings
            .warning(install.variable("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG").place(), "nothing tells a node which ENIConfig is its own and none is called `default`, so pods get no address unless nodes are labelled elsewhere")
            .help(format!("set `ENI_CONFIG_LABEL_DEF` to `{ZONE}`, and name each ENIConfig after its zone")),
        _ => return,
    };
    finding.related(other.place(), "an ENIConfig").object(install.label());
}

fn node_zones(cluster: &Cluster) -> impl Iterator<Item = &Fact<String>> {
    let uses_all = cluster.node_groups.is_empty() || cluster.node_groups.iter().any(|group| group.zones.is_empty());
    cluster.node_groups.iter().flat_map(|group| &group.zones).chain(cluster.zones.iter().filter(move |_| uses_all))
}

fn may_have_label(scope: &Scope<'_>) -> bool {
    let mut groups = scope.clusters.iter().flat_map(|cluster| &cluster.node_groups);
    scope.clusters.iter().any(|cluster| cluster.has_unknown_nodes)
        || groups.any(|group| {
            group.custom_image
                || group.labels.as_ref().is_some_and(|labels| !labels.node().get(DEFAULT_LABEL).is_absent())
        })
        || scope
            .inventory
            .of_kind("karpenter.sh", "NodePool")
            .any(|(_, pool)| !NodePool(pool).labels().get(DEFAULT_LABEL).is_absent())
}
