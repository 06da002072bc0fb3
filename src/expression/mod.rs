//! CEL as Kubernetes evaluates it, for a CRD's rules and for admission policies.
//!
//! The `cel` crate parses. Evaluation is ours, since it must carry unknown values, stop at a budget, tell what the API server
//! would fail on from what only ekslint lacks, and say which field it read last.

mod evaluate;
mod functions;
mod operators;
mod text;
mod value;

use cel::parser::PrattParser;

pub(crate) use text::go_regex;
pub(crate) use value::{Datum, Halt, Map};

use crate::syntax::Value;

/// The parser takes a chain of operators of any length, and walking or dropping that tree recurses.
const MOST_MARKS: usize = 1500;

pub(crate) struct Expression(Option<cel::IdedExpr>);

/// The names that expressions may use, and what they have spent.
pub(crate) struct Evaluator<'e> {
    names: Vec<(&'e str, Datum)>,
    budget: usize,
    depth: usize,
    /// The field of the judged object that was read last, or the map that lacked it.
    pub(crate) last_read: Option<Value>,
}

impl Expression {
    pub(crate) fn parse(source: &str) -> Self {
        let marks =
            source.bytes().filter(|byte| b".[(+-*/%<>=!?&|".contains(byte)).count() + source.matches("in").count();
        let parser = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(48);
        Self((marks <= MOST_MARKS).then(|| parser.parse(source).ok()).flatten())
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|tree| tree.references().has_variable(name))
    }
}

impl<'e> Evaluator<'e> {
    pub(crate) fn new(names: Vec<(&'e str, Datum)>) -> Self {
        Self { names, budget: 0, depth: 0, last_read: None }
    }

    /// Hides any earlier value of this name.
    pub(crate) fn bind(&mut self, name: &'e str, value: Datum) {
        self.names.push((name, value));
    }

    pub(crate) fn run(&mut self, expression: &'e Expression) -> Result<Datum, Halt> {
        // The API server's own limit for one expression.
        self.budget = 1_000_000;
        self.evaluate(expression.0.as_ref().ok_or_else(|| Halt::lacks("a way to parse it"))?)
    }

    pub(crate) fn holds(&mut self, expression: &'e Expression) -> Result<bool, Halt> {
        self.run(expression)?.truth()
    }

    /// What a `messageExpression` yields, if that is fit to show.
    pub(crate) fn message(&mut self, expression: &'e Expression) -> Option<String> {
        let last_read = self.last_read.take();
        let message = self.run(expression);
        self.last_read = last_read;
        let Ok(Datum::Text(text)) = message else { return None };
        (!text.trim().is_empty() && !text.contains('\n')).then(|| text.to_string())
    }
}
