//! Pods that stay Pending.

mod fargate_pod_unsupported;
mod pod_unschedulable;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("fargate-pod-unsupported", Check::Scope(fargate_pod_unsupported::check)),
    rule!("pod-unschedulable", Check::Scope(pod_unschedulable::check)),
];
