//! The aws-auth ConfigMap, and the roles of nodes.

mod aws_auth_entry_ignored;
mod aws_auth_invalid;
mod node_role_unmapped;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("aws-auth-entry-ignored", Check::Scope(aws_auth_entry_ignored::check)),
    rule!("aws-auth-invalid", Check::Scope(aws_auth_invalid::check)),
    rule!("node-role-unmapped", Check::Scope(node_role_unmapped::check)),
];
