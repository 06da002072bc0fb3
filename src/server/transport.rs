//! Messages on standard input and output.
//!
//! `lsp_server`'s own reader ends at the first message that it cannot decode, and an editor sends one for a buffer with a
//! stray byte or half of an emoji.

use std::io::{self, BufRead, Read};
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, Message};

/// The connection, and the thread that ends when the connection is dropped and all is written.
pub(super) fn stdio() -> (Connection, JoinHandle<io::Result<()>>) {
    let (server, Connection { sender, receiver }) = Connection::memory();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = read_body(&mut input) {
            // What is no message has no id that could be answered.
            let Ok(message) = serde_json::from_str::<Message>(&mended(&body)) else { continue };
            if sender.send(message).is_err() {
                break;
            }
        }
    });
    (
        server,
        thread::spawn(move || receiver.into_iter().try_for_each(|message| message.write(&mut io::stdout().lock()))),
    )
}

/// `None` at the end of the input.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    for line in input.by_ref().split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim().to_ascii_lowercase();
        if let Some(given) = line.strip_prefix("content-length:") {
            length = given.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
    Ok(None)
}

/// The JSON with U+FFFD for each byte and each escape that is no character.
fn mended(body: &[u8]) -> String {
    const ESCAPE: usize = "\\u0000".len();
    let mut text = String::from_utf8_lossy(body).into_owned();
    let unit = |text: &str, at: usize| u16::from_str_radix(text.get(at..at + ESCAPE)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit(&text, at), unit(&text, at + ESCAPE)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += ESCAPE,
            (Some(0xD800..0xE000), _) => text.replace_range(at..at + ESCAPE, "\\ufffd"),
            _ => {}
        }
        // The backslash, and the character after it, which may be another.
        at += 2;
    }
    text
}
