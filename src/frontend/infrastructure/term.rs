//! What an expression of a template or of a YAML program yields.

use std::cell::Cell;

use super::Properties;
use crate::finding::{Cause, Findings};
use crate::frontend::manifest;
use crate::syntax::{Dialect, Fact, HOLE, Node, Place, Shape, Stitched, Truth, Value};

/// What is known of an unknown value.
#[derive(Clone, Debug)]
pub(in crate::frontend) enum Origin {
    /// It is an attribute of this resource.
    Resource(usize),
    /// It equals any other of this name.
    Input(String),
}

#[derive(Clone, Debug)]
pub(in crate::frontend) enum Term {
    /// A scalar, null, or an unknown of no origin.
    Scalar(Value),
    Unknown(Origin, Place),
    /// Text made of these, none of which is itself joined.
    Joined(Vec<Term>, Place),
    /// The JSON text of this.
    Encoded(Box<Term>),
    List(Vec<Term>, Place),
    Map(Vec<(Value, Term)>, Place),
}

impl Term {
    pub(in crate::frontend) fn unknown(place: Place) -> Self {
        Self::Scalar(Value::unknown(place))
    }

    pub(in crate::frontend) fn text(text: &str, place: Place) -> Self {
        Self::Scalar(Value::text(text, place))
    }

    /// A node with `evaluate` applied to each thing in it. What yields null is left out.
    pub(in crate::frontend) fn of<'a>(node: Node<'a>, evaluate: impl Fn(Node<'a>) -> Self) -> Self {
        match node.literal_shape() {
            Shape::List => {
                Self::List(node.items().map(evaluate).filter(|item| !item.is_null()).collect(), node.key_place())
            }
            Shape::Map => Self::Map(
                node.entries().map(|(key, value)| (key.to_value(), evaluate(value))).collect(),
                node.key_place(),
            ),
            _ => Self::Scalar(node.to_value()),
        }
    }

    pub(in crate::frontend) fn join(parts: impl IntoIterator<Item = Self>, place: Place) -> Self {
        let mut pieces = Vec::new();
        for part in parts {
            match part {
                Self::Joined(inner, _) => pieces.extend(inner),
                part if part.masked().is_empty() => {}
                part => pieces.push(part),
            }
        }
        match pieces.len() {
            1 if !matches!(pieces[0], Self::Scalar(_)) => pieces.remove(0),
            _ => Self::Joined(pieces, place),
        }
    }

    pub(in crate::frontend) fn is_null(&self) -> bool {
        matches!(self, Self::Scalar(value) if value.node().is_absent())
    }

    pub(in crate::frontend) fn place(&self) -> Place {
        match self {
            Self::Scalar(value) => value.node().place(),
            Self::Encoded(inner) => inner.place(),
            Self::Joined(pieces, place) => {
                let assumed = pieces.iter().map(Self::place).find(Place::is_assumed);
                let hidden = pieces.iter().filter_map(|piece| match piece {
                    Self::Unknown(_, own) if !own.is_assumed() && !own.links().is_empty() => Some(own.clone()),
                    _ => None,
                });
                assumed.into_iter().chain(hidden).fold(place.clone(), |place, part| place.via(part, "a part of it"))
            }
            Self::Unknown(_, place) | Self::List(_, place) | Self::Map(_, place) => place.clone(),
        }
    }

    /// Its text, with a hole for each unknown part.
    pub(in crate::frontend) fn masked(&self) -> String {
        match self {
            Self::Scalar(value) if value.node().is_absent() => String::new(),
            Self::Scalar(value) => match value.node().written() {
                Some(text) => text.to_owned(),
                None => value.node().masked().map_or_else(|| HOLE.to_string(), Into::into),
            },
            Self::Joined(pieces, _) => pieces.iter().map(Self::masked).collect(),
            _ => HOLE.to_string(),
        }
    }

    pub(in crate::frontend) fn known(&self) -> Option<String> {
        self.value().node().scalar().map(Into::into)
    }

