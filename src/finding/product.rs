//! What a project builds. Only the trial of a repair keeps it, to see what else the repair would change.

use std::sync::Arc;

use crate::syntax::{Source, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Built {
    pub(crate) products: Vec<Product>,
    /// Every file of Terraform. Most of its resources are never built, and they too may read a value.
    pub(crate) terraform: Vec<Arc<Source>>,
}

/// An object, the values of a release whose chart is not rendered, or a cluster's definition.
#[derive(Clone, Debug)]
pub(crate) struct Product {
    /// Its scope and its kind.
    pub(crate) group: String,
    /// Its namespace and its name.
    pub(crate) name: String,
    /// As a finding names it.
    pub(crate) label: String,
    pub(crate) form: Form,
    pub(crate) value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// An object of Kubernetes' own, in which a value of the wrong type is sure to be a finding.
    BuiltIn,
    Custom,
    Release,
}
