//! JSON patches, as kustomize's library applies them.

use super::resource::text;
use super::transformers::set_in;
use crate::syntax::{MAX_DEPTH, Node, Shape, Value};

/// What is wrong, and the help for it.
type Fault = (String, &'static str);

/// Of a value that is copied or moved. Each copy of an object into itself would double it.
const MAX_COPIED: usize = 10_000;

fn pointer(text: &str) -> Vec<String> {
    text.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
}

/// An index below 0 counts from the end.
fn position(key: &str, length: usize) -> Option<usize> {
    let index: isize = key.parse().ok()?;
    usize::try_from(index).ok().or_else(|| length.checked_add_signed(index)).filter(|&index| index < length)
}

fn child<'a>(node: Node<'a>, key: &str) -> Node<'a> {
    position(key, node.items().len()).and_then(|at| node.items().nth(at)).unwrap_or_else(|| node.get(key))
}

pub(super) fn apply(object: &Value, operation: Node<'_>) -> Result<Value, Fault> {
    let (written, verb) = (text(operation, "path"), text(operation, "op"));
    let (path, from) = (pointer(written), pointer(text(operation, "from")));
    let source = from.iter().fold(object.node(), |node, key| child(node, key));
    let (new, most) =
        if matches!(verb, "copy" | "move") { (source, MAX_COPIED) } else { (operation.get("value"), usize::MAX) };
    let fits = new.fits(MAX_DEPTH.saturating_sub(path.len()), most);
    if operation.get("path").is_unknown() || (!fits && verb == "test") {
        return Ok(object.clone());
    }
    let unknown = Value::unknown(operation.place());
    let new = if fits { new } else { unknown.node() };
    let missing = |help| (format!("the patch cannot {verb} `{written}`, which is not there"), help);
    const ESCAPE: &str = "check the path; a `/` within a key is written `~1`";
    match verb {
        "test" if path.iter().fold(object.node(), |node, key| child(node, key)).to_json() == new.to_json() => {
            Ok(object.clone())
        }
        "test" => Err((format!("the test of `{written}` does not hold"), "mend the value, or remove the test")),
        "remove" => set(object.node(), &path, None, false).ok_or_else(|| missing(ESCAPE)),
        "replace" => set(object.node(), &path, Some(new), false).ok_or_else(|| missing(ESCAPE)),
        "copy" | "move" if source.is_missing() && source.is_absent() => {
            Err((format!("`{}` is not there", text(operation, "from")), ESCAPE))
        }
        "add" | "copy" | "move" => {
            let rest = if verb == "move" { set(object.node(), &from, None, false) } else { None };
            let parent = || {
                (
                    format!("`{written}` has no parent to be added to"),
                    "add the parent with its whole value; a `/` within a key is written `~1`",
                )
            };
            set(rest.as_ref().unwrap_or(object).node(), &path, Some(new), true).ok_or_else(parent)
        }
        _ => Err((format!("`{verb}` is no operation"), "write `add`, `remove`, `replace`, `move`, `copy` or `test`")),
    }
}

/// `new` of `None` removes. `None` if the path leads nowhere.
fn set(node: Node<'_>, path: &[String], new: Option<Node<'_>>, inserts: bool) -> Option<Value> {
    let Some((key, deeper)) = path.split_first() else { return new.map(Node::to_value) };
    let leaf = |old: Node<'_>| {
        new.map(|new| if old.is_set() && new.written().is_some() { set_in(old, new) } else { new.to_value() })
    };
    match node.shape() {
        Shape::Unknown | Shape::Partial(_) => Some(node.to_value()),
        Shape::List => {
            let mut items: Vec<_> = node.items().map(Node::to_value).collect();
            let is_insertion = inserts && deeper.is_empty();
            let at = if key == "-" && is_insertion {
                items.len()
            } else {
                position(key, items.len() + usize::from(is_insertion))?
            };
            match (deeper.is_empty(), new) {
                (true, Some(new)) if inserts => items.insert(at, new.to_value()),
                (true, Some(_)) => items[at] = leaf(items[at].node())?,
                (true, None) => drop(items.remove(at)),
                (false, _) => items[at] = set(items[at].node(), deeper, new, inserts)?,
            }
            Some(Value::list(items, node.place()))
        }
        Shape::Map => {
            let old = node.get(key);
            let value = match deeper.is_empty() {
                true if new.is_none() && old.is_missing() => return None,
                true => leaf(old),
                // kustomize keeps annotations of its own on every object while it builds.
                false if key == "annotations" && old.is_absent() && node.get("name").is_set() => {
                    Some(set(Value::map(Vec::new(), false, node.place()).node(), deeper, new, inserts)?)
                }
                false => Some(set(old, deeper, new, inserts)?),
            };
            Some(node.to_value().with(&[key], value))
        }
        _ => None,
    }
}
