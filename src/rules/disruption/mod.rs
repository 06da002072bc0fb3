//! What keeps a node from being drained.

mod drain_blocked;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[rule!("drain-blocked", Check::Scope(drain_blocked::check))];
