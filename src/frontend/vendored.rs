//! Charts that are kept in the tree, in a folder that `sources` names.

use super::Survey;
use super::helm::CHART_FILE;

/// They are other people's, so they are judged only as the releases that install them.
pub(super) fn claim(survey: &mut Survey<'_>) {
    let project = survey.project;
    for folder in project.settings.source_folders().filter(|folder| !project.extent.root.starts_with(folder)) {
        for chart in project.below(folder).iter().filter(|entry| entry.name() == CHART_FILE) {
            survey.claim(chart.folder());
        }
    }
}
