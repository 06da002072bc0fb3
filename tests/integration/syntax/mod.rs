//! Reading text.

mod bad_input;
mod reading;
mod secrets;
