//! Names that lead nowhere. `rules/data/references.yaml` says which fields each rule follows.

mod address_not_found;
mod embedded_syntax;
mod key_not_found;
mod manifest_not_listed;
pub(super) mod selector_matches_nothing;
pub(super) mod slips;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("address-not-found", Check::Scope(address_not_found::check)),
    rule!("embedded-syntax", Check::Scope(embedded_syntax::check)),
    rule!("key-not-found", Check::Scope(key_not_found::check)),
    rule!("manifest-not-listed", Check::Scope(manifest_not_listed::check)),
    rule!("object-not-found", Check::Scope(|scope, findings| slips::check("object-not-found", scope, findings))),
    rule!("patch-target-not-found", Check::WhileReading),
    rule!("project-not-found", Check::Scope(|scope, findings| slips::check("project-not-found", scope, findings))),
    rule!("selector-matches-nothing", Check::Scope(selector_matches_nothing::check)),
    rule!("source-not-found", Check::Scope(|scope, findings| slips::check("source-not-found", scope, findings))),
];
