//! YAML, as `sigs.k8s.io/yaml` writes and reads it. The layout is that of go-yaml's `emitterc.go` and `encode.go`.
//!
//! It is written here since no emitter can say which value each byte of its output comes from.

use std::cmp::Ordering;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use crate::syntax::{Dialect, FaultKind, File, HOLE, Node, Shape, Source, plain_shape};
use crate::template::{Data, Map, Origin, Reading, Text, Value, format};

/// A scalar is folded at the first blank past this column.
const WIDTH: usize = 80;
/// A longer key is written after a `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

/// What `toYaml` gives: lists are not indented under their keys, and there is no last line end.
pub(crate) fn to_yaml(value: &Value) -> Value {
    write(value, false)
}

/// What `toYamlPretty` gives, with go-yaml 3: lists are indented, and nothing is folded.
pub(super) fn to_pretty_yaml(value: &Value) -> Value {
    write(value, true)
}

fn write(value: &Value, is_pretty: bool) -> Value {
    let mut writer = Writer { text: Text::default(), is_pretty, line_start: 0 };
    writer.value(value, 0);
    let length = writer.text.as_str().strip_suffix('\n').map(str::len);
    let text = Value::from(writer.text);
    length.map_or_else(|| text.clone(), |length| text.slice(0..length))
}

struct Writer {
    text: Text,
    is_pretty: bool,
    /// Where the current line begins.
    line_start: usize,
}

fn is_block(value: &Value) -> bool {
    value.as_list().is_some_and(|items| !items.is_empty()) || value.as_map().is_some_and(|map| map.len() > 0)
}

impl Writer {
    fn new_line(&mut self, indent: usize) {
        // A block scalar may have ended the line.
        if !self.text.as_str().ends_with('\n') {
            self.text.push_str("\n");
        }
        self.line_start = self.text.as_str().len();
        self.text.pad(indent);
    }

    /// Writes from the current column on. Further lines of a collection begin at `indent`.
    fn value(&mut self, value: &Value, indent: usize) {
        match &value.data {
            Data::List(list) if is_block(value) => {
                for (index, item) in list.items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.text.begin(item.origin.computed());
                    self.text.push_str("- ");
                    self.value(item, indent + 2);
                }
            }
            Data::Map(map) if is_block(value) => self.entries(map, indent),
            Data::List(_) => self.text.push_computed("[]", value),
            Data::Map(_) => self.text.push_computed("{}", value),
            Data::Nil | Data::NoValue => self.text.push_computed("null", value),
            Data::Float(number) if number.fract() == 0.0 && number.abs() < u64::MAX as f64 && !self.is_pretty => {
                self.text.push_computed(&number.to_string(), value);
            }
            Data::Float(number) => self.text.push_computed(&format::shortest(*number), value),
            Data::Text(_) => self.string(value, Some(indent.max(2))),
            Data::Unknown | Data::Bool(_) | Data::Int(_) | Data::Int64(_) => self.text.push(value),
        }
    }

    fn entries(&mut self, map: &Map, indent: usize) {
        let mut entries = map.entries();
        sort_naturally(&mut entries);
        for (index, (key, entry)) in entries.into_iter().enumerate() {
            if index > 0 {
                self.new_line(indent);
            }
            let key = Value::from(&*key).with_origin(entry.key_origin);
            let value = &entry.value;
            if key.str().len() > LONGEST_SIMPLE_KEY || key.str().contains('\n') {
                self.text.push_str("? ");
                self.string(&key, Some(indent + 2));
                self.new_line(indent);
                self.text.push_str(": ");
                self.value(value, indent + 2);
                continue;
            }
            self.string(&key, None);
            self.text.push_str(":");
            let is_flush = value.as_list().is_some() && !self.is_pretty;
            let inner = if is_flush { indent } else { indent + 2 };
            if is_block(value) {
                self.new_line(inner);
            } else {
                self.text.push_str(" ");
            }
            self.value(value, inner);
        }
    }

    /// With no indent it is a key, which stays on one line.
    fn string(&mut self, string: &Value, indent: Option<usize>) {
        let text = string.str();
        let style = Style::of(text);
        if let (Style::Literal, Some(indent)) = (style, indent) {
            return self.literal(string, indent);
        }
        let column = self.text.as_str()[self.line_start..].chars().count();
        let fold = indent.filter(|_| !self.is_pretty && text.contains(' '));
        if style == Style::Plain && (fold.is_none() || column + text.len() <= WIDTH) {
            return self.text.push(string);
        }
        self.text.push_computed(&flow_scalar(text, style, column, fold), string);
    }

    fn literal(&mut self, string: &Value, indent: usize) {
        let text = string.str();
        self.text.push_computed(if text.starts_with([' ', '\n']) { "|2" } else { "|" }, string);
        self.text.push_str(match text.strip_suffix('\n') {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            self.text.pad(if line == "\n" { 0 } else { indent });
            self.text.push_part(string, start..start + line.len());
            start += line.len();
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    Single,
    Double,
    Literal,
}

/// go-yaml escapes all that is beyond the Basic Multilingual Plane.
fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{A0}'..='\u{D7FF}' | '\u{E000}'..='\u{FFFD}')
        && !matches!(character, '\u{FEFF}' | '\u{2028}' | '\u{2029}')
}

impl Style {
    fn of(text: &str) -> Self {
        if !text.chars().all(is_printable) {
            return Self::Double;
        }
        if text.contains('\n') {
            return if text.ends_with(' ') || text.contains(" \n") { Self::Double } else { Self::Literal };
        }
        if !matches!(plain_shape(text, Dialect::Kubectl), Shape::Text(_)) || is_time(text) {
            return Self::Double;
        }
        let begins_with_mark = text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
            || ["- ", "? ", "---", "..."].iter().any(|mark| text.starts_with(mark))
            || matches!(text, "-" | "?");
        let has_mark = text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #");
        if begins_with_mark || has_mark { Self::Single } else { Self::Plain }
    }
}

/// Whether YAML 1.1 would read it as a date, or as a number in base 60.
fn is_time(text: &str) -> bool {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == '+' || first == '-') {
        return false;
    }
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|digit| digit.is_ascii_digit());
    let whole = text.split_once('.').filter(|(_, fraction)| is_digits(fraction)).map_or(text, |(whole, _)| whole);
    let is_base_60 = whole.trim_start_matches(['+', '-']).split_once(':').is_some_and(|(first, rest)| {
        is_digits(first)
            && rest
                .split(':')
                .all(|part| is_digits(part) && part.len() <= 2 && part < "6" || part.len() == 1 && is_digits(part))
    });
    let is_date = match text.as_bytes().get(10) {
        None => text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok(),
        Some(b' ') => {
            text.parse::<jiff::civil::DateTime>().is_ok() && text.len() >= 19 && !text[10..].contains(['Z', '+', '-'])
        }
        Some(_) => text.parse::<jiff::Timestamp>().is_ok(),
    };
    is_base_60 || (is_date && text.as_bytes().get(4) == Some(&b'-'))
}

