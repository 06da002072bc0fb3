//! A chart whose values are not known, read without Helm: what its templates say whatever the values are.

use std::collections::HashSet;
use std::path::Path;

use super::origins::conceal_secrets;
use super::ownership::templates;
use super::render::Rendered;
use crate::finding::Findings;
use crate::frontend::manifest;
use crate::frontend::paths::IgnoreFile;
use crate::project::{Entry, Project};
use crate::syntax::{Dialect, Fact, File, HOLE, Node, Stitched, Value};

pub(super) fn read(project: &Project, chart: &Path, findings: &mut Findings) -> Rendered {
    let (mut rendered, ignore) = (Rendered::default(), IgnoreFile::read(project, chart, ".helmignore"));
    let is_ignored = |entry: &Entry| ignore.as_ref().is_some_and(|ignore| ignore.holds(&entry.path));
    for entry in project.below(&chart.join("crds")).iter().filter(|entry| entry.is_data() && !is_ignored(entry)) {
        rendered.definitions.extend(manifest::read_if_manifests(project, entry, Dialect::Kubectl, findings).objects);
    }
    let is_manifest = |entry: &&Entry| {
        entry.is_data() && !is_ignored(entry) && !entry.name().starts_with('_') && !entry.folder().ends_with("tests")
    };
    for (entry, source) in
        templates(project, chart).filter(is_manifest).filter_map(|entry| Some((entry, project.source(entry).ok()?)))
    {
        if !source.text.contains("{{") {
            rendered.objects.extend(manifest::read(project, entry, Dialect::Kubectl, findings).objects);
            continue;
        }
        let file = without_includes(&File::unparsed(source));
        let manifests = manifest::of_file(&file, Dialect::Kubectl, &mut Findings::default());
        project.count_parsed(entry, manifests.objects.len());
        rendered.is_open |= manifests.is_incomplete || manifests.objects.is_empty();
        rendered.objects.extend(manifests.objects.into_iter().filter(|_| !manifests.is_incomplete));
    }
    name_own_namespaces(project, chart, &mut rendered.objects);
    rendered
}

/// A Namespace and an object that take their namespace from the same value share it, whatever that value is.
fn name_own_namespaces(project: &Project, chart: &Path, objects: &mut [Value]) {
    let Ok(defaults) = project.entry(&chart.join("values.yaml")).and_then(|entry| project.parse(&entry)) else {
        return;
    };
    let key = |object: Node<'_>| if object.get("kind").is("Namespace").is_yes() { "name" } else { "namespace" };
    let value_path = |object: Node<'_>| {
        let place = object.get("metadata").get(key(object)).place();
        let inside = place.span()?.text().trim_matches(['"', '\'']).strip_prefix("{{")?.strip_suffix("}}")?;
        Some(inside.trim_end().trim_end_matches("| quote").trim().strip_prefix(".Values.")?.to_owned())
    };
    let made: HashSet<_> =
        objects.iter().map(Value::node).filter(|object| key(*object) == "name").filter_map(value_path).collect();
    for object in objects {
        let (field, path) = (key(object.node()), value_path(object.node()).filter(|path| made.contains(path)));
        let default = path.and_then(|path| defaults.documents(Dialect::Kubectl).next()?.at(&path).fact::<String>());
        if let Some(Fact { value, place }) = default {
            let place = object.node().get("metadata").get(field).place().via(place, "its default");
            *object = object.with(&["metadata", field], Some(Value::text(value, place)));
        }
    }
}

/// A line that only includes labels becomes unknown keys, and one that gives a key's whole value an unknown value.
fn without_includes(file: &std::sync::Arc<File>) -> std::sync::Arc<File> {
    conceal_secrets(file);
    let (mut stitched, mut start, mut parent) = (Stitched::default(), 0, "");
    for line in file.text().split_inclusive('\n') {
        let place = file.place(start..start + line.trim_end().len());
        start += line.len();
        let indent = line
            .trim()
            .strip_suffix("}}")
            .filter(|_| line.trim().starts_with("{{"))
            .and_then(|inside| inside.rsplit_once("indent ")?.1.trim_end_matches([' ', '-']).parse::<u8>().ok());
        match indent.map(usize::from) {
            Some(indent) if ["abels:", "annotations:", "elector:"].iter().any(|end| parent.ends_with(end)) => {
                stitched.push_computed(&format!("{:indent$}{HOLE}{start}: {HOLE}\n", ""), place);
            }
            Some(indent) if !parent.is_empty() => stitched.push_computed(&format!("{:indent$}{HOLE}\n", ""), place),
            _ => stitched.push_written(line, place),
        }
        parent = Some(line.trim_end()).filter(|line| line.ends_with(':')).unwrap_or("");
    }
    stitched.parse()
}
