//! IAM refuses a policy of a role that serves the cluster.

use serde::de::IgnoredAny;

use crate::finding::Findings;
use crate::model::{Policy, Scope};
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::{Fact, HOLE};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, Outcome::error("it is refused as a malformed policy document"));
    for policy in scope.applied.trusts.all().filter(|role| role.serves_cluster).flat_map(|role| &role.policies) {
        policy.text.iter().for_each(|text| check_json(text, faults));
        check_statements(policy, faults);
    }
}

fn check_json(text: &Fact<String>, faults: &mut Faults<'_>) {
    let Err(error) = serde_json::from_str::<IgnoredAny>(&text.value) else { return };
    let line = text.value.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    // An unknown part outside a string may be any JSON, or none.
    if line
        .as_bytes()
        .get(error.column().saturating_sub(1)..)
        .is_none_or(|rest| rest.starts_with(HOLE.to_string().as_bytes()))
    {
        return;
    }
    faults.at(
        &text.place,
        format!("the policy is no JSON ({error} of its text)"),
        "mend it, or let the tool encode it",
    );
}

fn check_statements(policy: &Policy, faults: &mut Faults<'_>) {
    for id in policy.statement_ids.iter().filter(|id| !id.value.chars().all(|c| c.is_ascii_alphanumeric() || c == HOLE))
    {
        let fault = format!("the statement's id `{}` has more than letters and digits", id.value);
        faults.at(&id.place, fault, "write it as one word, such as `ReadModels`");
    }
    faults.unique(policy.statement_ids.iter().filter(|id| !id.value.contains(HOLE)).cloned(), "the statement's id");
    for provider in &policy.federated {
        let is_issuer = provider.value.starts_with("https://") || provider.value.starts_with("oidc.eks.");
        if is_issuer || provider.value.contains("oidc-provider/arn:") {
            let fault = format!("the federated principal `{}` is not the ARN of an OIDC provider", provider.value);
            faults.at(
                &provider.place,
                fault,
                "write `arn:aws:iam::ACCOUNT:oidc-provider/oidc.eks.REGION.amazonaws.com/id/ID`",
            );
        }
    }
}
