//! The pods' network.

mod eni_config_missing;
mod network_policy_unenforced;
mod vpc_cni_invalid;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("eni-config-missing", Check::Scope(eni_config_missing::check)),
    rule!("network-policy-unenforced", Check::Scope(network_policy_unenforced::check)),
    rule!("vpc-cni-invalid", Check::Scope(vpc_cni_invalid::check)),
];
