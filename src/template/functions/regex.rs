//! Sprig's regular expressions (`regex.go`), in the notation of Go's `regexp`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::{NoExpand, Regex, RegexBuilder, Replacer};

use super::Param::{Int, String as Str};
use super::{Function, Outcome, strings};
use crate::template::{Evaluator, Failure, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("regexMatch", &[Str, Str], |evaluator, a| {
        // It alone passes over a pattern that Go refuses.
        if has_look_around(a[0].str()) { Ok(false.into()) } else { is_match(evaluator, a) }
    }),
    Function::new("mustRegexMatch", &[Str, Str], is_match),
    Function::new("regexFind", &[Str, Str], |evaluator, a| {
        with_regex(evaluator, a, |_, regex| Ok(a[1].slice(regex.find(a[1].str()).map_or(0..0, |found| found.range()))))
    }),
    Function::new("regexFindAll", &[Str, Str, Int], find_all),
    Function::new("regexSplit", &[Str, Str, Int], split),
    Function::new("regexReplaceAll", &[Str, Str, Str], |evaluator, a| replace(evaluator, a, a[2].str())),
    Function::new("regexReplaceAllLiteral", &[Str, Str, Str], |evaluator, a| {
        replace(evaluator, a, NoExpand(a[2].str()))
    }),
    Function::new("regexQuoteMeta", &[Str], |_, a| Ok(quote_marks(a[0].str()).into())),
];

/// So many compiled patterns are kept by each thread.
const MAX_KEPT: usize = 256;
/// What a pattern costs, in steps, the first time that a render uses it.
const COMPILING: usize = 5_000;

fn has_look_around(pattern: &str) -> bool {
    let opens = |at: usize| !pattern[..at].ends_with('\\');
    ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|mark| pattern.match_indices(mark).any(|(at, _)| opens(at)))
}

/// The first two arguments are the pattern and the string. A pattern that cannot be compiled here gives an unknown.
fn with_regex(
    evaluator: &mut Evaluator<'_>,
    arguments: &[Value],
    apply: impl FnOnce(&mut Evaluator<'_>, &Regex) -> Outcome,
) -> Outcome {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Option<Rc<Regex>>>> = RefCell::default();
    }
    let pattern = arguments[0].str();
    if has_look_around(pattern) {
        return Err(Failure::new("Go's regular expressions have no look-ahead or look-behind").blaming(&arguments[0]));
    }
    let first_use = if evaluator.is_new_pattern(pattern) { COMPILING + 100 * pattern.len() } else { 0 };
    evaluator.spend(first_use + arguments[1].str().len() / 4)?;
    let regex = COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() >= MAX_KEPT {
            compiled.clear();
        }
        let compile =
            || RegexBuilder::new(&translate(pattern)).octal(true).size_limit(1 << 20).build().ok().map(Rc::new);
        compiled.entry(pattern.to_owned()).or_insert_with(compile).clone()
    });
    regex.map_or_else(|| Ok(Value::unknown()), |regex| apply(evaluator, &regex))
}

/// Go's classes are ASCII, it has no sets within sets, and a brace that opens no count is text.
fn translate(pattern: &str) -> String {
    let mut translated = String::new();
    let mut set_start = None;
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let second = rest[first.len_utf8()..].chars().next();
        let mut length = first.len_utf8();
        let at = pattern.len() - rest.len();
        match (first, second, set_start) {
            ('\\', Some('Q'), _) => {
                let quoted = rest[2..].split("\\E").next().unwrap_or_default();
                translated.push_str(&regex::escape(quoted));
                length = (quoted.len() + 4).min(rest.len());
            }
            ('\\', Some('p' | 'P' | 'x'), _) if rest[2..].starts_with('{') => {
                length = rest.find('}').map_or(rest.len(), |end| end + 1);
                translated.push_str(&rest[..length]);
            }
            ('\\', Some(escaped), _) => {
                length += escaped.len_utf8();
                translated.push_str(translate_escape(&rest[..length]));
                // A dash after a class is text.
                if set_start.is_some() && "dDwWsS".contains(escaped) && rest[length..].starts_with('-') {
                    translated.push_str("\\-");
                    length += 1;
                }
            }
            ('[', Some(':'), Some(_)) if let Some(end) = rest.find(":]") => {
                length = end + 2;
                translated.push_str(&rest[..length]);
            }
            ('[', _, None) => {
                set_start = Some(at + if second == Some('^') { 2 } else { 1 });
                translated.push('[');
            }
            (']', _, Some(start)) if at > start => {
                set_start = None;
                translated.push(']');
            }
            ('[' | ']' | '&' | '~', _, Some(_)) => translated.extend(['\\', first]),
            ('{', _, None) if !opens_count(rest) => translated.push_str("\\{"),
            _ => translated.push(first),
        }
        rest = &rest[length..];
    }
    translated
}

