//! Which files belong to a chart.

use std::path::{Path, PathBuf};

use crate::frontend::Survey;
use crate::project::{Entry, Project};

pub(super) const CHART_FILE: &str = "Chart.yaml";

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
    vec![folder.to_owned()]
}
