//! The access entries, service accounts and add-ons of a `ClusterConfig`.

use std::sync::Arc;

use super::{facts, masked, text};
use crate::model::eksctl::{ClusterConfig, is_blank, is_given, is_on};
use crate::model::{AccessEntry, AccessPolicy, AccountRole, Addon, Arn, Identities, Role, RoleMapping, Trust};
use crate::syntax::{Dialect, Fact, HOLE, Node, Value};

/// The keys by which an add-on is given a role.
const ADDON_ROLES: [&str; 5] =
    ["serviceAccountRoleARN", "attachPolicyARNs", "attachPolicy", "wellKnownPolicies", "podIdentityAssociations"];

pub(super) fn read(config: ClusterConfig<'_>) -> Identities {
    let accounts = config.at("iam.serviceAccounts").items();
    let of_addons = config.at("addons").items().flat_map(|addon| addon.get("podIdentityAssociations").items());
    let associations = config.at("iam.podIdentityAssociations").items().chain(of_addons);
    let mappings = config.at("iamIdentityMappings").items().filter_map(|mapping| {
        Some(RoleMapping { arn: masked(mapping.get("arn"))?, groups: facts(mapping.get("groups")) })
    });
    let by_default = config.at("addons").items().filter_map(|addon| default_association(config, addon));
    let associations = associations.filter_map(association).chain(by_default);
    let cluster = text(config.at("metadata.name")).map_or(HOLE.to_string(), |name| name.value);
    let of_karpenter = masked(config.at("karpenter.version")).map(|_| format!("eksctl-KarpenterNodeRole-{cluster}"));
    let of_auto_mode = masked(config.at("autoModeConfig.nodeRoleARN")).map(|role| role.value);
    // The stack of the cluster makes one for the built-in pools, and shortens its name as it needs to.
    let is_auto = !is_on(config.at("autoModeConfig.enabled")).is_no();
    let of_auto_mode = of_auto_mode.or_else(|| is_auto.then(|| format!("eksctl-{HOLE}")));
    Identities {
        authentication_mode: config.authentication_mode(),
        creator_has_access: None,
        role_uses: Vec::new(),
        access_entries: config.at("accessConfig.accessEntries").items().map(access_entry).collect(),
        mappings: mappings.collect(),
        node_roles: of_karpenter.into_iter().chain(of_auto_mode).collect(),
        accounts: accounts.clone().filter_map(service_account).chain(associations).collect(),
        demands_agent: true,
        trusts: accounts.filter_map(trust).collect(),
        is_complete: [
            "accessConfig.accessEntries",
            "iamIdentityMappings",
            "iam.serviceAccounts",
            "iam.podIdentityAssociations",
        ]
        .map(|path| config.at(path))
        .into_iter()
        .all(|list| !list.is_unknown() && !list.items().any(Node::is_unknown)),
    }
}

fn access_entry(entry: Node<'_>) -> AccessEntry {
    let policies = entry.get("accessPolicies").items().map(|policy| {
        let namespaces = policy.at("accessScope.namespaces");
        AccessPolicy {
            place: policy.get("policyARN").place(),
            arn: text(policy.get("policyARN")),
            scope: text(policy.at("accessScope.type")),
            lists_namespaces: (!namespaces.is_unknown())
                .then(|| Fact::new(is_given(namespaces), namespaces.key_place())),
        }
    });
    AccessEntry {
        place: entry.get("principalARN").place(),
        principal: text(entry.get("principalARN")),
        masked_principal: masked(entry.get("principalARN")),
        role: None,
        kind: if is_blank(entry.get("type")) {
            Some(Fact::by_default("STANDARD".to_owned()))
        } else {
            text(entry.get("type"))
        },
        groups: facts(entry.get("kubernetesGroups")),
        username: text(entry.get("kubernetesUsername")),
        policies: policies.collect(),
    }
}

fn service_account(account: Node<'_>) -> Option<AccountRole> {
    let name = masked(account.at("metadata.name"))?;
    Some(AccountRole {
        place: name.place,
        namespace: masked(account.at("metadata.namespace")).map_or_else(|| "default".to_owned(), |name| name.value),
        name: name.value,
        pod_identity: false,
        creates_account: !is_on(account.get("roleOnly")).is_yes(),
    })
}

