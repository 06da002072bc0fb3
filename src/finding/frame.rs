//! What holds for all that a check finds, said before the check runs. Outside this folder no draft is changed or taken
//! back once it is made, so no verdict can rest on the words of a message.

use std::collections::HashSet;

use super::{Draft, Findings, Severity};
use crate::syntax::Place;

pub(crate) enum Frame<'a> {
    /// The object that the findings are about, unless they name one.
    About(&'a dyn Fn() -> Option<String>),
    /// The settings that make the rest a fault: in words, and their places.
    Given(&'a dyn Fn() -> (String, Vec<Place>)),
    /// The condition under which the errors hold, if there is one. They are then warnings that end with it.
    Unless(&'a dyn Fn() -> Option<&'static str>),
    /// The definition that they are judged against. If a remote chart brings it, they name that chart's version.
    Against(&'a dyn Fn() -> Option<Place>),
    /// Where an error settles the matter, a warning at the same place adds nothing.
    GravestOnly,
}

/// How many drafts there were at some moment.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl Findings {
    /// Runs `check` within a frame. The frame is asked only if something is found.
    pub(crate) fn framed(&mut self, frame: Frame<'_>, check: impl FnOnce(&mut Self)) {
        let start = self.drafts.len();
        check(self);
        let made = &mut self.drafts[start..];
        let is_error = |draft: &Draft| draft.severity == Severity::Error;
        match frame {
            _ if made.is_empty() => {}
            Frame::About(label) => {
                let label = label();
                made.iter_mut()
                    .filter(|draft| draft.object.is_none())
                    .for_each(|draft| draft.object.clone_from(&label));
            }
            Frame::Given(settings) => {
                let (words, places) = settings();
                for draft in made {
                    draft.message = format!("with {words}, {}", draft.message);
                    draft.related.extend(places.iter().map(|place| (place.clone(), "because of this".to_owned())));
                }
            }
            Frame::Unless(condition) => {
                let Some(condition) = made.iter().any(is_error).then(condition).flatten() else { return };
                for draft in made.iter_mut().filter(|draft| is_error(draft)) {
                    draft.severity = Severity::Warning;
                    draft.message.push_str(condition);
                }
            }
            Frame::Against(definition) => {
                let definition = definition();
                for draft in made {
                    draft.against.clone_from(&definition);
                }
            }
            Frame::GravestOnly => {
                let spot = |draft: &Draft| draft.place.span().map(|span| (span.path().to_owned(), span.range()));
                let settled: HashSet<_> = made.iter().filter(|draft| is_error(draft)).filter_map(spot).collect();
                let is_settled =
                    |draft: &mut Draft| !is_error(draft) && spot(draft).is_some_and(|own| settled.contains(&own));
                self.drafts.extract_if(start.., is_settled).for_each(drop);
            }
        }
    }

    /// Runs `check` with one rule off. Returns whether that rule would have found something.
    pub(crate) fn without(&mut self, rule: &str, check: impl FnOnce(&mut Self)) -> bool {
        let start = self.drafts.len();
        check(self);
        self.drafts.extract_if(start.., |draft| draft.rule == rule).count() > 0
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.drafts.len())
    }

    /// The rule and the severity of all that has been found since, for a check that goes on only if the rest is sound.
    pub(crate) fn since(&self, mark: Mark) -> impl ExactSizeIterator<Item = (&str, Severity)> {
        self.drafts[mark.0..].iter().map(|draft| (&*draft.rule, draft.severity))
    }
}
