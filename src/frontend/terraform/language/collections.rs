//! The functions on lists, sets and maps.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use super::convert::cast;
use super::{Data, Failure, Keys, MAX_STEPS, Outcome, Type, Val};
use crate::syntax::{HOLE, Place, Truth};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

/// `None` if it is none of these functions, or its result is unknown.
pub(super) fn call(name: &str, arguments: &[Val], place: &Place) -> Option<Outcome> {
    let invalid = Some(Err(Failure::Invalid));
    let data = match (name, arguments) {
        ("merge", _) => merged(arguments),
        ("coalesce", _) => return Some(first_filled(arguments, is_blank)),
        ("coalescelist", _) => return Some(first_filled(arguments, has_no_items)),
        ("tolist" | "toset" | "tomap", [value]) if value.is_null() || value.is_unknown() => {
            return Some(Ok(value.clone()));
        }
        (
            "concat" | "flatten" | "compact" | "distinct" | "length" | "keys" | "values" | "one" | "element" | "slice"
            | "contains" | "sort" | "reverse" | "lookup",
            [first, ..],
        ) if first.is_null() => return invalid,
        ("concat", _) => {
            // A list that is empty only by default leaves no item of its own to say so.
            let is_assumed = arguments.iter().any(|list| list.items().is_empty() && list.place.is_assumed());
            let mark = |item: Val| if is_assumed { Val { place: item.place.assumed(), ..item } } else { item };
            Data::list(arguments.iter().flat_map(spread).map(mark).collect())
        }
        ("flatten", [list]) => Data::list(flatten(list)),
        // These have converted their arguments already.
        ("tomap", [map]) if map.keys().is_some() => return Some(Ok(map.clone())),
        ("tolist" | "toset", [list]) if matches!(list.data, Data::List(_)) => return Some(Ok(list.clone())),
        ("setunion", [first, ..]) => return Some(Ok(set_like(first, arguments.iter().flat_map(spread), place))),
        ("setintersection" | "setsubtract", [first, others @ ..]) => {
            let others = others.iter().map(texts).collect::<Option<Vec<_>>>()?;
            let is_kept = |item: &Val| {
                let is_in = |other: &HashSet<_>| item.str().is_some_and(|text| other.contains(&text));
                others.iter().all(|other| is_in(other) == (name == "setintersection"))
            };
            texts(first)?;
            return Some(Ok(set_like(first, spread(first).into_iter().filter(is_kept), place)));
        }
        ("index", [list, value]) if !list.is_set() => {
            let mut answers = whole(list)?.iter().map(|item| item.equals(value)).enumerate();
            match answers.find(|(_, is_equal)| !is_equal.is_no()) {
                Some((at, is_equal)) => is_equal.is_yes().then_some(Data::Number(at as f64))?,
                None => return invalid,
            }
        }
        ("chunklist", [list, size]) => {
            let size = usize::try_from(size.int()?).ok().filter(|&size| size > 0)?;
            Data::list(
                whole(list)?
                    .chunks(size)
                    .map(|chunk| list.with(Data::list(chunk.to_vec())).of_type(Type::of(list)))
                    .collect(),
            )
        }
        ("sum", [list]) => {
            let numbers = whole(list)?.iter().map(Val::int).collect::<Option<Vec<_>>>()?;
            Data::Number(numbers.into_iter().reduce(i64::saturating_add)? as f64)
        }
        ("abs", [number]) => Data::Number(number.number()?.abs()),
        ("setproduct", [_, _, ..]) => product(arguments, place)?,
        ("compact", [list]) => Data::list(spread(list).into_iter().filter_map(compacted).collect()),
        // One item is distinct, whatever it turns out to be.
        ("distinct", [list]) if let Some([only]) = whole(list) => Data::list(vec![only.clone()]),
        ("distinct", [list]) => {
            let mut seen = HashSet::new();
            let texts = whole(list)?.iter().map(|item| Some((item.str()?, item))).collect::<Option<Vec<_>>>()?;
            Data::list(
                texts.into_iter().filter(|(text, _)| seen.insert(text.clone())).map(|(_, item)| item.clone()).collect(),
            )
        }
        ("sort", [list]) => {
            let mut texts = whole(list)?.iter().map(|item| Some((item.str()?, item))).collect::<Option<Vec<_>>>()?;
            texts.sort_by(|a, b| a.0.cmp(&b.0));
            Data::list(texts.iter().map(|(text, item)| item.with(Data::text(text))).collect())
        }
        ("reverse", [list]) => Data::list(whole(list)?.iter().rev().cloned().collect()),
        ("length", [value]) => Data::Number(length(value)? as f64),
        ("keys" | "values", [map]) if map.keys() == Some(Keys::Closed) => {
            let pairs = map.pairs().ok()?.into_iter().flatten();
            Data::list(pairs.map(|(key, value)| if name == "keys" { key } else { value }).collect())
        }
        ("one", [list]) => match whole(list)? {
            [] => Data::Null,
            [only] => return Some(Ok(only.clone())),
            _ => return invalid,
        },
        ("element", [list, at]) => match whole(list)? {
            [] => return invalid,
            items => return Some(Ok(items[at.int()?.rem_euclid(items.len() as i64) as usize].clone())),
        },
        ("slice", [list, from, to]) => {
            let [from, to] = [from.int()?, to.int()?].map(|at| usize::try_from(at).unwrap_or(usize::MAX));
            let Some(items) = whole(list)?.get(from..to) else { return invalid };
            Data::list(items.to_vec())
        }
        ("contains", [list, value]) => Data::truth(Truth::any(spread(list).iter().map(|item| item.equals(value)))),
        ("alltrue", [list]) => Data::truth(Truth::all(spread(list).iter().map(Val::truth))),
        ("anytrue", [list]) => Data::truth(Truth::any(spread(list).iter().map(Val::truth))),
        ("zipmap", [keys, values]) => {
            let (keys, values) = (whole(keys)?, whole(values)?);
            if keys.len() != values.len() {
                return invalid;
            }
            let entries = keys.iter().zip(values).map(|(key, value)| Some((key.str()?.into_owned(), value.clone())));
            Data::map(entries.collect::<Option<_>>()?, Keys::Closed)
        }
        ("range", _) => {
            let (from, to, step) = match arguments.iter().map(Val::int).collect::<Option<Vec<_>>>()?[..] {
                [to] => (0, to, if to < 0 { -1 } else { 1 }),
                [from, to] => (from, to, if to < from { -1 } else { 1 }),
                [from, to, step] if step != 0 && (to - from).signum() != -step.signum() => (from, to, step),
                _ => return invalid,
            };
            let numbers = std::iter::successors(Some(from), |at| Some(at + step));
            let numbers = numbers.take_while(|at| (to - at).signum() == step.signum()).take(LONGEST_RANGE + 1);
            let items: Vec<_> = numbers.map(|number| Data::Number(number as f64).at(place)).collect();
            if items.len() > LONGEST_RANGE {
                return invalid;
            }
            Data::list(items)
        }
        ("min", _) => {
            Data::Number(arguments.iter().map(Val::int).collect::<Option<Vec<_>>>()?.into_iter().min()? as f64)
        }
        ("max", _) => {
            Data::Number(arguments.iter().map(Val::int).collect::<Option<Vec<_>>>()?.into_iter().max()? as f64)
        }
        ("ceil", [number]) => Data::Number(number.number()?.ceil() + 0.0),
        ("floor", [number]) => Data::Number(number.number()?.floor()),
        _ => return None,
    };
    Some(Ok(data.at(place)))
}

