//! The charts that no tool of the tree installs: those that the configuration lists under `releases`, and the rest.

use std::path::{Path, PathBuf};

use super::ownership::{CHART_FILE, adopt, inputs, templates};
use super::{Install, install, sequence, unrendered, values_at};
use crate::finding::{Cause, Findings};
use crate::frontend::{Context, Recipe, Root, Survey};
use crate::model::{Applied, Applier, Delivery, GitOpsKind, Order, Release, Retry, Slot, Unit};
use crate::project::{Mark, Project, StatedRelease};
use crate::syntax::{Dialect, Fact, HOLE, Node, Place, Truth, Value};

static HELM: Applier = Applier {
    name: "Helm",
    retry: Retry::Never,
    resolves_kinds_first: false,
    sends_objects: true,
    delivery: Delivery::ANY_HELM,
    how_to_order,
};

fn how_to_order(_: &Order, _: Slot, _: Slot) -> String {
    "install it first, in a release of its own".to_owned()
}

#[derive(Clone)]
pub(in crate::frontend) enum ChartRoot<'p> {
    /// An item of `releases` in the configuration.
    Stated(&'p StatedRelease),
    /// A chart that nothing in the tree installs.
    Uninstalled(PathBuf),
    /// A chart as `helm template` renders it.
    Template(PathBuf),
}

impl ChartRoot<'_> {
    pub(in crate::frontend) fn build(&self, context: Context<'_>, findings: &mut Findings) -> Applied {
        match self {
            Self::Stated(stated) => install_stated(context, stated, findings),
            Self::Uninstalled(chart) => judge_alone(context.project, chart, findings),
            Self::Template(chart) => apply_alone(context, chart, findings),
        }
    }
}

pub(in crate::frontend) fn survey(survey: &mut Survey<'_>) {
    let project = survey.project;
    for (cluster, stated) in
        project.settings.clusters().flat_map(|cluster| cluster.releases.iter().map(move |release| (cluster, release)))
    {
        let chart = &stated.chart.value;
        let reads =
            adopt(survey, chart).into_iter().chain(stated.values.iter().map(|file| file.value.clone())).collect();
        let root = Root::new(chart, reads, Recipe::Chart(ChartRoot::Stated(stated)));
        survey.roots.push(Root {
            cluster: Some(cluster.name.value.clone()),
            anchor: stated.chart.place.path().unwrap_or(chart).to_owned(),
            ..root
        });
    }
    for entry in survey.unclaimed().filter(|entry| entry.name() == CHART_FILE).collect::<Vec<_>>() {
        let chart = entry.folder();
        survey.claim(&entry.path);
        survey.roots.push(Root::new(
            chart,
            inputs(project, chart),
            Recipe::Chart(ChartRoot::Uninstalled(chart.to_owned())),
        ));
    }
}

fn install_stated(context: Context<'_>, stated: &StatedRelease, findings: &mut Findings) -> Applied {
    let project = context.project;
    let chart = &stated.chart.value;
    let (mut applied, release) = begin(chart, stated.chart.place.clone());
    let text = |fact: &Option<Fact<String>>| {
        fact.as_ref()
            .map_or(Value::unknown(release.place.clone()), |fact| Value::text(fact.value.as_str(), fact.place.clone()))
    };
    let named = |file: &Fact<std::path::PathBuf>| {
        Value::text(file.place.span().map_or("", |span| span.text()), file.place.clone())
    };
    if crate::frontend::paths::find(
        project,
        &chart.join(CHART_FILE),
        named(&stated.chart).node(),
        "the release is not checked",
        findings,
    )
    .is_some()
    {
        let files = stated.values.iter().map(|file| values_at(project, &file.value, named(file).node(), findings));
        let values = files.fold(release.values.clone(), |under, over| Release::merge_values(under.node(), over.node()));
        let release = Release { name: text(&stated.name), namespace: text(&stated.namespace), values, ..release };
        // Nothing shows whether the install creates its namespace.
        let creates_namespace = Fact::new(Truth::Unknown, stated.chart.place.clone());
        install(
            context,
            &mut applied,
            Install { folder: Some(chart.clone()), creates_namespace, ..Install::new(release) },
            findings,
        );
    }
    applied
}

