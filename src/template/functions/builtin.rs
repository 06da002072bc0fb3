//! The functions of Go's `text/template` itself (`funcs.go`). Sprig replaces `slice`.

use std::cmp::Ordering;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::Param::{Any, String as Str, Whole};
use super::{Action, Function, Outcome};
use crate::syntax::{HOLE, Truth, could_be};
use crate::template::{Data, Failure, Text, Type, Value, format};

pub(super) const FUNCTIONS: &[Function] = &[
    Function { action: Action::StopAt(false), ..Function::hosted("and", &[Any]).and_more(Any) },
    Function { action: Action::StopAt(true), ..Function::hosted("or", &[Any]).and_more(Any) },
    Function::new("not", &[Any], |_, a| Ok((!a[0].truth()).into())).with_unknowns(),
    Function::new("eq", &[Any, Any], |_, a| Ok(equals_any(&a[0], &a[1..])?.into())).and_more(Any).with_unknowns(),
    Function::new("ne", &[Any, Any], |_, a| Ok((!equals_any(&a[0], &a[1..])?).into())).with_unknowns(),
    Function::new("lt", &[Any, Any], |_, a| compare(a, Ordering::is_lt)),
    Function::new("le", &[Any, Any], |_, a| compare(a, Ordering::is_le)),
    Function::new("gt", &[Any, Any], |_, a| compare(a, Ordering::is_gt)),
    Function::new("ge", &[Any, Any], |_, a| compare(a, Ordering::is_ge)),
    Function::new("len", &[Any], |_, a| length(&a[0])),
    Function::new("index", &[Any], |_, a| index(&a[0], &a[1..])).and_more(Any),
    Function::new("call", &[Any], |_, _| Err(Failure::new("call of a value that is no function"))).and_more(Any),
    Function::new("print", &[], |_, a| Ok(print(a).into())).and_more(Whole).with_unknowns(),
    Function::new("println", &[], |_, a| Ok(println(a).into())).and_more(Whole).with_unknowns(),
    Function::new("printf", &[Str], |evaluator, a| Ok(format::printf(evaluator, &a[0], &a[1..])?.into()))
        .and_more(Any)
        .with_unknowns(),
    Function::new("html", &[], |_, a| Ok(escape_html(print(a).as_str()).into())).and_more(Whole),
    Function::new("js", &[], |_, a| Ok(escape_script(print(a).as_str()).into())).and_more(Whole),
    Function::new("urlquery", &[], |_, a| Ok(escape_query(print(a).as_str()).into())).and_more(Whole),
];

fn incomparable(one: &Value, other: &Value) -> Failure {
    let message = format!("incompatible types for comparison: {} and {}", one.type_name(), other.type_name());
    let culprit = if one.whole_origin().rank() >= other.whole_origin().rank() { one } else { other };
    Failure::new(message).blaming(culprit)
}

fn equals_any(value: &Value, candidates: &[Value]) -> Result<Truth, Failure> {
    let mut answer = Truth::No;
    for candidate in candidates {
        answer = answer | equals(value, candidate)?;
        if answer.is_yes() {
            break;
        }
    }
    Ok(answer)
}

fn equals(one: &Value, other: &Value) -> Result<Truth, Failure> {
    if one.is_partial() || other.is_partial() {
        let (masked, known) = if one.is_partial() { (one, other) } else { (other, one) };
        let has_known_parts = masked.str().contains(HOLE) && known.as_str().is_some() && !known.is_partial();
        return Ok(if has_known_parts { could_be(masked.str(), known.str()) } else { Truth::Unknown });
    }
    match (&one.data, &other.data) {
        _ if one.is_nil() || other.is_nil() => Ok((one.is_nil() && other.is_nil()).into()),
        (Data::Bool(one), Data::Bool(other)) => Ok((one == other).into()),
        _ => Ok(order(one, other)?.is_some_and(Ordering::is_eq).into()),
    }
}

