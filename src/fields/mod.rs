//! The one field checker: a value against a [`Type`], as a given [`Reader`] takes it.
//!
//! Types come from a [`Table`] under `rules/data/`, or from a CRD through [`Type::of_custom_resource`]. One walk reports
//! under several rules, from `unknown-field` and `wrong-type` to `conflicting-fields` and `crd-rule-failed`.

mod constraint;
mod cron;
mod demands;
mod faults;
mod format;
mod openapi;
mod reader;
mod stored;
mod table;
mod types;
mod unknown;
mod validations;
mod walk;

pub(crate) use reader::{Case, Reader, Response, Zero};
pub(crate) use table::Table;
pub(crate) use types::Type;

use crate::finding::{Findings, Frame};
use crate::model::Version;
use crate::syntax::Node;

/// Who reads a value, and how well its type is known.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub(crate) reader: &'a Reader,
    /// The cluster's version. With none, a field of any version passes.
    pub(crate) version: Option<Version>,
    /// The type is the very one that the reader has, so a name that it lacks cannot be a newer one.
    pub(crate) is_exact: bool,
}

/// Reports all that is wrong with the fields of an object. The findings are named after its `kind` and `metadata.name`.
pub(crate) fn check(object: Node<'_>, expected: &Type, reading: Reading<'_>, findings: &mut Findings) {
    let label = || Some(format!("{}/{}", object.get("kind").written()?, object.at("metadata.name").written()?));
    findings.framed(Frame::About(&label), |findings| {
        walk::Walk { reading, findings }.value(object, expected, &walk::Trail::ROOT);
    });
}

/// The same for a file that is no object, though it may have a `kind` and a name.
pub(crate) fn check_unnamed(value: Node<'_>, expected: &Type, reading: Reading<'_>, findings: &mut Findings) {
    walk::Walk { reading, findings }.value(value, expected, &walk::Trail::ROOT);
}
