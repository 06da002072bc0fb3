//! Karpenter's node pools and classes.

mod interruption_queue_invalid;
mod karpenter_cluster_unnamed;
mod karpenter_config_invalid;
mod karpenter_image_mismatch;
mod karpenter_selector_mismatch;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("interruption-queue-invalid", Check::Scope(interruption_queue_invalid::check)),
    rule!("karpenter-cluster-unnamed", Check::Scope(karpenter_cluster_unnamed::check)),
    rule!("karpenter-config-invalid", Check::Scope(karpenter_config_invalid::check)),
    rule!("karpenter-image-mismatch", Check::Scope(karpenter_image_mismatch::check)),
    rule!("karpenter-selector-mismatch", Check::Scope(karpenter_selector_mismatch::check)),
];
