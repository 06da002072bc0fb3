//! An entry of `sources`, or a `--source`: where something remote is to be had instead.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::source::Address;

#[derive(Clone, Debug)]
pub(crate) struct Substitute {
    /// The start of the addresses that it stands for.
    pub(super) prefix: Address,
    pub(super) target: Target,
    /// A flag names it. Unlike a file of the tree, a flag is trusted to name a folder outside the project.
    pub(super) is_flag: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Target {
    /// `fetch` dials this instead.
    Address(Address),
    /// Absolute.
    Folder(PathBuf),
}

impl Substitute {
    /// A relative `target` starts at `folder`.
    pub(super) fn new(prefix: &str, target: &str, folder: &Path) -> Result<Self, &'static str> {
        let prefix = Address::parse_prefix(prefix)
            .ok_or("a source starts with an address, such as https://charts.example.com or oci://public.ecr.aws")?;
        let target = match Address::parse(target) {
            Some(address) => Target::Address(address),
            None if target.is_empty() || target.contains("://") => {
                return Err("a source leads to a folder or to another address");
            }
            None => Target::Folder(folder.join(target).clean()),
        };
        Ok(Self { prefix, target, is_flag: false })
    }

    /// `PREFIX=PLACE`.
    #[allow(clippy::disallowed_methods, reason = "a flag is checked before any store exists")]
    pub(crate) fn from_flag(text: &str, working_dir: &Path) -> Result<Self, String> {
        let (prefix, target) = text.split_once('=').ok_or("`--source` takes PREFIX=PLACE")?;
        let substitute = Self::new(prefix, target, working_dir).map_err(|cause| format!("`--source`: {cause}"))?;
        match &substitute.target {
            Target::Folder(folder) if !folder.is_dir() => Err(format!("`--source`: {target} is not a folder")),
            _ => Ok(Self { is_flag: true, ..substitute }),
        }
    }
}
