//! Sprig's functions on strings (`strings.go`). Those that only cut and join keep the origin of each piece.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Param::{Int, String as Str, Whole};
use super::{Function, Outcome};
use crate::syntax::{HOLE, Truth};
use crate::template::{Evaluator, Failure, Map, Text, Type, Value, format};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("hello", &[], |_, _| Ok("Hello!".into())),
    Function::new("toString", &[Whole], |_, a| Ok(a[0].printed())).with_unknowns(),
    Function::new("quote", &[], |evaluator, a| Ok(quote_each(evaluator, a, quote))).and_more(Whole).with_unknowns(),
    Function::new("squote", &[], |evaluator, a| Ok(quote_each(evaluator, a, single_quote)))
        .and_more(Whole)
        .with_unknowns(),
    Function::new("cat", &[], |_, a| Ok(Text::joined(a.iter().filter(|value| !value.is_nil()), " ").into()))
        .and_more(Whole)
        .with_unknowns(),
    Function::new("indent", &[Int, Str], |evaluator, a| indent(evaluator, a, "")).with_unknowns(),
    Function::new("nindent", &[Int, Str], |evaluator, a| indent(evaluator, a, "\n")).with_unknowns(),
    Function::new("trim", &[Str], |_, a| Ok(trim(&a[0], char::is_whitespace))).with_unknowns(),
    Function::new("trimAll", &[Str, Str], |_, a| Ok(trim_all(&a[0], &a[1]))).with_unknowns(),
    Function::new("trimPrefix", &[Str, Str], |_, a| Ok(trim_prefix(&a[0], &a[1]))).with_unknowns(),
    Function::new("trimSuffix", &[Str, Str], |_, a| Ok(trim_suffix(&a[0], &a[1]))).with_unknowns(),
    Function::new("trunc", &[Int, Str], |_, a| Ok(truncate(a[0].int(), &a[1]))).with_unknowns(),
    Function::new("substr", &[Int, Int, Str], |_, a| substring(a[0].int(), a[1].int(), &a[2])),
    Function::new("replace", &[Str, Str, Str], replace).with_unknowns(),
    Function::new("repeat", &[Int, Str], repeat),
    Function::new("nospace", &[Str], |_, a| Ok(a[0].str().replace(char::is_whitespace, "").into())),
    Function::new("contains", &[Str, Str], |_, a| Ok(finds(a, a[1].str().contains(a[0].str())))).with_unknowns(),
    Function::new("hasPrefix", &[Str, Str], |_, a| Ok(finds(a, a[1].str().starts_with(a[0].str())))).with_unknowns(),
    Function::new("hasSuffix", &[Str, Str], |_, a| Ok(finds(a, a[1].str().ends_with(a[0].str())))).with_unknowns(),
    Function::new("plural", &[Str, Str, Int], |_, a| Ok(a[usize::from(a[2].int() != 1)].clone())),
    Function::new("splitList", &[Str, Str], |evaluator, a| {
        Ok(Value::list_of(Type::STRINGS, split(evaluator, a[0].str(), -1, &a[1])?))
    }),
    Function::new("split", &[Str, Str], |evaluator, a| Ok(numbered(split(evaluator, a[0].str(), -1, &a[1])?))),
    Function::new("splitn", &[Str, Int, Str], |evaluator, a| {
        Ok(numbered(split(evaluator, a[0].str(), a[1].int(), &a[2])?))
    }),
    Function::new("join", &[Str, Whole], join).with_unknowns(),
    Function::new("toStrings", &[Whole], |_, a| Ok(Value::list_of(Type::STRINGS, strings_of(&a[0])))),
    Function::new("sortAlpha", &[Whole], |_, a| Ok(sort(&a[0]))),
    Function::new("abbrev", &[Int, Str], |_, a| Ok(abbreviate(a[1].str(), 0, a[0].int()).into())),
    Function::new("abbrevboth", &[Int, Int, Str], |_, a| Ok(abbreviate(a[2].str(), a[0].int(), a[1].int()).into())),
    Function::new("wrap", &[Int, Str], |evaluator, a| wrap(evaluator, a[1].str(), a[0].int(), "\n", false)),
    Function::new("wrapWith", &[Int, Str, Str], |evaluator, a| {
        wrap(evaluator, a[2].str(), a[0].int(), a[1].str(), true)
    }),
];

