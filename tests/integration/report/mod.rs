//! The formats of the report.

mod formats;
