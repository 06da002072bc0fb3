//! Strings with `${ }` and `%{ }` in them, and files of such text.

use std::sync::Arc;

use super::text::TextBuilder;
use super::{Data, Failure, Keys, Outcome, Scope, Stop, Text, Val};
use crate::finding::Severity;
use crate::syntax::hcl::{self, Part};
use crate::syntax::{File, HOLE, Place, Truth};

impl Scope<'_> {
    pub(super) fn template(&mut self, parts: &[Part], place: &Place) -> Outcome {
        if let [Part::Value(only)] = parts {
            return self.evaluate(only);
        }
        let mut text = TextBuilder::default();
        self.fill(parts, &mut text, place)?;
        Ok(text.finish().at(place))
    }

    fn fill(&mut self, parts: &[Part], text: &mut TextBuilder, place: &Place) -> Outcome<()> {
        for part in parts {
            match part {
                Part::Literal(literal, written) => {
                    self.spend(1 + Text::parts_of(literal.len()), place)?;
                    text.push_written(literal, self.place(written));
                }
                Part::Value(expr) => {
                    let value = self.evaluate(expr)?;
                    self.spend(value.size().parts, place)?;
                    let value = if value.is_unknown() { Data::Unknown.at(&self.place(&expr.place)) } else { value };
                    text.push(&value).ok_or(Failure::Invalid)?;
                }
                Part::If(condition, then, otherwise) => match self.condition(condition)? {
                    Truth::Yes => self.fill(then, text, place)?,
                    Truth::No => self.fill(otherwise, text, place)?,
                    Truth::Unknown => leave_open(has_lines(then) || has_lines(otherwise), text, place),
                },
                Part::For(over, body) => drop(self.repeat(over, place, |scope, is_known| {
                    if is_known {
                        return scope.fill(body, text, place);
                    }
                    leave_open(has_lines(body), text, place);
                    Ok(())
                })?),
            }
        }
        Ok(())
    }

    /// `file`, and with `variables`, `templatefile`.
    pub(super) fn read(&mut self, path: &Val, variables: Option<&Val>, place: &Place) -> Outcome {
        let Some(file) = self.names.file(path)? else {
            return Ok(Data::Unknown.at(place));
        };
        self.spend(Text::parts_of(file.text().len()), place)?;
        if let Some(variables) = variables {
            return self.render(&file, variables, place);
        }
        let mut text = TextBuilder::default();
        text.push_written(file.text(), file.place(0..file.text().len()));
        Ok(text.finish().at(place))
    }

    /// `templatestring`, of what `file` has read. Any other text has no lines for a template's faults to be on.
    pub(super) fn render_text(&mut self, text: &Val, variables: &Val, place: &Place) -> Outcome {
        self.spend(text.size().parts, place)?;
        let span = if let Data::Text(text) = &text.data { text.places().next().and_then(Place::span) } else { None };
        match span.filter(|span| text.str().as_deref() == Some(span.file.text())) {
            Some(span) => self.render(&span.file, variables, place),
            None => Ok(Data::Unknown.at(place)),
        }
    }

    fn render(&mut self, file: &Arc<File>, variables: &Val, place: &Place) -> Outcome {
        let Ok(parts) = hcl::template(file) else { return Ok(Data::Unknown.at(place)) };
        if variables.keys() != Some(Keys::Closed) && variables.keys() != Some(Keys::Open) && !variables.is_unknown() {
            return Err(Failure::Invalid);
        }
        if let Some(stop) = unset_variable(&parts, variables, place).filter(|_| self.stands_for.is_none()) {
            return Err(self.names.stop(stop));
        }
        let bound = variables.entries().map(|(name, value)| (name.clone(), value.clone())).collect();
        let outer = std::mem::replace(&mut self.bound, bound);
        let stands_for = self.stands_for.take();
        let outcome = self.template(&parts, place);
        (self.bound, self.stands_for) = (outer, stands_for);
        outcome
    }
}

/// Terraform looks for every name of a template among its variables before it renders any of it.
fn unset_variable(parts: &[Part], variables: &Val, call: &Place) -> Option<Stop> {
    let Data::Map(map) = &variables.data else { return None };
    let mut first = None;
    hcl::references_in(parts, &mut |name, _, place| {
        if first.is_none() && map.keys == Keys::Closed && !map.entries.contains_key(name) {
            first = Some((name.to_owned(), place.clone()));
        }
    });
    let (name, used) = first?;
    Some(Stop {
        rule: "undefined-reference",
        severity: Severity::Error,
        place: call.clone().via(used, "the template uses it here"),
        message: format!(
            "the template uses `{name}`, which it is not given: the plan fails with `vars map does not contain key`"
        ),
        help: format!(
            "add `{name}` to its variables, or write `$${{{name}}}` in the template if that is meant as text"
        ),
        name,
    })
}

/// Stands in for a directive whose outcome is unknown.
fn leave_open(has_lines: bool, text: &mut TextBuilder, place: &Place) {
    let hole = if has_lines { format!("\n{HOLE}\n") } else { HOLE.to_string() };
    text.push(&Data::text(&hole).at(place));
}

fn has_lines(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::Literal(text, _) => text.contains('\n'),
        Part::Value(_) => false,
        Part::If(_, then, otherwise) => has_lines(then) || has_lines(otherwise),
        Part::For(_, body) => has_lines(body),
    })
}
