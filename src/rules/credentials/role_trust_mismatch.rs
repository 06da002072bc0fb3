//! A service account names a role that trusts other accounts only.

use std::cell::LazyCell;
use std::collections::HashMap;

use wildmatch::WildMatch;

use crate::finding::{Findings, Severity};
use crate::model::{RoleTrust, Scope, role_name};
use crate::syntax::{HOLE, Place};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let by_cluster = LazyCell::new(|| {
        let index = |trusts| {
            let mut by_name: HashMap<_, Vec<&RoleTrust>> = HashMap::new();
            for trust in <[RoleTrust]>::iter(trusts) {
                by_name.entry(trust.role_name.value.to_lowercase()).or_default().push(trust);
            }
            by_name
        };
        scope.clusters.iter().map(|cluster| index(&cluster.identities.trusts)).collect::<Vec<_>>()
    });
    for account in scope.accounts() {
        let [namespace, name] = account.identity();
        let Some((arn, own)) = account.role().masked().zip(name.str()) else { continue };
        let role = role_name(&arn);
        let is_named = !role.contains(HOLE);
        let mut trusts = made_in_scope(scope, role, &account.role().place());
        if trusts.is_empty() && is_named {
            let defined = by_cluster.iter().map(|by_name| by_name.get(&role.to_lowercase()));
            trusts.extend(defined.collect::<Option<Vec<_>>>().into_iter().flatten().flatten());
        }
        // What is applied apart from the cluster may go to another AWS account.
        let is_certain = !trusts.is_empty();
        if !is_certain && is_named {
            trusts.extend(scope.neighbours.trusts(role).map(|(_, trust)| trust));
        }
        let mut subjects = trusts.iter().flat_map(|trust| &trust.subjects).peekable();
        let Some((trusted, _)) = subjects.peek().copied() else { continue };
        // An association takes the annotation's place.
        if subjects.any(|(subject, is_pattern)| may_cover(&subject.value, *is_pattern, namespace.str(), own))
            || scope.association(namespace.str(), own).is_some()
        {
            continue;
        }
        let subject = format!("system:serviceaccount:{}:{own}", namespace.masked().unwrap_or_default());
        let hint = if trusted.value.contains('*') { "; a `*` is a wildcard only under `StringLike`" } else { "" };
        let role = if is_named { format!("role `{role}`") } else { "the role".to_owned() };
        let condition = if is_certain { "" } else { " unless the ARN is that of another role of this name" };
        findings
            .report(
                Severity::error_if(is_certain),
                account.role().place(),
                format!(
                    "{role} trusts `{}` and not `{subject}`, so STS denies AssumeRoleWithWebIdentity{condition}",
                    trusted.value
                ),
            )
            .related(trusted.place.clone(), "the account that it trusts")
            .related(name.place(), "the account that asks")
            .object(account.label())
            .help(format!("give both the same namespace and name{hint}"));
    }
}

/// A role whose name is not known is told by where its ARN comes from.
fn made_in_scope<'a>(scope: &Scope<'a>, role: &str, arn: &Place) -> Vec<&'a RoleTrust> {
    let name = if role.contains(HOLE) { HOLE.to_string() } else { role.to_owned() };
    let own = scope.neighbours.trusts(&name).filter(|(home, _)| std::ptr::eq(*home, scope.applied));
    let is_source = |head: &Place| {
        head.span().zip(arn.span()).is_some_and(|(head, arn)| head.path() == arn.path() && head.range() == arn.range())
    };
    own.map(|(_, trust)| trust).filter(|trust| !role.contains(HOLE) || is_source(&trust.role_name.place)).collect()
}

/// A namespace of `None` is unknown.
fn may_cover(subject: &str, is_pattern: bool, namespace: Option<&str>, name: &str) -> bool {
    let fits = |pattern: &str, text: &str| {
        pattern.contains(HOLE) || if is_pattern { WildMatch::new(pattern).matches(text) } else { pattern == text }
    };
    match namespace {
        Some(namespace) => fits(subject, &format!("system:serviceaccount:{namespace}:{name}")),
        None => subject.splitn(4, ':').nth(3).is_none_or(|pattern| fits(pattern, name)),
    }
}
