//! The formats of the report.

mod folding;
mod formats;
