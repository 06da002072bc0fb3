//! Flux's `postBuild`: variables in the text of each object.

use std::collections::HashMap;

use super::walk::Walk;
use crate::finding::Findings;
use crate::syntax::{Node, Place, Value};

const EXEMPT: &str = "kustomize.toolkit.fluxcd.io/substitute";
const LONGEST_TEXT: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Variables {
    known: HashMap<String, Value>,
    /// A source could not be read, so any other variable may be set.
    is_open: bool,
    place: Place,
}

impl Variables {
    pub(super) fn of(walk: &Walk<'_>, owner: Node<'_>) -> Self {
        let post_build = owner.at("spec.postBuild");
        let mut variables = Self { place: post_build.key_place(), ..Self::default() };
        let pairs = |map: Node<'_>| {
            map.entries()
                .filter_map(|(key, value)| Some((key.written()?.to_owned(), value.to_value())))
                .collect::<Vec<_>>()
        };
        for item in post_build.get("substituteFrom").items() {
            match walk.referent(owner, item).as_ref().map(Value::node) {
                Some(source) if source.get("kind").is("ConfigMap").is_yes() => {
                    variables.known.extend(pairs(source.get("data")))
                }
                // A Secret's values must not turn up in a message.
                Some(source) => {
                    let names = [source.get("data"), source.get("stringData")].into_iter().flat_map(pairs);
                    variables.known.extend(names.map(|(name, _)| (name, Value::unknown(item.place()))));
                }
                None => (variables.known, variables.is_open) = (HashMap::new(), true),
            }
        }
        variables.known.extend(pairs(post_build.get("substitute")));
        variables
    }

    pub(super) fn substitute(&self, object: Value, findings: &mut Findings) -> Value {
        let metadata = object.node().get("metadata");
        let is_exempt =
            ["labels", "annotations"].iter().any(|marks| metadata.get(marks).get(EXEMPT).is("disabled").is_yes());
        if self.known.is_empty() || is_exempt { object } else { self.fill(object.node(), findings).unwrap_or(object) }
    }

    fn fill(&self, node: Node<'_>, findings: &mut Findings) -> Option<Value> {
        let Some(written) = node.written() else {
            return node
                .with_items(|item| self.fill(item, findings))
                .or_else(|| node.with_values(|_, value| self.fill(value, findings)));
        };
        let (start, rest) = written.split_once("${")?;
        let (mut text, mut given) = (start.to_owned(), Vec::new());
        for part in rest.split("${") {
            let (inside, after) = part.split_once('}').unwrap_or(("", part));
            let (name, form) =
                inside.split_at(inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(inside.len()));
            let default = [":=", ":-", "="].iter().find_map(|mark| form.strip_prefix(mark));
            let is_plain = !text.ends_with('$') && !name.is_empty() && (form.is_empty() || default.is_some());
            let value = self.known.get(name).map(Value::node).filter(|_| is_plain);
            match (value.and_then(Node::scalar), default.filter(|_| is_plain && value.is_none() && !self.is_open)) {
                (Some(known), _) if text.len() < LONGEST_TEXT => {
                    text.extend([if known.is_empty() { default.unwrap_or_default() } else { &known }, after])
                }
                (None, Some(default)) => text.extend([default, after]),
                _ => text.extend(["${", part]),
            }
            given.extend(value.filter(|value| !value.is_unknown()));
            if is_plain && value.is_none() && default.is_none() && !self.is_open {
                let place = node.place().narrow(&format!("${{{name}}}")).unwrap_or_else(|| node.place());
                let shown = if place.span().is_some_and(|span| span.is_secret()) {
                    "this variable"
                } else {
                    &format!("`{name}`")
                };
                let message = format!(
                    "nothing sets {shown}: Flux puts nothing in its place, and from controller 1.9 on fails the build"
                );
                let help = "set it under `substitute`, give it a default as in `${name:=text}`, or write `$${name}` to keep it";
                findings
                    .under("variable-not-set")
                    .warning(place, message)
                    .related(self.place.clone(), "the variables")
                    .help(help);
            }
        }
        // The line to change is the variable's, if that is most of the text.
        let longest = given.iter().max_by_key(|value| value.written().map_or(0, str::len));
        let is_whole = |value: &&Node<'_>| 2 * value.written().map_or(0, str::len) > text.len() && !text.contains('\n');
        let place = match longest.filter(is_whole) {
            Some(value) => value.place().via(node.place(), "it is put in here"),
            None => given.iter().fold(node.place(), |place, value| place.via(value.place(), "a variable in it")),
        };
        // Quotes do not survive the build, so a bare number is one.
        let is_typed = matches!(text.as_str(), "true" | "false") || text.parse::<i64>().is_ok();
        let unquoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
            .filter(|_| start.is_empty());
        let is_structure = start.is_empty() && (text.is_empty() || text.starts_with(['[', '{']) || text.contains('\n'));
        (text != written).then(|| match unquoted {
            _ if is_structure => Value::unknown(place),
            _ if is_typed => Value::plain(&text, place),
            inside => Value::text(inside.unwrap_or(&text), place),
        })
    }
}
