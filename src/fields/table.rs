//! Tables of types. A table is indexed when it is first asked, and each type is parsed when a value first reaches it.
//!
//! A definition starts in the first column, and goes on over any indented lines below it. A line that starts with `#` is a
//! comment. Blanks separate words, so a type holds none.
//!
//! ```text
//! Protocol = (TCP|UDP|SCTP)
//! apps/v1/Deployment +Object spec:DeploymentSpec
//! Container name!:str ports:[Port] restartPolicy:str@28-
//!   resources:{quantity}
//! ```
//!
//! `NAME = TYPE` gives a type a name, and `NAME =~ REGEX` a pattern. Any other definition is a record, and each of its words is one of these:
//!
//! | word | meaning |
//! | --- | --- |
//! | `key:TYPE` | a field |
//! | `key!:TYPE` | one that is required |
//! | `key:TYPE@28-`, `@-31`, `@28-31` | one that exists since 1.28, until 1.31 inclusive, or both. |
//! | `key?:TYPE` | one whose zero value (`""`, `0`) is a value, as behind a pointer in Go |
//! | `key:TYPE=1`, `={}`, `=?` | one with a default; one whose default is not known |
//! | `*:TYPE` | any other key |
//! | `+NAME` | the words of another record |
//! | `~` | it has a decoder of its own, which drops unknown keys and ignores letter case |
//! | `needs(a)`, `if(a)bans(b)`, … | a [constraint](super::constraint) |
//!
//! A later word for a key adds to an earlier one, and may leave the type out. A table may have several texts: a record in a
//! later one goes on from that of the same name, and any other definition replaces it.
//!
//! | type | meaning |
//! | --- | --- |
//! | `str`, `bool`, `int`, `int32`, `num`, `any` | the scalars, and anything at all |
//! | `quantity`, `duration`, `label`, … | a string in a format of `format.rs`; a quantity may be a number |
//! | `NAME` | a definition of the same table, which may refer to itself |
//! | `[TYPE]`, `{TYPE}`, `{KEY:TYPE}` | a list; a map with free keys; one with keys of a type |
//! | `(a\|b)`, `(a\|b\|...)` | an enum; one to which a newer release may add |
//! | `TYPE\|TYPE` | the first that has the value's shape: `int\|str` |
//! | `TYPE<1..8>`, `<1..>`, `<..8>` | bounds of a number, or of the length of a string, list or map |

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::OnceLock;

use super::constraint::Constraint;
use super::format;
use super::types::{ALL_VERSIONS, Field, Limited, Name, Pattern, Record, Type};
use crate::syntax::{Place, Value};

pub(crate) struct Table {
    texts: &'static [&'static str],
    index: OnceLock<HashMap<&'static str, Definition>>,
}

pub(crate) struct Definition {
    table: &'static Table,
    /// As the first text has it, and as a later one refines it.
    texts: [&'static str; 2],
    parsed: OnceLock<Type>,
}

impl Table {
    pub(crate) const fn new(texts: &'static [&'static str]) -> Self {
        Self { texts, index: OnceLock::new() }
    }

