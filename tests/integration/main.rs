//! ekslint from outside: a tree in, findings out. A module a subject.
#![allow(clippy::unwrap_used)]

mod accuracy;
mod cloudformation;
mod definitions;
mod engine;
mod gitops;
mod loops;
mod pages;
mod policies;
mod pulumi;
mod schemas;
mod terraform;
mod tree;
mod wiring;
