//! What holds for a cluster however it is defined. These read the `Cluster` model. A rule that also has checks of
//! eksctl's own is listed in that folder.

mod access_entry_invalid;
pub(super) mod addon_invalid;
pub(super) mod auto_mode_conflict;
pub(super) mod cluster_access_invalid;
mod endpoint_unreachable;
mod fargate_profile_invalid;
pub(super) mod hybrid_network_invalid;
mod image_family_mismatch;
pub(super) mod ip_family_conflict;
mod node_count_invalid;
mod node_label_invalid;
mod region_mismatch;
mod too_few_zones;
mod unsupported_version;
mod unusable_cidr;

use super::faults::Outcome;
use super::{Check, Rule};
use crate::model::Defined;

pub(super) const RULES: &[Rule] = &[
    rule!("access-entry-invalid", Check::Cluster(access_entry_invalid::check)),
    rule!("endpoint-unreachable", Check::Cluster(endpoint_unreachable::check)),
    rule!("fargate-profile-invalid", Check::Cluster(fargate_profile_invalid::check)),
    rule!("image-family-mismatch", Check::Cluster(image_family_mismatch::check)),
    rule!("node-count-invalid", Check::Cluster(node_count_invalid::check)),
    rule!("node-label-invalid", Check::Cluster(node_label_invalid::check)),
    rule!("region-mismatch", Check::Cluster(region_mismatch::check)),
    rule!("too-few-zones", Check::Cluster(too_few_zones::check)),
    rule!("unsupported-version", Check::Cluster(unsupported_version::check)),
    rule!("unusable-cidr", Check::Cluster(unusable_cidr::check)),
];

pub(super) const EKS: Outcome<'_> = Outcome::error("EKS refuses it");
/// By the tool, or else by AWS.
pub(super) const REFUSED: Outcome<'_> = Outcome::error("it is refused");
pub(super) const MAY_BE_NEW: Outcome<'_> = Outcome::warning("AWS refuses it, unless it is newer than ekslint's tables");

/// For what only a creation checks.
pub(super) fn if_new<'a>(defined: &Defined<'_>, outcome: Outcome<'a>) -> Option<Outcome<'a>> {
    (!defined.is_running()).then_some(outcome)
}
