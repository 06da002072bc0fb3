//! Where images are pulled from.

mod chart_address_mismatch;
mod image_region_mismatch;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[
    rule!("chart-address-mismatch", Check::Scope(chart_address_mismatch::check)),
    rule!("image-region-mismatch", Check::Scope(image_region_mismatch::check)),
];
