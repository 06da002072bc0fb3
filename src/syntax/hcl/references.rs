//! The names that an expression uses.

use super::{Expr, Form, Loop, Part, Step};
use crate::syntax::Place;

/// Takes a name, the steps after it, and the place of both.
type Visit<'a> = &'a mut dyn FnMut(&str, &[Step], &Place);

impl Expr {
    /// Visits every name that no loop of its own binds, in both arms of a conditional.
    pub(crate) fn references(&self, visit: Visit<'_>) {
        match &self.form {
            Form::Null | Form::Bool(_) | Form::Number(_) | Form::Text(_) => {}
            Form::Name(name) => visit(name, &[], &self.place),
            Form::Path(start, steps) => {
                match &start.form {
                    Form::Name(name) => visit(name, steps, &self.place),
                    _ => start.references(visit),
                }
                for step in steps {
                    if let Step::Index(key) = step {
                        key.references(visit);
                    }
                }
            }
            Form::Template(parts) => references_in(parts, visit),
            Form::List(items) | Form::Call { arguments: items, .. } => in_all(items, visit),
            Form::Object(entries) => in_all(entries.iter().flat_map(|(key, value)| [key, value]), visit),
            Form::Unary(_, operand) => operand.references(visit),
            Form::Binary(_, operands) => in_all(&**operands, visit),
            Form::Conditional(parts) => in_all(&**parts, visit),
            Form::For(each) => {
                in_loop(&each.over, visit, |visit| {
                    in_all(each.key.iter().chain([&each.value]).chain(&each.condition), visit)
                });
            }
        }
    }
}

fn in_all<'a>(all: impl IntoIterator<Item = &'a Expr>, visit: Visit<'_>) {
    all.into_iter().for_each(|expr| expr.references(visit));
}

fn in_loop(over: &Loop, visit: Visit<'_>, inside: impl FnOnce(Visit<'_>)) {
    over.collection.references(visit);
    inside(&mut |name, steps, place| {
        if name != over.value && over.key.as_deref() != Some(name) {
            visit(name, steps, place);
        }
    });
}

/// [`Expr::references`], for a template.
pub(crate) fn references_in(parts: &[Part], visit: Visit<'_>) {
    for part in parts {
        match part {
            Part::Literal(..) => {}
            Part::Value(expr) => expr.references(visit),
            Part::If(condition, then, otherwise) => {
                condition.references(visit);
                references_in(then, visit);
                references_in(otherwise, visit);
            }
            Part::For(over, body) => in_loop(over, visit, |visit| references_in(body, visit)),
        }
    }
}
