//! What holds for a whole run, whatever the tree.

mod coverage;
mod diff;
mod doubts;
mod properties;
mod readiness;
mod render;
mod runaway;
mod versions;
