//! Sprig's functions on lists (`list.go`). None changes a list.

use super::Param::{Any, Int, Whole};
use super::{Function, Outcome};
use crate::syntax::Truth;
use crate::template::{Data, Evaluator, Failure, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("list", &[], |_, a| Ok(Value::list(a.to_vec()))).and_more(Any).with_unknowns(),
    Function::new("append", &[Any, Any], |_, a| Ok(Value::list([items(&a[0])?, &a[1..]].concat()))).with_unknowns(),
    Function::new("prepend", &[Any, Any], |_, a| Ok(Value::list([&a[1..], items(&a[0])?].concat()))).with_unknowns(),
    Function::new("concat", &[], concat).and_more(Any).with_unknowns(),
    Function::new("first", &[Any], |_, a| Ok(items(&a[0])?.first().cloned().unwrap_or_default())),
    Function::new("last", &[Any], |_, a| Ok(items(&a[0])?.last().cloned().unwrap_or_default())),
    Function::new("rest", &[Any], |_, a| Ok(Value::list(items(&a[0])?.iter().skip(1).cloned().collect()))),
    Function::new("initial", &[Any], |_, a| {
        Ok(Value::list(items(&a[0])?.split_last().map_or(&[][..], |parts| parts.1).to_vec()))
    }),
    Function::new("reverse", &[Any], |_, a| Ok(Value::list(items(&a[0])?.iter().rev().cloned().collect()))),
    Function::new("compact", &[Any], |_, a| keep(&a[0], |item| !item.truth().is_no())),
    Function::new("without", &[Whole], |evaluator, a| {
        evaluator.spend(items(&a[0])?.len() * a.len())?;
        keep(&a[0], |item| !holds(&a[1..], item).is_yes())
    })
    .and_more(Whole)
    .with_unknowns(),
    Function::new("uniq", &[Whole], unique).with_unknowns(),
    Function::new("has", &[Whole, Whole], |_, a| {
        Ok(if a[1].is_nil() { Truth::No } else { holds(items(&a[1])?, &a[0]) }.into())
    })
    .with_unknowns(),
    Function::new("slice", &[Any], |_, a| slice(&a[0], &a[1..])).and_more(Any),
    Function::new("chunk", &[Int, Any], |_, a| chunk(a[0].int(), &a[1])),
];

/// An unknown list is one unknown item, which stands for any number.
fn items(list: &Value) -> Result<&[Value], Failure> {
    let items = list.as_list().or_else(|| list.is_unknown().then(|| std::slice::from_ref(list)));
    let found = if list.is_nil() { "nil" } else { list.type_name() };
    items.ok_or_else(|| Failure::new(format!("a list is needed here, and this is {found}")).blaming(list))
}

fn concat(evaluator: &mut Evaluator<'_>, lists: &[Value]) -> Outcome {
    let lists = lists.iter().map(items).collect::<Result<Vec<_>, _>>()?;
    evaluator.spend_on_list(lists.iter().map(|items| items.len()).sum())?;
    Ok(Value::list(lists.concat()))
}

/// An item that may or may not be kept becomes unknown.
fn keep(list: &Value, keeps: impl Fn(&Value) -> bool) -> Outcome {
    let kept = items(list)?.iter().filter(|item| keeps(item));
    let doubted = |item: &Value| {
        if item.is_partial() && item.truth() == Truth::Unknown { Value::unknown() } else { item.clone() }
    };
    Ok(Value::list(kept.map(doubted).collect()))
}

fn holds(items: &[Value], wanted: &Value) -> Truth {
    let is_it = |item: &Value| {
        if item.is_partial() || wanted.is_partial() { Truth::Unknown } else { item.equals(wanted).into() }
    };
    Truth::any(items.iter().map(is_it))
}

fn unique(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let mut seen = Vec::new();
    for item in items(&arguments[0])? {
        evaluator.spend(seen.len() / 4)?;
        if !holds(&seen, item).is_yes() {
            seen.push(item.clone());
        }
    }
    Ok(Value::list(seen))
}

fn slice(list: &Value, bounds: &[Value]) -> Outcome {
    let all = items(list)?;
    let Data::List(whole) = &list.data else { return Ok(Value::unknown()) };
    if all.is_empty() || whole.has_unknown_item {
        return Ok(if all.is_empty() { Value::default() } else { Value::unknown() });
    }
    let bound =
        |at: usize| bounds.get(at).map(|bound| usize::try_from(super::numbers::to_int(bound)).unwrap_or(usize::MAX));
    let part = all.get(bound(0).unwrap_or(0)..bound(1).unwrap_or(all.len()));
    let part = part.ok_or_else(|| Failure::new("slice index out of bounds").blaming(list))?;
    Ok(Value::list_of(whole.of_type, part.to_vec()))
}

fn chunk(size: i64, list: &Value) -> Outcome {
    let size = usize::try_from(size).ok().filter(|size| *size > 0);
    let chunks = items(list)?.chunks(size.ok_or_else(|| Failure::new("the size of a chunk must be above 0"))?);
    Ok(Value::list(chunks.map(|chunk| Value::list(chunk.to_vec())).collect()))
}
