//! Service accounts, and the IAM roles that their pods get.

use crate::model::{AccountRole, Object, Release, Routes, Scope, Workload};
use crate::syntax::{HOLE, Node, Truth, could_be};

pub(crate) const ROLE_ANNOTATION: &str = "eks.amazonaws.com/role-arn";

/// A ServiceAccount object, or the values from which a chart makes one.
#[derive(Clone, Copy)]
pub(crate) enum Account<'a> {
    Object(&'a Object),
    Chart(&'a Release, Node<'a>),
}

impl<'a> Account<'a> {
    pub(crate) fn annotations(self) -> Node<'a> {
        match self {
            Self::Object(object) => object.annotations(),
            Self::Chart(_, values) => values.get("annotations"),
        }
    }

    pub(crate) fn role(self) -> Node<'a> {
        self.annotations().get(ROLE_ANNOTATION)
    }

    /// The annotation's key, which stays with the account when the value is a reference to a resource.
    pub(crate) fn role_key(self) -> Node<'a> {
        let mut keys = self.annotations().entries().map(|(key, _)| key);
        keys.find(|key| key.str() == Some(ROLE_ANNOTATION)).unwrap_or(self.role())
    }

    /// Its namespace and name. Each is unknown where the tree leaves it to a tool.
    pub(crate) fn identity(self) -> [Node<'a>; 2] {
        let given = match self {
            Self::Object(object) => ["metadata.namespace", "metadata.name"].map(|path| object.node().at(path)),
            Self::Chart(release, values) => {
                // Only the chart's templates would tell what it makes of these.
                let moves = [release.values.node(), values].iter().any(|part| {
                    ["namespace", "namespaceOverride"].iter().any(|key| part.get(key).str_or("") != Some(""))
                });
                [if moves { Node::unknown() } else { release.namespace.node() }, values.get("name")]
            }
        };
        given.map(|part| if part.str_or("") == Some("") { Node::unknown() } else { part })
    }

    pub(crate) fn label(self) -> String {
        match self {
            Self::Object(object) => object.label(),
            Self::Chart(release, _) => release.label.clone(),
        }
    }
}

impl AccountRole {
    /// Whether it is for this account. A namespace of `None` is unknown.
    pub(crate) fn is_for(&self, namespace: Option<&str>, name: &str) -> Truth {
        could_be(&self.name, name) & namespace.map_or(Truth::Unknown, |namespace| could_be(&self.namespace, namespace))
    }
}

/// The name of a role that is given by its name or its ARN. Unknown parts stay masked.
pub(crate) fn role_name(role: &str) -> &str {
    role.rsplit('/').next().unwrap_or(role)
}

/// Whether two roles, each a name or an ARN with its unknown parts masked, may be one. IAM ignores the letter case.
pub(crate) fn may_be_same_role(left: &str, right: &str) -> bool {
    let [left, right] = [left, right].map(|role| role_name(role).to_ascii_lowercase());
    (left.contains(HOLE) && right.contains(HOLE)) || !(could_be(&left, &right) | could_be(&right, &left)).is_no()
}

/// A scope's service accounts, and the IAM roles that their pods get.
#[derive(Clone, Copy)]
pub(crate) struct Credentials<'s, 'a> {
    pub(in crate::model) scope: &'s Scope<'a>,
}

impl<'s, 'a> Credentials<'s, 'a> {
    pub(crate) fn of(scope: &'s Scope<'a>) -> Self {
        Self { scope }
    }

    pub(crate) fn accounts(self) -> impl Iterator<Item = Account<'a>> + use<'a> {
        let of_charts = self.scope.applied.releases.iter().flat_map(|release| {
            release.parts("serviceAccount").into_iter().map(move |values| Account::Chart(release, values))
        });
        self.scope.applied.of_kind("", "ServiceAccount").map(Account::Object).chain(of_charts)
    }

    /// The ServiceAccount of a workload's pods, if the tree has it.
    pub(crate) fn account_of(self, workload: Workload<'a>) -> Option<&'a Object> {
        Some(Routes::of(self.scope).beside(workload.object, "ServiceAccount", workload.account().str_or("default")?)?.1)
    }

    /// What any of the definitions gives this account, or may.
    pub(crate) fn account_roles(
        self,
        namespace: Option<&'a str>,
        name: &'a str,
    ) -> impl Iterator<Item = &'a AccountRole> + use<'a> {
        self.scope.clusters.iter().flat_map(move |cluster| cluster.identities.accounts.possibly_for(namespace, name))
    }

    /// Whether anything besides the annotation on its own object may give this account a role.
    pub(crate) fn may_have_role(self, namespace: Option<&'a str>, name: &'a str) -> bool {
        self.account_roles(namespace, name).next().is_some() || self.scope.has_eks_resource("PodIdentityAssociation")
    }

    /// The Pod Identity association that this account is certain to have.
    pub(crate) fn association(self, namespace: Option<&str>, name: &str) -> Option<&'a AccountRole> {
        self.scope.in_every_cluster(|cluster| {
            let mut roles = cluster.identities.accounts.possibly_for(namespace, name).into_iter();
            roles.find(|role| role.pod_identity && role.is_for(namespace, name).is_yes())
        })
    }
}
