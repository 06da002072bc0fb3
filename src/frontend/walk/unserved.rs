//! The files of other tools that have `apiVersion` and `kind`, and that a controller therefore sends to the cluster.

use crate::finding::{Findings, Severity};
use crate::frontend::manifest;
use crate::syntax::{Node, Place};

/// Whether no cluster serves its API group.
pub(in crate::frontend) fn is_unserved(document: Node<'_>) -> bool {
    let group = document.get("apiVersion").str().and_then(|version| version.split_once('/')).map(|(group, _)| group);
    document.get("kind").str().is_some()
        && group.is_some_and(|group| group == "eksctl.io" || manifest::is_local(document))
}

/// What applies such a document.
pub(in crate::frontend) struct Taker {
    pub(in crate::frontend) name: &'static str,
    /// The line that makes it take the file.
    pub(in crate::frontend) place: Place,
    /// Something that the tree does not show may leave the file out.
    pub(in crate::frontend) may_ignore: bool,
    pub(in crate::frontend) help: &'static str,
}

impl Taker {
    pub(in crate::frontend) fn report(&self, document: Node<'_>, findings: &mut Findings) {
        let kind = document.get("kind");
        let condition = if self.may_ignore { ", unless the source ignores the file" } else { "" };
        let message = format!(
            "{} sends this {} to the cluster, which has no such kind, so nothing beside it is applied either{condition}",
            self.name,
            kind.written().unwrap_or_default()
        );
        findings
            .under("unknown-api")
            .report(Severity::error_if(!self.may_ignore), kind.place(), message)
            .related(self.place.clone(), "this takes the file")
            .help(self.help);
    }
}