fn order(one: &Value, other: &Value) -> Result<Option<Ordering>, Failure> {
    match (&one.data, &other.data) {
        (Data::Int(one) | Data::Int64(one), Data::Int(other) | Data::Int64(other)) => Ok(one.partial_cmp(other)),
        (Data::Float(one), Data::Float(other)) => Ok(one.partial_cmp(other)),
        (Data::Text(one), Data::Text(other)) => Ok(one.as_str().partial_cmp(other.as_str())),
        _ => Err(incomparable(one, other)),
    }
}

fn compare(pair: &[Value], holds: fn(Ordering) -> bool) -> Outcome {
    Ok(order(&pair[0], &pair[1])?.is_some_and(holds).into())
}

fn length(value: &Value) -> Outcome {
    let length = match &value.data {
        Data::Text(text) => text.as_bytes().len(),
        Data::List(list) if list.has_unknown_item => return Ok(Value::unknown()),
        Data::List(list) => list.items.len(),
        Data::Map(map) if map.is_open() => return Ok(Value::unknown()),
        Data::Map(map) => map.len(),
        Data::Nil | Data::NoValue => return Err(Failure::new("len of nil pointer").blaming(value)),
        _ => return Err(Failure::new(format!("len of type {}", value.type_name())).blaming(value)),
    };
    Ok(Data::Int(length as i64).into())
}

fn index(collection: &Value, keys: &[Value]) -> Outcome {
    if collection.is_nil() {
        return Err(Failure::new("index of untyped nil").blaming(collection));
    }
    let mut found = collection.clone();
    for key in keys {
        let position = key.as_int().map(|position| usize::try_from(position).unwrap_or(usize::MAX));
        let out_of_range = || Failure::new("index out of range").blaming(&found);
        found = match (&found.data, position) {
            (Data::Unknown, _) => break,
            (Data::Nil | Data::NoValue, _) => return Err(Failure::new("index of nil pointer").blaming(&found)),
            (Data::Map(map), _) if let Some(name) = key.as_str() => {
                let is_of_strings = map.go_type().name == Type::STRING_MAP.name;
                map.look_up(name).unwrap_or_else(|| if is_of_strings { "".into() } else { Value::default() })
            }
            (Data::List(list), Some(position)) => match list.items.get(position) {
                None if list.has_unknown_item => Value::unknown(),
                item => item.cloned().ok_or_else(out_of_range)?,
            },
            (Data::Text(text), Some(position)) => {
                Data::Int((*text.as_bytes().get(position).ok_or_else(out_of_range)?).into()).into()
            }
            _ => {
                let message = format!("can't index item of type {} with type {}", found.type_name(), key.type_name());
                return Err(Failure::new(message).blaming(&found));
            }
        };
    }
    Ok(found)
}

/// Puts a blank between two values if neither is a string.
fn print(values: &[Value]) -> Text {
    let mut text = Text::default();
    let mut follows_string = true;
    for value in values {
        let is_string = value.as_str().is_some() || value.is_unknown();
        text.pad(usize::from(!is_string && !follows_string));
        text.push(value);
        follows_string = is_string;
    }
    text
}

fn println(values: &[Value]) -> Text {
    let mut text = Text::joined(values, " ");
    text.push_str("\n");
    text
}

fn escape_html(text: &str) -> String {
    let escapes = [('&', "&amp;"), ('"', "&#34;"), ('\'', "&#39;"), ('<', "&lt;"), ('>', "&gt;"), ('\0', "\u{FFFD}")];
    escapes.iter().fold(text.to_owned(), |text, (character, escape)| text.replace(*character, escape))
}

fn escape_script(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '\'' | '"' => format!("\\{character}"),
        '<' | '>' | '&' | '=' | '\0'..' ' => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

fn escape_query(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    percent_encode(text.as_bytes(), RESERVED).to_string().replace(' ', "+")
}
