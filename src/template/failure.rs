//! Why a template does not parse, or stops.

use super::{Origin, Rank, Text, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// It does not parse, whatever the values are.
    Syntax,
    /// It goes wrong with these values.
    Execution,
    /// It goes wrong for want of a value.
    Missing,
    /// Its author refuses these values, with `required` or `fail`.
    Refusal,
    /// It is past one of ekslint's own limits, so nothing is proved.
    Limit,
}

#[derive(Clone)]
pub(crate) struct Details {
    pub(crate) kind: FailureKind,
    /// It quotes no value, since any may be a secret.
    pub(crate) message: String,
    /// The words of the template that fail.
    pub(crate) origin: Origin,
    /// The value that they fail on, if one is to blame.
    pub(crate) culprit: Origin,
    /// The outermost call that leads there, if they are in another template.
    pub(crate) caller: Origin,
}

/// Boxed, to keep the results of all evaluation small.
#[derive(Clone)]
pub(crate) struct Failure(Box<Details>);

impl std::ops::Deref for Failure {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Failure {
    pub(super) fn of_kind(kind: FailureKind, message: impl Into<String>) -> Self {
        let none = Origin::default;
        Self(Box::new(Details { kind, message: message.into(), origin: none(), culprit: none(), caller: none() }))
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::of_kind(FailureKind::Execution, message)
    }

    pub(super) fn limit(message: impl Into<String>) -> Self {
        Self::of_kind(FailureKind::Limit, message)
    }

    /// With the author's own words, from which all that values fill in is left out.
    pub(super) fn refusal(words: &Value) -> Self {
        let mut text = Text::default();
        text.push(words);
        let mut message = String::new();
        let mut end = 0;
        for (bytes, origin) in text.origins(0..text.as_str().len()) {
            if origin.rank() >= Rank::Default && !bytes.is_empty() {
                message.extend([&text.as_str()[end..bytes.start], "…"]);
                end = bytes.end;
            }
        }
        message.push_str(&text.as_str()[end..]);
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        Self::of_kind(FailureKind::Refusal, &message[..message.floor_char_boundary(300)])
    }

    #[must_use]
    pub(crate) fn blaming(mut self, value: &Value) -> Self {
        self.0.culprit = value.whole_origin();
        if self.kind == FailureKind::Execution && (value.is_nil() || value.is_unfilled()) {
            self.0.kind = FailureKind::Missing;
        }
        self
    }

    /// Places it, or notes a caller if it has a place already.
    pub(super) fn at(mut self, origin: Origin) -> Self {
        if self.origin.is_none() {
            self.0.origin = origin;
        } else {
            self.0.caller = origin;
        }
        self
    }

    /// As a failure of the call of `tpl` that met it. Words of the parser may quote the string, so they go.
    pub(super) fn within_string(mut self) -> Self {
        if self.kind == FailureKind::Syntax {
            let cause = self.message.split(['"', '`']).next().unwrap_or_default().trim_end_matches([' ', ':']);
            let cause = if cause == "function" { "it calls a function that is not defined" } else { cause };
            self.0.message = format!("the string that `tpl` is given does not parse: {cause}");
            self.0.kind = FailureKind::Execution;
        }
        self
    }
}