/// A scalar that begins at `column`, folded onto lines at the indent `fold`.
fn flow_scalar(text: &str, style: Style, mut column: usize, fold: Option<usize>) -> String {
    let quote = match style {
        Style::Plain => "",
        Style::Single => "'",
        Style::Double | Style::Literal => "\"",
    };
    let mut written = quote.to_owned();
    column += quote.len();
    let mut follows_blank = false;
    for (at, character) in text.char_indices() {
        let precedes_blank = text.as_bytes().get(at + 1) == Some(&b' ');
        let may_fold = character == ' ' && !follows_blank && column > WIDTH && at > 0 && at + 1 < text.len();
        follows_blank = character == ' ';
        if let Some(indent) = fold.filter(|_| may_fold && (quote == "\"" || !precedes_blank)) {
            let escape = if precedes_blank { "\\" } else { "" };
            let _ = write!(written, "\n{:indent$}{escape}", "");
            column = indent + escape.len();
            continue;
        }
        let before = written.len();
        match (quote, character) {
            ("'", '\'') => written.push_str("''"),
            ("\"", '"' | '\\' | '\n') => push_escape(&mut written, character),
            _ if !is_printable(character) => push_escape(&mut written, character),
            _ => written.push(character),
        }
        column += written[before..].chars().count();
    }
    written + quote
}

fn push_escape(written: &mut String, character: char) {
    let named = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
    let _ = match (named.clone().find(|(own, _)| *own == character), u32::from(character)) {
        (Some((_, letter)), _) => write!(written, "\\{letter}"),
        (None, code @ ..=0xFF) => write!(written, "\\x{code:02X}"),
        (None, code @ ..=0xFFFF) => write!(written, "\\u{code:04X}"),
        (None, code) => write!(written, "\\U{code:08X}"),
    };
}

/// go-yaml's order of keys (`sorter.go`): marks, then numbers by their size, then letters.
///
/// That order is not total, which the standard library's sort may panic on. So each key is compared as a list of parts.
fn sort_naturally<T>(entries: &mut [(Arc<str>, T)]) {
    fn next_part(text: &str) -> Option<((u8, u64, usize), &str)> {
        let first = text.chars().next()?;
        if !first.is_ascii_digit() {
            let class = if first.is_alphabetic() { 2 } else { 0 };
            return Some(((class, u32::from(first).into(), 0), &text[first.len_utf8()..]));
        }
        let (digits, rest) = text.split_at(text.find(|next: char| !next.is_ascii_digit()).unwrap_or(text.len()));
        Some(((1, digits.parse().unwrap_or(u64::MAX), digits.len()), rest))
    }
    fn compare(one: &str, other: &str) -> Ordering {
        let parts = |text| std::iter::successors(next_part(text), |(_, rest)| next_part(rest)).map(|(part, _)| part);
        parts(one).cmp(parts(other))
    }
    entries.sort_by(|(one, _), (other, _)| compare(one, other));
}

/// The first document of a string. `None` if it does not parse.
pub(crate) fn read(string: &Value) -> Option<Value> {
    let mut text = Text::default();
    text.push(string);
    let text = Arc::new(if text.as_str().contains(HOLE) { text.with_holes_as_yaml() } else { text });
    let whole = Origin::of_text(&text);
    let file = File::parse(Arc::new(Source::new(Path::new(""), text.as_str().to_owned(), Arc::default())));
    let first = file.documents(Dialect::Kubectl).next();
    let end = first.and_then(Node::range).map_or(usize::MAX, |range| range.end);
    if file.faults.iter().any(|fault| fault.kind != FaultKind::Dropped && fault.range.start < end) {
        return None;
    }
    let reading = Reading { has_placeholders: text.is_partial(), ..Reading::default() };
    let origin_of =
        |node: Node<'_>| node.range().map(|range| text.origin_within(&whole, node, range)).unwrap_or_default();
    Some(first.map(|node| reading.value_with(node, &origin_of)).unwrap_or_default())
}
