//! What stands between an object and the API server.

mod object_too_large;
mod webhook_before_ready;
mod webhook_behind_overlay;
mod webhook_port_clash;
mod webhook_port_closed;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("object-too-large", Check::Scope(object_too_large::check)),
    rule!("webhook-before-ready", Check::Scope(webhook_before_ready::check)),
    rule!("webhook-behind-overlay", Check::Scope(webhook_behind_overlay::check)),
    rule!("webhook-port-clash", Check::Scope(webhook_port_clash::check)),
    rule!("webhook-port-closed", Check::Scope(webhook_port_closed::check)),
];
