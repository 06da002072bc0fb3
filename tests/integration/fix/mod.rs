//! Repairs.

mod repairs;
