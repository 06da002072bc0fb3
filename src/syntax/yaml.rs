//! One YAML document, through libyaml-safer. Only `emit` knows that crate too.
//!
//! kubectl's go-yaml descends from the same scanner, so the two take and refuse nearly the same text.

use std::io::{BufReader, Read};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use libyaml_safer::{Encoding, Error, EventData, Parser, ScalarStyle};

use super::fault::Fault;
use super::holes;
use super::tree::{Builder, Kind};

const UNKNOWN_ESCAPE: &str = "found unknown escape character";

/// Reads the first document of `text`, which stands at `base` in its file. Returns the offset in `text` where it ends.
pub(super) fn read(builder: &mut Builder<'_>, text: &str, base: usize) -> Result<usize, Fault> {
    let mut attempt = |text: &str, quote_escapes: bool| {
        builder.attempt(|builder| {
            // The scanner panics on a tag that a comma follows, as in `[!Ref, c]`.
            catch_unwind(AssertUnwindSafe(|| events(builder, text, base, quote_escapes))).unwrap_or_else(|_| {
                let tag = text.find('!').unwrap_or(0);
                Err(Fault::malformed(base + tag..base + tag, "a tag in this document has no value after it"))
            })
        })
    };
    match attempt(text, false) {
        // go-yaml also takes `\'`. The equally long `\_`, a no-break space, stands in for it.
        Err(fault) if fault.message == UNKNOWN_ESCAPE && text.contains("\\'") => {
            attempt(&swap_quote_escapes(text), true)
        }
        outcome => outcome,
    }
}

fn swap_quote_escapes(text: &str) -> String {
    let mut escaped = false;
    let swap = |character| {
        let swapped = if escaped && character == '\'' { '_' } else { character };
        escaped = !escaped && character == '\\';
        swapped
    };
    text.chars().map(swap).collect()
}

fn events(builder: &mut Builder<'_>, text: &str, base: usize, quote_escapes: bool) -> Result<usize, Fault> {
    // kubectl ends the last line, and the scanner panics on a block scalar that nothing ends.
    let line_end: &[u8] = if text.ends_with('\n') { b"" } else { b"\n" };
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    // The parser widens all that it is handed at once to four bytes a character.
    parser.set_input(BufReader::with_capacity((text.len() + 4).min(4096), text.as_bytes().chain(line_end)));
    loop {
        let event = parser.parse().map_err(|error| explain(&error, text, base))?;
        let [start, end] = [event.start_mark, event.end_mark].map(|mark| (mark.index as usize).min(text.len()));
        let range = base + start..base + end;
        match event.data {
            EventData::Scalar { anchor, tag, mut value, style, .. } => {
                if quote_escapes {
                    let (from, to) = if style == ScalarStyle::DoubleQuoted { ("\u{a0}", "'") } else { ("\\_", "\\'") };
                    value = value.replace(from, to);
                }
                let kind = if style == ScalarStyle::Plain { Kind::Plain } else { Kind::Quoted };
                builder.scalar(kind, range, &value, tag, anchor)?;
            }
            EventData::Alias { anchor } => builder.alias(range, &anchor)?,
            EventData::SequenceStart { anchor, tag, .. } => builder.open(Kind::List, range, tag, anchor)?,
            // YAML would make `{NAME}` a map. As a fault, it gets the document read again with holes.
            EventData::MappingStart { .. } if text.get(start..).and_then(holes::braced_name).is_some() => {
                return Err(Fault::malformed(range, "a placeholder in braces"));
            }
            EventData::MappingStart { anchor, tag, .. } => builder.open(Kind::Map, range, tag, anchor)?,
            EventData::SequenceEnd | EventData::MappingEnd => builder.close((start < end).then_some(range.end))?,
            EventData::DocumentEnd { .. } | EventData::StreamEnd => return Ok(end),
            EventData::StreamStart { .. } | EventData::DocumentStart { .. } => {}
        }
    }
}

fn character_at(text: &str, at: usize, base: usize) -> Range<usize> {
    // An error at the very end belongs on the last line that has something on it.
    let at = text.floor_char_boundary(if at < text.len() { at } else { text.trim_end().len() });
    base + at..base + text.ceil_char_boundary(at + 1)
}

fn explain(error: &Error, text: &str, base: usize) -> Fault {
    let Some(mark) = error.problem_mark() else {
        // The reader's errors carry no mark. The text is valid UTF-8, so this is a character that YAML bars.
        let barred = |c: char| (c.is_control() && !"\t\n\r\u{85}".contains(c)) || c == '\u{FFFE}' || c == '\u{FFFF}';
        let at = character_at(text, text.find(barred).unwrap_or(0), base);
        return Fault::malformed(at, error.problem()).help("remove the invisible character at this place");
    };
    let at = character_at(text, mark.index as usize, base);
    let problem = error.problem();
    let help = match problem {
        _ if text[at.start - base..].starts_with('\t') || problem.contains("tab character") => {
            "YAML is indented with spaces: replace the tab, or remove it from a blank line"
        }
        _ if text.starts_with('%') => "remove the `%` directive: the file is split at `---` before it is parsed",
        UNKNOWN_ESCAPE => "double the backslash, or put the value in single quotes",
        _ if problem.starts_with("mapping values") => {
            "quote a value that holds `: `, or align this key with its siblings"
        }
        _ if problem.contains("cannot start any token") => "quote a value that starts with `@`, `%` or a backtick",
        _ if problem.contains("end of stream") => "close the quote",
        _ if problem.contains("',' or") => "close the bracket, or put a comma between its items",
        _ if problem.contains("':'") => "end the key with `: `, or indent the line if it continues a value",
        _ => "align this line with its siblings, and check the quotes and brackets above it",
    };
    let context = error.context_mark().zip(error.context());
    let context = context.map(|(mark, what)| (character_at(text, mark.index as usize, base).start, what));
    Fault { context, ..Fault::malformed(at, problem).help(help) }
}
