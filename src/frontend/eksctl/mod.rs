//! eksctl's `ClusterConfig`.

mod network;

use rayon::prelude::*;

use super::{Survey, kubectl};
use crate::model::{Applier, Cluster, Definition, FargateSelector};
use crate::project::{Entry, Mark};
use crate::syntax::{Dialect, Node};

static EKSCTL: Applier = kubectl::cluster_tool("eksctl");

pub(super) fn survey(survey: &mut Survey<'_>) {
    let project = survey.project;
    let read = survey.unclaimed_with(Mark::Eksctl).into_par_iter().filter_map(|entry| {
        let file = project.parse(entry).ok()?;
        let config = file.documents(Dialect::Kubectl).find(|document| is_cluster_config(*document))?;
        Some((entry, cluster(config, entry)))
    });
    for (entry, cluster) in read.collect::<Vec<_>>() {
        survey.clusters.push(cluster);
        kubectl::add_tool_input(survey, entry, &EKSCTL, Dialect::Kubectl);
    }
}

fn is_cluster_config(document: Node<'_>) -> bool {
    document.get("apiVersion").written().is_some_and(|version| version.starts_with("eksctl.io/"))
        && document.get("kind").str() == Some("ClusterConfig")
}

fn cluster(config: Node<'_>, entry: &Entry) -> Cluster {
    let selectors = config.get("fargateProfiles").items().flat_map(|profile| {
        let selectors = profile.get("selectors").items();
        selectors.filter_map(move |selector| {
            FargateSelector::new(profile.get("name").str(), selector.get("namespace"), selector.get("labels"))
        })
    });
    // eksctl makes the namespace of each service account that it makes.
    let accounts =
        config.at("iam.serviceAccounts").items().filter(|account| account.get("roleOnly").bool() != Some(true));
    let associations = config
        .at("iam.podIdentityAssociations")
        .items()
        .filter(|item| item.get("createServiceAccount").bool_or(false) != Some(false));
    let namespaces =
        accounts.map(|account| account.at("metadata.namespace")).chain(associations.map(|item| item.get("namespace")));
    let installed =
        [("karpenter", "karpenter"), ("gitops", "flux-system")].into_iter().filter(|(key, _)| config.get(key).is_set());
    Cluster {
        name: config.at("metadata.name").fact(),
        place: config.get("kind").place(),
        definition: Definition::Eksctl(config.to_value()),
        inputs: vec![entry.path.clone()],
        lends_to: vec![entry.folder().to_owned()],
        region: config.at("metadata.region").fact(),
        version: config.at("metadata.version").fact(),
        network: network::read(config),
        fargate: selectors.collect(),
        namespaces: namespaces
            .filter_map(Node::masked)
            .map(String::from)
            .chain(installed.map(|(_, name)| name.to_owned()))
            .collect(),
        ..Cluster::default()
    }
}
