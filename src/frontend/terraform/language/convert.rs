//! Fitting a value to a variable's `type`.

use std::collections::BTreeMap;

use super::{Data, Keys, Outcome, Scope, Val};
use crate::syntax::hcl::{Expr, Form};

/// What does not fit is left as it is: Terraform refuses it with a clear message of its own.
pub(crate) fn convert(scope: &mut Scope<'_>, value: &Val, wanted: &Expr) -> Outcome {
    scope.spend(1, &value.place)?;
    let data = match (&wanted.form, &value.data) {
        (Form::Name(name), _) => match (name.as_str(), &value.data) {
            ("string", Data::Bool(_) | Data::Number(_)) => as_text(value),
            ("number", Data::Text(_)) => value.number().map_or(Data::Unknown, Data::Number),
            ("bool", Data::Text(_)) => Data::truth(value.truth()),
            _ => return Ok(value.clone()),
        },
        (Form::Call { name, arguments, .. }, _) if let Some(inner) = arguments.first() => {
            match (name.as_str(), &value.data, &inner.form) {
                ("optional", ..) => return convert(scope, value, inner),
                ("list" | "set", Data::List(list), _) => {
                    let items = list.items.iter().map(|item| convert(scope, item, inner)).collect::<Outcome<_>>()?;
                    if name == "set" { set(items) } else { Data::list(items) }
                }
                ("map", Data::Map(map), _) => {
                    let entries = map.entries.iter().map(|(key, item)| Ok((key.clone(), convert(scope, item, inner)?)));
                    Data::map(entries.collect::<Outcome<_>>()?, map.keys)
                }
                ("object", Data::Map(_), Form::Object(attributes)) => object(scope, value, attributes)?,
                _ => return Ok(value.clone()),
            }
        }
        _ => return Ok(value.clone()),
    };
    Ok(value.with(data))
}

fn object(scope: &mut Scope<'_>, value: &Val, attributes: &[(Expr, Expr)]) -> Outcome<Data> {
    let mut entries = BTreeMap::new();
    for (name, wanted) in attributes.iter().filter_map(|(name, wanted)| Some((name.literal()?, wanted))) {
        let mut item = value.get(name);
        if let Form::Call { name, arguments, .. } = &wanted.form
            && let ("optional", [_, default], true) = (name.as_str(), arguments.as_slice(), item.is_null())
        {
            item = scope.evaluate(default)?;
        }
        entries.insert(name.to_owned(), convert(scope, &item, wanted)?);
    }
    Ok(Data::map(entries, Keys::Closed))
}

fn as_text(value: &Val) -> Data {
    Data::text(&value.masked().unwrap_or_default())
}

/// Among strings, numbers and booleans become strings.
pub(super) fn unified(mut items: Vec<Val>) -> Vec<Val> {
    if items.iter().any(|item| matches!(item.data, Data::Text(_))) {
        for item in items.iter_mut().filter(|item| matches!(item.data, Data::Bool(_) | Data::Number(_))) {
            item.data = as_text(item);
        }
    }
    items
}

/// Known strings and numbers are sorted and made distinct. All else keeps its order, after them.
pub(super) fn set(items: Vec<Val>) -> Data {
    let (mut known, others): (Vec<_>, Vec<_>) = unified(items).into_iter().partition(|item| item.str().is_some());
    known.sort_by(|a, b| match (&a.data, &b.data) {
        (Data::Number(a), Data::Number(b)) => a.total_cmp(b),
        _ => (matches!(a.data, Data::Number(_)), a.str()).cmp(&(matches!(b.data, Data::Number(_)), b.str())),
    });
    known.dedup_by(|a, b| a.str() == b.str());
    known.extend(others);
    Data::sequence(known, true)
}
