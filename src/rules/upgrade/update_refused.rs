//! A change of an object's field that the API server lets no update change.

use std::cell::LazyCell;

use crate::finding::{Findings, Severity};
use crate::model::{GitOpsKind, Identity, Object, Scope, refused_changes};
use crate::syntax::Node;

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let Some(before) = scope.before else { return };
    let forces = LazyCell::new(|| scope.applied.objects.iter().any(tells_controller_to_replace));
    // A hook is made anew each time, and Terraform's own resources replace what they cannot update.
    let updated = scope.sent_objects().filter(|object| !object.handling.is_unowned && !object.handling.is_translated);
    for object in updated.filter(|object| object.name().is_some()) {
        let earlier = before.held.get(&Identity::of(object)).map_or(&[][..], Vec::as_slice);
        // Two roots of no known cluster may well be for two clusters.
        let only = earlier.first().filter(|_| earlier.len() == 1 && !scope.names.is_empty());
        let Some(old) = earlier.iter().find(|old| old.root == scope.folder).or(only) else { continue };
        if old.is_possible || object.asks_to_be_replaced() || is_short_lived(old.value.node()) {
            continue;
        }
        for field in refused_changes(old.value.node(), object.node()) {
            let condition = if object.kind() == "Job" {
                ", if the old Job is still there"
            } else if *forces || object.handling.must_be_new {
                ", unless its applier replaces the object"
            } else {
                ""
            };
            let severity = if condition.is_empty() { Severity::Error } else { Severity::Warning };
            let path = field.value;
            let message = format!("`{path}` has changed, so the API server refuses the update{condition}");
            findings
                .report(severity, field.place, message)
                .object(object.label())
                .discriminator(path)
                .help("undo it, give the object a new name, or delete the old object just before this is applied");
        }
    }
}

/// Flux's `force`, and Argo CD's `Force=true`, delete an object that cannot be updated.
fn tells_controller_to_replace(object: &Object) -> bool {
    let spec = object.spec();
    let mut options =
        spec.at("syncPolicy.syncOptions").items().chain(spec.at("template.spec.syncPolicy.syncOptions").items());
    GitOpsKind::of(object.node()).is_some()
        && (spec.get("force").bool_or(false) != Some(false) || options.any(|option| !option.is("Force=true").is_no()))
}

/// A Job that removes itself, or one that is suspended and so may still be changed.
fn is_short_lived(old: Node<'_>) -> bool {
    old.at("spec.ttlSecondsAfterFinished").is_set() || old.at("spec.suspend").bool() == Some(true)
}
