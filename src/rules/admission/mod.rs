//! What the API server calls.

mod webhook_port_clash;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[rule!("webhook-port-clash", Check::Scope(webhook_port_clash::check))];
