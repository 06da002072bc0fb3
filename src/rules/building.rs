//! What keeps kustomize, Helm or Flux from yielding objects. The front ends report these.

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("build-fails", Check::WhileReading),
    rule!("chart-version-refused", Check::WhileReading),
    rule!("duplicate-object", Check::WhileReading),
    rule!("file-ending-skipped", Check::WhileReading),
    rule!("file-outside-kustomization", Check::WhileReading),
    rule!("namespace-not-specified", Check::WhileReading),
    rule!("patch-not-applicable", Check::WhileReading),
    rule!("path-not-found", Check::WhileReading),
    rule!("variable-not-set", Check::WhileReading),
];
