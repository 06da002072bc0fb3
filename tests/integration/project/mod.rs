//! Which files count, and the configuration.

mod checkout;
mod configuration;
mod hook;
