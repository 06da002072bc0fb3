//! The values of a HelmRelease (`ChartValuesFromReferences` in fluxcd/pkg, `chartutil/values.go`).

use path_clean::PathClean;

use crate::frontend::helm;
use crate::frontend::walk::Walk;
use crate::model::Release;
use crate::project::{Located, Provenance};
use crate::syntax::{Node, Shape, Value};

/// `chart` is the template of its HelmChart, and `located` the chart's folder, if that is in a repository at hand.
/// Each file and ConfigMap goes into `layers`.
pub(super) fn of(
    walk: &mut Walk<'_>,
    release: Node<'_>,
    chart: Node<'_>,
    located: Option<&Located>,
    layers: &mut Vec<Value>,
) -> Value {
    let inline = release.at("spec.values");
    let merge = |under: &Value, over: Node<'_>| {
        if over.is_absent() { under.clone() } else { Release::merge_values(under.node(), over) }
    };
    let mut merged = Value::null(release.place());
    // Flux writes a nested `targetPath` into a map that it may share with the inline values, and then the path wins.
    let mut shared = inline.to_value();
    for item in release.at("spec.valuesFrom").items() {
        // A Secret's values must not turn up in a message.
        let holder = walk.known.referent(release, item).filter(|_| item.get("kind").is("ConfigMap").is_yes());
        let key = item.get("valuesKey").written().unwrap_or("values.yaml");
        let text = holder.as_ref().map_or(Node::unknown(), |holder| holder.node().get("data").get(key));
        let path = item.get("targetPath");
        if text.is_missing() && item.get("optional").bool() == Some(true) {
            continue;
        }
        if path.is_absent() {
            merged = merge(
                &merged,
                layers.push_mut(helm::values_in(text.embedded(), item, &mut walk.output.findings)).node(),
            );
            continue;
        }
        let value = targeted_value(text, item);
        let top_key = path.str().and_then(|path| path.split_once(['.', '['])).map(|(key, _)| key);
        if top_key.is_some_and(|key| inline.get(key).is_set()) {
            shared = Release::set_value(&shared, path, value.clone());
        }
        merged = Release::set_value(&merge(&merged, inline), path, value);
    }
    let [apart, shared] = [inline, shared.node()].map(|last| merge(&merged, last));
    let supplied = without_clashes(apart.node(), shared.node()).unwrap_or(apart);
    merge(&of_files(walk, chart, located, layers), supplied.node())
}

/// `valuesFiles`, which source-controller packs into the chart as its defaults.
fn of_files(walk: &mut Walk<'_>, chart: Node<'_>, located: Option<&Located>, layers: &mut Vec<Value>) -> Value {
    let may_lack = chart.get("ignoreMissingValuesFiles").bool() == Some(true);
    let mut merged = Value::null(chart.place());
    for name in chart.get("valuesFiles").items().filter(|name| name.written() != Some("values.yaml")) {
        let path =
            located.zip(name.str()).map(|(located, name)| located.top.join(name.trim_start_matches('/')).clean());
        walk.route.reach.inputs.extend(path.clone());
        let is_certain = located.is_some_and(|located| located.provenance != Provenance::Guess);
        let layer = match path.map(|path| (walk.project.entry(&path).is_ok(), path)) {
            Some((false, _)) if may_lack => continue,
            Some((is_here, path)) if is_here || is_certain => {
                helm::values_at(walk.project, &path, name, &mut walk.output.findings)
            }
            _ => Value::unknown(name.place()),
        };
        merged = Release::merge_values(merged.node(), layers.push_mut(layer).node());
    }
    merged
}

/// The text is read as by `--set`, or in quotes as by `--set-string`.
fn targeted_value(text: Node<'_>, item: Node<'_>) -> Value {
    if !text.is_set() {
        return Value::unknown(item.place());
    }
    let Some(written) = text.str().filter(|_| item.get("literal").bool() != Some(true)) else { return text.to_value() };
    let is_quoted = ['"', '\''].iter().any(|&quote| written.starts_with(quote) && written.ends_with(quote));
    let bare = if is_quoted { written.trim_matches(['"', '\'']) } else { written };
    // Outside braces, a comma starts the next assignment.
    if !bare.starts_with('{') && bare.replace("\\,", "").contains(',') {
        return Value::unknown(text.place());
    }
    Release::set_argument(Value::text(bare, text.place()).node(), is_quoted)
}

/// `one`, with an unknown wherever `other` differs. `None` if they agree.
fn without_clashes(one: Node<'_>, other: Node<'_>) -> Option<Value> {
    if one.shape() == Shape::Map && other.shape() == Shape::Map {
        return one.with_values(|key, value| without_clashes(value, other.get(key)));
    }
    (one.to_json() != other.to_json()).then(|| Value::unknown(one.place()))
}