/// The items of a list whose length is known.
pub(super) fn whole(list: &Val) -> Option<&[Val]> {
    match &list.data {
        Data::List(list) if !list.has_gap => Some(&list.items),
        _ => None,
    }
}

/// The items of a set of known strings or numbers.
fn texts(set: &Val) -> Option<HashSet<Cow<'_, str>>> {
    whole(set)?.iter().map(Val::str).collect()
}

/// A set of the same type as `model`.
fn set_like(model: &Val, items: impl Iterator<Item = Val>, place: &Place) -> Val {
    let wanted = Some(Type::of(model)).filter(|own| matches!(own, Type::Set(_)));
    cast(&Data::list(items.collect()).at(place), &wanted.unwrap_or_else(|| Type::set(Type::Unknown)))
}

/// A list's items, or a gap for a list that is unknown.
fn spread(list: &Val) -> Vec<Val> {
    if let Data::List(list) = &list.data { list.items.clone() } else { vec![list.with(Data::Gap)] }
}

fn flatten(value: &Val) -> Vec<Val> {
    match &value.data {
        Data::List(list) => list.items.iter().flat_map(flatten).collect(),
        Data::Unknown => vec![value.with(Data::Gap)],
        _ => vec![value.clone()],
    }
}

/// Every way to take one item from each. `None` if there are too many.
fn product(factors: &[Val], place: &Place) -> Option<Data> {
    let mut rows = vec![Vec::new()];
    for factor in factors {
        let items = whole(factor).filter(|items| rows.len() * items.len() * factors.len() <= MAX_STEPS / 8)?;
        let longer = |row: &Vec<Val>, item: &Val| row.iter().chain([item]).cloned().collect();
        rows = rows.iter().flat_map(|row| items.iter().map(move |item| longer(row, item))).collect();
    }
    let is_set = factors.iter().any(Val::is_set);
    Some(Data::sequence(rows.into_iter().map(|row| Data::list(row).at(place)).collect(), is_set))
}

