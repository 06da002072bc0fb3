//! Which files count, and the configuration.

mod configuration;
mod hook;
