//! Objects that judge the tree and are not applied: the CRDs under `schemas`, and the policies under `policies`.

use std::path::Path;

use crate::model::Applied;

pub(crate) trait Library: Sync {
    /// What a path of `schemas` or `policies` holds. It is read when it is first asked for.
    fn at(&self, path: &Path) -> Option<&Applied>;
}
