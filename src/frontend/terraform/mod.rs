//! Terraform and OpenTofu. Source and plans each become a [`program::Program`], and that is lowered into the model.

mod graph;
mod language;
mod lower;
mod plan;
mod program;
mod source;

use super::Survey;

pub(super) fn survey(survey: &mut Survey<'_>) {
    let mut programs = source::programs(survey);
    programs.extend(plan::programs(survey));
    for program in programs {
        lower::add(survey, &program);
    }
}
