//! What CloudFormation, Terraform and Pulumi have in common: each describes the same AWS resources, in its own spelling.

mod additions;
mod applied;
mod clusters;
mod deployment;
pub(super) mod eks;
mod properties;
mod term;

pub(super) use additions::Additions;
pub(super) use applied::Pending;
pub(super) use deployment::{Advice, Chart, Deployment, Objects, Payload, Resource, Target, Wait, patched_images};
use properties::Properties;
pub(super) use term::{Budget, Origin, Term};
