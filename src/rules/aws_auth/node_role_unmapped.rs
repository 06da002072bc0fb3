//! Nodes whose role has no way into the cluster never become Ready.

use crate::finding::Findings;
use crate::model::{
    Access, Cluster, Mappings, NodeClass, Object, Os, Pools, Scope, Sought, may_be_same_role, role_name,
};
use crate::syntax::{Fact, Node, Place};

const NODES: &str = "system:nodes";
const WINDOWS: &str = "eks:kube-proxy-windows";
/// More copies of aws-auth than this belong to other clusters.
const MOST_COPIES: usize = 16;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    if let Some(mode) = Access::of(scope).authenticates_by("CONFIG_MAP") {
        for map in Access::of(scope).aws_auth() {
            let [roles, _] = map.lists();
            // Applying a ConfigMap with no such key leaves the cluster's own alone.
            if roles.text.is_set() && !roles.is_open() {
                check_groups(scope, map.0, &roles, &mode, findings);
            }
        }
    }
    Pools::of(scope).node_classes().for_each(|class| check_class(scope, class, findings));
    scope
        .applied
        .of_kind("eks.amazonaws.com", "NodeClass")
        .for_each(|class| check_auto_mode_class(scope, class, findings));
}

/// Whether an entry may give the role this group. A role of `None` is any.
fn grants(roles: &Mappings<'_>, role: Option<&str>, group: &str) -> bool {
    let has_group = |groups: Node<'_>| groups.is_open() || groups.items().any(|name| !name.is(group).is_no());
    roles.entries().any(|(entry, arn)| {
        arn.masked().is_some_and(|arn| role.is_none_or(|role| !arn.starts_with("arn:") || may_be_same_role(&arn, role)))
            && has_group(entry.get_in_any_case("groups"))
    })
}

fn check_groups<'a>(scope: &Scope<'a>, map: &Object, roles: &Mappings<'_>, mode: &Place, findings: &mut Findings) {
    let unmapped = |cluster: &'a Cluster| {
        let groups = cluster.node_groups.iter().filter_map(|group| {
            let role = group.role.as_ref().map(|role| role.value.as_str());
            let needed = [NODES].into_iter().chain((group.os() == Some(Os::Windows)).then_some(WINDOWS));
            needed.into_iter().find(|needed| !grants(roles, role, needed)).map(|lacking| (group, lacking))
        });
        groups.max_by_key(|(group, _)| group.role.is_some())
    };
    let Some((group, lacking)) = scope.in_every_cluster(unmapped) else { return };
    let place = roles.text.key_place();
    let finding = match &group.role {
        Some(role) => {
            let message = format!(
                "applying this replaces `mapRoles` with a list that does not give `{lacking}` to `{}`, so the nodes of {} stop working",
                role_name(&role.value),
                group.label()
            );
            findings.error(place, message).related(role.place.clone(), "the nodes' role")
        }
        None => {
            let message = format!(
                "no entry has the group `{lacking}`, so the nodes of {} stop working if this replaces what EKS added",
                group.label()
            );
            findings.warning(place, message).related(group.place.clone(), "its role is generated")
        }
    };
    finding.related(mode.clone(), "access entries are off").object(map.label()).help(format!(
        "map the role to the user name `system:node:{{{{EC2PrivateDNSName}}}}` and the groups `system:bootstrappers`, `{NODES}` and, for Windows, `{WINDOWS}`"
    ));
}

fn check_class(scope: &Scope<'_>, class: NodeClass<'_>, findings: &mut Findings) {
    let Some(role) =
        class.0.spec().get("role").fact::<String>().filter(|role| !crate::spelling::is_stand_in(&role.value))
    else {
        return;
    };
    let needed = if class.os().is_some_and(|os| os.value == Os::Windows) { WINDOWS } else { NODES };
    let is_api = Access::of(scope).authenticates_by("API").is_some();
    let maps: Vec<_> =
        Access::of(scope).any_aws_auth().filter(|_| !is_api).take(MOST_COPIES).map(|map| map.lists()).collect();
    let may_be_mapped = maps.len() == MOST_COPIES
        || maps.iter().any(|[roles, _]| roles.is_open() || grants(roles, Some(&role.value), needed));
    if may_be_mapped
        || scope.has_eks_resource("AccessEntry")
        || scope.inventory.doubts(Sought::Anywhere)
        || scope.clusters.iter().any(|cluster| admits(cluster, &role.value, needed))
    {
        return;
    }
    let entries = || scope.clusters.iter().flat_map(|cluster| &cluster.identities.access_entries);
    let standard =
        entries().find(|entry| entry.principal.as_ref().is_some_and(|arn| may_be_same_role(&arn.value, &role.value)));
    let mappings =
        scope.clusters.iter().flat_map(|cluster| &cluster.identities.mappings).map(|mapping| mapping.arn.place.clone());
    let mut listings = maps
        .iter()
        .map(|[roles, _]| roles.text.key_place())
        .chain(entries().map(|entry| entry.place.clone()))
        .chain(mappings);
    let (place, label) = match (standard, listings.next()) {
        (Some(entry), _) => (entry.place.clone(), "this entry's type is not a node's"),
        (None, Some(place)) if scope.clusters.iter().all(|cluster| cluster.identities.is_complete) => {
            (place, "others get access here")
        }
        _ => return,
    };
    findings
        .warning(role.place, format!("role `{}` has neither a node's access entry nor `{needed}` in aws-auth, so its nodes never join unless it gets access elsewhere", role.value))
        .related(place, label)
        .object(class.0.label())
        .help("make an access entry of type `EC2_LINUX` or `EC2_WINDOWS` for the role");
}

/// EKS makes an entry only for the role of Auto Mode's built-in pools.
fn check_auto_mode_class(scope: &Scope<'_>, class: &Object, findings: &mut Findings) {
    let role = class.spec().get("role").fact::<String>();
    let Some(role) = role.filter(|role| !crate::spelling::is_stand_in(&role.value)) else { return };
    let unmapped = scope.in_every_cluster(|cluster| {
        let is_shown = cluster.identities.is_complete && !cluster.may_be_part() && !admits(cluster, &role.value, NODES);
        cluster.auto_mode.as_ref().filter(|mode| is_shown && mode.value.is_yes())
    });
    let Some(mode) = unmapped.filter(|_| !scope.has_eks_resource("AccessEntry")) else { return };
    let message = format!(
        "role `{}` is not that of a built-in pool and has no access entry, so the class never gets ready unless it gets one elsewhere",
        role.value
    );
    findings
        .warning(role.place, message)
        .related(mode.place.clone(), "the cluster")
        .object(class.label())
        .help("make an access entry of type `EC2` for the role, and associate `AmazonEKSAutoNodePolicy` with it");
}

/// Whether the definition may let nodes with this role in.
fn admits(cluster: &Cluster, role: &str, group: &str) -> bool {
    let is_same = |other: &Fact<String>| may_be_same_role(&other.value, role);
    let identities = &cluster.identities;
    identities.node_roles.iter().any(|own| may_be_same_role(own, role))
        || cluster.node_groups.iter().any(|group| group.role.as_ref().is_some_and(is_same))
        || identities
            .mappings
            .iter()
            .any(|mapping| is_same(&mapping.arn) && mapping.groups.iter().any(|name| name.value == group))
        || identities.access_entries.iter().any(|entry| {
            // A policy that is a resource of its own has no type, and lets nobody in.
            entry.masked_principal.as_ref().is_none_or(is_same)
                && entry.kind.as_ref().map_or(entry.policies.is_empty(), |kind| kind.value != "STANDARD")
        })
}