    /// An option that is off by default.
    pub(in crate::frontend) fn switch(&self) -> Fact<Truth> {
        Fact::new(Properties::unlinked(self.value().node()).switch(false).map(|on| on.value).into(), self.place())
    }

    /// Equal for two texts that are sure to be equal, known or not.
    pub(in crate::frontend) fn identity(&self) -> String {
        match self {
            Self::Unknown(Origin::Resource(at), _) => format!("{HOLE}resource {at}{HOLE}"),
            Self::Unknown(Origin::Input(name), _) => format!("{HOLE}input {name}{HOLE}"),
            Self::Joined(pieces, _) => pieces.iter().map(Self::identity).collect(),
            _ => self.known().unwrap_or_else(|| format!("{HOLE}{:?}{HOLE}", self.place().span())),
        }
    }

    /// The resources that it holds attributes of.
    pub(in crate::frontend) fn sources(&self) -> Vec<usize> {
        match self {
            Self::Unknown(Origin::Resource(at), _) => vec![*at],
            Self::Joined(items, _) | Self::List(items, _) => items.iter().flat_map(Self::sources).collect(),
            Self::Map(entries, _) => entries.iter().flat_map(|(_, value)| value.sources()).collect(),
            Self::Encoded(inner) => inner.sources(),
            Self::Scalar(_) | Self::Unknown(..) => Vec::new(),
        }
    }

    /// A map's field or a list's item. Null if it is not there.
    pub(in crate::frontend) fn get(&self, key: &str) -> Self {
        let found = match self {
            Self::Map(entries, _) => {
                entries.iter().find(|(own, _)| own.node().written() == Some(key)).map(|(_, value)| value)
            }
            Self::List(items, _) => key.parse().ok().and_then(|at: usize| items.get(at)),
            Self::Unknown(Origin::Resource(_), _) => Some(self),
            _ if self.is_null() => None,
            _ => return Self::unknown(self.place()),
        };
        found.cloned().unwrap_or_else(|| Self::Scalar(Value::null(self.place())))
    }

    pub(in crate::frontend) fn split(&self, delimiter: &str) -> Self {
        const MAX_PARTS: usize = 10_000;
        let place = self.place();
        let is_small = |text: &String| !delimiter.is_empty() && text.matches(delimiter).nth(MAX_PARTS).is_none();
        match (self.known().filter(is_small), self) {
            (Some(text), _) => {
                Self::List(text.split(delimiter).map(|part| Self::text(part, place.clone())).collect(), place)
            }
            // Ids that were joined to pass as one output.
            (None, Self::Joined(pieces, _))
                if pieces.iter().enumerate().all(|(at, piece)| match at % 2 {
                    0 => matches!(piece, Self::Unknown(Origin::Resource(_), _)),
                    _ => delimiter == "," && piece.masked() == delimiter,
                }) =>
            {
                Self::List(pieces.iter().step_by(2).cloned().collect(), place)
            }
            _ => Self::unknown(place),
        }
    }

    /// The same, with the place of everything in it changed.
    pub(in crate::frontend) fn moved(self, change: &dyn Fn(Place) -> Place) -> Self {
        let each = |items: Vec<Self>| items.into_iter().map(|item| item.moved(change)).collect();
        match self {
            Self::Scalar(value) => Self::Scalar(value.placed(change(value.node().place()))),
            Self::Unknown(origin, place) => Self::Unknown(origin, change(place)),
            Self::Joined(pieces, place) => Self::Joined(each(pieces), change(place)),
            Self::Encoded(inner) => Self::Encoded(Box::new(inner.moved(change))),
            Self::List(items, place) => Self::List(each(items), change(place)),
            Self::Map(entries, place) => {
                Self::Map(entries.into_iter().map(|(key, value)| (key, value.moved(change))).collect(), change(place))
            }
        }
    }

