//! JSON, as Go's `encoding/json` writes and reads it.

use std::fmt::Write;

use super::Function;
use super::Param::{String as Str, Whole};
use crate::template::{Data, Failure, Map, Text, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("toJson", &[Whole], |_, a| Ok(write(&a[0], Style::Compact))).with_unknowns(),
    Function::new("toRawJson", &[Whole], |_, a| Ok(write(&a[0], Style::Raw))).with_unknowns(),
    Function::new("toPrettyJson", &[Whole], |_, a| Ok(write(&a[0], Style::Pretty))).with_unknowns(),
    Function::new("fromJson", &[Str], |_, a| Ok(read(&a[0]).unwrap_or_default())),
    Function::new("mustFromJson", &[Str], |_, a| {
        read(&a[0]).ok_or_else(|| Failure::new("mustFromJson: the string is not JSON").blaming(&a[0]))
    }),
];

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Compact,
    /// Leaves `<`, `>` and `&` as they are.
    Raw,
    Pretty,
}

fn write(value: &Value, style: Style) -> Value {
    let mut writer = Writer { text: Text::default(), style, depth: 0 };
    writer.value(value);
    writer.text.into()
}

struct Writer {
    text: Text,
    style: Style,
    depth: usize,
}

impl Writer {
    fn value(&mut self, value: &Value) {
        match &value.data {
            Data::Nil | Data::NoValue => self.text.push_computed("null", value),
            Data::Float(number) => self.text.push_computed(&number_of(*number), value),
            Data::Bool(_) | Data::Int(_) | Data::Int64(_) => self.text.push(value),
            Data::Unknown | Data::Text(_) => self.string(&value.printed()),
            Data::List(list) => self.collection(value, ["[", "]"], list.items.iter(), Self::value),
            Data::Map(map) => self.collection(value, ["{", "}"], map.entries().into_iter(), |writer, (key, entry)| {
                writer.string(&Value::from(&*key).with_origin(entry.key_origin));
                writer.text.push_str(if writer.style == Style::Pretty { ": " } else { ":" });
                writer.value(&entry.value);
            }),
        }
    }

    fn collection<T>(
        &mut self,
        whole: &Value,
        [open, close]: [&str; 2],
        members: impl ExactSizeIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        let is_empty = members.len() == 0;
        self.text.push_computed(open, whole);
        self.depth += 1;
        for (index, member) in members.enumerate() {
            self.text.push_str(if index > 0 { "," } else { "" });
            self.new_line();
            write(self, member);
        }
        self.depth -= 1;
        if !is_empty {
            self.new_line();
        }
        self.text.push_str(close);
    }

    fn new_line(&mut self) {
        if self.style == Style::Pretty {
            self.text.push_str("\n");
            self.text.pad(2 * self.depth);
        }
    }

    fn string(&mut self, string: &Value) {
        let mut quoted = serde_json::Value::from(string.str()).to_string();
        let is_escaped = |character| {
            matches!(character, '\u{2028}' | '\u{2029}')
                || (self.style != Style::Raw && matches!(character, '<' | '>' | '&'))
        };
        if quoted.contains(is_escaped) {
            for character in std::mem::take(&mut quoted).chars() {
                if is_escaped(character) {
                    let _ = write!(quoted, "\\u{:04x}", u32::from(character));
                } else {
                    quoted.push(character);
                }
            }
        }
        self.text.push_computed(&quoted, string);
    }
}

/// In full, from a millionth up to 21 digits.
pub(super) fn number_of(number: f64) -> String {
    if number == 0.0 || (1e-6..1e21).contains(&number.abs()) {
        return number.to_string();
    }
    let scientific = format!("{number:e}");
    if scientific.contains("e-") { scientific } else { scientific.replace('e', "e+") }
}

/// `None` if it is not JSON.
pub(super) fn read(string: &Value) -> Option<Value> {
    let json = serde_json::from_str(string.str()).ok()?;
    // As YAML, each value keeps its own origin. JSON that YAML does not take has that of the whole string.
    super::yaml::read(string).or_else(|| Some(from_json(json, string)))
}

fn from_json(json: serde_json::Value, string: &Value) -> Value {
    let value: Value = match json {
        serde_json::Value::Null => Value::default(),
        serde_json::Value::Bool(value) => value.into(),
        serde_json::Value::Number(number) => Data::Float(number.as_f64().unwrap_or_default()).into(),
        serde_json::Value::String(text) => text.into(),
        serde_json::Value::Array(items) => Value::list(items.into_iter().map(|item| from_json(item, string)).collect()),
        serde_json::Value::Object(entries) => entries
            .into_iter()
            .fold(Map::default(), |map, (key, value)| map.with(&key, from_json(value, string)))
            .into(),
    };
    value.with_origin(string.origin.computed())
}
