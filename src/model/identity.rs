//! Who may reach a cluster, and which roles its pods may take.

use crate::syntax::{Fact, Place};

#[derive(Clone, Debug, Default)]
pub(crate) struct Identities {
    /// `API`, `API_AND_CONFIG_MAP` or `CONFIG_MAP`, after the tool's default.
    pub(crate) authentication_mode: Option<Fact<String>>,
    pub(crate) access_entries: Vec<AccessEntry>,
    /// What the tool writes into aws-auth, besides the roles of its node groups.
    pub(crate) mappings: Vec<RoleMapping>,
    pub(crate) accounts: Vec<AccountRole>,
    pub(crate) trusts: Vec<RoleTrust>,
    /// The definition makes no access entry, mapping or account besides these.
    pub(crate) is_complete: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct AccessEntry {
    pub(crate) place: Place,
    pub(crate) principal: Option<Fact<String>>,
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

/// A role whose trust policy is wholly known, and the service accounts that may take it through OIDC.
#[derive(Clone, Debug)]
pub(crate) struct RoleTrust {
    pub(crate) role_name: Fact<String>,
    /// Each is `system:serviceaccount:NAMESPACE:NAME`, with whether `*` and `?` are wildcards in it.
    pub(crate) subjects: Vec<(Fact<String>, bool)>,
}
