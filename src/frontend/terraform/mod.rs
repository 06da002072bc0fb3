//! Terraform and OpenTofu. Source and plans each become a [`program::Program`], and that is lowered into the model.

mod graph;
mod language;
mod lower;
mod plan;
mod program;
mod source;

use std::path::PathBuf;

use super::Survey;

/// A root and the variable files of one of its environments, as `.ekslint.yaml` can state them.
pub(crate) struct GuessedRun {
    pub(crate) root: PathBuf,
    pub(crate) environment: String,
    pub(crate) files: Vec<PathBuf>,
    /// The root reads the name of its workspace.
    pub(crate) has_workspace: bool,
}

pub(super) fn survey(survey: &mut Survey<'_>) {
    let mut programs = source::programs(survey);
    programs.extend(plan::programs(survey));
    for program in programs {
        lower::add(survey, &program);
    }
}
