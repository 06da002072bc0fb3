//! Objects against their schemas.

mod resources;
mod schemas;
