//! Sprig's functions on the case of letters. It takes some from <https://github.com/huandu/xstrings>.

use super::Function;
use super::Param::String as Str;
use crate::syntax::HOLE;
use crate::template::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("upper", &[Str], |_, a| Ok(recase(&a[0], a[0].str().to_uppercase()))).with_unknowns(),
    Function::new("lower", &[Str], |_, a| Ok(recase(&a[0], a[0].str().to_lowercase()))).with_unknowns(),
    Function::new("title", &[Str], |_, a| Ok(title(a[0].str()).into())),
    Function::new("untitle", &[Str], |_, a| Ok(untitle(a[0].str()).into())),
    Function::new("swapcase", &[Str], |_, a| Ok(swap_case(a[0].str()).into())),
    Function::new("initials", &[Str], |_, a| Ok(initials(a[0].str()).into())),
    Function::new("snakecase", &[Str], |_, a| Ok(connect_words(a[0].str(), '_').into())),
    Function::new("kebabcase", &[Str], |_, a| Ok(connect_words(a[0].str(), '-').into())),
    Function::new("camelcase", &[Str], |_, a| Ok(pascal_case(a[0].str()).into())),
];

fn recase(string: &Value, changed: String) -> Value {
    if changed == string.str() {
        string.clone()
    } else if string.is_partial() && !changed.contains(HOLE) {
        Value::unknown()
    } else {
        changed.into()
    }
}

/// Each character after the one before it. A blank stands before the first.
fn with_previous(text: &str) -> impl Iterator<Item = (char, char)> {
    std::iter::once(' ').chain(text.chars()).zip(text.chars())
}

fn upper(character: char) -> char {
    character.to_uppercase().next().unwrap_or(character)
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn title(text: &str) -> String {
    let separates =
        |before: char| before.is_whitespace() || (before.is_ascii() && !before.is_alphanumeric() && before != '_');
    with_previous(text).map(|(before, own)| if separates(before) { upper(own) } else { own }).collect()
}

fn untitle(text: &str) -> String {
    with_previous(text).map(|(before, own)| if before.is_whitespace() { lower(own) } else { own }).collect()
}

fn swap_case(text: &str) -> String {
    text.chars().map(|character| if character.is_uppercase() { lower(character) } else { upper(character) }).collect()
}

fn initials(text: &str) -> String {
    text.split_whitespace().filter_map(|word| word.chars().next()).collect()
}

fn is_connector(character: char) -> bool {
    matches!(character, '-' | '_') || character.is_whitespace()
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Letters,
    Capitalised,
    Number,
    Connector,
    Punctuation,
}

/// `HTTPServer2go` is `HTTP`, `Server`, `2` and `go`.
fn words(mut text: &str) -> Vec<(Word, &str)> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = |from: usize, takes: fn(char) -> bool| {
            from + text[from..].find(|character| !takes(character)).unwrap_or(text.len() - from)
        };
        let is_small = |character: char| character.is_alphabetic() && !character.is_uppercase();
        let after_first = first.len_utf8();
        let (kind, length) = match first {
            _ if is_connector(first) => (Word::Connector, run(0, is_connector)),
            _ if first.is_numeric() => (Word::Number, run(0, char::is_numeric)),
            _ if is_small(first) => (Word::Letters, run(0, is_small)),
            _ if !first.is_uppercase() => (Word::Punctuation, after_first),
            _ => match run(0, char::is_uppercase) {
                capitals if capitals == after_first => (Word::Capitalised, run(capitals, is_small)),
                capitals if text[capitals..].starts_with(is_small) => {
                    (Word::Capitalised, text.floor_char_boundary(capitals - 1))
                }
                capitals => (Word::Capitalised, capitals),
            },
        };
        words.push((kind, &text[..length]));
        text = &text[length..];
    }
    words
}

/// A number joins the small letters after it, and otherwise the word before it.
fn connect_words(text: &str, connector: char) -> String {
    let words = words(text);
    let mut connected = String::new();
    let mut is_in_number = false;
    for (index, &(kind, word)) in words.iter().enumerate() {
        let before = index.checked_sub(1).map_or(Word::Connector, |index| words[index].0);
        let leads_letters = words.get(index + 1).is_some_and(|(next, _)| *next == Word::Letters);
        let begins_word = match kind {
            _ if matches!(before, Word::Connector | Word::Punctuation) => false,
            Word::Capitalised => true,
            Word::Number => leads_letters && !is_in_number,
            _ => false,
        };
        is_in_number = kind == Word::Number || (is_in_number && kind == Word::Letters);
        connected.extend(begins_word.then_some(connector));
        connected.extend(word.chars().map(|own| if kind == Word::Connector { connector } else { lower(own) }));
    }
    connected
}

/// One connector before a word goes, and the word gets a capital. Capitals at its start become small.
fn pascal_case(text: &str) -> String {
    let rest = text.trim_start_matches(is_connector);
    let mut joined = text[..text.len() - rest.len()].to_owned();
    let mut is_in_capitals = false;
    for (index, (before, own)) in with_previous(rest).enumerate() {
        if is_connector(before) && !is_connector(own) {
            if index > 0 {
                joined.pop();
            }
            is_in_capitals = own.is_uppercase();
            joined.push(upper(own));
        } else {
            is_in_capitals &= own.is_uppercase();
            joined.push(if is_in_capitals { lower(own) } else { own });
        }
    }
    joined
}
