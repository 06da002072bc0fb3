//! A mapping in aws-auth that never takes effect.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::finding::{Findings, Repair, Severity};
use crate::model::{Access, Arn, Mappings, Object, Scope, role_name};
use crate::syntax::{Fact, HOLE, Node};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for map in Access::of(scope).aws_auth() {
        if let Some(mode) = Access::of(scope).authenticates_by("API") {
            findings
                .warning(
                    map.0.node().at("metadata.name").place(),
                    "the cluster authenticates by `API` alone, so aws-auth gives nobody access",
                )
                .related(mode, "the authentication mode")
                .object(map.0.label())
                .help("make an access entry for each principal, and remove the ConfigMap");
            continue;
        }
        let lists = map.lists();
        let arns = lists.iter().flat_map(Mappings::entries).filter_map(|(_, arn)| arn.masked());
        let listed: HashSet<_> = arns.map(|arn| arn.to_lowercase()).collect();
        for mappings in &lists {
            for arn in mappings.entries().filter_map(|(_, arn)| Some(Fact::new(arn.masked()?.into(), arn.place()))) {
                check_arn(scope, Some(map.0.label()), &arn, &listed, findings);
            }
            check_repeats(map.0, mappings, findings);
        }
    }
    for (cluster, scope) in
        scope.own_clusters().filter(|(_, scope)| Access::of(scope).authenticates_by("API").is_none())
    {
        let arns = cluster.identities.mappings.iter().map(|mapping| &mapping.arn);
        let listed = arns.clone().map(|arn| arn.value.to_lowercase()).collect();
        arns.for_each(|arn| check_arn(&scope, cluster.label(), arn, &listed, findings));
    }
}

/// A caller is known by the ARN of its role with no path, and that is compared whole.
fn check_arn(
    scope: &Scope<'_>,
    owner: Option<String>,
    written: &Fact<String>,
    listed: &HashSet<String>,
    findings: &mut Findings,
) {
    let text = &written.value;
    let Some(arn) = Arn::parse(text) else { return };
    let (what, name) = match arn.resource.split_once('/') {
        Some(("role", rest)) if rest.contains('/') => ("has a path", Some(role_name(rest))),
        Some(("assumed-role", rest)) => ("is a session's", rest.split('/').next()),
        Some(("instance-profile", _)) => ("is an instance profile's", None),
        _ => return,
    };
    let account = text[..text.len() - arn.resource.len()].replacen(":sts:", ":iam:", 1);
    let right = name.map(|name| format!("{account}role/{name}"));
    if right.as_ref().is_some_and(|right| listed.contains(&right.to_lowercase())) {
        return;
    }
    let mode = Access::of(scope).authenticates_by("CONFIG_MAP");
    let condition = if mode.is_some() { "" } else { ", unless an access entry covers it" };
    let repair = right
        .as_ref()
        .filter(|right| !right.contains(HOLE))
        .and_then(|right| Repair::risky("Name the role with no path").replace(&written.place, text, right));
    findings
        .report(
            Severity::error_if(mode.is_some()),
            written.place.clone(),
            format!("this ARN {what}, so it matches no caller and the role is Unauthorized{condition}"),
        )
        .related(mode.unwrap_or_default(), "access entries are off")
        .object(owner)
        .discriminator(text)
        .repair(repair)
        .help(
            right.map_or_else(|| "name the role that the profile holds".to_owned(), |right| format!("write `{right}`")),
        );
}

fn check_repeats(owner: &Object, mappings: &Mappings<'_>, findings: &mut Findings) {
    let mut earlier = HashMap::new();
    for (entry, arn) in mappings.entries() {
        let Some(text) = arn.str() else { continue };
        let groups: BTreeSet<_> = entry.get_in_any_case("groups").items().map(Node::written).collect();
        let rights = (entry.get_in_any_case("username").written(), groups);
        if let Some((first, _)) =
            earlier.insert(text.to_lowercase(), (arn, rights.clone())).filter(|(_, other)| *other != rights)
        {
            findings
                .warning(
                    arn.place(),
                    format!(
                        "`{}` is mapped twice, and this entry replaces the earlier one's user name and groups",
                        role_name(text)
                    ),
                )
                .related(first.place(), "this one has no effect")
                .object(owner.label())
                .discriminator(text)
                .help("join them into one entry with all the groups");
        }
    }
}