fn begin(chart: &Path, place: Place) -> (Applied, Release) {
    let mut applied = Applied::default();
    let (name, run) = (chart.file_name().unwrap_or_default().to_string_lossy().into_owned(), applied.order.add_run());
    let label = format!("chart {name}");
    let unit = applied.order.add_unit(Unit {
        name: label.clone(),
        place: place.clone(),
        applier: &HELM,
        run,
        condition: None,
    });
    let slot = applied.order.add_step(unit, "helm install").at(0);
    let (chart, namespace) = (Value::text(name, place.clone()), Value::unknown(place.clone()));
    (applied, Release { chart, namespace, ..Release::new(label, place, slot) })
}

/// The chart with its default values.
fn apply_alone(context: Context<'_>, chart: &Path, findings: &mut Findings) -> Applied {
    let (mut applied, release) = begin(chart, head(context.project, chart).0);
    let [name, namespace] = ["release-name", "default"].map(|text| Value::text(text, release.place.clone()));
    install(
        context,
        &mut applied,
        Install { folder: Some(chart.to_owned()), ..Install::new(Release { name, namespace, ..release }) },
        findings,
    );
    applied
}

/// The line of the chart's name, and whether it is a library.
fn head(project: &Project, chart: &Path) -> (Place, bool) {
    let Some(file) = project.entry(&chart.join(CHART_FILE)).and_then(|entry| project.parse(&entry)).ok() else {
        return Default::default();
    };
    let document = file.documents(Dialect::Kubectl).next();
    (
        document.map_or(file.place(0..0), |chart| chart.get("name").place()),
        document.is_some_and(|chart| chart.get("type").is("library").is_yes()),
    )
}

fn judge_alone(project: &Project, chart: &Path, findings: &mut Findings) -> Applied {
    let (place, is_library) = head(project, chart);
    let (mut applied, mut release) = begin(chart, place);
    if is_library {
        return applied;
    }
    let mut rendered = unrendered::read(project, chart, findings);
    let start = release.slot;
    // What a bootstrap chart hands to a controller is followed with the default values.
    if rendered.is_open && templates(project, chart).any(|entry| entry.has(Mark::Argo) || entry.has(Mark::Flux)) {
        let is_handed = |object: &Value| GitOpsKind::of(object.node()).is_some();
        // Values that it hands on whole take this key along, which says that there may be more.
        let [key, value] = [HOLE.to_string(), String::new()].map(|text| Value::text(text, release.place.clone()));
        let open = Release { values: Value::map(vec![(key, value)], false, release.place.clone()), ..release.clone() };
        let with_defaults = super::render(project, chart, &open, &mut Findings::default()).unwrap_or_default();
        rendered.objects.retain(|object| !is_handed(object));
        rendered.objects.extend(
            with_defaults.objects.into_iter().filter(is_handed).map(|object| assume(object.node()).unwrap_or(object)),
        );
    }
    if rendered.is_open {
        findings.unchecked(
            &release.place,
            Cause::UnrenderedChart,
            "a chart that nothing in the tree installs",
            "list it, with its values, under a cluster's `releases` in .ekslint.yaml",
        );
    }
    (release.slot.rank, release.rendered) = (2, true);
    sequence::add(&mut applied, rendered, &release, start);
    applied.releases.push(release);
    applied
}

/// Marks each text that a template fills in as resting on the default values.
fn assume(node: Node<'_>) -> Option<Value> {
    let Some(text) = node.str() else {
        return node.with_items(assume).or_else(|| node.with_values(|_, value| assume(value)));
    };
    let is_filled =
        node.place().span().is_none_or(|span| span.text().contains("{{") || span.path().ends_with("values.yaml"));
    (is_filled && !text.contains('\n')).then(|| Value::text(text, node.place().assumed()))
}
