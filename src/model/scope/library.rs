//! What a project holds and does not apply: the CRDs under `schemas`, the policies under `policies`, scripts and notes.

use std::path::Path;

use crate::model::Applied;

pub(crate) trait Library: Sync {
    /// What a path of `schemas` or `policies` holds. It is read when it is first asked for.
    fn at(&self, path: &Path) -> Option<&Applied>;

    /// Whether a script, a program or a note spells it out. They are read when this is first asked.
    fn mentions(&self, mention: Mention<'_>) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) enum Mention<'a> {
    /// The name, in a file that speaks of the kind. `besides` is the file that refers to the object.
    Object {
        kind: &'a str,
        name: &'a str,
        besides: Option<&'a Path>,
    },
    File(&'a Path),
}
