//! The JSON of `pulumi preview` and of `pulumi stack export`.

use std::collections::{HashMap, HashSet};

use super::stack::{Record, Stack, is_about_clusters};
use crate::frontend::infrastructure::{Deployment, Term};
use crate::frontend::{Survey, manifest};
use crate::project::Entry;
use crate::syntax::{Dialect, Node, Shape};

const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/// The key that marks a secret, an asset or a reference to a resource.
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

/// Gives the name of the project, if the file is a preview or an export.
pub(super) fn add(survey: &mut Survey<'_>, entry: &Entry) -> Option<String> {
    let source = survey.project.source(entry).ok()?;
    let has_key = |key| source.text.contains(key);
    if !source.text.trim_start().starts_with('{') || !(has_key("\"steps\"") || has_key("\"deployment\"")) {
        return None;
    }
    let file = survey.project.parse(entry).ok()?;
    let root = file.documents(Dialect::Kubectl).next().unwrap_or(Node::unset());
    let (steps, exported) = (root.get("steps"), root.at("deployment.resources"));
    if file.faults.is_empty() && !steps.is_set() && !exported.is_set() {
        return None;
    }
    survey.claim(&entry.path);
    source.conceal(0..source.text.len());
    source.mark_generated();
    manifest::report_faults(&file, Dialect::Kubectl, &mut survey.findings);

    let op = |step: Node<'_>| step.get("op").str().unwrap_or_default().to_owned();
    let planned = steps.items().filter(|step| !op(*step).starts_with("delete") && !op(*step).starts_with("discard"));
    let planned = planned.map(|step| (step, step.get("newState")));
    let kept = exported.items().filter(|state| state.get("delete").bool() != Some(true)).map(|state| (state, state));
    let mut seen = HashSet::new();
    let states: Vec<_> = planned
        .chain(kept)
        .filter(|(_, state)| state.get("urn").written().is_some_and(|urn| seen.insert(urn)))
        .collect();
    let positions = states.iter().enumerate().filter_map(|(at, (_, state))| Some((state.get("urn").written()?, at)));
    let positions: HashMap<_, _> = positions.collect();
    let mut records: Vec<_> = states.iter().map(|&(step, state)| record(step, state, &positions)).collect();
    for at in 0..records.len() {
        let stated =
            records[at].providers.first().and_then(|&provider| records[provider].inputs.get("version").known());
        if let Some(version) = stated.and_then(|version| version.parse().ok()) {
            records[at].version = Some(version);
        }
    }
    let default =
        records.iter().find(|record| record.kind == "pulumi:providers:aws" && record.name.starts_with("default"));
    let region = default.and_then(|provider| provider.inputs.get("region").value().node().fact());
    let (unchanged, shown) = (root.at("changeSummary.same"), steps.items().filter(|step| op(*step) == "same").count());
    let stack = Stack {
        region: region.or_else(|| root.get("config").get("aws:region").fact()),
        is_expanded: true,
        incomplete_at: unchanged.int().filter(|&count| count > shown as i64).map(|_| unchanged.place()),
        records,
        ..Stack::default()
    };
    if stack.incomplete_at.is_some() || stack.records.iter().any(|record| is_about_clusters(&record.kind)) {
        let deployment =
            Deployment { folder: entry.folder().into(), inputs: vec![entry.path.clone()], ..Deployment::default() };
        stack.add_to(survey, deployment);
    }
    Some(states.first()?.1.get("urn").written()?.split("::").nth(1)?.to_owned())
}

/// `step` is the step of a preview, or else the state itself.
fn record(step: Node<'_>, state: Node<'_>, positions: &HashMap<&str, usize>) -> Record {
    let find = |urn: Node<'_>| positions.get(urn.written()?).copied();
    let name = state.get("urn").written().and_then(|urn| urn.splitn(4, "::").nth(3)).unwrap_or_default();
    let provider = state.get("provider").written().and_then(|text| Some(text.rsplit_once("::")?.0));
    let version = provider.and_then(|urn| urn.rsplit_once("::default_")).map(|(_, version)| version.split('_').take(3));
    let by_input = state
        .get("propertyDependencies")
        .entries()
        .flat_map(|(input, urns)| urns.items().filter_map(move |urn| Some((input.written()?.to_owned(), find(urn)?))));
    let op = step.get("op").str();
    let is_read = op.is_some_and(|op| op.starts_with("read")) || state.get("external").bool() == Some(true);
    let inputs = state.get("inputs");
    let head = if state.get("urn").is_set() && op.is_none() { state.get("urn") } else { step.get("urn") };
    Record {
        kind: state.get("type").written().unwrap_or_default().to_owned(),
        parent: find(state.get("parent")),
        providers: provider.and_then(|urn| positions.get(urn).copied()).into_iter().collect(),
        waits: state.get("dependencies").items().filter_map(|urn| Some((find(urn)?, urn.place()))).collect(),
        sources: by_input.collect(),
        is_component: state.get("custom").bool() != Some(true),
        version: version.and_then(|parts| parts.collect::<Vec<_>>().join(".").parse().ok()),
        exists: matches!(op, Some("same" | "update" | "import")),
        read_by: is_read.then(|| term(state.get("id"))),
        ..Record::new(name, head.place(), step, term(inputs))
    }
}

fn term(node: Node<'_>) -> Term {
    match node.literal_shape() {
        Shape::Text(UNKNOWN | "[secret]") => Term::unknown(node.place()),
        Shape::Map if node.get(SIGNATURE).is_set() => Term::unknown(node.place()),
        Shape::Map => {
            let entries = node.entries().filter(|(key, _)| !key.written().is_some_and(|key| key.starts_with("__")));
            Term::Map(entries.map(|(key, value)| (key.to_value(), term(value))).collect(), node.key_place())
        }
        _ => Term::of(node, term),
    }
}