fn translate_escape(escape: &str) -> &str {
    match escape {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\b" => r"(?-u:\b)",
        r"\<" | r"\>" => &escape[1..],
        _ => escape,
    }
}

fn opens_count(text: &str) -> bool {
    let after = text[1..].trim_start_matches(|character: char| character.is_ascii_digit() || character == ',');
    text[1..].starts_with(|first: char| first.is_ascii_digit()) && after.starts_with('}')
}

fn is_match(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    with_regex(evaluator, arguments, |_, regex| Ok(regex.is_match(arguments[1].str()).into()))
}

/// A negative count means all.
fn most(count: &Value) -> usize {
    usize::try_from(count.int()).unwrap_or(usize::MAX)
}

/// Pays for the search. To rule out a longer match, a pattern such as `a.*b|a` reads to the end each time.
fn count_matches(evaluator: &mut Evaluator<'_>, regex: &Regex, text: &str, most: usize) -> Result<usize, Failure> {
    let pattern = regex.as_str();
    let has_choice = ["|", ")?", ")*", ")+", "){"].iter().any(|mark| pattern.contains(mark));
    let may_read_on = has_choice && pattern.contains(['*', '+', '{']);
    let mut count = 0;
    for found in regex.find_iter(text).take(most) {
        evaluator.spend(if may_read_on { (text.len() - found.end()) / 64 } else { 0 })?;
        count += 1;
    }
    Ok(count)
}

fn find_all(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    with_regex(evaluator, arguments, |evaluator, regex| {
        let count = count_matches(evaluator, regex, arguments[1].str(), most(&arguments[2]))?;
        evaluator.spend_on_list(count)?;
        let found = regex.find_iter(arguments[1].str()).take(count);
        Ok(Value::list_of(Type::STRINGS, found.map(|found| arguments[1].slice(found.range())).collect()))
    })
}

fn split(evaluator: &mut Evaluator<'_>, arguments: &[Value]) -> Outcome {
    with_regex(evaluator, arguments, |evaluator, regex| {
        let text = arguments[1].str();
        let Some(cuts) = most(&arguments[2]).checked_sub(1) else {
            return Ok(Value::list_of(Type::STRINGS, Vec::new()));
        };
        let count = count_matches(evaluator, regex, text, usize::MAX)?;
        evaluator.spend_on_list(count)?;
        let separators = regex.find_iter(text).map(|found| found.range());
        let separators = separators.filter(|range| range.end > 0 && range.start < text.len()).take(cuts);
        Ok(Value::list_of(Type::STRINGS, strings::between(&arguments[1], separators)))
    })
}

fn replace(evaluator: &mut Evaluator<'_>, arguments: &[Value], replacement: impl Replacer) -> Outcome {
    with_regex(evaluator, arguments, |evaluator, regex| {
        let text = arguments[1].str();
        let count = count_matches(evaluator, regex, text, usize::MAX)?;
        if count == 0 {
            return Ok(arguments[1].clone());
        }
        let groups = arguments[2].str().matches('$').count().saturating_mul(text.len());
        evaluator.spend_on_text(count.saturating_mul(arguments[2].str().len()).saturating_add(groups))?;
        Ok(regex.replace_all(text, replacement).into_owned().into())
    })
}

fn quote_marks(text: &str) -> String {
    let escape = |character| r"\.+*?()|[]{}^$".contains(character).then_some('\\');
    text.chars().flat_map(|character| escape(character).into_iter().chain([character])).collect()
}
