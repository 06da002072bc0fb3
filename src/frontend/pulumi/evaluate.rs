//! The interpolations and functions of a YAML program.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use crate::frontend::infrastructure::{Budget, Origin, Term};
use crate::project::Project;
use crate::syntax::{File, Node, Place, Shape};

type Section<'a> = HashMap<&'a str, Node<'a>>;

pub(super) struct Evaluator<'a> {
    project: &'a Project,
    folder: &'a Path,
    name: &'a str,
    declared: Section<'a>,
    given: Section<'a>,
    /// No stack file is at hand, or it takes values from an environment, so a default may well be overridden.
    may_override: bool,
    variables: Section<'a>,
    resources: HashMap<&'a str, (usize, Node<'a>)>,
    pub(super) budget: Budget,
    /// Those that it has read.
    pub(super) files: RefCell<Vec<PathBuf>>,
}

/// Text cut at each `${…}`: what stands before an access, and that access.
fn interpolations(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((before, after)) = text.split_once('$') else { return Some((text, None)) };
        let Some(inside) = after.strip_prefix('{') else {
            rest = Some(after.strip_prefix('$').unwrap_or(after));
            return Some((&text[..=before.len()], None));
        };
        let Some((access, after)) = inside.split_once('}') else { return Some((text, None)) };
        rest = Some(after);
        Some((before, Some(access)))
    })
}

/// The keys of `a.b[0]["c.d"]`.
fn keys(access: &str) -> Vec<&str> {
    let parts = access.split('"').enumerate();
    let parts = parts.flat_map(|(at, part)| part.split(move |c| at % 2 == 0 && matches!(c, '.' | '[' | ']')));
    parts.filter(|key| !key.is_empty()).collect()
}

/// Each name that is interpolated in a node, at any depth.
pub(super) fn references(node: Node<'_>) -> Vec<(&str, Place)> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        let accesses = interpolations(node.written().unwrap_or_default()).filter_map(|(_, access)| access);
        found.extend(accesses.filter_map(|access| Some((*keys(access).first()?, node.place()))));
        pending.extend(node.items().chain(node.entries().flat_map(|(key, value)| [key, value])));
    }
    found
}

