//! Go's `fmt`: `%v`, and the verbs of `printf`.

use std::fmt::Write;

use super::{Data, Evaluator, Failure, Text, Value};
use crate::syntax::HOLE;

/// What an action prints for nil.
pub(super) const NO_VALUE: &str = "<no value>";

/// Appends a value as `%v` prints it.
pub(super) fn plain(output: &mut Text, value: &Value) {
    directive(output, &Directive { verb: 'v', ..Directive::default() }, value);
}

/// As `%v` prints a float: with the fewest digits, and with an exponent from a million on.
pub(super) fn shortest(value: f64) -> String {
    general(value, None)
}

fn general(value: f64, precision: Option<usize>) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "NaN".to_owned() } else { format!("{}Inf", if value > 0.0 { '+' } else { '-' }) };
    }
    let rounded = precision.and_then(|digits| format!("{value:.*e}", digits.max(1) - 1).parse().ok()).unwrap_or(value);
    let scientific = format!("{rounded:e}");
    let exponent: i64 = scientific.split_once('e').and_then(|(_, exponent)| exponent.parse().ok()).unwrap_or(0);
    let limit = precision.map_or(6, |digits| digits.max(1) as i64);
    if exponent < -4 || exponent >= limit { with_go_exponent(&scientific) } else { rounded.to_string() }
}

/// Go gives an exponent a sign and two digits.
fn with_go_exponent(scientific: &str) -> String {
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific.to_owned() };
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

/// As `%q` prints a string.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        let is_invisible = character.is_control()
            || (character.is_whitespace() && character != ' ')
            || matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{FEFF}');
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\x07'..='\r' => quoted.extend(['\\', char::from(b"abtnvfr"[character as usize - 7])]),
            _ if !is_invisible => quoted.push(character),
            _ if character.is_ascii() => drop(write!(quoted, "\\x{:02x}", u32::from(character))),
            _ => drop(write!(quoted, "\\u{:04x}", u32::from(character))),
        }
    }
    quoted.push('"');
    quoted
}

pub(super) fn hex(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(bytes)
}

#[derive(Default)]
struct Directive<'f> {
    flags: &'f str,
    width: usize,
    precision: Option<usize>,
    verb: char,
}

impl Directive<'_> {
    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// `None` if the verb is not for that type.
    fn scalar(&self, value: &Value) -> Option<String> {
        let text = match (&value.data, self.verb) {
            (_, 'T') => value.type_name().to_owned(),
            (Data::Nil | Data::NoValue, 'v') => "<nil>".to_owned(),
            (Data::Bool(value), 'v' | 't') => value.to_string(),
            (Data::Int(value) | Data::Int64(value), _) => self.signed(self.integer(*value)?),
            (Data::Float(value), _) => self.signed(self.float(*value)?),
            (Data::Text(text), 'q') => quoted(text.as_str()),
            (Data::Text(text), 'v') if self.has('#') => quoted(text.as_str()),
            (Data::Text(text), 's' | 'v') => text.as_str().chars().take(self.precision.unwrap_or(usize::MAX)).collect(),
            (Data::Text(text), 'x' | 'X') => hex(text.as_bytes()),
            _ => return None,
        };
        Some(if matches!(self.verb, 'X' | 'E' | 'G') { text.to_uppercase() } else { text })
    }

    fn integer(&self, value: i64) -> Option<String> {
        let size = value.unsigned_abs();
        let character = || u32::try_from(value).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        let (prefix, digits) = match self.verb {
            'd' | 'v' => ("", size.to_string()),
            'x' | 'X' => ("0x", format!("{size:x}")),
            'o' => ("0", format!("{size:o}")),
            'b' => ("0b", format!("{size:b}")),
            'c' => return Some(character().to_string()),
            'q' => return Some(format!("{:?}", character())),
            'U' => return Some(format!("U+{size:04X}")),
            _ => return None,
        };
        let sign = if value < 0 { "-" } else { "" };
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        Some([sign, if self.has('#') { prefix } else { "" }, &zeros, &digits].concat())
    }

    fn float(&self, value: f64) -> Option<String> {
        let places = self.precision.unwrap_or(6).min(1000);
        match self.verb {
            'v' | 'g' | 'G' => Some(general(value, self.precision.map(|_| places))),
            'f' | 'F' => Some(format!("{value:.places$}")),
            'e' | 'E' => Some(with_go_exponent(&format!("{value:.places$e}"))),
            _ => None,
        }
    }

    fn signed(&self, number: String) -> String {
        if self.has('+') && self.verb != 'v' && !number.starts_with('-') { format!("+{number}") } else { number }
    }

    fn padded(&self, text: String) -> String {
        let missing = self.width.saturating_sub(text.chars().count());
        match () {
            () if missing == 0 => text,
            () if self.has('-') => text + &" ".repeat(missing),
            () if self.has('0') => {
                let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
                [sign, &"0".repeat(missing), digits].concat()
            }
            () => " ".repeat(missing) + &text,
        }
    }
}

