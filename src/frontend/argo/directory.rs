//! A source of plain files (`findManifests` in `reposerver/repository/repository.go` of argoproj/argo-cd).

use std::path::Path;

use globset::{Glob, GlobSet};

use super::source::Source;
use crate::finding::Cause;
use crate::frontend::manifest;
use crate::frontend::walk::{Taker, Walk, is_unserved};
use crate::model::Unread;
use crate::project::Entry;
use crate::syntax::{Dialect, Node, Place, Value};

pub(super) fn objects(walk: &mut Walk<'_>, source: Source<'_>, folder: &Path) -> Vec<Value> {
    let project = walk.project;
    let options = source.fields.get("directory");
    let glob = |key| GlobSet::new([Glob::new(options.get(key).str().filter(|text| !text.is_empty())?).ok()?]).ok();
    let [include, exclude] = ["include", "exclude"].map(glob);
    let is_taken = |entry: &Entry| {
        let name = entry.path.strip_prefix(folder).unwrap_or(&entry.path);
        (entry.folder() == folder || options.get("recurse").bool() == Some(true))
            && matches!(entry.extension(), "yaml" | "yml" | "json" | "jsonnet")
            && include.as_ref().is_none_or(|glob| glob.is_match(name))
            && !exclude.as_ref().is_some_and(|glob| glob.is_match(name))
    };
    let files: Vec<_> = project.below(folder).iter().filter(|entry| is_taken(entry)).collect();
    walk.route.reach.inputs.insert(folder.to_owned());
    if !walk.route.reads(files.iter().map(|entry| entry.path.clone()).collect(), source.target) {
        return Vec::new();
    }

    let output = &mut walk.output;
    let taker = taker(source.fields);
    let mut objects = Vec::new();
    for entry in files {
        if project.source(entry).is_ok_and(|source| source.text.contains("+argocd:skip-file-rendering")) {
            continue;
        }
        let is_jsonnet = entry.extension() == "jsonnet";
        if is_jsonnet {
            output.findings.unchecked_file(
                &entry.path,
                Cause::Program,
                "Jsonnet",
                "check its output with `ekslint check -`",
            );
        }
        let manifests = manifest::read_if_manifests(project, entry, Dialect::Kubectl, &mut output.findings);
        if manifests.is_incomplete || is_jsonnet {
            output.applied.unread.push(Unread { step: source.step, place: Place::default() });
        } else if manifests.objects.is_empty()
            && let Ok(file) = project.parse(entry)
        {
            for document in file.documents(Dialect::Kubectl).filter(|document| is_unserved(*document)) {
                taker.report(document, &mut output.findings);
            }
        }
        for object in manifests.objects {
            if is_unserved(object.node()) {
                taker.report(object.node(), &mut output.findings);
            } else {
                objects.push(object);
            }
        }
    }
    objects
}

fn taker(source: Node<'_>) -> Taker {
    let options = source.get("directory");
    let is_unread =
        |key| options.get(key).is_unknown() || options.get(key).str().is_some_and(|text| Glob::new(text).is_err());
    Taker {
        name: "Argo CD",
        place: if options.is_set() { options.key_place() } else { source.get("path").place() },
        may_ignore: is_unread("include") || is_unread("exclude"),
        help: "list it under `directory.exclude`; to have a kustomization built, remove the `directory` options",
    }
}
