//! A service account names a role that trusts other accounts only.

use std::cell::LazyCell;
use std::collections::HashMap;

use wildmatch::WildMatch;

use crate::finding::Findings;
use crate::model::{RoleTrust, Scope, role_name};
use crate::syntax::HOLE;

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
        let Some(trusts) =
            by_cluster.iter().map(|by_name| by_name.get(&role.to_lowercase())).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let mut subjects = trusts.iter().copied().flatten().flat_map(|trust| &trust.subjects).peekable();
        let Some((trusted, _)) = subjects.peek().copied() else { continue };
        // An association takes the annotation's place.
        if subjects.any(|(subject, is_pattern)| may_cover(&subject.value, *is_pattern, namespace.str(), own))
            || scope.association(namespace.str(), own).is_some()
        {
            continue;
        }
        let subject = format!("system:serviceaccount:{}:{own}", namespace.masked().unwrap_or_default());
        let hint = if trusted.value.contains('*') { "; a `*` is a wildcard only under `StringLike`" } else { "" };
        findings
            .error(
                account.role().place(),
                format!(
                    "role `{role}` trusts `{}` and not `{subject}`, so STS denies AssumeRoleWithWebIdentity",
                    trusted.value
                ),
            )
            .related(trusted.place.clone(), "the account that it trusts")
            .related(name.place(), "the account that asks")
            .object(account.label())
            .help(format!("give both the same namespace and name{hint}"));
    }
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
