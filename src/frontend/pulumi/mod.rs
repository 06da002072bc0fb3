//! Pulumi: programs in YAML, previews and stack exports.

mod aws;
mod cni;
mod evaluate;
mod kubernetes;
mod program;
mod stack;
mod state;

use std::collections::HashSet;

use super::Survey;
use crate::project::Mark;

pub(super) fn survey(survey: &mut Survey<'_>) {
    let mut with_output = HashSet::new();
    for entry in survey.unclaimed_with(Mark::Pulumi) {
        with_output.extend(state::add(survey, entry));
    }
    let projects = survey.unclaimed().filter(|entry| matches!(entry.name(), "Pulumi.yaml" | "Pulumi.yml"));
    for entry in projects.collect::<Vec<_>>() {
        program::add(survey, entry, &with_output);
    }
}
