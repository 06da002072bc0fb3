//! A service account names a role that trusts other accounts only.

use wildmatch::WildMatch;

use crate::finding::{Findings, Severity};
use crate::model::{Scope, role_name};
use crate::syntax::HOLE;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    for account in scope.accounts() {
        let [namespace, name] = account.identity();
        let Some((arn, own)) = account.role().masked().zip(name.str()) else { continue };
        let (role, (trusts, is_certain)) = (role_name(&arn), scope.trusts_of(account));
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
        let role = if role.contains(HOLE) { "the role".to_owned() } else { format!("role `{role}`") };
        let condition = if is_certain { "" } else { " unless the ARN is that of another role of this name" };
        findings
            .report(
                Severity::error_if(is_certain),
                account.role_key().place(),
                format!(
                    "{role} trusts `{}` and not `{subject}`, so STS denies AssumeRoleWithWebIdentity{condition}",
                    trusted.value
                ),
            )
            .label("asks for the role")
            .related(trusted.place.clone(), "the account that it trusts")
            .related(name.place(), "the account that asks")
            .related(namespace.place(), "its namespace")
            .related(account.role().place(), "the role")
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
