//! The front ends: each knows one tool, and lowers its files into the model.

mod anywhere;
mod argo;
mod cloudformation;
mod eksctl;
mod flux;
mod gitops;
mod helm;
mod helmfile;
mod infrastructure;
mod kubectl;
mod kustomize;
mod library;
mod manifest;
mod paths;
mod pipeline;
mod pulumi;
mod render;
mod survey;
mod terraform;
mod unseen;
mod walk;

pub(crate) use kustomize::withhold_renames;
pub(crate) use library::Shelves;
pub(crate) use render::render;
pub(crate) use survey::{Root, Survey};

use crate::project::Project;

/// Settles who owns each file. A front end sees only what those before it have not claimed.
pub(crate) fn survey(project: &Project) -> Survey<'_> {
    let mut survey = Survey::new(project);
    // The CDK's assets may hold anything, charts too.
    cloudformation::survey_assemblies(&mut survey);

    // Appliers that own other files.
    helm::claim_charts(&mut survey);
    kustomize::survey(&mut survey);
    helmfile::survey(&mut survey);

    // Infrastructure as code.
    terraform::survey(&mut survey);
    cloudformation::survey(&mut survey);
    pulumi::survey(&mut survey);

    // Cluster definitions.
    eksctl::survey(&mut survey);
    survey.additions.leave_open(&mut survey.clusters);
    anywhere::survey(&mut survey);

    // Whatever is left is applied as it stands.
    library::survey(&mut survey);
    helm::survey(&mut survey);
    kubectl::survey(&mut survey);
    gitops::survey(&mut survey);
    anywhere::survey_applied(&mut survey);
    pipeline::survey(&mut survey);
    unseen::survey(&mut survey);
    survey
}
