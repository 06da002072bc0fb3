//! The syntax tree of a template.

use std::ops::Range;
use std::sync::Arc;

use super::{Function, Origin, Text};

/// Bytes of the text that was parsed.
pub(crate) type Span = Range<usize>;

/// A parsed file or string.
pub(crate) struct Template {
    /// What stands outside of every `define`.
    pub(crate) main: Arc<Body>,
    /// Each `define` and `block`, by its name.
    pub(crate) definitions: Vec<(Arc<str>, Arc<Body>)>,
}

impl Template {
    /// The same template, from another file with the same text.
    #[must_use]
    pub(crate) fn with_origin(&self, origin: &Origin) -> Self {
        let moved = |body: &Body| Arc::new(Body { origin: origin.clone(), ..body.clone() });
        let definitions = self.definitions.iter().map(|(name, body)| (Arc::clone(name), moved(body)));
        Self { main: moved(&self.main), definitions: definitions.collect() }
    }
}

#[derive(Clone)]
pub(crate) struct Body {
    pub(crate) nodes: Arc<[Node]>,
    /// The whole text that the spans count in, and where it was written.
    pub(crate) text: Arc<str>,
    pub(crate) origin: Origin,
}

impl Body {
    /// A blank definition replaces no other of its name.
    pub(super) fn is_blank(&self) -> bool {
        self.nodes.iter().all(|node| matches!(node, Node::Text(span) if self.text[span.clone()].trim().is_empty()))
    }

    /// The origin of what the words at `span` yield.
    pub(crate) fn origin_of(&self, span: &Span) -> Origin {
        self.origin.part(span.clone()).computed()
    }
}

pub(crate) enum Node {
    Text(Span),
    /// It prints its value, unless it sets a variable.
    Action(Pipeline),
    If(Box<Branch>),
    With(Box<Branch>),
    Range(Box<Branch>),
    /// `template` or `block`.
    Template {
        name: Arc<str>,
        argument: Option<Pipeline>,
        span: Span,
    },
    Break,
    Continue,
}

pub(crate) struct Branch {
    pub(crate) pipeline: Pipeline,
    pub(crate) then: Vec<Node>,
    /// An `else if` is one `If` in here.
    pub(crate) otherwise: Vec<Node>,
}

pub(crate) struct Pipeline {
    /// The variables that it sets, each with its `$`. Only `range` has two.
    pub(crate) variables: Vec<Box<str>>,
    /// `=`, and not `:=`.
    pub(crate) assigns: bool,
    /// Each one's value is the last argument of the next.
    pub(crate) commands: Vec<Command>,
    pub(crate) span: Span,
}

pub(crate) struct Command {
    pub(crate) head: Operand,
    pub(crate) arguments: Vec<Operand>,
    pub(crate) span: Span,
}

/// A term and the fields that are read from it: `.a.b` is the dot with two fields.
pub(crate) struct Operand {
    pub(crate) term: Term,
    pub(crate) fields: Vec<Box<str>>,
    pub(crate) span: Span,
}

pub(crate) enum Term {
    Dot,
    Variable(Box<str>),
    Function(&'static Function),
    Pipeline(Box<Pipeline>),
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<Text>),
}