fn association(item: Node<'_>) -> Option<AccountRole> {
    let name = masked(item.get("serviceAccountName"))?;
    Some(AccountRole {
        place: name.place,
        namespace: masked(item.get("namespace"))?.value,
        name: name.value,
        pod_identity: true,
        creates_account: !is_on(item.get("createServiceAccount")).is_no(),
    })
}

/// The one that eksctl makes on request for an add-on with no role of its own.
fn default_association(config: ClusterConfig<'_>, addon: Node<'_>) -> Option<AccountRole> {
    let name = Addon::account(addon.get("name").str()?)?;
    let switches =
        [addon.get("useDefaultPodIdentityAssociations"), config.at("addonsConfig.autoApplyPodIdentityAssociations")];
    let switch = switches.into_iter().find(|switch| is_on(*switch).is_yes())?;
    ADDON_ROLES.iter().chain(&["namespaceConfig"]).all(|key| is_blank(addon.get(key))).then(|| AccountRole {
        place: switch.place(),
        namespace: "kube-system".to_owned(),
        name: name.to_owned(),
        pod_identity: true,
        creates_account: true,
    })
}

/// The role that eksctl makes for a service account, where the file names it.
fn trust(account: Node<'_>) -> Option<Arc<Role>> {
    let role_name = text(account.get("roleName")).filter(|_| is_blank(account.get("attachRoleARN")))?;
    let namespace =
        account.at("metadata.namespace").str_or("").map(|name| if name.is_empty() { "default" } else { name })?;
    let has_pattern = !is_blank(account.get("subjectPattern"));
    let name = text(account.at(if has_pattern { "subjectPattern" } else { "metadata.name" }))?;
    let subject = name.map(|name| format!("system:serviceaccount:{namespace}:{name}"));
    let trust = Trust { place: subject.place.clone(), subjects: vec![(subject, has_pattern)], ..Trust::default() };
    Some(Arc::new(Role {
        place: role_name.place.clone(),
        name: Some(role_name),
        account: Some(String::new()),
        serves_cluster: true,
        trust: Some(trust),
        ..Role::default()
    }))
}

pub(super) fn addon(config: ClusterConfig<'_>, addon: Node<'_>) -> Option<Addon> {
    let values = addon.get("configurationValues");
    let parsed = || values.embedded()?.documents(Dialect::Kubectl).next().map(Node::to_value);
    let switches = [
        addon.get("useDefaultPodIdentityAssociations"),
        config.at("addonsConfig.autoApplyPodIdentityAssociations"),
        config.at("iam.withOIDC"),
    ];
    Some(Addon {
        name: text(addon.get("name"))?,
        version: text(addon.get("version")),
        written: Default::default(),
        configuration_text: Some(values.to_value()),
        configuration: (!is_blank(values)).then(|| parsed().unwrap_or_else(|| Value::unknown(values.place()))),
        // With OIDC on, eksctl makes a role with the recommended policies for an add-on that names none.
        has_credentials: ADDON_ROLES.iter().any(|key| !is_blank(addon.get(key)))
            || switches.into_iter().any(|switch| !is_on(switch).is_no()),
    })
}

/// What is written under the keys that take ARNs, at any depth.
pub(super) fn arns(node: Node<'_>) -> Vec<Fact<String>> {
    const FREE_FORM: [&str; 7] =
        ["tags", "labels", "annotations", "attachPolicy", "permissionPolicy", "settings", "flags"];
    /// eksctl itself parses these, so the field checker reports one that is no ARN.
    const TYPED: [&str; 5] = ["principalARN", "policyARN", "keyARN", "nodeRoleARN", "controlPlaneOutpostARN"];
    let mut found: Vec<_> = node.items().flat_map(arns).collect();
    for (key, value) in node.entries() {
        let key = key.written().unwrap_or_default();
        let takes_arns = ["ARN", "ARNs", "Arn", "arn", "ermissionsBoundary"].iter().any(|end| key.ends_with(end));
        if takes_arns && key != "noDuplicateARNs" {
            let texts = value.items().chain([value]).filter_map(text);
            found.extend(texts.filter(|text| !TYPED.contains(&key) || Arn::parse(&text.value).is_some()));
        } else if !FREE_FORM.contains(&key) {
            found.extend(arns(value));
        }
    }
    found
}
