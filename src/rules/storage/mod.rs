//! Claims, storage classes and their drivers.

mod access_mode_unsupported;
mod claim_never_provisioned;
mod storage_class_invalid;
mod volume_handle_shared;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("access-mode-unsupported", Check::Scope(access_mode_unsupported::check)),
    rule!("claim-never-provisioned", Check::Scope(claim_never_provisioned::check)),
    rule!("storage-class-invalid", Check::Scope(storage_class_invalid::check)),
    rule!("volume-handle-shared", Check::Scope(volume_handle_shared::check)),
];