fn directive(output: &mut Text, how: &Directive<'_>, value: &Value) {
    let is_bare = how.flags.is_empty() && how.width == 0 && how.precision.is_none();
    match &value.data {
        Data::Unknown => {
            let hole = HOLE.to_string();
            output.push_computed(&if how.verb == 'q' { quoted(&hole) } else { hole }, value);
        }
        Data::Text(text) if is_bare && matches!(how.verb, 's' | 'v') => output.push_part(value, 0..text.as_str().len()),
        Data::List(list) if how.verb != 'T' => {
            output.push_str("[");
            for (index, item) in list.items.iter().enumerate() {
                output.pad(usize::from(index > 0));
                nested(output, how, item);
            }
            output.push_str("]");
        }
        // The structs that charts print are versions, which Go prints by their method `String`.
        Data::Map(map)
            if how.verb != 'T'
                && map.go_type().kind != "map"
                && let Some(string) = map.get("String").or_else(|| map.get("Version")) =>
        {
            directive(output, how, &string);
        }
        Data::Map(map) if how.verb != 'T' => {
            output.push_str("map[");
            for (index, (key, entry)) in map.borrow().iter().enumerate() {
                output.pad(usize::from(index > 0));
                directive(output, how, &Value::from(&**key).with_origin(entry.key_origin.clone()));
                output.push_str(":");
                nested(output, how, &entry.value);
            }
            output.push_str("]");
        }
        _ => match how.scalar(value) {
            Some(text) => output.push_computed(&how.padded(text), value),
            None => {
                output.push_computed(&format!("%!{}(", how.verb), value);
                typed(output, value);
                output.push_str(")");
            }
        },
    }
}

fn nested(output: &mut Text, how: &Directive<'_>, value: &Value) {
    if value.is_nil() { output.push_str("<nil>") } else { directive(output, how, value) }
}

/// As Go shows an argument that it cannot use: `float64=5`.
fn typed(output: &mut Text, value: &Value) {
    if !value.is_nil() {
        output.push_str(value.type_name());
        output.push_str("=");
    }
    output.push(value);
}

/// Reads the directives of a format, and hands out its arguments.
struct Reader<'f> {
    rest: &'f str,
    arguments: &'f [Value],
    next: usize,
    /// With `%[1]s`, no argument is left over.
    has_indexes: bool,
}

impl<'f> Reader<'f> {
    fn take_while(&mut self, takes: fn(char) -> bool) -> &'f str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|character| !takes(character)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn argument(&mut self) -> Option<&'f Value> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        Some(argument)
    }

    fn index(&mut self) {
        let Some(inside) = self.rest.strip_prefix('[') else { return };
        self.rest = inside;
        self.next = self.take_while(|digit| digit.is_ascii_digit()).parse().unwrap_or(0_usize).wrapping_sub(1);
        self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
        self.has_indexes = true;
    }

    /// A width or a precision. Go takes none above a million.
    fn number(&mut self) -> usize {
        self.index();
        let number = match self.rest.strip_prefix('*') {
            Some(rest) => {
                self.rest = rest;
                self.argument().and_then(|value| usize::try_from(value.int()).ok())
            }
            None => self.take_while(|digit| digit.is_ascii_digit()).parse().ok(),
        };
        number.filter(|number| *number <= 1_000_000).unwrap_or(0)
    }

    /// Reads what follows a `%`.
    fn directive(&mut self) -> Option<Directive<'f>> {
        let flags = self.take_while(|flag| "#0+- ".contains(flag));
        let width = self.number();
        let precision = self.rest.strip_prefix('.').map(|rest| {
            self.rest = rest;
            self.number()
        });
        self.index();
        let verb = self.rest.chars().next()?;
        self.rest = &self.rest[verb.len_utf8()..];
        Some(Directive { flags, width, precision, verb })
    }
}

pub(super) fn printf(evaluator: &mut Evaluator<'_>, format: &Value, arguments: &[Value]) -> Result<Text, Failure> {
    let mut output = Text::default();
    let mut reader = Reader { rest: format.str(), arguments, next: 0, has_indexes: false };
    while !reader.rest.is_empty() {
        let start = format.str().len() - reader.rest.len();
        let plain = reader.take_while(|character| character != '%');
        if !plain.is_empty() {
            output.push_part(format, start..start + plain.len());
        }
        let Some(rest) = reader.rest.strip_prefix('%') else { break };
        reader.rest = rest;
        match reader.directive() {
            None => output.push_str("%!(NOVERB)"),
            Some(Directive { verb: '%', .. }) => output.push_str("%"),
            Some(how) => match reader.argument() {
                Some(argument) if argument.is_nil() && evaluator.options.awaits_values => {
                    directive(&mut output, &how, &Value::unknown());
                }
                Some(argument) => {
                    // The width goes for each item of a list, and `%[1]v` can print one argument many times.
                    for _ in 0..=(how.width + how.precision.unwrap_or(0)) / 16 {
                        evaluator.spend_on_walk(argument)?;
                    }
                    directive(&mut output, &how, argument);
                }
                None => output.push_str(&format!("%!{}(MISSING)", how.verb)),
            },
        }
    }
    let left_over = arguments.get(reader.next..).filter(|_| !reader.has_indexes).unwrap_or_default();
    // An unknown part of the format may hold the directives for them.
    if !left_over.is_empty() && !format.is_partial() {
        for (index, argument) in left_over.iter().enumerate() {
            evaluator.spend_on_walk(argument)?;
            output.push_str(if index == 0 { "%!(EXTRA " } else { ", " });
            typed(&mut output, argument);
        }
        output.push_str(")");
    }
    Ok(output)
}
