//! Objects against their schemas.

mod schemas;
