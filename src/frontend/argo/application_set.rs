//! Argo CD's ApplicationSet: an Application for each set of parameters. What a generator does not show stays a hole.

use super::generators::{Generation, MAX_APPLICATIONS};
use super::parameters::overlay;
use super::templating::Templating;
use crate::finding::{Cause, Findings};
use crate::frontend::walk::{Task, Walk};
use crate::model::Release;
use crate::syntax::{Dialect, Node, Shape, Value};

pub(in crate::frontend) fn application_set(walk: &mut Walk<'_>, task: &Task) {
    let set = task.object.node();
    let spec = set.get("spec");
    let templating = Templating::new(spec, task.parent.after.is_some());
    let mut generation = Generation { walk, templating, findings: Findings::default(), is_cut: false, results: 0 };
    let mut applications = Vec::new();
    for generator in spec.get("generators").items() {
        let template = template_of(spec, generator);
        for parameters in generation.generate(generator) {
            if applications.len() == MAX_APPLICATIONS {
                generation.is_cut = true;
                break;
            }
            let filled = generation.templating.fill(template.node(), parameters.node());
            let patched = patched(filled, spec.get("templatePatch"), parameters.node(), &mut generation);
            applications.extend(patched.map(|application| complete(application, set)));
        }
    }
    let Generation { mut findings, templating, is_cut, .. } = generation;
    findings.append(templating.findings);
    if is_cut {
        let reason = "the rest of an ApplicationSet whose generators give too many results";
        findings.unchecked(&spec.get("generators").key_place(), Cause::OverLimit, reason, "split the set");
    }
    if walk.route.to(task.parent.destination.clone()).is_wanted {
        walk.output.findings.append_distinct(&findings);
    }
    for application in &applications {
        walk.note(application, &task.parent);
    }
}

/// A generator's own `template` wins, and the set's fills what it leaves empty
/// (`mergeGeneratorTemplate` in `applicationset/generators/generator_spec_processor.go`).
fn template_of(spec: Node<'_>, generator: Node<'_>) -> Value {
    let own = generator.entries().find_map(|(_, fields)| without_empties(fields.get("template")));
    own.map_or_else(|| spec.get("template").to_value(), |own| overlay(spec.get("template"), own.node()))
}

fn without_empties(node: Node<'_>) -> Option<Value> {
    match node.literal_shape() {
        Shape::Absent | Shape::Null | Shape::Unknown | Shape::Text("") | Shape::Bool(false) | Shape::Int(0) => None,
        Shape::List if node.items().len() == 0 => None,
        Shape::Map => {
            let entries = node.entries().filter_map(|(key, value)| Some((key.to_value(), without_empties(value)?)));
            let entries: Vec<_> = entries.collect();
            (!entries.is_empty()).then(|| Value::map(entries, false, node.place()))
        }
        _ => Some(node.to_value()),
    }
}

/// `templatePatch` is filled in like the template, and is then a merge patch. `None` if it is not known what it says.
fn patched(
    application: Value,
    patch: Node<'_>,
    parameters: Node<'_>,
    generation: &mut Generation<'_, '_>,
) -> Option<Value> {
    if patch.is_absent() {
        return Some(application);
    }
    let file = generation.templating.fill(patch, parameters).node().embedded().filter(|file| file.faults.is_empty());
    let Some(file) = file.filter(|file| !file.documents(Dialect::Kubectl).any(Node::is_open)) else {
        let remedy = "check the Applications that it makes with `argocd appset generate … | ekslint check -`";
        let reason = "a `templatePatch` that rests on parameters that are not known";
        generation.findings.unchecked(&patch.key_place(), Cause::UnknownValue, reason, remedy);
        return None;
    };
    let document = file.documents(Dialect::Kubectl).next().filter(|document| document.shape() == Shape::Map);
    Some(document.map_or(application.clone(), |patch| Release::merge_values(application.node(), patch)))
}

fn complete(application: Value, set: Node<'_>) -> Value {
    application
        .with(&["apiVersion"], Some(set.get("apiVersion").to_value()))
        .with(&["kind"], Some(Value::text("Application", set.get("kind").place())))
        .with(&["metadata", "namespace"], Some(set.at("metadata.namespace").to_value()))
}
