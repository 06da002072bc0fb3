//! What each program does about a field that is not as its type says.

use crate::finding::Severity;
use crate::model::Tolerance;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Response {
    Refuses,
    /// The tree does not show which program reads the file. The text ends the message: "the API server refuses it, if …".
    MayRefuse(&'static str),
    /// It goes on without that part, and says nothing.
    Drops,
    /// Whoever sends the object lets the fault through, or may. The text ends the message.
    Tolerates(&'static str),
    /// The field is written as an argument of Terraform's kubernetes provider, in snake case.
    RefusesArgument,
    Accepts,
}

impl From<Tolerance> for Response {
    fn from(tolerance: Tolerance) -> Self {
        match tolerance {
            Tolerance::Refuses => Self::Refuses,
            Tolerance::Tolerates(outcome) => Self::Tolerates(outcome),
        }
    }
}

/// What becomes of a key that differs from a field only in letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    /// It is that field.
    Ignored,
    /// It is not that field.
    Matters(Response),
}

/// What becomes of `""`, `0`, `false`, `[]` and a null item, which Go cannot tell from no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zero {
    /// They are values like any other.
    Judged,
    /// A null item passes, and so does `""` for an enum or a format.
    Passed,
    /// They stand for no value: a field takes its default, or is missing.
    Unset,
}

/// A program that reads objects. Every one refuses a value of the wrong shape, outside its enum or past its bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader {
    /// As a message names it: "eksctl", "the API server".
    pub(crate) name: &'static str,
    pub(crate) unknown_field: Response,
    pub(crate) letter_case: Case,
    /// `Drops` is for a reader that keeps the last.
    pub(crate) repeated_key: Response,
    /// A key that overrides one merged by `<<` counts as repeated.
    pub(crate) merged_keys_repeat: bool,
    /// Two items with one key in a list that is only `keyed`, and not `unique`.
    pub(crate) repeated_entry: Response,
    /// A number or a boolean where text belongs.
    pub(crate) scalar_for_text: Response,
    /// Text, numbers and booleans are turned into each other first.
    pub(crate) converts_scalars: bool,
    pub(crate) missing_field: Response,
    pub(crate) zero_values: Zero,
}

impl Reader {
    /// kubectl's strict field validation of a built-in kind. A custom resource differs in `zero_values`.
    pub(crate) const API_SERVER: Self = Self {
        name: "the API server",
        unknown_field: Response::Refuses,
        letter_case: Case::Matters(Response::Refuses),
        repeated_key: Response::Drops,
        merged_keys_repeat: false,
        repeated_entry: Response::Accepts,
        scalar_for_text: Response::Refuses,
        converts_scalars: false,
        missing_field: Response::Refuses,
        zero_values: Zero::Unset,
    };

    /// The severity of a fault, and the words that end its message. `None` if it is no fault for this reader.
    pub(super) fn verdict(&self, response: Response) -> Option<(Severity, String)> {
        match response {
            Response::Refuses => Some((Severity::Error, format!("{} refuses it", self.name))),
            Response::RefusesArgument => {
                Some((Severity::Error, "Terraform stops with `Unsupported argument`".to_owned()))
            }
            Response::MayRefuse(outcome) | Response::Tolerates(outcome) => {
                Some((Severity::Warning, outcome.to_owned()))
            }
            Response::Drops => Some((Severity::Warning, format!("{} drops it in silence", self.name))),
            Response::Accepts => None,
        }
    }
}
