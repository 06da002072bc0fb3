//! Findings: as a rule drafts them, and as a report holds them.

mod baseline;
mod cause;
mod draft;
mod foreign;
mod frame;
mod identity;
mod location;
mod product;
mod repair;
mod severity;
mod suppression;
mod unchecked;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub(crate) use baseline::Baseline;
pub(crate) use cause::{SharedCause, keep_named};
pub(crate) use draft::{Dismissal, Draft, Findings};
pub(crate) use foreign::Provider;
pub(crate) use frame::Frame;
pub(crate) use identity::{digest, merge};
pub(crate) use location::{Location, is_unprintable};
pub(crate) use product::{Built, Form, Product};
pub(crate) use repair::{Edit, Repair};
pub(crate) use severity::{Level, Severity};
pub(crate) use suppression::{IgnoreComments, directives};
pub(crate) use unchecked::{Cause, Unchecked};

/// It holds no tree, so a scope's files can be dropped once it is judged.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) rule: String,
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) location: Location,
    pub(crate) related: Vec<Location>,
    pub(crate) object: Option<String>,
    pub(crate) clusters: BTreeSet<String>,
    pub(crate) repair: Option<Repair>,
    /// Only a first deploy trips over it.
    pub(crate) only_first_deploy: bool,
    /// For a fault of order: pairs of steps, by index, of which the second needs the first.
    pub(crate) steps: Vec<(usize, usize)>,
    /// Set when findings are merged.
    pub(crate) fingerprint: String,
    /// The object as it is written, and the path of the field in it.
    pub(crate) field: String,
    discriminator: String,
    /// What it has in common with other findings of its rule that one change would mend.
    pub(crate) shared_cause: Option<String>,
    /// It has a place in a path that was asked about.
    pub(crate) is_named: bool,
}

impl Finding {
    pub(crate) fn locations(&self) -> impl DoubleEndedIterator<Item = &Location> {
        std::iter::once(&self.location).chain(&self.related)
    }

    /// What is the same for one fault in two runs.
    pub(crate) fn identity(&self) -> (&PathBuf, &str) {
        (&self.location.path, &self.fingerprint)
    }

    pub(crate) fn message_with_help(&self) -> String {
        self.help.as_ref().map_or_else(|| self.message.clone(), |help| format!("{}\nhelp: {help}", self.message))
    }
}
