//! A stream of JSON values. serde_json judges the text; this module only finds where each value stands.

use serde::de::IgnoredAny;

use super::fault::Fault;
use super::tree::{Builder, Kind};

/// Reads all of `text`, which stands at `base` in its file.
pub(super) fn read(builder: &mut Builder<'_>, text: &str, base: usize) -> Result<(), Fault> {
    if let Some(error) = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().find_map(Result::err) {
        return Err(explain(&error, text, base));
    }
    builder.attempt(|builder| {
        let bytes = text.as_bytes();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let mut end = at + 1;
            match byte {
                b'{' => builder.open(Kind::Map, base + at..base + end, None, None)?,
                b'[' => builder.open(Kind::List, base + at..base + end, None, None)?,
                b'}' | b']' => builder.close(Some(base + end))?,
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
                b'"' => {
                    while bytes.get(end).is_some_and(|&byte| byte != b'"') {
                        end += if bytes[end] == b'\\' { 2 } else { 1 };
                    }
                    let written = &text[at + 1..end];
                    end += 1;
                    let decoded = written.contains('\\').then(|| serde_json::from_str::<String>(&text[at..end]).ok());
                    let decoded = decoded.flatten();
                    builder.scalar(
                        Kind::Quoted,
                        base + at..base + end,
                        decoded.as_deref().unwrap_or(written),
                        None,
                        None,
                    )?;
                }
                _ => {
                    end += bytes[end..].iter().take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b)).count();
                    builder.scalar(Kind::Plain, base + at..base + end, &text[at..end], None, None)?;
                }
            }
            at = end;
        }
        Ok(())
    })
}

fn explain(error: &serde_json::Error, text: &str, base: usize) -> Fault {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary((line_start + error.column().saturating_sub(1)).min(text.trim_end().len()));
    let message = error.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    Fault::malformed(base + at..base + text.ceil_char_boundary(at + 1), format!("invalid JSON: {problem}"))
        .help("check the commas, quotes and brackets at and just before this place; JSON has no comments")
}
