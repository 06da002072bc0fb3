//! A `helm_release`, under either major version of the provider.

use std::collections::HashMap;
use std::path::PathBuf;

use path_clean::PathClean;

use super::objects;
use crate::finding::Findings;
use crate::frontend::terraform::language::{Keys, Val};
use crate::frontend::terraform::program::{Program, Resource};
use crate::model::{Release, Slot, Spelling};
use crate::project::Project;
use crate::syntax::{Fact, Place, Truth, Value};

/// Of two values for one name, provider 2 has been seen to keep this one over 9443 and 8443.
const KUBELET_PORT: &str = "10250";

/// Each one copies the maps on its path.
const MAX_SETS: usize = 500;

#[derive(Clone)]
pub(super) struct Chart {
    pub(super) release: Release,
    /// If it is in the tree.
    pub(super) folder: Option<PathBuf>,
    pub(super) creates_namespace: Fact<Truth>,
}

/// The input of a known module that installs the release.
fn switch(resource: &Resource) -> Option<&Val> {
    let (_, notes) = resource.values.entries().find(|(name, _)| *name == "ekslint")?;
    notes.entries().find(|(name, _)| *name == "switch").map(|(_, switch)| switch)
}

impl Chart {
    pub(super) fn is_switched_off(resource: &Resource) -> bool {
        switch(resource).is_some_and(|switch| switch.truth().is_no())
    }

    pub(super) fn new(
        project: &Project,
        program: &Program,
        resource: &Resource,
        slot: Slot,
        findings: &mut Findings,
    ) -> Self {
        let Resource { values: arguments, head, .. } = resource;
        let text = |name| {
            let value = arguments.get(name);
            value.masked().filter(|text| !text.is_empty()).map(|text| Value::text(text, value.trail_to(head)))
        };
        let or_null = |name| text(name).unwrap_or_else(|| Value::null(head.clone()));
        let chart = arguments.get("chart");
        let folder =
            chart.str().filter(|_| text("repository").is_none()).map(|path| program.folder.join(&*path).clean());
        let folder = folder.filter(|folder| project.entry(&folder.join("Chart.yaml")).is_ok());
        // A post-renderer is a program, and may change any object.
        let folder = folder.filter(|_| arguments.get("postrender").each().is_empty());
        // `oci://host/charts/NAME`, or `REPOSITORY/NAME`.
        let (source, name) = match chart.masked().as_deref().and_then(|path| path.rsplit_once('/')) {
            Some((source, name)) => (Value::text(source, chart.trail()), Value::text(name, chart.trail())),
            None => (or_null("repository"), or_null("chart")),
        };
        let switch = switch(resource);
        let place = switch.iter().fold(head.clone(), |head, switch| head.via(switch.trail(), "installs the chart"));
        let creates = arguments.get("create_namespace");
        let release = Release {
            name: or_null("name"),
            chart: name,
            version: or_null("version"),
            repository: text("repository").unwrap_or(source),
            namespace: text("namespace").unwrap_or_else(|| Value::text("default", head.clone())),
            values: values(arguments, head, findings),
            spelling: spelling(program, resource),
            skips_crds: arguments.get("skip_crds").truth().is_yes(),
            possible: resource.possible || switch.is_some_and(|switch| !switch.truth().is_yes()),
            ..Release::new(resource.address.clone(), place, slot)
        };
        Self { release, folder, creates_namespace: Fact::new(creates.truth(), creates.trail()) }
    }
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
fn values(arguments: &Val, head: &Place, findings: &mut Findings) -> Value {
    let mut merged = Value::null(head.clone());
    for text in arguments.get("values").each() {
        let document = objects::document(text, head, findings);
        if !document.node().is_absent() {
            merged = Release::merge_values(merged.node(), document.node());
        }
    }
    let is_unordered = is_unordered(arguments);
    let mut earlier: HashMap<String, Val> = HashMap::new();
    for kind in ["set", "set_list", "set_sensitive", "set_wo"] {
        let sets = arguments.get(kind);
        if sets.each().len() > MAX_SETS {
            findings.unchecked(
                &sets.place,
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
