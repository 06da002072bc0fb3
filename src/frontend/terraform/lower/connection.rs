//! What a provider's block says of the cluster that it talks to.

use super::aws::{self, Links};
use crate::finding::Findings;
use crate::frontend::infrastructure::Target;
use crate::frontend::terraform::program::{Program, Provider, Resource};
use crate::model::{Region, Session};
use crate::syntax::{Fact, HOLE};

const TOKEN: &str = "data.aws_eks_cluster_auth";

/// The resource of this kind that a provider takes its connection from.
fn source<'p>(program: &'p Program, provider: &Provider, kind: &str) -> Option<&'p Resource> {
    ["host", "token"].iter().find_map(|name| Some(program.origin(&provider.connection(name), kind)?.1))
}

/// With nothing to say otherwise, a provider that has no alias talks to whichever cluster there is.
pub(super) fn target(links: &Links<'_>, provider: &Provider) -> Target {
    let arguments = ["host", "config_context"].map(|name| provider.connection(name));
    if let Some(at) = arguments.iter().find_map(|argument| links.source(argument, "aws_eks_cluster")) {
        return Target::Resource(at);
    }
    let is_default = provider.alias.is_empty() || (provider.alias.ends_with('.') && links.has_one_connection);
    let name = source(links.program, provider, "data.aws_eks_cluster").map(|data| data.values.get("name"));
    match name.map(|name| (links.cluster(&name), name.str().is_some() && !links.creates_unnamed_cluster)) {
        Some((target @ Target::Resource(_), _) | (target, true)) => target,
        _ if is_default => Target::Any,
        Some((target, _)) => target,
        None => Target::Named(format!("{HOLE}{}", provider.alias), String::new()),
    }
}

/// That in which its cluster is looked up, or its token signed.
pub(super) fn region(program: &Program, provider: &Provider) -> Option<Fact<Region>> {
    aws::region(program, ["data.aws_eks_cluster", TOKEN].iter().find_map(|kind| source(program, provider, kind))?)
}

/// Each provider that holds the 15-minute token of `aws_eks_cluster_auth`, unless that is signed after the build.
pub(super) fn sessions(program: &Program) -> impl Iterator<Item = Session> {
    let is_slow = |resource: &&Resource| matches!(resource.kind.as_str(), "aws_eks_cluster" | "aws_eks_node_group");
    let slow: Vec<_> = program.resources.values().filter(is_slow).collect();
    program.providers.iter().filter_map(move |provider| {
        let token = provider.connection("token");
        let (_, signed) = program.origin(&token, TOKEN)?;
        let earlier = program.graph.read_after(signed.vertex);
        if slow.iter().any(|resource| earlier.contains(&resource.vertex)) {
            return None;
        }
        let slow = slow.first().map(|resource| &resource.head);
        let used = token.used.unwrap_or(token.place);
        Some(Session::cluster_token(signed.head.clone(), "terraform apply", used, slow.cloned()))
    })
}

/// The EKS module writes aws-auth through the kubernetes provider, which its caller must configure.
pub(super) fn check_aws_auth(program: &Program, findings: &mut Findings) {
    // With no provider at all it is a module, whose caller has them.
    let is_whole = program.unread.is_empty() && program.providers.iter().any(|provider| provider.kind == "aws");
    for (_, writer) in program.of_kind("kubernetes_config_map_v1_data").filter(|_| is_whole) {
        let is_of_module = writer.name.starts_with("module.")
            && writer.values.at("metadata.name").str().as_deref() == Some("aws-auth");
        if is_of_module && writer.provider.is_none() && !writer.possible {
            let message = "the module writes aws-auth and no `kubernetes` provider is configured, so it dials localhost unless the environment names a cluster";
            findings.under("provider-not-configured").warning(writer.head.clone(), message).help(
                "add a `provider \"kubernetes\"` with the module's `cluster_endpoint`, its certificate and a token",
            );
        }
    }
}
