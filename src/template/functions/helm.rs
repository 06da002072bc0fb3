//! What Helm adds to Sprig (`pkg/engine/funcs.go` and `engine.go`).

use super::Param::{Any, String as Str, Whole};
use super::{Function, Outcome, json, toml, yaml};
use crate::template::{Evaluator, Failure, FailureKind, Map, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("include", &[Str, Any], include).with_unknowns(),
    Function::new("tpl", &[Str, Any], tpl).with_unknowns(),
    Function::new("required", &[Str, Any], |_, a| required(&a[0], &a[1])).with_unknowns(),
    Function::hosted("lookup", &[Str, Str, Str, Str]),
    // Helm asks no name server unless it is told to.
    Function::new("getHostByName", &[Str], |_, _| Ok("".into())),
    Function::new("toYaml", &[Whole], |_, a| Ok(yaml::to_yaml(&a[0]))).with_unknowns(),
    Function::new("toYamlPretty", &[Whole], |_, a| Ok(yaml::to_pretty_yaml(&a[0]))).with_unknowns(),
    Function::new("toToml", &[Whole], |_, a| Ok(toml::write(&a[0]))),
    Function::new("fromYaml", &[Str], |evaluator, a| read_map(evaluator, &a[0], yaml::read)).with_unknowns(),
    Function::new("fromJson", &[Str], |evaluator, a| read_map(evaluator, &a[0], json::read)).with_unknowns(),
    Function::new("fromToml", &[Str], |evaluator, a| read_map(evaluator, &a[0], toml::read)),
    Function::new("fromYamlArray", &[Str], |evaluator, a| read_list(evaluator, &a[0], yaml::read)).with_unknowns(),
    Function::new("fromJsonArray", &[Str], |evaluator, a| read_list(evaluator, &a[0], json::read)).with_unknowns(),
];

/// Helm stops a template that is included within itself more often than this.
const MAX_RECURSION: usize = 1000;

fn include(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let name = &arguments[0];
    if name.is_partial() {
        return Ok(Value::unknown());
    }
    if evaluator.calls_of(name.str()) > MAX_RECURSION {
        return Err(Failure::new("the template includes itself without end"));
    }
    Ok(evaluator.include(name, &arguments[1])?.into())
}

fn tpl(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let string = &arguments[0];
    if !string.str().contains("{{") && !string.str().contains("<no value>") {
        return Ok(string.clone());
    }
    match evaluator.render_string(string, &arguments[1]) {
        Err(failure) if string.is_partial() && failure.kind != FailureKind::Limit => Ok(Value::unknown()),
        outcome => Ok(outcome?.without_no_value().into()),
    }
}

fn required(words: &Value, value: &Value) -> Outcome {
    if value.is_nil() || value.as_str() == Some("") {
        Err(Failure::refusal(words).blaming(value))
    } else {
        Ok(value.clone())
    }
}

type Read = fn(&Value) -> Option<Value>;
/// Stands for the words of Go's parser, which Helm hands to the template.
const UNREADABLE: &str = "the text cannot be read";

fn read(evaluator: &mut Evaluator<'_>, string: &Value, parse: Read) -> Result<Option<Value>, Failure> {
    evaluator.spend(string.str().len() / 2)?;
    let value = parse(string);
    // Aliases make a value larger than its text.
    if let Some(value) = value.as_ref().filter(|_| string.str().contains('*')) {
        evaluator.spend_on_walk(value)?;
    }
    Ok(value)
}

fn read_map(evaluator: &mut Evaluator<'_>, string: &Value, parse: Read) -> Outcome {
    Ok(match read(evaluator, string, parse)? {
        Some(value) if value.as_map().is_some() => value,
        _ if string.is_partial() => Value::unknown(),
        Some(value) if value.is_nil() => Map::default().into(),
        _ => Map::default().with("Error", UNREADABLE).into(),
    })
}

fn read_list(evaluator: &mut Evaluator<'_>, string: &Value, parse: Read) -> Outcome {
    Ok(match read(evaluator, string, parse)? {
        Some(value) if value.as_list().is_some() => value,
        _ if string.is_partial() => Value::unknown(),
        Some(value) if value.is_nil() => Value::list(Vec::new()),
        _ => Value::list(vec![UNREADABLE.into()]),
    })
}