/// Whether it is null or an empty string.
fn is_blank(value: &Val) -> Truth {
    match value.masked() {
        Some(text) if !text.is_empty() && text.chars().all(|character| character == HOLE) => Truth::Unknown,
        Some(text) => text.is_empty().into(),
        None => value.is_null().into(),
    }
}

fn compacted(item: Val) -> Option<Val> {
    match is_blank(&item) {
        Truth::Yes => None,
        Truth::Unknown => Some(item.with(Data::Gap)),
        Truth::No => Some(item),
    }
}

fn has_no_items(list: &Val) -> Truth {
    Truth::all(
        list.each().iter().map(|item| if item.is_gap() || list.is_unknown() { Truth::Unknown } else { Truth::No }),
    )
}

fn first_filled(arguments: &[Val], is_empty: fn(&Val) -> Truth) -> Outcome {
    let first = arguments.iter().find(|argument| !is_empty(argument).is_yes()).ok_or(Failure::Invalid)?;
    Ok(if is_empty(first).is_no() { first.clone() } else { first.with(Data::Unknown) })
}

fn length(value: &Val) -> Option<usize> {
    match &value.data {
        // Unknown items of a set may turn out to be equal.
        Data::List(list) if list.is_set && list.items.len() > 1 && !value.is_known() => None,
        Data::List(_) => whole(value).map(<[Val]>::len),
        Data::Map(map) => (map.keys == Keys::Closed).then_some(map.entries.len()),
        Data::Text(_) => value.str().filter(|text| text.is_ascii()).map(|text| text.len()),
        _ => None,
    }
}

pub(crate) fn merged(maps: &[Val]) -> Data {
    let (mut entries, mut keys) = (BTreeMap::new(), Keys::Closed);
    // From the last, which wins. Whatever comes before an unknown map may be replaced by it.
    for map in maps.iter().rev().filter(|map| !map.is_null()) {
        for (key, value) in map.entries() {
            let kept = || if keys == Keys::Closed { value.clone() } else { Data::Unknown.at(&value.place) };
            entries.entry(key.clone()).or_insert_with(kept);
        }
        if map.keys() != Some(Keys::Closed) {
            keys = Keys::Open;
        }
    }
    Data::map(entries, keys)
}
