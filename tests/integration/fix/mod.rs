//! Repairs.

mod proofs;
mod repairs;
