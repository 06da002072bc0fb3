//! What a cluster gets at one revision, and how that differs at another.

mod fields;
mod immutable;
mod snapshot;

pub(crate) use fields::Difference;
use fields::FieldChange;
pub(crate) use immutable::refused_changes;
pub(crate) use snapshot::{Held, Identity, Origin, Snapshot, Snapshots};
