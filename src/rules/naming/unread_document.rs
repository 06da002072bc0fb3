//! A cluster tool does not read a document of its file as its author means it.

use std::sync::Arc;

use crate::finding::{Findings, Repair};
use crate::model::Defined;
use crate::model::anywhere::{Anywhere, GROUP, Route};
use crate::model::eksctl::is_blank;
use crate::rules::faults::{Faults, Outcome};
use crate::syntax::{Dialect, File};

pub(super) fn check(defined: &Defined<'_>, findings: &mut Findings) {
    let Some(head) = defined.cluster.place.span() else { return };
    if defined.cluster.eksctl().is_some() {
        let faults = &mut Faults::new(
            findings,
            Outcome::warning("eksctl reads only the first, unless the file is split before"),
        );
        if let Some(second) = head.file.documents(Dialect::Kubectl).nth(1) {
            faults.at(
                &second.get("kind").place(),
                "the file has a second document",
                "give each document a file of its own",
            );
        }
    }
    if let Some(anywhere) = defined.cluster.anywhere().filter(|anywhere| anywhere.route == Route::Cli) {
        let faults = &mut Faults::new(findings, Outcome::error("the CLI refuses the file"));
        check_documents(&head.file, faults);
        check_separators(&head.file, anywhere, faults);
    }
}

fn check_documents(file: &Arc<File>, faults: &mut Faults<'_>) {
    let mut first = None;
    for document in file.documents(Dialect::AnywhereCli).filter(|document| !is_blank(document.get("kind"))) {
        faults.require(document, "apiVersion", "a document with a `kind`");
        let is_own = document.get("apiVersion").str().is_some_and(|version| version.starts_with(GROUP));
        if is_own && document.get("kind").is("Cluster").is_yes() {
            let place = document.get("kind").place();
            if let Some(first) = first.replace(place.clone()) {
                faults.between(&place, &first, "the file has a second Cluster", "give each cluster a file of its own");
            }
        }
    }
}

/// One of the CLI's two parsers splits only at a bare `---` between line feeds.
fn check_separators(file: &Arc<File>, anywhere: &Anywhere, faults: &mut Faults<'_>) {
    let text = file.text();
    let starts = anywhere.objects().filter_map(|object| Some(object.place().span()?.range().start));
    let first = file.documents(Dialect::AnywhereCli).next().and_then(|first| Some(first.place().span()?.range().start));
    for start in starts.filter(|&start| Some(start) > first) {
        let Some(at) = text[..start].rfind("\n---").map(|at| at + 1) else { continue };
        let line = text[at..].split('\n').next().unwrap_or_default();
        let place = file.place(at..at + line.trim_end_matches('\r').len());
        if line == "---\r" {
            let outcome =
                Outcome::warning("the CLI finds no object after it, unless a checkout converts the line ends");
            faults.by(outcome).at(&place, "this separator ends in CRLF", "save the file with LF line ends");
            return;
        }
        if line != "---" {
            let finding = faults.at(
                &place,
                "the object after this separator is not found, as more than `---` is on its line",
                "leave `---` alone on its line",
            );
            let repair =
                Repair::safe("Remove the blanks").replace(&place, line, "---").filter(|_| line.trim_end() == "---");
            finding.map(|finding| finding.repair(repair));
        }
    }
}
