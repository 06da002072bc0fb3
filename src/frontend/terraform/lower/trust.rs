//! Which service accounts each IAM role of a program trusts.

use crate::frontend::terraform::language::{Keys, Val, decoded};
use crate::frontend::terraform::program::{Program, Resource};
use crate::model::{RoleTrust, Trusts};
use crate::syntax::{Fact, HOLE};

/// A subject, and whether `*` and `?` are wildcards in it.
type Subject = (Fact<String>, bool);

/// A condition of a statement: its operator, its key and its values.
type Condition = (Option<String>, Option<String>, Val);

pub(super) fn all(program: &Program) -> Trusts {
    let trust = |(_, role): (_, &Resource)| {
        let unknown = || Fact::new(HOLE.to_string(), role.head.clone());
        let subjects = subjects(program, role).filter(|subjects| !role.possible && !subjects.is_empty());
        let role_name = role.values.get("name").fact().unwrap_or_else(unknown);
        RoleTrust { role_name, subjects: subjects.unwrap_or_else(|| vec![(unknown(), false)]) }
    };
    program.of_kind("aws_iam_role").map(trust).collect()
}

fn subjects(program: &Program, role: &Resource) -> Option<Vec<Subject>> {
    let policy = role.values.get("assume_role_policy");
    let mut subjects = Vec::new();
    if let Some((_, document)) = program.origin(&policy, "data.aws_iam_policy_document") {
        let is_merged = |(name, documents): (&String, &Val)| {
            (name.starts_with("source_") || name.starts_with("override_")) && !documents.each().is_empty()
        };
        (!document.values.entries().any(is_merged) && document.values.keys() != Some(Keys::Open)).then_some(())?;
        for statement in document.values.get("statement").each() {
            let condition = |block: &Val| {
                (
                    block.get("test").str().map(Into::into),
                    block.get("variable").masked().map(Into::into),
                    block.get("values"),
                )
            };
            let conditions = statement.get("condition").each().iter().map(condition).collect();
            subjects.extend(allowed(&statement.get("effect"), &statement.get("actions"), conditions)?);
        }
        return Some(subjects);
    }
    for statement in decoded(&policy)?.get("Statement").each() {
        let operators = statement.get("Condition");
        let conditions = operators.entries().flat_map(|(operator, keys)| {
            keys.entries().map(|(key, values)| (Some(operator.clone()), Some(key.clone()), values.clone()))
        });
        subjects.extend(allowed(&statement.get("Effect"), &statement.get("Action"), conditions.collect())?);
    }
    Some(subjects)
}

/// The accounts that one statement lets in. `None` if it may let in others.
fn allowed(effect: &Val, actions: &Val, conditions: Vec<Condition>) -> Option<Vec<Subject>> {
    let is_other = |action: &Val| {
        action.str().is_some_and(|name| !name.contains('*') && !name.to_lowercase().ends_with("webidentity"))
    };
    if effect.str().as_deref() == Some("Deny") || (!actions.is_null() && actions.each().iter().all(is_other)) {
        return Some(Vec::new());
    }
    // All conditions must hold, so any one on the subject bounds it.
    let (operator, _, values) =
        conditions.into_iter().find(|(_, key, _)| key.as_ref().is_some_and(|key| key.ends_with(":sub")))?;
    let is_pattern = match operator?.as_str() {
        "StringEquals" => false,
        "StringLike" => true,
        _ => return None,
    };
    let subject =
        |value: &Val| value.fact::<String>().filter(|subject| subject.value.starts_with("system:serviceaccount:"));
    values.each().iter().map(|value| Some((subject(value)?, is_pattern))).collect()
}
