//! Which root a `terraform_remote_state` reads: the one whose backend keeps its state at that address.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use path_clean::PathClean;

use super::runs::{Layout, Run};
use crate::frontend::terraform::language::Val;
use crate::syntax::hcl::{Block, Expr};

/// Where a backend keeps a state.
#[derive(Clone)]
pub(super) struct StateAddress {
    /// The kind of backend, and the key, prefix, workspace or path.
    name: (String, String),
    /// The bucket or the organisation. A backend may leave it to a flag.
    store: Option<String>,
}

impl StateAddress {
    /// `setting` gives an argument of the backend, if it is known. `folder` is where a relative path starts.
    fn new(kind: &str, folder: &Path, setting: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let (kind, name, store) = match kind {
            "s3" => (kind, setting("key")?, setting("bucket")),
            "gcs" => (kind, setting("prefix")?, setting("bucket")),
            "azurerm" => (kind, setting("key")?, setting("storage_account_name")),
            "remote" | "cloud" => ("remote", setting("workspaces.name")?, setting("organization")),
            "local" => (kind, folder.join(setting("path")?).clean().to_str()?.to_owned(), None),
            _ => return None,
        };
        Some(Self { name: (kind.to_owned(), name), store })
    }

    /// From the arguments `backend` and `config`, as a data source and Terragrunt have them.
    pub(super) fn of_values(backend: &Val, config: &Val, folder: &Path) -> Option<Self> {
        Self::new(&backend.str()?, folder, |name| config.at(name).str().map(Into::into))
    }

    /// From a `backend` or `cloud` block.
    fn of_block(block: &Block, folder: &Path) -> Option<Self> {
        let setting = |name: &str| {
            let (body, name) = match name.split_once('.') {
                Some((inner, name)) => (&block.body.blocks_of(inner).next()?.body, name),
                None => (&block.body, name),
            };
            let default = (name == "path").then_some(DEFAULT_FILE);
            body.get(name).map_or(default, Expr::literal).map(str::to_owned)
        };
        Self::new(block.labels.first().unwrap_or(&block.kind), folder, setting)
    }
}

const DEFAULT_FILE: &str = "terraform.tfstate";

/// The folder of each root and unit, by the name of its state.
type Keepers = HashMap<(String, String), Vec<(StateAddress, PathBuf)>>;

#[derive(Default)]
pub(super) struct States(OnceLock<Keepers>);

impl<'m> Layout<'m> {
    /// The run whose state is at `address`, if the files settle which that is. `reader` is the run that asks.
    pub(super) fn run_with_state(&self, address: &StateAddress, reader: &Run<'_>) -> Option<Run<'m>> {
        let folder = self.keeper_of(address)?;
        if let Some(unit) = self.units.at(&folder) {
            return Some(Run::Unit(unit));
        }
        let mut runs = self.runs_of(self.modules.own(&folder)?.0);
        // Several runs that keep their states under one name differ by workspace or bucket, and each reads its like.
        if runs.len() > 1 {
            runs.retain(|run| run.name().is_some() && run.name() == reader.name());
        }
        runs.pop().filter(|_| runs.is_empty())
    }

    fn keeper_of(&self, address: &StateAddress) -> Option<PathBuf> {
        let named = self.states.0.get_or_init(|| self.all_states()).get(&address.name);
        let may_be_it = |(own, _): &&(StateAddress, _)| {
            own.store.is_none() || address.store.is_none() || own.store == address.store
        };
        let mut keepers = named.into_iter().flatten().filter(may_be_it);
        match (keepers.next(), keepers.next()) {
            (Some((_, folder)), None) => Some(folder.clone()),
            // A root with no backend keeps its state beside its files.
            (None, _) if address.name.0 == "local" && address.name.1.ends_with(DEFAULT_FILE) => {
                let (folder, module) = self.modules.own(Path::new(&address.name.1).parent()?)?;
                module.backend.is_none().then(|| folder.to_owned())
            }
            _ => None,
        }
    }

    fn all_states(&self) -> Keepers {
        let roots = self.modules.folders().filter(|folder| self.modules.mentions(folder, &["backend", "cloud"]));
        let of_roots = roots.filter(|folder| self.units.at(folder).is_none()).filter_map(|folder| {
            let (_, module) = self.modules.own(folder)?;
            Some((StateAddress::of_block(module.backend.as_ref()?, folder)?, folder.to_owned()))
        });
        let of_units = self.units.all().filter_map(|unit| Some((self.units.state_of(unit)?, unit.folder.clone())));
        let mut all: HashMap<_, Vec<_>> = HashMap::new();
        for (address, folder) in of_roots.chain(of_units) {
            all.entry(address.name.clone()).or_default().push((address, folder));
        }
        all
    }
}
