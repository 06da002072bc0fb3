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
//! `NAME = TYPE` gives a type a name. Any other definition is a record, and each of its words is one of these:
//!
//! | word | meaning |
//! | --- | --- |
//! | `key:TYPE` | a field |
//! | `key!:TYPE` | one that is required |
//! | `key:TYPE@28-`, `@-31`, `@28-31` | one that exists since 1.28, until 1.31 inclusive, or both. A key may be listed once for each span, the oldest first |
//! | `*:TYPE` | any other key |
//! | `+NAME` | the words of another record |
//! | `~` | it has a decoder of its own, which drops unknown keys and ignores letter case |
//!
//! | type | meaning |
//! | --- | --- |
//! | `str`, `bool`, `int`, `int32`, `num`, `any` | the scalars, and anything at all |
//! | `quantity`, `bytes`, `time`, `duration`, `cidr`, `arn` | a string in a format of `format.rs`; a quantity may be a number |
//! | `NAME` | a definition of the same table, which may refer to itself |
//! | `[TYPE]`, `{TYPE}` | a list; a map with free keys |
//! | `(a\|b)`, `(a\|b\|...)` | an enum; one to which a newer release may add |
//! | `TYPE\|TYPE` | the first that has the value's shape: `int\|str` |
//! | `TYPE<1..8>`, `<1..>`, `<..8>` | bounds of a number, or of the length of a string, list or map |

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::OnceLock;

use super::format;
use super::types::{ALL_VERSIONS, Field, Name, Record, Type};

pub(crate) struct Table {
    text: &'static str,
    index: OnceLock<HashMap<&'static str, Definition>>,
}

pub(crate) struct Definition {
    table: &'static Table,
    text: &'static str,
    parsed: OnceLock<Type>,
}

impl Table {
    pub(crate) const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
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
            let text = self.text;
            let ends = memchr::memchr_iter(b'\n', text.as_bytes()).filter(|&end| !text[end + 1..].starts_with(' '));
            let mut start = 0;
            let blocks = ends.chain([text.len()]).map(|end| &text[std::mem::replace(&mut start, end)..end]);
            let named = blocks.map(str::trim_ascii).filter(|block| !block.is_empty() && !block.starts_with('#'));
            let split = named.map(|block| block.split_once([' ', '\r', '\n']).unwrap_or((block, "")));
            split.map(|(name, text)| (name, Definition { table: self, text, parsed: OnceLock::new() })).collect()
        })
    }

    /// The names of the definitions that do not parse. Each table has a test that there are none.
    #[cfg(test)]
    pub(crate) fn malformed(&'static self) -> Vec<&'static str> {
        self.index().iter().filter(|(_, definition)| definition.parse().is_none()).map(|(name, _)| *name).collect()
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
            Type::map_of(self.parse(text).filter(|_| skip(text, '}').is_some())?)
        } else if let Some(values) = enclosed(text, '(', ')') {
            let closed = values.strip_suffix("|...");
            Type::Enum {
                values: closed.unwrap_or(values).split('|').map(Name::from).collect(),
                may_grow: closed.is_some(),
            }
        } else {
            let name;
            (name, *text) = text.split_at(text.find([']', '}', '|', '<']).unwrap_or(text.len()));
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
        if let Some(aliased) = self.text.strip_prefix("= ") {
            return self.table.parse_whole(aliased);
        }
        let (mut fields, mut rest, mut is_lenient) = (Vec::new(), None, false);
        let mut pending = vec![self.text];
        while let Some(words) = pending.pop() {
            for word in words.split_ascii_whitespace() {
                if let Some(included) = word.strip_prefix('+') {
                    pending.push(self.table.index().get(included)?.text);
                } else if let Some(other) = word.strip_prefix("*:") {
                    rest = Some(self.table.parse_whole(other)?);
                } else if word == "~" {
                    is_lenient = true;
                } else {
                    fields.push(self.parse_field(word)?);
                }
            }
        }
        let mut record = Record::new(fields, rest);
        record.is_lenient = is_lenient;
        Some(Type::Record(Box::new(record)))
    }

    fn parse_field(&self, word: &'static str) -> Option<Field> {
        let (key, expected) = word.split_once(':')?;
        let (expected, versions) = expected.split_once('@').unwrap_or((expected, "-"));
        Some(Field {
            name: key.trim_end_matches('!').into(),
            expected: self.table.parse_whole(expected)?,
            is_required: key.ends_with('!'),
            versions: span(versions, "-", ALL_VERSIONS)?,
        })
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
fn span<T: FromStr + Copy>(text: &str, separator: &str, widest: RangeInclusive<T>) -> Option<RangeInclusive<T>> {
    let (low, high) = text.split_once(separator)?;
    let end = |written: &str, open: &T| if written.is_empty() { Some(*open) } else { written.parse().ok() };
    Some(end(low, widest.start())?..=end(high, widest.end())?)
}
