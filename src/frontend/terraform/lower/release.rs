//! A `helm_release`, under either major version of the provider.

use std::collections::HashMap;

use super::objects;
use crate::finding::{Cause, Findings};
use crate::frontend::helm;
use crate::frontend::infrastructure::{self, Chart, Payload};
use crate::frontend::terraform::language::{Keys, Val};
use crate::frontend::terraform::program::{Program, Resource};
use crate::model::{Manner, Release, Spelling};
use crate::project::Project;
use crate::syntax::{Fact, Place, Value};

/// Of two values for one name, provider 2 has been seen to keep this one over 9443 and 8443.
const KUBELET_PORT: &str = "10250";

/// Each one copies the maps on its path.
const MAX_SETS: usize = 500;

/// The input of a known module that installs the release.
fn switch(resource: &Resource) -> Option<&Val> {
    let (_, notes) = resource.values.entries().find(|(name, _)| *name == "ekslint")?;
    notes.entries().find(|(name, _)| *name == "switch").map(|(_, switch)| switch)
}

/// Gives the resource its chart, unless that is switched off.
pub(super) fn fill(
    project: &Project,
    program: &Program,
    written: &Resource,
    resource: &mut infrastructure::Resource,
    findings: &mut Findings,
) {
    let (Resource { values: arguments, head, .. }, switch) = (written, switch(written));
    if switch.is_some_and(|switch| switch.truth().is_no()) {
        return;
    }
    let text = |name| {
        let value = arguments.get(name);
        let text = value.masked().filter(|text| !text.is_empty());
        text.map_or_else(|| Value::null(head.clone()), |text| Value::text(text, value.trail_to(head)))
    };
    // A post-renderer is a program, and may change any object.
    let is_plain = arguments.get("postrender").each().is_empty();
    let [repository, chart, version] = ["repository", "chart", "version"].map(text);
    let reference = helm::reference(project, [&repository, &chart, &version].map(Value::node), &program.folder)
        .filter(|_| is_plain);
    let creates = arguments.get("create_namespace");
    resource.possible |= switch.is_some_and(|switch| !switch.truth().is_yes());
    let mut layers: Vec<_> =
        arguments.get("values").each().iter().map(|text| objects::document(text, head, findings)).collect();
    layers.retain(|document| !document.node().is_absent());
    resource.payload = Payload::Chart(Box::new(Chart {
        name: text("name"),
        chart,
        version,
        repository,
        namespace: text("namespace"),
        values: values(arguments, &layers, head, findings),
        layers,
        spelling: spelling(program, written),
        creates_namespace: Fact::new(creates.truth(), creates.trail()),
        skips_crds: arguments.get("skip_crds").truth().is_yes(),
        is_stored: true,
        manner: Manner {
            returns_early: !arguments.get("wait").is_null()
                && (arguments.get("wait").truth() | arguments.get("atomic").truth()).is_no(),
            adopts: !arguments.get("take_ownership").truth().is_no(),
            ..Manner::default()
        },
        switch: switch.map(Val::trail).unwrap_or_default(),
        reference,
    }));
}

/// Provider 2 has `set` as blocks, and keeps them in no order.
fn is_unordered(arguments: &Val) -> bool {
    arguments.at("ekslint.is_unordered").truth().is_yes()
        || arguments.get("set").items().iter().any(|set| set.keys() == Some(Keys::Block))
}

fn spelling(program: &Program, resource: &Resource) -> Spelling {
    let (arguments, notes) = (&resource.values, resource.values.get("ekslint"));
    let connection = program.provider(resource).map(|provider| provider.values.get("kubernetes"));
    let pattern = match notes.get("how_to_set").str() {
        Some(pattern) => {
            return Spelling {
                exceptions: notes
                    .get("exception")
                    .str()
                    .map(|help| ("webhook.port", help.into_owned()))
                    .into_iter()
                    .collect(),
                ..Spelling::new(pattern.into_owned())
            };
        }
        None if !notes.is_null() => r#"put `{ name = "{key}", value = "{value}" }` in its `set` list"#,
        None if is_unordered(arguments) || connection.as_ref().is_some_and(|blocks| !blocks.items().is_empty()) => {
            r#"give it one `set` block with `name = "{key}"` and `value = "{value}"`"#
        }
        None if !arguments.get("set").is_null() || connection.is_some_and(|object| object.keys().is_some()) => {
            r#"put `{ name = "{key}", value = "{value}" }` in its `set` list"#
        }
        None => r#"add `"{yaml}"` to the end of its `values` list"#,
    };
    Spelling::new(pattern)
}

/// Each item of `values` over the one before, and every kind of `set` over them all.
fn values(arguments: &Val, layers: &[Value], head: &Place, findings: &mut Findings) -> Value {
    let mut merged = Value::null(head.clone());
    for layer in layers {
        merged = Release::merge_values(merged.node(), layer.node());
    }
    let is_unordered = is_unordered(arguments);
    let mut earlier: HashMap<String, Val> = HashMap::new();
    for kind in ["set", "set_list", "set_sensitive", "set_wo"] {
        let sets = arguments.get(kind);
        if sets.each().len() > MAX_SETS {
            findings.unchecked(
                &sets.place,
                Cause::OverLimit,
                format!("a release with more than {MAX_SETS} of `{kind}`"),
                "move them to `values`",
            );
            return Value::unknown(sets.place);
        }
        for set in sets.each() {
            let (name, given) = (set.get("name"), set.get("value"));
            if name.masked().is_some_and(|name| name.to_ascii_lowercase().ends_with("password")) {
                given.conceal();
            }
            let rival = name
                .str()
                .filter(|_| is_unordered && kind == "set")
                .and_then(|name| earlier.insert(name.into(), given.clone()));
            let value = match rival.filter(|rival| rival.str() != given.str()) {
                _ if matches!(kind, "set_sensitive" | "set_wo") => {
                    given.conceal();
                    Value::unknown(given.place.clone())
                }
                Some(rival) => contested(&given, &rival, head),
                None if given.is_null() => continue,
                None => typed(&given, set.get("type").str().as_deref(), head),
            };
            merged = Release::set_value(&merged, name.to_value(head).node(), value);
        }
    }
    merged
}

fn typed(given: &Val, wanted: Option<&str>, head: &Place) -> Value {
    match given.str() {
        // Helm reads a list, a second assignment or an escape in these.
        Some(text) if text.contains([',', '{', '\\']) || wanted == Some("literal") => {
            Value::unknown(given.trail_to(head))
        }
        Some(text) if wanted == Some("string") => Value::text(text, given.trail_to(head)),
        Some(text) => Release::typed_value(Value::text(text, given.trail_to(head)).node()),
        None => given.to_value(head),
    }
}

/// Either of two values may win. That is worth a warning where one of them is the kubelet's port.
fn contested(one: &Val, other: &Val, head: &Place) -> Value {
    match [(one, other), (other, one)].into_iter().find(|(port, _)| port.str().as_deref() == Some(KUBELET_PORT)) {
        Some((port, loser)) => {
            let role = "the same name is set twice, and helm provider 2 does not keep the order: this may lose";
            Release::typed_value(
                Value::text(KUBELET_PORT, port.trail_to(head).via(loser.trail(), role).assumed()).node(),
            )
        }
        None => Value::unknown(one.trail_to(head)),
    }
}