    pub(crate) fn get(&'static self, name: &str) -> Option<&'static Type> {
        self.index().get(name).map(Definition::body)
    }

    /// A reference to a definition, for a type that is made at run time.
    pub(crate) fn reference(&'static self, name: &str) -> Option<Type> {
        self.index().get(name).map(Type::Named)
    }

    fn index(&'static self) -> &'static HashMap<&'static str, Definition> {
        self.index.get_or_init(|| {
            let mut index = HashMap::with_capacity(self.texts.iter().map(|text| text.len() / 100).sum());
            for (name, text) in self.texts.iter().flat_map(|text| definitions(text)) {
                let new = Definition { table: self, texts: [text, ""], parsed: OnceLock::new() };
                index.entry(name).and_modify(|known: &mut Definition| known.texts[1] = text).or_insert(new);
            }
            index
        })
    }

    /// The names of the definitions that do not parse. Each table has a test that there are none.
    #[cfg(test)]
    pub(crate) fn malformed(&'static self) -> Vec<&'static str> {
        // One that others include may refine their fields, and is parsed with them.
        let words = self.texts.iter().flat_map(|text| text.split_ascii_whitespace());
        let included: Vec<_> = words.filter_map(|word| word.strip_prefix('+')).collect();
        let failed = self.index().iter().filter(|(_, definition)| definition.parse().is_none());
        failed.map(|(name, _)| *name).filter(|name| !included.contains(name)).collect()
    }

    /// Takes one type from the front of `text`.
    fn parse(&'static self, text: &mut &'static str) -> Option<Type> {
        let mut choices = vec![self.parse_choice(text)?];
        while skip(text, '|').is_some() {
            choices.push(self.parse_choice(text)?);
        }
        if choices.len() == 1 { choices.pop() } else { Some(Type::Either(choices)) }
    }

    fn parse_whole(&'static self, mut text: &'static str) -> Option<Type> {
        self.parse(&mut text).filter(|_| text.is_empty())
    }

    fn parse_choice(&'static self, text: &mut &'static str) -> Option<Type> {
        let parsed = if skip(text, '[').is_some() {
            Type::List(Box::new(self.parse(text).filter(|_| skip(text, ']').is_some())?))
        } else if skip(text, '{').is_some() {
            let first = self.parse(text)?;
            let (keys, rest) = if skip(text, ':').is_some() { (Some(first), self.parse(text)?) } else { (None, first) };
            skip(text, '}').map(|()| Type::map_of(keys, rest))?
        } else if let Some(values) = enclosed(text, '(', ')') {
            let closed = values.strip_suffix("|...");
            Type::Enum {
                values: closed.unwrap_or(values).split('|').map(Name::from).collect(),
                may_grow: closed.is_some(),
            }
        } else {
            let name;
            (name, *text) = text.split_at(text.find([']', '}', '|', '<', ':']).unwrap_or(text.len()));
            self.parse_name(name)?
        };
        match enclosed(text, '<', '>') {
            Some(bounds) => Some(parsed.within(span(bounds, "..", f64::MIN..=f64::MAX)?)),
            None => Some(parsed),
        }
    }

    fn parse_name(&'static self, name: &str) -> Option<Type> {
        Some(match name {
            "any" => Type::Any,
            "bool" => Type::Bool,
            "int" => Type::Int,
            "int32" => Type::Int.within(i32::MIN.into()..=i32::MAX.into()),
            "null" => Type::Null,
            "num" => Type::Number,
            "str" => Type::Text,
            _ => format::named(name).map(Type::Formatted).or_else(|| self.reference(name))?,
        })
    }
}

impl Definition {
    pub(super) fn body(&self) -> &Type {
        self.parsed.get_or_init(|| self.parse().expect("a test parses every table"))
    }

    fn parse(&self) -> Option<Type> {
        let last = if self.texts[1].is_empty() { self.texts[0] } else { self.texts[1] };
        if let Some(aliased) = last.strip_prefix("= ") {
            return self.table.parse_whole(aliased);
        }
        if let Some(pattern) = last.strip_prefix("=~ ") {
            let pattern = Some(Pattern::new(pattern));
            return Some(Type::Limited(Box::new(Limited { pattern, ..Limited::new(Type::Text) })));
        }
        let (mut fields, mut others) = (Vec::new(), Record::default());
        self.add_words(&mut fields, &mut others)?;
        let mut record = Record::new(fields, others.rest);
        (record.is_lenient, record.constraints) = (others.is_lenient, others.constraints);
        Some(Type::Record(Box::new(record)))
    }

    fn add_words(&self, fields: &mut Vec<Field>, others: &mut Record) -> Option<()> {
        for word in self.texts.into_iter().flat_map(str::split_ascii_whitespace) {
            if let Some(included) = word.strip_prefix('+') {
                self.table.index().get(included)?.add_words(fields, others)?;
            } else if let Some(other) = word.strip_prefix("*:") {
                others.rest = Some(self.table.parse_whole(other)?);
            } else if word == "~" {
                others.is_lenient = true;
            } else if Constraint::is_one(word) {
                others.constraints.push(Constraint::parse(word, |text| self.table.parse_whole(text))?);
            } else {
                self.add_field(word, fields)?;
            }
        }
        Some(())
    }

    fn add_field(&self, word: &'static str, fields: &mut Vec<Field>) -> Option<()> {
        let split =
            |text: &'static str, mark| text.split_once(mark).map_or((text, None), |(own, end)| (own, Some(end)));
        let (word, versions) = split(word, '@');
        let (word, default) = split(word, '=');
        let (key, expected) = split(word, ':');
        let name = key.trim_end_matches(['!', '?']);
        let field = match fields.iter().position(|field| field.name == name) {
            Some(known) => &mut fields[known],
            None => fields.push_mut(Field::new(name.into(), expected.map(|_| Type::Any)?)),
        };
        field.is_required |= key.contains('!');
        field.keeps_zero |= key.contains('?');
        if let Some(expected) = expected {
            field.expected = self.table.parse_whole(expected)?;
        }
        if let Some(versions) = versions {
            field.versions = span(versions, "-", ALL_VERSIONS)?;
        }
        field.default = default.map(default_value).or(field.default.take());
        Some(())
    }
}

/// The names and bodies of a text's definitions.
fn definitions(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).filter(|&end| !text[end + 1..].starts_with(' '));
    let mut start = 0;
    let blocks = ends.chain([text.len()]).map(move |end| &text[std::mem::replace(&mut start, end)..end]);
    let named = blocks.map(str::trim_ascii).filter(|block| !block.is_empty() && !block.starts_with('#'));
    named.map(|block| block.split_once([' ', '\r', '\n']).unwrap_or((block, "")))
}

fn default_value(text: &str) -> Value {
    let nowhere = Place::default();
    match text {
        "?" => Value::unknown(nowhere),
        "{}" => Value::map(Vec::new(), false, nowhere),
        _ if let Ok(value) = text.parse() => Value::bool(value, nowhere),
        _ if let Ok(value) = text.parse() => Value::int(value, nowhere),
        _ => Value::text(text, nowhere),
    }
}

fn skip(text: &mut &str, mark: char) -> Option<()> {
    text.strip_prefix(mark).map(|rest| *text = rest)
}

fn enclosed<'t>(text: &mut &'t str, open: char, close: char) -> Option<&'t str> {
    let inside;
    (inside, *text) = text.strip_prefix(open)?.split_once(close)?;
    Some(inside)
}

/// An end that is left out is that of `widest`.
pub(super) fn span<T: FromStr + Copy>(
    text: &str,
    separator: &str,
    widest: RangeInclusive<T>,
) -> Option<RangeInclusive<T>> {
    let (low, high) = text.split_once(separator)?;
    let end = |written: &str, open: &T| if written.is_empty() { Some(*open) } else { written.parse().ok() };
    Some(end(low, widest.start())?..=end(high, widest.end())?)
}
