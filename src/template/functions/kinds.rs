//! Sprig's functions on emptiness and types (`defaults.go`, `reflect.go`), and `fail`.

use super::Param::{Any, Bool, String as Str, Whole};
use super::{Function, Outcome};
use crate::syntax::Truth;
use crate::template::{Data, Failure, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("default", &[Any], |_, a| Ok(first_given(a.get(1..2).unwrap_or_default(), &a[0])))
        .and_more(Any)
        .with_unknowns(),
    Function::new("coalesce", &[], |_, a| Ok(first_given(a, &Value::default()))).and_more(Any).with_unknowns(),
    Function::new("empty", &[Any], |_, a| Ok((!a[0].truth()).into())).with_unknowns(),
    Function::new("all", &[], |_, a| Ok(Truth::all(a.iter().map(Value::truth)).into())).and_more(Any).with_unknowns(),
    Function::new("any", &[], |_, a| Ok(Truth::any(a.iter().map(Value::truth)).into())).and_more(Any).with_unknowns(),
    Function::new("ternary", &[Any, Any, Bool], |_, a| Ok(ternary(a))).with_unknowns(),
    Function::new("typeOf", &[Any], |_, a| Ok(unless_unknown(&a[0], a[0].type_name()))).with_unknowns(),
    Function::new("kindOf", &[Any], |_, a| Ok(unless_unknown(&a[0], a[0].kind_name()))).with_unknowns(),
    Function::new("typeIs", &[Str, Any], |_, a| Ok(unless_unknown(&a[1], a[1].type_name() == a[0].str())))
        .with_unknowns(),
    Function::new("typeIsLike", &[Str, Any], |_, a| {
        Ok(unless_unknown(&a[1], a[1].type_name().trim_start_matches('*') == a[0].str().trim_start_matches('*')))
    })
    .with_unknowns(),
    Function::new("kindIs", &[Str, Any], |_, a| Ok(unless_unknown(&a[1], a[1].kind_name() == a[0].str())))
        .with_unknowns(),
    Function::new("deepEqual", &[Whole, Whole], |_, a| Ok(a[0].equals(&a[1]).into())),
    Function::new("fail", &[Str], |_, a| fail(&a[0])),
];

fn first_given(candidates: &[Value], fallback: &Value) -> Value {
    match candidates.iter().find(|candidate| !candidate.truth().is_no()) {
        Some(candidate) if candidate.truth().is_yes() => candidate.clone(),
        Some(_) => Value::unknown(),
        None => fallback.clone(),
    }
}

fn ternary(arguments: &[Value]) -> Value {
    match arguments[2].data {
        Data::Bool(condition) => arguments[usize::from(!condition)].clone(),
        _ => Value::unknown(),
    }
}

fn unless_unknown(value: &Value, answer: impl Into<Value>) -> Value {
    if value.is_unknown() { Value::unknown() } else { answer.into() }
}

/// It is not called with words that are partly unknown: charts gather complaints in a string, and fail if it has any.
fn fail(words: &Value) -> Outcome {
    Err(Failure::refusal(words))
}
