//! Where the thing is defined that a file names at some place, for the editor.

use std::path::Path;

use super::bind::{Planned, Site};
use super::world::World;
use crate::frontend::{self, Shelves};
use crate::model::Names;
use crate::project::Project;
use crate::syntax::{File, Place, Source, Span};

/// An object or a key, for each cluster that the file is applied to. Failing that, the file of a path.
pub(crate) fn definitions(project: &Project, source: &Source, offset: usize) -> Vec<Span> {
    let survey = frontend::survey(project);
    let shelves = Shelves::new(project);
    let is_here = |place: &Place| {
        place
            .span()
            .is_some_and(|span| span.path() == source.path && (span.range().start..=span.range().end).contains(&offset))
    };
    // The line of a template that puts a value in its place leads to the same thing as the value.
    let is_at = |place: &Place| is_here(place) || place.links().into_iter().any(|(link, _)| is_here(link));
    let reads_file =
        |site: &Site<'_>| site.iter().flat_map(Planned::inputs).any(|input| source.path.starts_with(input));
    let found = World::new(&survey, &shelves).visit(reads_file, |_, scope, _| Names::of(scope).definitions(is_at));

    let mut spans: Vec<_> = found.iter().flatten().filter_map(Place::span).cloned().collect();
    spans.sort_by_key(|span| (span.path().to_owned(), span.range().start));
    spans.dedup();
    if spans.is_empty() { named_file(project, source, offset).into_iter().collect() } else { spans }
}

/// The start of the file at a path, or of a folder's chief file. A path counts from its own folder or one above.
fn named_file(project: &Project, source: &Source, offset: usize) -> Option<Span> {
    const CHIEF_FILES: [&str; 4] = ["kustomization.yaml", "kustomization.yml", "Chart.yaml", "main.tf"];
    let is_edge = |c: char| !c.is_alphanumeric() && !"-_./".contains(c);
    let (before, after) = source.text.split_at_checked(offset)?;
    let written = [before.rsplit(is_edge).next()?, after.split(is_edge).next()?].concat();
    let path = Some(Path::new(written.trim_start_matches('/'))).filter(|_| written.contains(['/', '.']))?;
    let mut folders = source.path.ancestors().skip(1).take_while(|folder| folder.starts_with(&project.extent.root));
    let entry = folders.find_map(|folder| {
        let named = project.followed(&folder.join(path));
        let chief = CHIEF_FILES.iter().find_map(|name| project.entry(&named.join(name)).ok());
        chief.or_else(|| project.entry(&named).ok()).or_else(|| project.below(&named).first().cloned())
    })?;
    File::unparsed(project.source(&entry).ok()?).place(0..0).span().cloned()
}
