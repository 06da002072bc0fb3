//! What holds for a whole run, whatever the tree.

mod properties;
mod runaway;
