//! Go templates, as Helm, helmfile and Argo CD run them, with two additions.
//!
//! Every byte of the output knows where it was written ([`Origin`]). And a value may be unknown, which spoils only what
//! it touches: it prints as [`HOLE`](crate::syntax::HOLE), and both sides of a condition on it are run.
//!
//! A [`Template`] is parsed once and shared between threads. An [`Evaluator`] and its [`Value`]s belong to one render.
//! The reference is Go's `text/template`, in <https://github.com/golang/go/tree/master/src/text/template>.

mod call;
mod convert;
mod doubt;
mod evaluate;
mod failure;
mod format;
mod functions;
mod lex;
mod literal;
mod map;
mod origin;
mod parse;
mod places;
mod text;
pub(crate) mod tree;
mod value;

pub(crate) use convert::Reading;
pub(crate) use doubt::POSSIBLY;
pub(crate) use evaluate::{Evaluator, Options};
pub(crate) use failure::{Failure, FailureKind};
pub(crate) use functions::{Function, Functions, Param, to_yaml};
pub(crate) use map::Map;
pub(crate) use origin::{Origin, Rank};
pub(crate) use places::Output;
pub(crate) use text::Text;
pub(crate) use tree::Template;
pub(crate) use value::{Data, Type, Value};

/// How much work one evaluator may do. A step is an action, a call, an item of a list or a map, or 16 bytes of text.
const MAX_STEPS: usize = 20_000_000;
/// The longest text, be it a string or the output of a template.
const MAX_TEXT_BYTES: usize = 32 << 20;
/// The longest list.
const MAX_ITEMS: usize = 1_000_000;
/// How deep blocks and brackets may nest within one template.
const MAX_NESTING: usize = 100;
/// How deep templates may call each other. It is above Helm's own bound, so that endless recursion gets Helm's verdict.
const MAX_CALL_DEPTH: usize = 4_000;
