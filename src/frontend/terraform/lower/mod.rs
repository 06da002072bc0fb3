//! From a program to the model: its clusters, its credentials, and a root for each cluster that it applies to.

mod applied;
mod clusters;
mod objects;
mod release;
mod trust;
mod typed;

use std::collections::BTreeMap;

use super::program::{Program, Resource};
use crate::frontend::{Root, Survey};
use crate::model::Session;
use clusters::Clusters;

/// The cluster that a provider talks to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Target<'a> {
    /// By position among the program's.
    Defined(usize),
    /// Known only by the alias of its providers.
    Elsewhere(&'a str),
}

pub(super) fn add(survey: &mut Survey<'_>, program: &Program) {
    let clusters = Clusters::new(survey.project, program, &mut survey.findings);
    survey.sessions.extend(sessions(program));
    let mut targets: BTreeMap<Target<'_>, Vec<&Resource>> = BTreeMap::new();
    for resource in program.resources.values().filter(|resource| applied::is_applied(&resource.kind)) {
        let provider = program.provider(resource);
        let elsewhere = Target::Elsewhere(provider.map_or("", |provider| &provider.alias));
        targets.entry(clusters.reached_by(provider).map_or(elsewhere, Target::Defined)).or_default().push(resource);
    }
    // What is not read may make namespaces for the manifests beside it.
    if targets.is_empty() && !program.unread.is_empty() {
        targets.insert(clusters.reached_by(None).map_or(Target::Elsewhere(""), Target::Defined), Vec::new());
    }
    for (target, resources) in targets {
        let mut inputs = program.inputs.clone();
        let pending = applied::Pending::new(survey, program, &resources, &mut inputs);
        let project = survey.project;
        let mut root = Root::new(&program.folder, inputs, move |findings| pending.build(project, findings));
        root.cluster.clone_from(&program.stated);
        match target {
            Target::Defined(at) => root.definition = Some(survey.clusters.len() + at),
            Target::Elsewhere(_) => {
                let host = resources.iter().find_map(|resource| Some(program.provider(resource)?.connection("host")));
                if let Some((_, looked_up)) = host.and_then(|host| program.origin(&host, "data.aws_eks_cluster")) {
                    root.region = clusters::region(program, looked_up);
                    root.cluster = root.cluster.or_else(|| looked_up.values.get("name").str().map(Into::into));
                }
            }
        }
        survey.roots.push(root);
    }
    survey.clusters.extend(clusters.all);
}

/// Each provider that holds the 15-minute token of `aws_eks_cluster_auth`.
fn sessions(program: &Program) -> impl Iterator<Item = Session> {
    let is_slow = |resource: &&Resource| matches!(resource.kind.as_str(), "aws_eks_cluster" | "aws_eks_node_group");
    let slow = program.resources.values().find(is_slow).map(|resource| &resource.head);
    program.providers.iter().filter_map(move |provider| {
        let token = provider.connection("token");
        let (_, signed) = program.origin(&token, "data.aws_eks_cluster_auth")?;
        let used = token.used.unwrap_or(token.place);
        Some(Session::cluster_token(signed.head.clone(), "terraform apply", used, slow.cloned()))
    })
}
