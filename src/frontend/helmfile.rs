//! helmfile: releases, their values, and `needs`. Each file is a run of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::helm::{self, CHART_FILE, Install};
use super::{Context, Recipe, Root, Survey, manifest};
use crate::finding::{Cause, Findings};
use crate::model::{Applied, Applier, Delivery, Order, Release, Retry, Slot, Spelling, Unit, UnknownDependency};
use crate::project::{Entry, Project};
use crate::source::Reference;
use crate::spelling;
use crate::syntax::{Dialect, Fact, Node, Shape, Truth, Value};

static HELMFILE: Applier = Applier {
    name: "helmfile",
    retry: Retry::Never,
    resolves_kinds_first: false,
    sends_objects: true,
    delivery: Delivery::ANY_HELM,
    how_to_order,
};

fn how_to_order(order: &Order, first: Slot, then: Slot) -> String {
    format!("add `{}` to the `needs` of {}", order.step(first.step).name, order.unit_at(then).name)
}

pub(super) fn survey(survey: &mut Survey<'_>) {
    let project = survey.project;
    let is_helmfile = |entry: &&Entry| {
        // A folder of this name holds values and manifests as well.
        let lists_releases =
            || project.source(entry).is_ok_and(|source| source.text.lines().any(|line| line.starts_with("releases:")));
        let folder = entry.folder().file_name().unwrap_or_default();
        (entry.name().starts_with("helmfile") || folder == "helmfile.d" || (folder == "helmfile" && lists_releases()))
            && (entry.is_data() || entry.extension() == "gotmpl")
    };
    let mut pending: Vec<_> = survey.unclaimed().filter(is_helmfile).collect();
    while let Some(entry) = pending.pop() {
        if survey.is_claimed(&entry.path) {
            continue;
        }
        survey.claim(&entry.path);
        let file = Some(entry)
            .filter(|entry| entry.is_data() && manifest::is_readable(project, entry, &mut survey.findings))
            .and_then(|entry| project.parse(entry).ok());
        let Some(file) = file else {
            if !entry.is_data() {
                survey.findings.unchecked_file(
                    &entry.path,
                    Cause::Template,
                    "a helmfile that is a template as a whole",
                    "check the output with `helmfile template | ekslint check -`",
                );
            }
            continue;
        };
        manifest::report_faults(&file, Dialect::Kubectl, &mut survey.findings);
        let documents: Vec<_> = file.documents(Dialect::Kubectl).map(Node::to_value).collect();
        let mut inputs = vec![entry.path.clone()];
        for document in documents.iter().map(Value::node) {
            let nested =
                document.get("helmfiles").items().filter_map(|item| item.written().or(item.get("path").written()));
            pending.extend(
                nested.flat_map(|name| project.below(&entry.folder().join(name).clean())).map(|nested| &**nested),
            );
            for release in document.get("releases").items() {
                inputs.extend(
                    local_chart(project, entry.folder(), release).iter().flat_map(|chart| helm::adopt(survey, chart)),
                );
                inputs.extend(
                    release.get("values").items().filter_map(Node::str).map(|name| entry.folder().join(name).clean()),
                );
            }
        }
        inputs[1..].iter().filter(|input| project.entry(input).is_ok()).for_each(|values| survey.claim(values));
        let recipe = Recipe::Helmfile(Helmfile { folder: entry.folder().to_owned(), documents });
        let root = Root::new(entry.folder(), inputs, recipe);
        survey.roots.push(Root { anchor: entry.path.clone(), ..root });
    }
}

fn local_chart(project: &Project, folder: &Path, release: Node<'_>) -> Option<PathBuf> {
    Some(folder.join(release.get("chart").str()?).clean())
        .filter(|chart| project.entry(&chart.join(CHART_FILE)).is_ok())
}

/// `ALIAS/NAME` of one of its `repositories`, an address, or a path.
fn reference(project: &Project, helmfile: &Helmfile, chart: Node<'_>, version: Node<'_>) -> Option<Reference> {
    let repositories = helmfile.documents.iter().flat_map(|document| document.node().get("repositories").items());
    let listed = chart.str()?.split_once('/').and_then(|(alias, name)| {
        Some((repositories.filter(|repository| repository.get("name").str() == Some(alias)).last()?, name))
    });
    let Some((repository, name)) = listed else {
        return helm::reference(project, [Node::unset(), chart, version], &helmfile.folder);
    };
    let url = repository.get("url").str()?;
    let scheme = if repository.get("oci").bool() == Some(true) && !url.contains("://") { "oci://" } else { "" };
    Reference::chart(&format!("{scheme}{url}"), name, Release::version_text(version)?, &helmfile.folder)
}

#[derive(Clone)]
pub(super) struct Helmfile {
    folder: PathBuf,
    documents: Vec<Value>,
}

