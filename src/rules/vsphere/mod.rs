//! EKS Anywhere's machines on vSphere.

mod clone_mode_disk_conflict;
mod clone_mode_implicit;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("clone-mode-disk-conflict", Check::Cluster(clone_mode_disk_conflict::check)),
    rule!("clone-mode-implicit", Check::Cluster(clone_mode_implicit::check)),
];

/// No help may offer `fullClone` without this.
const FULL_CLONE_RISK: &str = "explicit `fullClone` has been refused by vSphere 8 in the same way as an implicit one \
    (\"A specified parameter was not correct: spec.config.deviceChange[0].operation\")";
