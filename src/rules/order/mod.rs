//! What is applied before what it needs.

mod namespace_before_use;
mod namespace_undeclared;
mod resource_before_crd;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("namespace-before-use", Check::Scope(namespace_before_use::check)),
    rule!("namespace-undeclared", Check::Scope(namespace_undeclared::check)),
    rule!("resource-before-crd", Check::Scope(resource_before_crd::check)),
];
