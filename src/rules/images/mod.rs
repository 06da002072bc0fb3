//! Where images are pulled from.

mod image_region_mismatch;

use super::{Check, Rule};

pub(super) const RULES: &[Rule] = &[rule!("image-region-mismatch", Check::Scope(image_region_mismatch::check))];
