//! ekslint from outside: a tree in, findings out. The folders mirror those of `src`.
#![allow(clippy::disallowed_methods, reason = "the tests look at their scratch trees")]
#![allow(clippy::unwrap_used)]

mod cli;
mod engine;
mod fields;
mod fix;
mod frontend;
mod imports;
mod project;
mod report;
mod rules;
mod samples;
mod server;
mod source;
mod syntax;
mod tree;
