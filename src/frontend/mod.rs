//! The front ends: each knows one tool, and lowers its files into the model.

mod anywhere;
mod eksctl;
mod helm;
mod infrastructure;
mod kubectl;
mod library;
mod manifest;
mod pipeline;
mod survey;
mod terraform;

pub(crate) use library::Shelves;
pub(crate) use survey::{Root, Survey};

use crate::project::Project;

/// Settles who owns each file. A front end sees only what those before it have not claimed.
pub(crate) fn survey(project: &Project) -> Survey<'_> {
    let mut survey = Survey::new(project);
    // Appliers that own other files.
    helm::claim_charts(&mut survey);

    // Infrastructure as code.
    terraform::survey(&mut survey);

    // Cluster definitions.
    eksctl::survey(&mut survey);
    anywhere::survey(&mut survey);
    pipeline::survey(&mut survey);

    // Whatever is left is applied as it stands.
    library::survey(&mut survey);
    kubectl::survey(&mut survey);
    survey
}
