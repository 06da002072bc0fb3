//! Sprig's functions on maps (`dict.go`). `set`, `unset` and the merges change their first argument.

use super::Param::{Any, Dict, String as Str, Whole};
use super::{Function, Outcome};
use crate::syntax::{HOLE, MAX_DEPTH};
use crate::template::map::Entry;
use crate::template::{Evaluator, Failure, Map, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("dict", &[], dict).and_more(Any).with_unknowns(),
    Function::new("get", &[Dict, Str], |_, a| Ok(a[0].map().look_up(a[1].str()).unwrap_or_else(|| "".into()))),
    Function::new("hasKey", &[Dict, Str], |_, a| Ok(has_key(&a[0].map(), a[1].str()))),
    Function::new("set", &[Dict, Str, Any], set).with_unknowns(),
    Function::new("unset", &[Dict, Str], unset).with_unknowns(),
    Function::new("pluck", &[Str], |_, a| {
        Ok(Value::list(a[1..].iter().filter_map(|dict| dict.map().look_up(a[0].str())).collect()))
    })
    .and_more(Dict),
    Function::new("keys", &[], |_, a| Ok(keys(a))).and_more(Dict),
    Function::new("values", &[Dict], |_, a| {
        Ok(Value::list(a[0].map().borrow().values().map(|entry| entry.value.clone()).collect()))
    }),
    Function::new("pick", &[Dict], |_, a| Ok(pick(&a[0].map(), &a[1..]).into())).and_more(Str),
    Function::new("omit", &[Dict], omit).and_more(Str),
    Function::new("dig", &[Any, Any, Any], |_, a| dig(a)).and_more(Any).with_unknowns(),
    Function::new("merge", &[Dict], |evaluator, a| merge_all(evaluator, a, false)).and_more(Dict).with_unknowns(),
    Function::new("mergeOverwrite", &[Dict], |evaluator, a| merge_all(evaluator, a, true))
        .and_more(Dict)
        .with_unknowns(),
    Function::new("deepCopy", &[Whole], |_, a| deep_copy(&a[0])).with_unknowns(),
];

fn dict(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let map = Map::default();
    for pair in arguments.chunks(2) {
        evaluator.spend_on_walk(&pair[0])?;
        let key = pair[0].printed();
        let value = pair.get(1).cloned().unwrap_or_else(|| "".into());
        map.insert_entry(key.str().into(), Entry { key_origin: key.whole_origin(), value });
    }
    Ok(map.into())
}

fn has_key(map: &Map, key: &str) -> Value {
    match map.get(key) {
        // An unknown value may be a null that deletes the key.
        Some(value) if value.is_unknown() => value,
        None if map.is_open() => Value::unknown(),
        found => found.is_some().into(),
    }
}

fn set(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let entry = Entry { key_origin: arguments[1].whole_origin(), value: arguments[2].clone() };
    evaluator.store(&arguments[0].map(), arguments[1].str().into(), entry);
    Ok(arguments[0].clone())
}

fn unset(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let map = arguments[0].map();
    if map.remove(arguments[1].str()).is_some() && evaluator.doubts > 0 {
        map.insert(arguments[1].str(), Value::unknown());
    }
    Ok(arguments[0].clone())
}

/// Go gives them in an order that chance decides, so any order is one that Helm may give.
fn keys(dicts: &[Value]) -> Value {
    let key = |(key, entry): (std::sync::Arc<str>, Entry)| {
        if key.contains(HOLE) { Value::unknown() } else { Value::from(&*key).with_origin(entry.key_origin) }
    };
    Value::list_of(Type::STRINGS, dicts.iter().flat_map(|dict| dict.map().entries()).map(key).collect())
}

fn pick(map: &Map, keys: &[Value]) -> Map {
    let picked = Map::default();
    for key in keys {
        match map.borrow().get(key.str()) {
            Some(entry) => picked.insert_entry(key.str().into(), entry.clone()),
            None if map.is_open() => picked.open(),
            None => {}
        }
    }
    picked
}

fn omit(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let rest = arguments[0].map().copy_as(Type::DICT);
    evaluator.spend(rest.len())?;
    for key in &arguments[1..] {
        rest.remove(key.str());
    }
    Ok(rest.into())
}

/// The arguments are keys, a default and a map.
fn dig(arguments: &[Value]) -> Outcome {
    let [keys @ .., default, dict] = arguments else { return Ok(Value::unknown()) };
    let mut found = dict.clone();
    for key in keys {
        if found.is_unknown() || key.is_partial() {
            return Ok(Value::unknown());
        }
        let not_a_map = || Failure::new(format!("dig: a map is needed here, and this is {}", found.type_name()));
        let map = found.as_map().ok_or_else(|| not_a_map().blaming(&found))?;
        match map.look_up(key.as_str().ok_or_else(|| Failure::new("dig: a key must be a string").blaming(key))?) {
            Some(inner) => found = inner,
            None => return Ok(default.clone()),
        }
    }
    Ok(found)
}

fn merge_all(evaluator: &mut Evaluator<'_>, dicts: &[Value], overwrites: bool) -> Outcome {
    for source in &dicts[1..] {
        merge(evaluator, (&dicts[0].map(), &source.map()), overwrites, 0)?;
    }
    Ok(dicts[0].clone())
}

/// As <https://github.com/darccio/mergo> does: maps merge, and an empty value counts as none.
fn merge(
    evaluator: &mut Evaluator<'_>,
    (into, from): (&Map, &Map),
    overwrites: bool,
    depth: usize,
) -> Result<(), Failure> {
    if into.is_same(from) {
        return Ok(());
    }
    if depth > MAX_DEPTH {
        return Err(Failure::limit(format!("a value is nested more than {MAX_DEPTH} deep")));
    }
    evaluator.spend(1 + from.len())?;
    // Wholly unknown keys may be any of those that the other map has.
    let may_hold_any = |map: &Map| map.is_open() && map.get(&HOLE.to_string()).is_some();
    let is_shadowed = !overwrites && may_hold_any(into);
    if overwrites && may_hold_any(from) {
        evaluator.spend(into.len())?;
        into.entries().into_iter().for_each(|(key, _)| into.insert(key, Value::unknown()));
    }
    for (key, mut entry) in from.entries() {
        let own = into.get(&key);
        if let Some((own, other)) = own.as_ref().and_then(Value::as_map).zip(entry.value.as_map()) {
            merge(evaluator, (own, other), overwrites, depth + 1)?;
            continue;
        }
        if own.as_ref().map_or(is_shadowed, |own| own.is_unknown() && entry.value.as_map().is_some()) {
            entry.value = Value::unknown();
        }
        if overwrites || (!entry.value.is_nil() && own.is_none_or(|own| own.truth().is_no())) {
            evaluator.store(into, key, entry);
        }
    }
    Ok(())
}

fn deep_copy(value: &Value) -> Outcome {
    if value.is_nil() { Err(Failure::new("deepCopy of nil").blaming(value)) } else { Ok(value.deep_copy()) }
}
