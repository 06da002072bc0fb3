//! Cutting a template into text and actions, and an action into tokens. It follows `parse/lex.go`.

use super::tree::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a function, `true`, `false` or `nil`.
    Word,
    Dot,
    Field,
    Variable,
    Number,
    Character,
    String,
    Assign,
    Declare,
    Pipe,
    Comma,
    Open,
    Close,
    /// The `}}`.
    End,
}

#[derive(Clone)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Span,
    pub(super) follows_blank: bool,
}

pub(super) enum Piece {
    Text(Span),
    /// Its tokens are in [`Lexer::tokens`], and the last is [`Kind::End`].
    Action,
}

/// Go's words for the fault, and where it is.
pub(super) type Fault = (String, Span);

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

pub(super) struct Lexer<'t> {
    text: &'t str,
    at: usize,
    pub(super) tokens: Vec<Token>,
    /// Where the `{{` of the last action is.
    pub(super) action_start: usize,
}

fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

fn has_left_trim(inside: &str) -> bool {
    inside.strip_prefix('-').is_some_and(|rest| rest.starts_with(BLANKS))
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, at: 0, tokens: Vec::new(), action_start: 0 }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// The next text or action. Comments are passed over.
    pub(super) fn next_piece(&mut self) -> Result<Option<Piece>, Fault> {
        while !self.rest().is_empty() {
            let Some(inside) = self.rest().strip_prefix("{{") else {
                let text = self.plain_text();
                if text.is_empty() {
                    continue;
                }
                return Ok(Some(Piece::Text(text)));
            };
            self.action_start = self.at;
            self.at += if has_left_trim(inside) { 4 } else { 2 };
            if !self.rest().starts_with("/*") {
                self.action()?;
                return Ok(Some(Piece::Action));
            }
            self.comment()?;
        }
        Ok(None)
    }

    fn plain_text(&mut self) -> Span {
        let start = self.at;
        let rest = self.rest();
        let opens = |at: &usize| rest.as_bytes().get(at + 1) == Some(&b'{');
        let length = memchr::memchr_iter(b'{', rest.as_bytes()).find(opens).unwrap_or(rest.len());
        self.at += length;
        let trims = self.rest().get(2..).is_some_and(has_left_trim);
        start..start + if trims { rest[..length].trim_end_matches(BLANKS).len() } else { length }
    }

    fn comment(&mut self) -> Result<(), Fault> {
        let opening = self.action_start..self.at + 2;
        let length = self.rest()[2..].find("*/").ok_or(("unclosed comment".to_owned(), opening))?;
        self.at += length + 4;
        match self.closing() {
            Some(_) => Ok(()),
            None => Err(("comment ends before closing delimiter".to_owned(), self.at - 2..self.at)),
        }
    }

    /// Takes a `}}` or a ` -}}`, if one comes next.
    fn closing(&mut self) -> Option<Span> {
        let start = self.at;
        if self.rest().starts_with("}}") {
            self.at += 2;
            return Some(start..self.at);
        }
        let after = self.rest().strip_prefix(BLANKS)?.strip_prefix("-}}")?;
        self.at = self.text.len() - after.trim_start_matches(BLANKS).len();
        Some(start + 1..start + 4)
    }

    fn action(&mut self) -> Result<(), Fault> {
        self.tokens.clear();
        let mut follows_blank = false;
        loop {
            if let Some(span) = self.closing() {
                self.tokens.push(Token { kind: Kind::End, span, follows_blank });
                return Ok(());
            }
            let Some(first) = self.rest().chars().next() else {
                return Err(("unclosed action".to_owned(), self.action_start..self.action_start + 2));
            };
            let start = self.at;
            self.at += first.len_utf8();
            if BLANKS.contains(&first) {
                follows_blank = true;
                continue;
            }
            let kind = self.token(first).map_err(|message| (message, start..self.at))?;
            self.tokens.push(Token { kind, span: start..self.at, follows_blank });
            follows_blank = false;
        }
    }

    /// Takes the rest of the token that begins with `first`.
    fn token(&mut self, first: char) -> Result<Kind, String> {
        match first {
            '=' => Ok(Kind::Assign),
            ':' if self.accept("=") => Ok(Kind::Declare),
            ':' => Err("expected :=".to_owned()),
            '|' => Ok(Kind::Pipe),
            ',' => Ok(Kind::Comma),
            '(' => Ok(Kind::Open),
            ')' => Ok(Kind::Close),
            '"' => self.quoted('"').map(|()| Kind::String).ok_or_else(|| "unterminated quoted string".to_owned()),
            '\'' => self.quoted('\'').map(|()| Kind::Character).ok_or_else(|| "unterminated character constant".into()),
            '`' => {
                self.at += 1 + self.rest().find('`').ok_or("unterminated raw quoted string")?;
                Ok(Kind::String)
            }
            '$' => self.name().map(|_| Kind::Variable),
            '.' if !self.rest().starts_with(|next: char| next.is_ascii_digit()) => {
                self.name().map(|length| if length == 0 { Kind::Dot } else { Kind::Field })
            }
            '.' | '+' | '-' | '0'..='9' => {
                self.at -= 1;
                self.number()
            }
            _ if is_word_character(first) => self.name().map(|_| Kind::Word),
            _ => Err(format!("unexpected {:?} in the action", first.to_string())),
        }
    }

    fn quoted(&mut self, quote: char) -> Option<()> {
        let mut is_escaped = false;
        for (at, character) in self.rest().char_indices().take_while(|(_, character)| *character != '\n') {
            if character == quote && !is_escaped {
                self.at += at + 1;
                return Some(());
            }
            is_escaped = character == '\\' && !is_escaped;
        }
        None
    }

    fn name(&mut self) -> Result<usize, String> {
        let length = self.rest().find(|character| !is_word_character(character)).unwrap_or(self.rest().len());
        self.at += length;
        match self.rest().chars().next() {
            Some(next) if !" \t\r\n.,|:()".contains(next) && !self.rest().starts_with("}}") => {
                self.at += next.len_utf8();
                Err(format!("bad character {:?}", next.to_string()))
            }
            _ => Ok(length),
        }
    }

    fn accept(&mut self, any_of: &str) -> bool {
        let is_next = self.rest().starts_with(|next| any_of.contains(next));
        self.at += usize::from(is_next);
        is_next
    }

    fn number(&mut self) -> Result<Kind, String> {
        const DECIMAL: &str = "0123456789_";
        let start = self.at;
        self.accept("+-");
        let has_zero = self.accept("0");
        let (digits, exponent) = match () {
            () if has_zero && self.accept("xX") => ("0123456789abcdefABCDEF_", "pP"),
            () if has_zero && self.accept("oO") => ("01234567_", ""),
            () if has_zero && self.accept("bB") => ("01_", ""),
            () => (DECIMAL, "eE"),
        };
        while self.accept(digits) {}
        if self.accept(".") {
            while self.accept(digits) {}
        }
        if self.accept(exponent) {
            self.accept("+-");
            while self.accept(DECIMAL) {}
        }
        self.accept("i");
        match self.rest().chars().next() {
            Some(next) if is_word_character(next) || next == '+' || next == '-' => {
                self.at += next.len_utf8();
                Err(format!("bad number syntax: {:?}", &self.text[start..self.at]))
            }
            _ => Ok(Kind::Number),
        }
    }
}