fn section<'a>(maps: impl IntoIterator<Item = Node<'a>>) -> Section<'a> {
    maps.into_iter().flat_map(Node::entries).filter_map(|(key, value)| Some((key.written()?, value))).collect()
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(
        project: &'a Project,
        folder: &'a Path,
        settings: Node<'a>,
        body: Node<'a>,
        stack: Option<Node<'a>>,
    ) -> Self {
        let resources = body.get("resources").entries().enumerate();
        Self {
            project,
            folder,
            name: settings.get("name").written().unwrap_or_default(),
            declared: section([settings.get("config"), body.get("config"), body.get("configuration")]),
            given: section(stack.map(|stack| stack.get("config"))),
            may_override: stack.is_none_or(|stack| stack.get("environment").is_set()),
            variables: section([body.get("variables")]),
            resources: resources.filter_map(|(at, (key, body))| Some((key.written()?, (at, body)))).collect(),
            budget: Budget::default(),
            files: RefCell::default(),
        }
    }

    pub(super) fn evaluate(&self, node: Node<'a>) -> Term {
        self.budget.step(node, || {
            let unknown = || Term::unknown(node.place());
            let first =
                node.entries().next().and_then(|(key, argument)| Some((key.written()?.to_ascii_lowercase(), argument)));
            match (node.literal_shape(), first) {
                (_, Some((name, argument))) if name.starts_with("fn::") => {
                    self.call(node, &name, argument).unwrap_or_else(unknown)
                }
                (Shape::Text(text), _) if text.contains('$') => self.interpolate(text, node),
                _ if node.entries().any(|(key, _)| key.written().is_some_and(|key| key.contains("${"))) => unknown(),
                _ => Term::of(node, |inner| self.evaluate(inner)),
            }
        })
    }

    fn call(&self, node: Node<'a>, name: &str, argument: Node<'a>) -> Option<Term> {
        let nth = |at| self.evaluate(argument.items().nth(at).unwrap_or(Node::unknown()));
        Some(match name {
            "fn::join" => self.budget.join(node, &nth(0), nth(1)),
            "fn::split" => nth(1).split(&nth(0).known()?),
            "fn::select" => Some(nth(1).get(&nth(0).known()?)).filter(|item| !item.is_null())?,
            "fn::tojson" => Term::Encoded(Box::new(self.evaluate(argument))),
            "fn::stringasset" => self.evaluate(argument),
            "fn::readfile" | "fn::fileasset" => {
                let entry = self.project.entry(&self.folder.join(self.evaluate(argument).known()?).clean()).ok()?;
                let source = self.project.source(&entry).ok()?;
                self.files.borrow_mut().push(entry.path.clone());
                let is_readable =
                    !entry.has(crate::project::Mark::Encrypted) && self.budget.affords(node, source.text.len());
                let file = File::unparsed(is_readable.then_some(source)?);
                Term::text(file.text(), file.place(0..file.text().len()))
            }
            "fn::secret" => {
                argument.place().span().iter().for_each(|span| span.file.source.conceal(span.range()));
                return None;
            }
            _ => return None,
        })
    }

    fn interpolate(&self, text: &str, node: Node<'a>) -> Term {
        let (place, mut parts) = (node.place(), Vec::new());
        for (before, access) in interpolations(text) {
            parts.extend((!before.is_empty()).then(|| Term::text(before, place.clone())));
            parts.extend(access.map(|access| {
                let found = self.access(&keys(access), &place).filter(|found| !found.is_null());
                found.unwrap_or_else(|| Term::unknown(place.clone()))
            }));
        }
        match parts.len() {
            1 => parts.remove(0).moved(&|own| match own.span() == place.span() {
                true => own,
                false => own.via(place.clone(), "used here"),
            }),
            _ => Term::join(parts, place),
        }
    }

    fn access(&self, keys: &[&str], place: &Place) -> Option<Term> {
        let (&name, path) = keys.split_first()?;
        let follow = |term: Term, path: &[&str]| path.iter().fold(term, |term, key| term.get(key));
        if let Some(&(at, resource)) = self.resources.get(name) {
            // Only these outputs are sure to repeat an input, and none of them says where a value comes from.
            let echoed = path.split_first().filter(|(first, _)| ["metadata", "cidrBlock", "namespace"].contains(first));
            let input = echoed.map(|(first, rest)| follow(self.evaluate(resource.get("properties").get(first)), rest));
            let input = input.filter(|input| !input.is_null() && !matches!(input, Term::Map(..)));
            return Some(input.unwrap_or_else(|| Term::Unknown(Origin::Resource(at), place.clone())));
        }
        let value = match (self.variables.get(name), name, path) {
            (Some(&variable), ..) => self.evaluate(variable),
            (None, "pulumi", ["cwd"]) => return Some(Term::text(".", place.clone())),
            (None, "pulumi", ["project"]) => return Some(Term::text(self.name, place.clone())),
            _ => self.config(name).unwrap_or_else(|| Term::Unknown(Origin::Input(name.into()), place.clone())),
        };
        Some(follow(value, path))
    }

    /// `None` if nothing gives the key a value.
    pub(super) fn config(&self, key: &str) -> Option<Term> {
        // The project's own keys may be written with its name or without.
        let key = key.strip_prefix(self.name).and_then(|rest| rest.strip_prefix(':')).unwrap_or(key);
        let find =
            |section: &Section<'a>| section.get(format!("{}:{key}", self.name).as_str()).or(section.get(key)).copied();
        let (declared, given) = (find(&self.declared).unwrap_or(Node::unset()), find(&self.given));
        let default = match declared.shape() {
            Shape::Map => [declared.get("value"), declared.get("default")].into_iter().find(|value| value.is_set()),
            _ => Some(declared).filter(|value| value.is_set()),
        };
        let value = given.or(default)?;
        Some(match given {
            _ if declared.get("secret").bool() == Some(true) => Term::unknown(value.place()),
            None if self.may_override => self.literal(value).moved(&Place::assumed),
            _ => self.literal(value),
        })
    }

    fn literal(&self, node: Node<'a>) -> Term {
        self.budget.step(node, || match node.get("secure").is_set() {
            true => Term::unknown(node.place()),
            false => Term::of(node, |inner| self.literal(inner)),
        })
    }
}
