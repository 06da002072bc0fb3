//! What CloudFormation, Terraform and Pulumi have in common: each describes the same AWS resources, in its own spelling.

pub(super) mod eks;
mod properties;

pub(super) use properties::Properties;
