//! Something that an upgrade bears on.

use crate::report::readiness::Verdict;
use crate::syntax::Place;

pub(super) const CONTROL_PLANE: &str = "control plane";

/// Its own verdict and message hold if no rule speaks of it. So they are `Ready` only where a rule is known to have looked.
pub(super) struct Subject {
    pub(super) name: String,
    pub(super) place: Place,
    pub(super) verdict: Verdict,
    pub(super) message: String,
    pub(super) help: Option<String>,
    /// A finding at one of these places is about it.
    pub(super) lines: Vec<Place>,
    /// Likewise, it must be about this object, since one line of a template or a base gives several.
    pub(super) object: Option<String>,
    /// What is added to a rule's help: the least version that works, where the rule does not name it.
    pub(super) least: Option<String>,
}

impl Subject {
    pub(super) fn new(name: impl Into<String>, place: Place, verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            lines: vec![place.clone()],
            place,
            verdict,
            message: message.into(),
            help: None,
            object: None,
            least: None,
        }
    }

    pub(super) fn ready(name: impl Into<String>, place: Place, message: impl Into<String>) -> Self {
        Self::new(name, place, Verdict::Ready, message)
    }

    pub(super) fn unknown(name: impl Into<String>, place: Place, message: impl Into<String>) -> Self {
        Self::new(name, place, Verdict::Unknown, message)
    }

    #[must_use]
    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    #[must_use]
    pub(super) fn with_lines(mut self, lines: impl IntoIterator<Item = Place>) -> Self {
        self.lines.extend(lines);
        self
    }
}
