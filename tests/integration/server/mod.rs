//! The language server.

mod protocol;
