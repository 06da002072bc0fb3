//! ekslint from outside: a tree in, findings out. A module a subject.
#![allow(clippy::unwrap_used, dead_code)]

mod engine;
mod loops;
mod pages;
mod terraform;
mod tree;
mod wiring;
