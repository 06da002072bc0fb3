//! A role for a service account or an add-on that eksctl cannot make.

use super::{ClusterConfig, Defined, EKSCTL, Faults, on_creation};
use crate::model::eksctl::{is_blank, is_on, is_used};
use crate::syntax::{Fact, Node};

const ADDON_ROLES: &str = "serviceAccountRoleARN attachPolicyARNs attachPolicy";
const KNOWN_POLICIES: &str = "wellKnownPolicies.autoScaler wellKnownPolicies.awsLoadBalancerController \
    wellKnownPolicies.certManager wellKnownPolicies.ebsCSIController wellKnownPolicies.efsCSIController \
    wellKnownPolicies.externalDNS wellKnownPolicies.imageBuilder";

pub(super) fn check(config: ClusterConfig<'_>, defined: &Defined<'_>, faults: &mut Faults<'_>) {
    let accounts = config.at("iam.serviceAccounts");
    if is_on(config.at("iam.withOIDC")).is_no() && is_used(accounts) {
        faults.between(
            &accounts.key_place(),
            &config.at("iam.withOIDC").place(),
            "`iam.serviceAccounts` need an OIDC provider",
            "set `iam.withOIDC: true`",
        );
    }
    let full_name = |account: Node<'_>| {
        let (namespace, name) = (account.at("metadata.namespace").str_or("default")?, account.at("metadata.name"));
        Some(Fact::new(format!("{namespace}/{}", name.str()?), name.place()))
    };
    faults.unique(accounts.items().filter_map(full_name), "service account");
    for account in accounts.items().filter(|account| !has_known_policies(*account)) {
        faults.require_any(
            account,
            "attachPolicyARNs attachPolicy attachRoleARN",
            "a service account with no `wellKnownPolicies`",
        );
    }

    let associations = config.at("iam.podIdentityAssociations");
    associations.items().for_each(|association| check_association(association, on_creation(defined), faults));
    let mut users = vec![associations];
    for addon in config.at("addons").items() {
        check_addon(addon, faults);
        users.extend(["podIdentityAssociations", "useDefaultPodIdentityAssociations"].map(|key| addon.get(key)));
        users.push(config.at("addonsConfig.autoApplyPodIdentityAssociations"));
    }
    let has_agent = defined.cluster.lists_addon("eks-pod-identity-agent") | defined.cluster.in_auto_mode();
    if let Some(user) = users.into_iter().find(|user| is_used(*user) && has_agent.is_no()) {
        let fault = "Pod Identity is used, and `eks-pod-identity-agent` is not among the add-ons";
        faults.by(on_creation(defined)).at(
            &user.key_place(),
            fault,
            "add `- name: eks-pod-identity-agent` under `addons`",
        );
    }
}

fn has_known_policies(holder: Node<'_>) -> bool {
    // A key that is not in the list may be a newer policy, unless eksctl drops it for its letter case.
    let is_dropped = |key: &str| {
        let mut known = KNOWN_POLICIES.split([' ', '.']);
        known.any(|known| known != key && known.eq_ignore_ascii_case(key))
    };
    let policies = holder.get("wellKnownPolicies");
    policies.is_open()
        || policies.entries().any(|(key, switch)| !is_on(switch).is_no() && !key.str().is_some_and(is_dropped))
}

fn check_association(association: Node<'_>, if_bare: Option<super::Outcome<'_>>, faults: &mut Faults<'_>) {
    if !has_known_policies(association) {
        let subject = "an association with no `wellKnownPolicies`";
        faults.by(if_bare).require_any(association, "roleARN permissionPolicy permissionPolicyARNs", subject);
    }
    faults.exclusive(association, "roleARN", &format!("permissionPolicy permissionPolicyARNs {KNOWN_POLICIES}"));
    let name = association.get("permissionPolicyName");
    if is_blank(association.get("permissionPolicy")) {
        faults.forbid(association, "permissionPolicyName", name, "without `permissionPolicy`");
    } else if name.str().is_some_and(|name| !name.is_empty() && !name.contains(|c: char| c.is_ascii_alphanumeric())) {
        faults.field(association, "permissionPolicyName", "has no letter or digit", "give it a name");
    }
}

fn check_addon(addon: Node<'_>, faults: &mut Faults<'_>) {
    let associations = addon.get("podIdentityAssociations");
    faults.at_most_one(addon, ADDON_ROLES);
    for one in ADDON_ROLES.split(' ') {
        faults.exclusive(addon, one, KNOWN_POLICIES);
    }
    faults.exclusive(addon, "podIdentityAssociations", &format!("{ADDON_ROLES} {KNOWN_POLICIES}"));
    faults.exclusive(
        addon,
        "useDefaultPodIdentityAssociations",
        &format!("podIdentityAssociations {ADDON_ROLES} {KNOWN_POLICIES}"),
    );
    if addon.get("name").is("eks-pod-identity-agent").is_yes() {
        faults.forbid(addon, "podIdentityAssociations", addon.get("name"), "on the agent itself");
    }
    for association in associations.items() {
        check_association(association, Some(EKSCTL), faults);
        faults.forbid(association, &format!("tags {KNOWN_POLICIES}"), addon.get("name"), "in an add-on's association");
    }
}
