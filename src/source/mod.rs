//! What a tree names outside itself: references to it, its versions, the archives that hold it, and the cache.
//!
//! `Project::resolve` says where the files of a [`Reference`] are.

mod address;
pub(crate) mod archive;
mod cache;
mod fetch;
mod memo;
mod reference;
mod spellings;
mod version;

pub(crate) use address::Address;
pub(crate) use cache::{Cache, Record};
pub(crate) use fetch::{Failure, Fetched, Fetcher};
pub(crate) use memo::Memo;
pub(crate) use reference::{Kind, Reference, Remote, Wanted};
pub(crate) use version::{Range, SemVer};
