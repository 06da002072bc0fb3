//! An access entry that EKS does not take.

use std::collections::HashMap;

use super::{EKS, REFUSED};
use crate::finding::Findings;
use crate::model::{AccessEntry, AccessPolicy, Arn, Defined};
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::HOLE;

const NODE_TYPES: [&str; 4] = ["EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "HYBRID_LINUX"];
const RESERVED: [&str; 5] = ["system:", "eks:", "aws:", "amazon:", "iam:"];

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let (identities, faults) = (&defined.cluster.identities, &mut Faults::new(findings, REFUSED));
    let entries = &identities.access_entries;
    let mode = identities.authentication_mode.as_ref().filter(|mode| mode.value == "CONFIG_MAP");
    if let Some((entry, mode)) = entries.iter().find(|entry| entry.place.span().is_some()).zip(mode) {
        let fault = "an access entry cannot be made while the authentication mode is `CONFIG_MAP`";
        faults.between(&entry.place, &mode.place, fault, "set the authentication mode to `API_AND_CONFIG_MAP`");
    }
    faults.unique(entries.iter().filter_map(|entry| entry.principal.clone()), "the access entry for");
    let mut by_role = HashMap::new();
    // Those whose ARN is known are compared by that.
    for entry in entries.iter().filter(|entry| entry.principal.is_none()) {
        let Some((role, principal)) = entry.role.zip(entry.masked_principal.as_ref()) else { continue };
        if let Some(first) = by_role.insert(role, principal) {
            let help =
                "keep one; a self-managed group or Karpenter's module makes none with `create_access_entry = false`";
            faults.between(&principal.place, &first.place, "one role has a second access entry", help);
        }
    }
    for entry in entries {
        check_entry(entry, faults);
        entry.policies.iter().for_each(|policy| check_policy(policy, faults));
    }
}

fn check_entry(entry: &AccessEntry, faults: &mut Faults<'_>) {
    let node_type = entry.kind.as_ref().filter(|kind| NODE_TYPES.contains(&kind.value.as_str()));
    let names = entry.groups.iter().chain(&entry.username).map(|name| &name.place);
    if let Some((kind, extra)) = node_type.zip(names.chain(entry.policies.iter().map(|policy| &policy.place)).next()) {
        let fault = format!("an entry of type `{}` takes no groups, user name or policies", kind.value);
        faults.between(extra, &kind.place, fault, "remove them: EKS gives nodes their rights by itself");
    }
    let faults = &mut faults.by(EKS);
    for group in entry.groups.iter().filter(|group| group.value.starts_with("system:")) {
        let help = "associate a policy such as `AmazonEKSClusterAdminPolicy`, or bind a group of your own";
        faults.at(&group.place, format!("group `{}` starts with `system:`", group.value), help);
    }
    for name in entry.username.iter().filter(|name| RESERVED.iter().any(|prefix| name.value.starts_with(prefix))) {
        faults.at(&name.place, format!("user name `{}` has a reserved prefix", name.value), "remove it, or its prefix");
    }
    let Some((principal, arn)) =
        entry.masked_principal.as_ref().and_then(|fact| Some((fact, Arn::parse(&fact.value)?)))
    else {
        return;
    };
    if arn.service == "sts" {
        faults.at(&principal.place, "the principal is a session", "name its role: `arn:aws:iam::ACCOUNT:role/NAME`");
    } else if arn.resource.starts_with("instance-profile/") {
        faults.at(&principal.place, "the principal is an instance profile", "name the role in it");
    } else if arn.resource.starts_with("role/aws-service-role/") {
        faults.at(
            &principal.place,
            "the principal is a service-linked role",
            "map it in aws-auth, or use a role of your own",
        );
    } else if arn.resource.starts_with("role/AWSReservedSSO_") {
        let outcome = Outcome::warning("EKS calls it an invalid principal, unless the role has no path");
        let help =
            "write the ARN as IAM shows it, with `aws-reserved/sso.amazonaws.com/`: only aws-auth wants it without";
        faults.by(outcome).at(&principal.place, "the role of IAM Identity Center lacks its path", help);
    } else if let Some(kind) =
        node_type.filter(|_| !arn.resource.starts_with("role") && !arn.resource.starts_with(HOLE))
    {
        faults.between(
            &principal.place,
            &kind.place,
            "the principal of a node's entry is no role",
            "name the nodes' role",
        );
    }
}

fn check_policy(policy: &AccessPolicy, faults: &mut Faults<'_>) {
    let is_other = |text: &str| Arn::parse(text).is_some_and(|arn| !arn.resource.starts_with("cluster-access-policy/"));
    if let Some(arn) = policy.arn.as_ref().filter(|arn| is_other(&arn.value)) {
        let help = "name one such as `arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy`";
        faults.at(&arn.place, format!("`{}` is no EKS access policy", arn.value), help);
    }
    let Some((scope, listed)) = policy.scope.as_ref().zip(policy.lists_namespaces.as_ref()) else { return };
    match (scope.value.as_str(), listed.value) {
        ("cluster", true) => {
            faults.between(&listed.place, &scope.place, "a scope of `cluster` lists namespaces", "make it `namespace`");
        }
        ("namespace", false) => drop(faults.at(&scope.place, "a scope of `namespace` lists none", "add `namespaces`")),
        _ => {}
    }
}
