//! Commands that are run against a cluster.

mod credential_lifetime;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[rule!("credential-lifetime", Check::Session(credential_lifetime::check))];
