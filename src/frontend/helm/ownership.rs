//! Which files belong to a chart.

use std::path::{Path, PathBuf};

use crate::frontend::Survey;
use crate::model::names::DNS_LABEL;
use crate::project::{Entry, Project};
use crate::syntax::Dialect;

pub(in crate::frontend) const CHART_FILE: &str = "Chart.yaml";

/// Takes each chart's parts from the other front ends, and leaves its `Chart.yaml` for whatever installs it.
/// Other files in its folder, such as the Application that deploys it, stay free.
pub(in crate::frontend) fn claim_charts(survey: &mut Survey<'_>) {
    let project = survey.project;
    for chart in project.entries().iter().filter(|entry| entry.name() == CHART_FILE).map(|entry| entry.folder()) {
        let read_by_templates = named_files(project, chart);
        for entry in project.below(chart) {
            let part = entry.path.strip_prefix(chart).ok().and_then(|path| path.iter().next()?.to_str());
            if part.is_some_and(|part| is_part(part) || read_by_templates.iter().any(|named| named == part)) {
                survey.claim(&entry.path);
            }
        }
    }
}

fn is_part(name: &str) -> bool {
    matches!(name, "templates" | "crds" | "charts" | "ci" | "tests") || name.starts_with("values")
}

pub(super) fn templates<'p>(project: &'p Project, chart: &Path) -> impl Iterator<Item = &'p Entry> + use<'p> {
    project.below(&chart.join("templates")).iter().map(|entry| &**entry)
}

/// The first segment of each path that a template may hand to `.Files`.
fn named_files(project: &Project, chart: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for source in templates(project, chart).filter_map(|entry| project.source(entry).ok()) {
        if source.text.contains(".Files") {
            let lines = source.text.lines().filter(|line| line.contains("{{"));
            let quoted = lines.flat_map(|line| line.split('"').skip(1).step_by(2));
            names.extend(quoted.filter_map(|path| path.split('/').next()).map(str::to_owned));
        }
    }
    names.retain(|name| name != CHART_FILE);
    names.sort();
    names.dedup();
    names
}

/// Notes that something installs the chart in `folder`. Returns what rendering it reads, for the root's `inputs`.
pub(in crate::frontend) fn adopt(survey: &mut Survey<'_>, folder: &Path) -> Vec<PathBuf> {
    survey.claim(&folder.join(CHART_FILE));
    inputs(survey.project, folder)
}

pub(in crate::frontend) fn inputs(project: &Project, chart: &Path) -> Vec<PathBuf> {
    parts(project, chart).into_iter().map(|(_, folder)| folder).collect()
}

/// The chart's folder and those of its `file://` dependencies, each after its place within the chart.
fn parts(project: &Project, chart: &Path) -> Vec<(PathBuf, PathBuf)> {
    const MAX_PARTS: usize = 100;
    let (mut parts, mut done) = (vec![(PathBuf::new(), chart.to_owned())], 0);
    while let Some((within, folder)) = parts.get(done).cloned().filter(|_| done < MAX_PARTS) {
        done += 1;
        let Ok(file) = project.entry(&folder.join(CHART_FILE)).and_then(|entry| project.parse(&entry)) else {
            continue;
        };
        for dependency in file.documents(Dialect::Kubectl).flat_map(|chart| chart.get("dependencies").items()) {
            let source = dependency
                .get("repository")
                .str()
                .and_then(|url| url.strip_prefix("file://"))
                .map(|path| path_clean::clean(folder.join(path)));
            let name =
                dependency.get("name").str().filter(|name| (DNS_LABEL.fits)(&name.to_lowercase().replace('_', "-")));
            if let Some((source, name)) = source
                .zip(name)
                .filter(|(source, _)| !source.starts_with(&folder) && !parts.iter().any(|(_, own)| own == source))
            {
                parts.push((within.join("charts").join(name), source));
            }
        }
    }
    parts
}

/// Each file of the chart: its path within it, and in the project. git commonly ignores the packed dependencies.
pub(super) fn files(project: &Project, chart: &Path) -> Vec<(PathBuf, PathBuf)> {
    let files = parts(project, chart).into_iter().flat_map(|(within, folder)| {
        let listed = project.below(&folder).iter().map(|entry| entry.path.clone());
        let all: Vec<_> = listed
            .chain(project.even_if_ignored(&folder.join("charts")))
            .chain(if project.below(&folder).is_empty() { project.even_if_ignored(&folder) } else { Vec::new() })
            .collect();
        all.into_iter().filter_map(move |path| Some((within.join(path.strip_prefix(&folder).ok()?), path)))
    });
    files.collect()
}
