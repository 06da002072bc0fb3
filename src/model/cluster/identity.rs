//! Who may reach a cluster, and which roles its pods may take.

use std::collections::HashMap;

use crate::syntax::{Fact, HOLE, Place};

#[derive(Clone, Debug, Default)]
pub(crate) struct Identities {
    /// `API`, `API_AND_CONFIG_MAP` or `CONFIG_MAP`, after the tool's default.
    pub(crate) authentication_mode: Option<Fact<String>>,
    /// Whether whoever creates the cluster may use it with no access entry of the definition's.
    pub(crate) creator_has_access: Option<Fact<bool>>,
    pub(crate) access_entries: Vec<AccessEntry>,
    /// What the tool writes into aws-auth, besides the roles of its node groups.
    pub(crate) mappings: Vec<RoleMapping>,
    /// The roles, by name or ARN, of nodes that are let in with no entry of the user's. Unknown parts are masked.
    pub(crate) node_roles: Vec<String>,
    pub(crate) accounts: AccountRoles,
    /// The tool refuses a definition that has an association and not the Pod Identity agent.
    pub(crate) demands_agent: bool,
    pub(crate) trusts: crate::model::Trusts,
    pub(crate) role_uses: Vec<super::RoleUse>,
    /// The definition makes no access entry, mapping or account besides these.
    pub(crate) is_complete: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct AccessEntry {
    pub(crate) place: Place,
    pub(crate) principal: Option<Fact<String>>,
    /// The same with its unknown parts masked.
    pub(crate) masked_principal: Option<Fact<String>>,
    /// The same for two entries whose principal is one role of the definition.
    pub(crate) role: Option<usize>,
    /// `STANDARD`, `EC2_LINUX` and so on.
    pub(crate) kind: Option<Fact<String>>,
    pub(crate) groups: Vec<Fact<String>>,
    pub(crate) username: Option<Fact<String>>,
    pub(crate) policies: Vec<AccessPolicy>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct AccessPolicy {
    pub(crate) place: Place,
    pub(crate) arn: Option<Fact<String>>,
    /// `cluster` or `namespace`.
    pub(crate) scope: Option<Fact<String>>,
    pub(crate) lists_namespaces: Option<Fact<bool>>,
}

#[derive(Clone, Debug)]
pub(crate) struct RoleMapping {
    /// Unknown parts are masked.
    pub(crate) arn: Fact<String>,
    pub(crate) groups: Vec<Fact<String>>,
}

/// A service account that the definition gives a role. Unknown parts of its names are masked.
#[derive(Clone, Debug, Default)]
pub(crate) struct AccountRole {
    pub(crate) place: Place,
    pub(crate) namespace: String,
    pub(crate) name: String,
    /// Through a Pod Identity association, not the role annotation.
    pub(crate) pod_identity: bool,
    /// The tool makes the ServiceAccount too.
    pub(crate) creates_account: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct AccountRoles {
    all: Vec<AccountRole>,
    /// Positions, by name and then by namespace.
    known: HashMap<String, HashMap<String, Vec<usize>>>,
    vague: Vec<usize>,
}

impl AccountRoles {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &AccountRole> {
        self.all.iter()
    }

    /// Those that are for this account, or may be. A namespace of `None` is unknown.
    pub(in crate::model) fn possibly_for(&self, namespace: Option<&str>, name: &str) -> Vec<&AccountRole> {
        let mut positions = self.vague.clone();
        match (self.known.get(name), namespace) {
            (Some(called), Some(namespace)) => positions.extend(called.get(namespace).into_iter().flatten()),
            (Some(called), None) => positions.extend(called.values().flatten()),
            (None, _) => {}
        }
        positions.sort_unstable();
        positions.into_iter().map(|at| &self.all[at]).filter(|role| !role.is_for(namespace, name).is_no()).collect()
    }
}

impl Extend<AccountRole> for AccountRoles {
    fn extend<I: IntoIterator<Item = AccountRole>>(&mut self, roles: I) {
        for role in roles {
            let positions = match role.name.contains(HOLE) || role.namespace.contains(HOLE) {
                true => &mut self.vague,
                false => self.known.entry(role.name.clone()).or_default().entry(role.namespace.clone()).or_default(),
            };
            positions.push(self.all.len());
            self.all.push(role);
        }
    }
}

impl FromIterator<AccountRole> for AccountRoles {
    fn from_iter<I: IntoIterator<Item = AccountRole>>(roles: I) -> Self {
        let mut all = Self::default();
        all.extend(roles);
        all
    }
}
