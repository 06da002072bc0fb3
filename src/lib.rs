//! Finds the faults in Amazon EKS and EKS Anywhere configuration, offline.
//!
//! ```no_run
//! let report = ekslint::check(&ekslint::Options::new(["clusters"]))?;
//! println!("{}", report.to_json());
//! # Ok::<(), ekslint::Error>(())
//! ```

mod cli;
mod engine;
mod error;
mod expression;
mod fields;
mod finding;
mod fix;
mod frontend;
mod model;
mod progress;
mod project;
mod report;
mod rules;
mod server;
mod source;
mod spelling;
mod syntax;
mod template;

pub use cli::main;
pub use engine::{Options, check};
pub use error::Error;
pub use report::Report;