    pub(in crate::frontend) fn value(&self) -> Value {
        match self {
            Self::Scalar(value) => value.clone(),
            Self::Unknown(_, place) => Value::unknown(place.clone()),
            Self::Joined(..) | Self::Encoded(_) => Value::text(self.masked(), self.place()),
            Self::List(items, place) => Value::list(items.iter().map(Self::value).collect(), place.clone()),
            Self::Map(entries, place) => {
                let entries = entries.iter().map(|(key, value)| (key.clone(), value.value()));
                Value::map(entries.collect(), false, place.clone())
            }
        }
    }

    /// The documents of the YAML or JSON that this text holds. `None` if they cannot be known.
    pub(in crate::frontend) fn documents(&self, findings: &mut Findings) -> Option<Vec<Value>> {
        let pieces = match self {
            Self::Encoded(inner) => return Some(vec![inner.value()]),
            Self::Joined(pieces, _) => pieces.as_slice(),
            Self::Scalar(_) if self.masked() != HOLE.to_string() => std::slice::from_ref(self),
            _ => return None,
        };
        // A value may begin in one piece and end in another, so a default in any of them weakens all.
        let is_assumed = self.place().is_assumed();
        let mut stitched = Stitched::default();
        for piece in pieces {
            let (text, place) = (piece.masked(), if is_assumed { piece.place().assumed() } else { piece.place() });
            if text.contains(HOLE) { stitched.push_computed(&text, place) } else { stitched.push_written(&text, place) }
        }
        let file = stitched.parse();
        let secrets: Vec<_> = match pieces {
            [_, _, ..] if !file.secrets().is_empty() => pieces.iter().map(Self::place).collect(),
            _ => file.secrets().iter().map(|secret| file.place(secret.clone())).collect(),
        };
        secrets.iter().filter_map(Place::span).for_each(|span| span.file.source.conceal(span.range()));
        if !file.text().contains(HOLE) {
            manifest::report_faults(&file, Dialect::Kubectl, findings);
        }
        file.faults.is_empty().then(|| file.documents(Dialect::Kubectl).map(Node::to_value).collect())
    }
}

/// Bounds the evaluation of one deployment. Once it is spent, every value is unknown.
#[derive(Default)]
pub(in crate::frontend) struct Budget {
    spent: Cell<usize>,
    depth: Cell<usize>,
    stopped_at: std::cell::OnceCell<Place>,
}

impl Budget {
    const STEPS: usize = 1_000_000;
    const DEPTH: usize = 100;

    /// Pays for `bytes` of text that the expression at `node` makes.
    pub(in crate::frontend) fn affords(&self, node: Node<'_>, bytes: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(1 + bytes / 32));
        if self.spent.get() > Self::STEPS || self.depth.get() > Self::DEPTH {
            self.stopped_at.get_or_init(|| node.place());
        }
        self.stopped_at.get().is_none()
    }

    pub(in crate::frontend) fn step(&self, node: Node<'_>, evaluate: impl FnOnce() -> Term) -> Term {
        if !self.affords(node, node.written().map_or(0, str::len)) {
            return Term::unknown(node.place());
        }
        self.depth.set(self.depth.get() + 1);
        let term = evaluate();
        self.depth.set(self.depth.get() - 1);
        // A function may make many items in one step.
        if let Term::List(items, _) = &term {
            self.spent.set(self.spent.get().saturating_add(items.len()));
        }
        term
    }

    /// `delimiter` between the items of `list`.
    pub(in crate::frontend) fn join(&self, node: Node<'_>, delimiter: &Term, list: Term) -> Term {
        let (Term::List(items, _), text) = (list, delimiter.masked()) else { return Term::unknown(node.place()) };
        if !self.affords(node, items.len().saturating_mul(text.len() + 32)) {
            return Term::unknown(node.place());
        }
        let delimiter = Term::text(&text, delimiter.place());
        Term::join(items.into_iter().flat_map(|item| [delimiter.clone(), item]).skip(1), node.place())
    }

    pub(in crate::frontend) fn report(&self, findings: &mut Findings) {
        if let Some(place) = self.stopped_at.get() {
            findings.unchecked(
                place,
                Cause::OverLimit,
                "an expression that refers to itself or grows too large, and all that follows it",
                "break the cycle, or make the expression smaller",
            );
        }
    }
}