fn quote_each(evaluator: &Evaluator<'_>, values: &[Value], quote: fn(&mut Text, &Value)) -> Value {
    if evaluator.options.awaits_values && values.iter().any(Value::is_nil) {
        return Value::unknown();
    }
    let mut text = Text::default();
    for (index, value) in values.iter().filter(|value| !value.is_nil()).enumerate() {
        text.pad(usize::from(index > 0));
        quote(&mut text, &value.printed());
    }
    text.into()
}

fn quote(text: &mut Text, string: &Value) {
    let quoted = format::quoted(string.str());
    if quoted.len() == string.str().len() + 2 {
        text.push_between("\"", string);
    } else {
        text.push_computed(&quoted, string);
    }
}

fn single_quote(text: &mut Text, string: &Value) {
    text.push_between("'", string);
}

fn indent(evaluator: &mut Evaluator<'_>, arguments: &[Value], lead: &str) -> Outcome {
    let width = usize::try_from(arguments[0].int()).map_err(|_| Failure::new("a negative indent"))?;
    let string = &arguments[1];
    let lines = 1 + memchr::memchr_iter(b'\n', string.bytes()).count();
    evaluator.spend_on_text(width.saturating_mul(lines))?;
    let mut text = Text::default();
    text.push_str(lead);
    text.pad(width);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', string.str().as_bytes()) {
        text.push_part(string, start..end + 1);
        text.pad(width);
        start = end + 1;
    }
    text.push_part(string, start..string.str().len());
    Ok(text.into())
}

fn trim(string: &Value, is_cut: impl Fn(char) -> bool) -> Value {
    let end = string.str().trim_end_matches(&is_cut).len();
    string.slice(end - string.str()[..end].trim_start_matches(&is_cut).len()..end)
}

fn trim_all(characters: &Value, string: &Value) -> Value {
    let characters: BTreeSet<_> = characters.str().chars().collect();
    trim(string, |character| characters.contains(&character))
}

fn trim_prefix(prefix: &Value, string: &Value) -> Value {
    match string.str().strip_prefix(prefix.str()) {
        _ if prefix.is_partial() => Value::unknown(),
        Some(_) => string.slice(prefix.str().len()..string.str().len()),
        None => string.clone(),
    }
}

fn trim_suffix(suffix: &Value, string: &Value) -> Value {
    match string.str().strip_suffix(suffix.str()) {
        _ if suffix.is_partial() => Value::unknown(),
        Some(rest) => string.slice(0..rest.len()),
        None => string.clone(),
    }
}

/// A negative length keeps the end.
fn truncate(length: i64, string: &Value) -> Value {
    let whole = string.str().len();
    let kept = usize::try_from(length.unsigned_abs()).unwrap_or(whole).min(whole);
    if string.is_partial() && kept < whole {
        return Value::unknown();
    }
    string.slice(if length < 0 { whole - kept..whole } else { 0..kept })
}

fn substring(start: i64, end: i64, string: &Value) -> Outcome {
    let length = string.str().len() as i64;
    let end = if start >= 0 && (end < 0 || end > length) { length } else { end };
    let start = start.max(0);
    if start > end || end > length {
        return Err(Failure::new("substr: slice bounds out of range").blaming(string));
    }
    Ok(string.slice(start as usize..end as usize))
}

fn replace(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let [old, new, string] = arguments else { return Ok(Value::unknown()) };
    if old.is_partial() {
        return Ok(Value::unknown());
    }
    let count = string.str().matches(old.str()).count();
    if count == 0 {
        return Ok(string.clone());
    }
    evaluator.spend_on_text(count.saturating_mul(new.str().len()))?;
    evaluator.spend(count)?;
    let mut text = Text::default();
    let mut start = 0;
    for (at, found) in string.str().match_indices(old.str()) {
        text.push_part(string, start..at);
        text.push(new);
        start = at + found.len();
    }
    text.push_part(string, start..string.str().len());
    // A placeholder that is cut to pieces is no longer seen as one.
    Ok(if string.is_partial() && !string.str().contains(HOLE) { Value::unknown() } else { text.into() })
}

fn repeat(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let count = usize::try_from(arguments[0].int()).map_err(|_| Failure::new("a negative count for `repeat`"))?;
    evaluator.spend_on_text(count.saturating_mul(arguments[1].str().len()))?;
    Ok(arguments[1].str().repeat(count).into())
}

