//! Go's notation for numbers and strings, as `strconv` reads it.

use super::tree::Term;

/// An integer with an optional sign and prefix: `-0x1F`, `0755`, `1_000`.
pub(super) fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if unsigned.starts_with('_') || digits.ends_with('_') || digits.contains("__") || digits.contains(['+', '-']) {
        return None;
    }
    let size = i128::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    (if text.starts_with('-') { -size } else { size }).try_into().ok()
}

pub(super) fn number(text: &str) -> Option<Term> {
    if let Some(value) = integer(text) {
        return Some(Term::Int(value));
    }
    if let Some(value) = hexadecimal_float(&text.replace('_', "").to_ascii_lowercase()) {
        return Some(Term::Float(value));
    }
    // No function takes an imaginary number or one above the range of `int`, but both parse.
    let real = text.strip_suffix('i');
    let is_float =
        real.is_some() || text.contains(['.', 'e', 'E']) || (!text.starts_with('0') && text.parse::<u64>().is_ok());
    let value = real.unwrap_or(text).replace('_', "").parse().ok().filter(|value: &f64| value.is_finite());
    value.filter(|_| is_float).map(Term::Float)
}

/// `0x1.8p3`, in lower case. https://go.dev/ref/spec#Floating-point_literals
fn hexadecimal_float(text: &str) -> Option<f64> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let (mantissa, exponent) = text.strip_prefix(['-', '+']).unwrap_or(text).strip_prefix("0x")?.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(4 * i32::try_from(fraction.len()).ok()?)?;
    Some(sign * digits as f64 * 2f64.powi(exponent)).filter(|value| value.is_finite())
}

/// The content of a string or a character constant, given with its quotes.
pub(super) fn unquote(text: &str) -> Option<Vec<u8>> {
    let quote = text.chars().next()?;
    let mut rest = text.get(1..text.len() - 1)?;
    if quote == '`' {
        return Some(rest.replace('\r', "").into_bytes());
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        rest = unescape(escape, quote, &mut bytes)?;
    }
    bytes.extend(rest.as_bytes());
    Some(bytes)
}

/// Adds what the escape at the start of `text` stands for, and returns the text after it.
fn unescape<'t>(text: &'t str, quote: char, bytes: &mut Vec<u8>) -> Option<&'t str> {
    let first = text.chars().next()?;
    let (digits, radix) = match first {
        'x' => (1..3, 16),
        'u' => (1..5, 16),
        'U' => (1..9, 16),
        '0'..='7' => (0..3, 8),
        _ if first == quote || first == '\\' => {
            bytes.push(first as u8);
            return Some(&text[1..]);
        }
        _ => {
            bytes.push(*b"\x07\x08\x0c\n\r\t\x0b".get("abfnrtv".find(first)?)?);
            return Some(&text[1..]);
        }
    };
    let written = text.get(digits.clone()).filter(|written| !written.starts_with('+'))?;
    let code = u32::from_str_radix(written, radix).ok()?;
    if matches!(first, 'u' | 'U') {
        bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes());
    } else {
        bytes.push(code.try_into().ok()?);
    }
    Some(&text[digits.end..])
}

pub(super) fn character(text: &str) -> Option<i64> {
    let bytes = unquote(text)?;
    if let [byte] = bytes[..] {
        return Some(byte.into());
    }
    let character: char = std::str::from_utf8(&bytes).ok()?.parse().ok()?;
    Some(u32::from(character).into())
}