pub(super) fn build(context: Context<'_>, helmfile: &Helmfile, findings: &mut Findings) -> Applied {
    let project = context.project;
    let Helmfile { folder, documents } = helmfile;
    let section = |key: &'static str| documents.iter().map(move |document| document.node().get(key));
    let defaults = section("helmDefaults").rfind(|defaults| defaults.is_set()).unwrap_or(Node::unset());
    let releases: Vec<_> = section("releases").flat_map(Node::items).collect();
    // A base or a template may give a release anything more.
    let has_bases = section("bases").any(|bases| !bases.is_absent());
    let (mut applied, mut runs, mut steps) = (Applied::default(), HashMap::new(), HashMap::new());
    let full_name = |release: Node<'_>| {
        format!(
            "{}/{}",
            release.get("namespace").written().unwrap_or_default(),
            release.get("name").written().unwrap_or_default()
        )
    };
    let mut installed = Vec::new();
    for &item in &releases {
        let run = *runs.entry(item.get("kubeContext").written()).or_insert_with(|| applied.order.add_run());
        let (label, place) =
            (format!("release {}", item.get("name").written().unwrap_or_default()), item.get("name").place());
        let unit = applied.order.add_unit(Unit {
            name: label.clone(),
            place: place.clone(),
            applier: &HELMFILE,
            run,
            condition: None,
        });
        let step = applied.order.add_step(unit, full_name(item).trim_start_matches('/'));
        steps.insert(full_name(item), step);
        if item.get("installed").bool() == Some(false) {
            continue;
        }
        installed.push((item, step));
        let inherits = item.get("inherit").is_set() || item.get("chart").is_absent();
        let creates =
            Some(item.get("createNamespace")).filter(|own| !own.is_absent()).unwrap_or(defaults.get("createNamespace"));
        let field = |key| {
            if inherits && item.get(key).is_absent() { Value::unknown(place.clone()) } else { item.get(key).to_value() }
        };
        let release = Release {
            name: field("name"),
            chart: field("chart"),
            version: field("version"),
            reference: reference(project, helmfile, item.get("chart"), field("version").node()),
            namespace: field("namespace"),
            values: if inherits { Value::unknown(place.clone()) } else { values(project, folder, item, findings) },
            possible: item.get("condition").is_set()
                || item.get("installed").is_unknown()
                || ["jsonPatches", "strategicMergePatches", "transformers"].iter().any(|key| item.get(key).is_set()),
            spelling: Spelling::new("add `{yaml}` to the release's `values`"),
            ..Release::new(label, place.clone(), step.at(0))
        };
        let is_unsure = inherits || (has_bases && creates.is_absent());
        let creates_namespace = Fact::new(
            if is_unsure { Truth::Unknown } else { creates.bool_or(true).into() },
            if creates.is_set() { creates.place() } else { item.get("namespace").place() },
        );
        if inherits {
            applied.order.add_unknown_edges(step);
        }
        helm::install(context, &mut applied, Install { creates_namespace, ..Install::new(release) }, findings);
    }
    let is_whole = !has_bases
        && releases.iter().all(|item| {
            !item.get("name").is_unknown() && !item.get("namespace").is_unknown() && item.get("inherit").is_absent()
        });
    for (item, step, need) in
        installed.into_iter().flat_map(|(item, step)| item.get("needs").items().map(move |need| (item, step, need)))
    {
        let Some(written) = need.str() else {
            applied.order.add_unknown_edges(step);
            continue;
        };
        let mut parts = written.rsplit('/');
        let (name, namespace) =
            (parts.next().unwrap_or_default(), parts.next().or(item.get("namespace").written()).unwrap_or_default());
        match steps.get(&format!("{namespace}/{name}")) {
            Some(&first) => applied.order.add_edge(first, step, need.place()),
            None if is_whole => {
                let same_name = steps.keys().filter(|known| known.ends_with(&format!("/{name}"))).min();
                let mut known: Vec<_> = steps.keys().map(String::as_str).collect();
                known.sort_unstable();
                let nearest =
                    same_name
                        .cloned()
                        .or(spelling::nearest(&format!("{namespace}/{name}"), known)
                            .map(|(nearest, _)| nearest.to_owned()));
                let wanted = Fact::new(format!("release `{namespace}/{name}`"), need.place());
                applied.unknown_dependencies.push(UnknownDependency { step, wanted, is_fatal: true, nearest });
            }
            None => applied.order.add_unknown_edges(step),
        }
    }
    applied
}

fn values(project: &Project, folder: &Path, release: Node<'_>, findings: &mut Findings) -> Value {
    let unknown = |node: Node<'_>| Value::unknown(node.place());
    let mut values = Value::null(release.place());
    for item in release.get("values").items() {
        let is_absent =
            |name: &str| release.get("missingFileHandler").is_set() && project.entry(&folder.join(name)).is_err();
        let layer = match item.shape() {
            Shape::Map => item.to_value(),
            Shape::Text(name) if is_absent(name) => continue,
            Shape::Text(name) if !name.ends_with(".gotmpl") && !name.contains('*') => {
                helm::values_file(project, folder, item, findings)
            }
            _ => unknown(item),
        };
        values = Release::merge_values(values.node(), layer.node());
    }
    if let Some(hidden) = ["secrets", "valuesTemplate", "setTemplate"]
        .into_iter()
        .map(|key| release.get(key))
        .find(|list| list.items().len() > 0)
    {
        values = unknown(hidden);
    }
    for (item, is_typed) in release
        .get("set")
        .items()
        .map(|item| (item, true))
        .chain(release.get("setString").items().map(|item| (item, false)))
    {
        let value = item.get("value");
        let value = if !value.is_set() {
            unknown(item)
        } else if is_typed {
            Release::typed_value(value)
        } else {
            value.to_value()
        };
        values = Release::set_value(&values, item.get("name"), value);
    }
    values
}
