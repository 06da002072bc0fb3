//! HCL: bodies, expressions and templates, each part with its place.

mod heredoc;
mod read;
mod references;

use std::sync::Arc;

pub(crate) use hcl_edit::expr::{BinaryOperator, UnaryOperator};
pub(crate) use read::{Strings, body, encoding_fault, json_expression, template};
pub(crate) use references::references_in;

use super::Place;

/// The parser recurses, and needs a thread with this much stack for the deepest text that it takes.
pub(crate) const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub(crate) name: String,
    pub(crate) value: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) kind: String,
    pub(crate) labels: Vec<String>,
    pub(crate) body: Body,
    /// Its kind and labels.
    pub(crate) header: Place,
    /// The offset in its file just past it.
    pub(crate) end: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) form: Form,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Null,
    Bool(bool),
    Number(f64),
    Text(Arc<str>),
    Template(Vec<Part>),
    List(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    Name(String),
    Path(Box<Expr>, Vec<Step>),
    /// With `spreads`, the last argument is a list of further ones.
    Call {
        name: String,
        arguments: Vec<Expr>,
        spreads: bool,
    },
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Attribute(String),
    Index(Expr),
    /// `[*]`, which takes in all the steps after it.
    Splat,
    /// `.*`, which takes in only the attributes after it.
    AttributeSplat,
}

/// `for key, value in collection`.
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub(crate) key: Option<String>,
    pub(crate) value: String,
    pub(crate) collection: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) over: Loop,
    /// With one, the result is an object.
    pub(crate) key: Option<Expr>,
    pub(crate) value: Expr,
    pub(crate) groups: bool,
    pub(crate) condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    Literal(String, Place),
    Value(Expr),
    If(Expr, Vec<Part>, Vec<Part>),
    For(Loop, Vec<Part>),
}

impl Body {
    pub(crate) fn get(&self, name: &str) -> Option<&Expr> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &attribute.value)
    }

    pub(crate) fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

impl Expr {
    /// A string with nothing to fill in.
    pub(crate) fn literal(&self) -> Option<&str> {
        if let Form::Text(text) = &self.form { Some(text) } else { None }
    }

    /// A name and its attributes, bare or in quotes: `aws.west`.
    pub(crate) fn dotted(&self) -> Option<String> {
        match &self.form {
            Form::Name(name) => Some(name.clone()),
            Form::Text(text) => Some(text.to_string()),
            Form::Path(start, steps) => steps.iter().try_fold(start.dotted()?, |dotted, step| match step {
                Step::Attribute(name) => Some(format!("{dotted}.{name}")),
                _ => Some(dotted),
            }),
            _ => None,
        }
    }
}
