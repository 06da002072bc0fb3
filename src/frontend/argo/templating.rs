//! Putting parameters into the texts of an ApplicationSet (`Render` in `applicationset/utils/utils.go` of argoproj/argo-cd).

use super::parameters::lookup;
use crate::syntax::{Node, Value};

const LONGEST_TEXT: usize = 1 << 20;

pub(super) struct Templating {
    /// `goTemplate`. Without it, only a parameter's name may stand between `{{` and `}}`.
    pub(super) is_go: bool,
}

impl Templating {
    pub(super) fn of(spec: Node<'_>) -> Self {
        Self { is_go: spec.get("goTemplate").bool() == Some(true) }
    }

    /// Fills in every text below `node`. What the parameters do not show stays a hole.
    pub(super) fn fill(&self, node: Node<'_>, parameters: Node<'_>) -> Value {
        self.changed(node, parameters).unwrap_or_else(|| node.to_value())
    }

    fn changed(&self, node: Node<'_>, parameters: Node<'_>) -> Option<Value> {
        match node.written() {
            Some(written) => replace_names(written, node, parameters),
            None => node
                .with_items(|item| self.changed(item, parameters))
                .or_else(|| node.with_values(|_, value| self.changed(value, parameters))),
        }
    }
}

fn replace_names(written: &str, node: Node<'_>, parameters: Node<'_>) -> Option<Value> {
    let (start, rest) = written.split_once("{{")?;
    let mut text = start.to_owned();
    let mut place = node.place();
    for part in rest.split("{{") {
        let named =
            part.split_once("}}").map(|(name, after)| (lookup(parameters, name.trim().trim_start_matches('.')), after));
        if let Some((value, after)) = named.filter(|_| text.len() < LONGEST_TEXT)
            && let Some(filled) = value.scalar()
        {
            text.extend([&filled, after]);
            place = place.via(value.place(), "a parameter in it");
        } else {
            text.extend(["{{", part]);
        }
    }
    Some(Value::text(text, place))
}
