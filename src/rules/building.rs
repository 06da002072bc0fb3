//! What keeps kustomize, Helm, Flux or Terraform from yielding what is meant. The front ends report these.

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("build-fails", Check::WhileReading),
    rule!("chart-version-refused", Check::WhileReading),
    rule!("duplicate-object", Check::WhileReading),
    rule!("file-ending-skipped", Check::WhileReading),
    rule!("file-outside-kustomization", Check::WhileReading),
    rule!("instance-key-mismatch", Check::WhileReading),
    rule!("module-argument-refused", Check::WhileReading),
    rule!("module-key-ignored", Check::WhileReading),
    rule!("namespace-not-specified", Check::WhileReading),
    rule!("patch-not-applicable", Check::WhileReading),
    rule!("path-not-found", Check::WhileReading),
    rule!("undefined-reference", Check::WhileReading),
    rule!("variable-not-set", Check::WhileReading),
    rule!("provider-not-configured", Check::WhileReading),
];
