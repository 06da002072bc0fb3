//! An object that is merged into another need not have every required field.

use crate::finding::{Cause, Findings};
use crate::model::{Object, Scope};

/// What a new cluster has in `kube-system` and people change with a few lines.
const GIVEN: [(&str, &str); 3] = [("DaemonSet", "aws-node"), ("DaemonSet", "kube-proxy"), ("Deployment", "coredns")];

/// Takes back the object's `missing-field` drafts, which begin at `first`, if it may be only a part.
pub(super) fn excuse(scope: &Scope<'_>, object: &Object, findings: &mut Findings, first: usize) {
    let is_lack = |rule: &str| rule == "missing-field";
    if !findings.drafts[first..].iter().any(|draft| is_lack(&draft.rule)) {
        return;
    }
    let (reason, remedy) = match object.handling.may_be_part {
        true => (
            "an object that lacks a required field, and that Flux is not seen to apply: it may be a patch",
            "list it in a kustomization that Flux builds, or remove it",
        ),
        false if !object.handling.must_be_new && changes_another(scope, object) => (
            "an object that lacks a required field, which the cluster's copy may have",
            "ask the cluster, with `kubectl apply --dry-run=server`",
        ),
        false => return,
    };
    findings.drafts.extract_if(first.., |draft| is_lack(&draft.rule)).for_each(drop);
    findings.unchecked(&object.place(), Cause::NotApplied, reason, remedy);
}

fn changes_another(scope: &Scope<'_>, object: &Object) -> bool {
    let (kind, namespace, name) = (object.kind(), object.namespace(), object.name());
    (namespace == Some("kube-system") && name.is_some_and(|name| GIVEN.contains(&(kind, name))))
        || (name.is_some() && scope.facts.lists_object(kind, namespace, name))
        || object.asks_to_be_merged()
}
