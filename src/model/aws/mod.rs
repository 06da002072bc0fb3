//! The names that AWS gives to things, parsed.

mod arn;
mod instance_type;
mod region;
mod registry;

pub(crate) use arn::Arn;
pub(crate) use instance_type::{Accelerator, Architecture, InstanceType};
pub(crate) use region::Region;
pub(crate) use registry::EcrHost;
