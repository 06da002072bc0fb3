//! How pods get AWS credentials.

mod instance_metadata_unreachable;
mod pod_identity_unavailable;
mod role_annotation_invalid;
mod role_trust_mismatch;
mod service_account_missing;
mod service_account_taken;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("instance-metadata-unreachable", Check::Scope(instance_metadata_unreachable::check)),
    rule!("pod-identity-unavailable", Check::Scope(pod_identity_unavailable::check)),
    rule!("role-annotation-invalid", Check::Scope(role_annotation_invalid::check)),
    rule!("role-trust-mismatch", Check::Scope(role_trust_mismatch::check)),
    rule!("service-account-missing", Check::Scope(service_account_missing::check)),
    rule!("service-account-taken", Check::Scope(service_account_taken::check)),
];