/// What is found in the known parts of a string is there whatever the others are.
fn finds(pair: &[Value], is_found: bool) -> Value {
    let is_settled = !pair[0].is_partial() && (is_found || !pair[1].is_partial());
    if is_settled { is_found.into() } else { Truth::Unknown.into() }
}

/// At most `most` parts, unless that is negative.
fn split(evaluator: &mut Evaluator<'_>, separator: &str, most: i64, string: &Value) -> Result<Vec<Value>, Failure> {
    let text = string.str();
    let most = usize::try_from(most).unwrap_or(usize::MAX);
    if most == 0 || (text.is_empty() && separator.is_empty()) {
        return Ok(Vec::new());
    }
    evaluator.spend_on_list(text.matches(separator).take(most).count())?;
    let is_inside = |at: &usize| !separator.is_empty() || (1..text.len()).contains(at);
    let cuts = text.match_indices(separator).map(|(at, _)| at).filter(is_inside).take(most - 1);
    Ok(between(string, cuts.map(|at| at..at + separator.len())))
}

/// The parts of a string that these ranges separate.
pub(super) fn between(string: &Value, separators: impl Iterator<Item = Range<usize>>) -> Vec<Value> {
    let mut parts = Vec::new();
    let mut start = 0;
    for separator in separators {
        parts.push(string.slice(start..separator.start));
        start = separator.end;
    }
    parts.push(string.slice(start..string.str().len()));
    parts
}

fn numbered(parts: Vec<Value>) -> Value {
    let map = Map::of_type(Type::STRING_MAP);
    for (index, part) in parts.into_iter().enumerate() {
        map.insert(format!("_{index}"), part);
    }
    map.into()
}

fn strings_of(value: &Value) -> Vec<Value> {
    let items = value.as_list().unwrap_or(std::slice::from_ref(value));
    items.iter().filter(|item| !item.is_nil()).map(Value::printed).collect()
}

fn join(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    let strings = strings_of(&arguments[1]);
    evaluator.spend_on_text(strings.len().saturating_mul(arguments[0].str().len()))?;
    let mut text = Text::joined(&strings, arguments[0].str());
    if arguments[0].is_partial() {
        text.mark_partial();
    }
    Ok(text.into())
}

fn sort(value: &Value) -> Value {
    let mut strings = if value.is_nil() { vec![value.printed()] } else { strings_of(value) };
    strings.sort_by(|one, other| one.str().cmp(other.str()));
    Value::list_of(Type::STRINGS, strings)
}

/// Cuts to `width` bytes with dots, and keeps the byte at `offset` in view (`AbbreviateFull` in Masterminds/goutils).
fn abbreviate(text: &str, offset: i64, width: i64) -> String {
    let length = text.len() as i64;
    if width < 4 || (offset > 0 && width < 7) || length <= width {
        return text.to_owned();
    }
    let from = |start: i64| &text[text.floor_char_boundary(start as usize)..];
    match offset.min(length - (width - 3)) {
        ..=4 => format!("{}...", &text[..text.floor_char_boundary(width as usize - 3)]),
        offset if offset + width - 3 < length => format!("...{}", abbreviate(from(offset), 0, width - 3)),
        offset => format!("...{}", from(offset)),
    }
}

/// Breaks lines at the last blank that fits (`WrapCustom` in Masterminds/goutils).
fn wrap(evaluator: &mut Evaluator<'_>, mut rest: &str, width: i64, newline: &str, cuts_words: bool) -> Outcome {
    let width = usize::try_from(width).unwrap_or(1).max(1);
    let newline = if newline.is_empty() { "\n" } else { newline };
    evaluator.spend_on_text((rest.len() / width).saturating_mul(newline.len()))?;
    let mut wrapped = String::new();
    while rest.len() > width {
        if let Some(after) = rest.strip_prefix(' ') {
            rest = after;
            continue;
        }
        let fitting = rest.ceil_char_boundary(width);
        let (end, next) = match rest[..rest.floor_char_boundary(width + 1)].rfind(' ') {
            Some(blank) => (blank, blank + 1),
            None if cuts_words => (fitting, fitting),
            None => match rest[fitting..].find(' ') {
                Some(blank) => (fitting + blank, fitting + blank + 1),
                None => break,
            },
        };
        wrapped.extend([&rest[..end], newline]);
        rest = &rest[next..];
    }
    Ok((wrapped + rest).into())
}
