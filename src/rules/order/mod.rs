//! What is applied before what it needs.

mod dependency_cycle;
mod namespace_before_use;
mod namespace_undeclared;
mod object_owned_twice;
mod resource_before_crd;
mod unknown_dependency;
mod wave_deadlock;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("dependency-cycle", Check::Scope(dependency_cycle::check)),
    rule!("namespace-before-use", Check::Scope(namespace_before_use::check)),
    rule!("namespace-undeclared", Check::Scope(namespace_undeclared::check)),
    rule!("object-owned-twice", Check::Scope(object_owned_twice::check)),
    rule!("resource-before-crd", Check::Scope(resource_before_crd::check)),
    rule!("unknown-dependency", Check::Scope(unknown_dependency::check)),
    rule!("wave-deadlock", Check::Scope(wave_deadlock::check)),
];
