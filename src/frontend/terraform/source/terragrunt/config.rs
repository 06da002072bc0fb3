//! Terragrunt's files, each parsed once however many units read it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use elsa::sync::FrozenMap;

use super::super::variables;
use crate::finding::Findings;
use crate::project::{Project, Unreadable};
use crate::syntax::hcl::{Body, Expr};
use crate::syntax::{File, Place};

pub(super) struct Config {
    pub(super) path: PathBuf,
    /// Its first line.
    pub(super) start: Place,
    /// Empty if it cannot be read.
    pub(super) body: Body,
    pub(super) locals: BTreeMap<String, Expr>,
    pub(super) is_read: bool,
    /// Why it cannot be read.
    pub(super) faults: Findings,
}

/// What a search of the folders above one has found.
#[derive(Clone)]
pub(super) enum Found {
    At(PathBuf),
    Nowhere,
    /// The file may be one that this checkout lacks.
    Unknown,
}

#[derive(Default)]
pub(super) struct Configs {
    parsed: FrozenMap<PathBuf, Box<OnceLock<Result<Config, Unreadable>>>>,
    searches: FrozenMap<(PathBuf, String), Box<Found>>,
}

impl Configs {
    /// A file of Terragrunt's, or one of variables.
    pub(super) fn get(&self, project: &Project, path: &Path) -> Result<&Config, Unreadable> {
        let slot = self.parsed.get(path).unwrap_or_else(|| self.parsed.insert(path.to_owned(), Box::default()));
        let parse = || {
            let entry = project.entry(path)?;
            let mut faults = Findings::default();
            let body = variables::parse(project, &entry, &mut faults);
            let start = project.source(&entry).map(|source| File::unparsed(source).place(0..0)).unwrap_or_default();
            let is_read = body.is_some();
            let body = body.unwrap_or_default();
            let locals = body.blocks_of("locals").flat_map(|block| &block.body.attributes);
            let locals = locals.map(|local| (local.name.clone(), local.value.clone())).collect();
            Ok(Config { path: path.to_owned(), start, body, locals, is_read, faults })
        };
        slot.get_or_init(parse).as_ref().map_err(Unreadable::clone)
    }

    /// The nearest `name` in `folder` or above it.
    pub(super) fn search(&self, project: &Project, folder: &Path, name: &str) -> Found {
        let key = (folder.to_owned(), name.to_owned());
        if let Some(found) = self.searches.get(&key) {
            return found.clone();
        }
        let path = path_clean::clean(folder.join(name));
        let found = match project.kind(&path) {
            Ok(_) => Found::At(path),
            Err(Unreadable::Outside) => Found::Nowhere,
            Err(Unreadable::Missing) => {
                match folder.parent().map_or(Found::Nowhere, |above| self.search(project, above, name)) {
                    Found::Nowhere if project.may_be_made(&path) => Found::Unknown,
                    found => found,
                }
            }
            Err(_) => Found::Unknown,
        };
        self.searches.insert(key, Box::new(found)).clone()
    }
}
