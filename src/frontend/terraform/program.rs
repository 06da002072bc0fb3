//! The resources of one root, evaluated, whether they come from source or from a plan.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::graph::{Graph, Vertex};
use super::language::{ResourceId, Val};
use crate::frontend::infrastructure::Kind;
use crate::syntax::Place;

#[derive(Default)]
pub(super) struct Program {
    pub(super) folder: PathBuf,
    /// The item of the configuration's `clusters` that it was evaluated for.
    pub(super) stated: Option<String>,
    /// The name of the cluster that it takes values from, if that is made by another run.
    pub(super) upstream_cluster: Option<String>,
    /// Every file that it was read from.
    pub(super) inputs: Vec<PathBuf>,
    /// Only those of the kinds that [`is_read`] or [`is_consulted`].
    pub(super) resources: BTreeMap<ResourceId, Resource>,
    pub(super) providers: Vec<Provider>,
    pub(super) unread: Vec<Opaque>,
    pub(super) modules: Vec<crate::model::ModuleCall>,
    pub(super) graph: Graph,
}

/// One instance.
pub(super) struct Resource {
    /// Its type, after `data.` for a data source.
    pub(super) kind: String,
    /// How a message names it and the other instances of its block: `module.web.helm_release.this`.
    pub(super) name: String,
    /// The same, with the keys of this instance.
    pub(super) address: String,
    pub(super) head: Place,
    pub(super) vertex: Vertex,
    pub(super) values: Val,
    /// By position.
    pub(super) provider: Option<usize>,
    /// Its `count` or `for_each` is not known.
    pub(super) possible: bool,
    /// A plan or an `import` shows that it has been made.
    pub(super) exists: bool,
    /// The arguments under `ignore_changes`, without their indexes: `scaling_config.desired_size`.
    pub(super) ignored: Vec<String>,
}

impl Resource {
    /// Whether it keeps what others write at this path, once it is made.
    pub(super) fn ignores_changes_of(&self, path: &str) -> bool {
        let covers =
            |ignored: &str| path.strip_prefix(ignored).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        self.ignored.iter().any(|ignored| ignored == "all" || covers(ignored))
    }
}

pub(super) struct Provider {
    pub(super) kind: String,
    /// Its module and its alias. Empty for the root's default.
    pub(super) alias: String,
    pub(super) values: Val,
}

/// A module or a script that might make anything.
pub(super) struct Opaque {
    pub(super) name: String,
    pub(super) head: Place,
    pub(super) vertex: Vertex,
}

/// Whether resources of this kind go into a cluster.
pub(super) fn is_applied(kind: &str) -> bool {
    kind.starts_with("kubernetes_") || matches!(kind, "helm_release" | "kubectl_manifest" | "flux_bootstrap_git")
}

/// Whether resources of this kind say anything about a cluster.
pub(super) fn is_read(kind: &str) -> bool {
    const OTHERS: [&str; 5] = [
        "aws_default_security_group",
        "aws_default_subnet",
        "aws_ec2_tag",
        "data.aws_eks_cluster",
        "data.aws_eks_cluster_auth",
    ];
    let is_described = Kind::in_terraform(kind).is_some() && !is_consulted(kind);
    kind.starts_with("aws_eks_") || is_applied(kind) || is_described || OTHERS.contains(&kind)
}

/// Whether resources of this kind matter once one that [`is_read`] refers to them.
pub(super) fn is_consulted(kind: &str) -> bool {
    matches!(kind, "aws_iam_policy" | "aws_launch_template" | "data.aws_iam_policy_document")
}

impl Program {
    pub(super) fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (ResourceId, &'a Resource)> {
        self.resources.iter().filter(move |(_, resource)| resource.kind == kind).map(|(&id, resource)| (id, resource))
    }

    /// The resource that a value is an attribute of, if it is of this kind.
    pub(super) fn origin(&self, value: &Val, kind: &str) -> Option<(ResourceId, &Resource)> {
        let id = value.origin?;
        self.resources.get(&id).filter(|resource| resource.kind == kind).map(|resource| (id, resource))
    }

    pub(super) fn provider(&self, resource: &Resource) -> Option<&Provider> {
        self.providers.get(resource.provider?)
    }
}

impl Provider {
    /// An argument that says how to reach the cluster. Helm and Flux keep those in a block.
    pub(super) fn connection(&self, name: &str) -> Val {
        match self.kind.as_str() {
            "helm" | "flux" => self.values.block("kubernetes").get(name),
            _ => self.values.get(name),
        }
    }
}
