//! The names in a cluster's definition, and the documents that its tool does not read.

mod duplicate_name;
mod invalid_name;
mod unread_document;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("duplicate-name", Check::Cluster(duplicate_name::check)),
    rule!("invalid-name", Check::Cluster(invalid_name::check)),
    rule!("unread-document", Check::Cluster(unread_document::check)),
];
