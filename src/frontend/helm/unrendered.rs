//! A chart whose values are not known, read without Helm: what its templates say whatever the values are.

use std::path::Path;

use super::origins::conceal_secrets;
use super::ownership::templates;
use super::render::Rendered;
use crate::finding::Findings;
use crate::frontend::manifest;
use crate::project::{Entry, Project};
use crate::syntax::{Dialect, File, HOLE, Stitched};

pub(super) fn read(project: &Project, chart: &Path, findings: &mut Findings) -> Rendered {
    let mut rendered = Rendered::default();
    for entry in project.below(&chart.join("crds")).iter().filter(|entry| entry.is_data()) {
        rendered.definitions.extend(manifest::read_if_manifests(project, entry, Dialect::Kubectl, findings).objects);
    }
    let is_manifest =
        |entry: &&Entry| entry.is_data() && !entry.name().starts_with('_') && !entry.folder().ends_with("tests");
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
    rendered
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
            // A mark becomes a hole of its own length, which a quoted one would not.
            _ => stitched.push_written(line, place),
        }
        parent = Some(line.trim_end()).filter(|line| line.ends_with(':')).unwrap_or("");
    }
    stitched.parse()
}
