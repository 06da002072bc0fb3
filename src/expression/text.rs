//! Functions on strings.

use std::cell::RefCell;
use std::collections::HashMap;

use regex::Regex;

use super::Datum::{self, Bool, Int, List, Text};

/// No function makes a longer text.
const LONGEST: usize = 1 << 22;

/// `None` for a pattern that only Go can compile, or that means something else here: `--` is a difference of classes.
pub(crate) fn go_regex(pattern: &str) -> Option<Regex> {
    let is_ambiguous = pattern.contains('[') && ["--", "&&", "~~"].iter().any(|mark| pattern.contains(mark));
    Regex::new(pattern).ok().filter(|_| !is_ambiguous && !pattern.contains("\\<") && !pattern.contains("\\>"))
}

fn with_regex<T>(pattern: &str, search: impl FnOnce(&Regex) -> T) -> Option<T> {
    thread_local!(static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > 256 {
            compiled.clear();
        }
        compiled.entry(pattern.to_owned()).or_insert_with(|| go_regex(pattern)).as_ref().map(search)
    })
}

fn join(items: &[Datum], separator: &str) -> Option<Datum> {
    let parts = items.iter().map(|item| if let Text(text) = item { Some(&**text) } else { None });
    let parts = parts.collect::<Option<Vec<_>>>()?;
    let length: usize = parts.iter().map(|part| part.len() + separator.len()).sum();
    (length < LONGEST).then(|| Text(parts.join(separator).into()))
}

fn substring(text: &str, start: i64, end: Option<i64>) -> Option<Datum> {
    let offset = |at| text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(usize::try_from(at).ok()?);
    text.get(offset(start)?..end.map_or(Some(text.len()), offset)?).map(Datum::from)
}

/// Takes only `%s` and `%d`, of strings and whole numbers.
fn format(template: &str, values: &[Datum]) -> Option<Datum> {
    let (mut parts, mut values) = (template.split('%'), values.iter());
    let mut pieces = vec![parts.next()?.into()];
    for part in parts {
        pieces.push(match values.next()? {
            Int(value) => Text(value.to_string().into()),
            other => other.clone(),
        });
        pieces.push(part.strip_prefix(['s', 'd'])?.into());
    }
    join(&pieces, "")
}

pub(super) fn apply(name: &str, operands: &[Datum]) -> Option<Datum> {
    let position = |text: &str, offset: Option<usize>| Int(offset.map_or(-1, |at| text[..at].chars().count() as i64));
    Some(match (name, operands) {
        ("contains", [Text(text), Text(part)]) => Bool(text.contains(&**part)),
        ("startsWith", [Text(text), Text(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [Text(text), Text(part)]) => Bool(text.ends_with(&**part)),
        ("indexOf", [Text(text), Text(part)]) => position(text, text.find(&**part)),
        ("lastIndexOf", [Text(text), Text(part)]) => position(text, text.rfind(&**part)),
        ("matches", [Text(text), Text(pattern)]) => Bool(with_regex(pattern, |regex| regex.is_match(text))?),
        ("find", [Text(text), Text(pattern)]) => {
            with_regex(pattern, |regex| regex.find(text).map_or("", |found| found.as_str()).into())?
        }
        ("findAll", [Text(text), Text(pattern)]) => {
            List(with_regex(pattern, |regex| regex.find_iter(text).map(|found| found.as_str().into()).collect())?)
        }
        ("lowerAscii", [Text(text)]) => Text(text.to_ascii_lowercase().into()),
        ("upperAscii", [Text(text)]) => Text(text.to_ascii_uppercase().into()),
        ("trim", [Text(text)]) => text.trim().into(),
        ("replace", [Text(text), Text(old), Text(new)]) if text.len().saturating_mul(new.len()) < LONGEST => {
            Text(text.replace(&**old, new).into())
        }
        ("split", [Text(text), Text(mark)]) if !mark.is_empty() => List(text.split(&**mark).map(Datum::from).collect()),
        ("split", [Text(text), Text(mark), Int(most)]) if !mark.is_empty() => {
            List(text.splitn(usize::try_from(*most).unwrap_or(usize::MAX), &**mark).map(Datum::from).collect())
        }
        ("substring", [Text(text), Int(start)]) => substring(text, *start, None)?,
        ("substring", [Text(text), Int(start), Int(end)]) => substring(text, *start, Some(*end))?,
        ("charAt", [Text(text), Int(at)]) => substring(text, *at, at.checked_add(1))?,
        ("join", [List(items)]) => join(items, "")?,
        ("join", [List(items), Text(separator)]) => join(items, separator)?,
        ("format", [Text(template), List(values)]) => format(template, values)?,
        _ => return None,
    })
}
