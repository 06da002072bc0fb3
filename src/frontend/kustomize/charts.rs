//! `helmCharts`. It follows kustomize's `HelmChartInflationGenerator`, which runs `helm template` with no cluster.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::build::Build;
use super::layer::Layer;
use super::resource::{Resource, text};
use crate::frontend::Context;
use crate::frontend::helm::{self, CHART_FILE};
use crate::model::{Facts, Release, Slot, Spelling};
use crate::project::Project;
use crate::source::Reference;
use crate::syntax::{Fact, Node, Value};

/// The folder of a chart that lies beside the kustomization `spec`. kustomize pulls only one that does not.
pub(super) fn kept_chart(project: &Project, folder: &Path, spec: Node<'_>, chart: Node<'_>) -> Option<PathBuf> {
    let home = chart.get("chartHome").or(spec.at("helmGlobals.chartHome")).str_or("charts")?;
    let name = chart.get("name").str()?;
    let mut path = folder.join(home);
    if let Some(version) = chart.get("version").written().filter(|_| chart.get("repo").is_set()) {
        path.push(format!("{name}-{version}"));
    }
    Some(path.join(name).clean()).filter(|path| project.entry(&path.join(CHART_FILE)).is_ok())
}

impl Layer<'_> {
    pub(super) fn chart(&self, chart: Node<'_>, build: &mut Build) {
        let project = self.builder.project;
        let mut release = self.release(chart, build);
        let Some(folder) = helm::chart_folder(project, &release, &mut build.findings) else {
            return build.charts.push(release);
        };
        let stated = chart.get("kubeVersion");
        let version = stated.written().and_then(|text| text.parse().ok());
        let facts = Facts { version: version.map(|version| Fact::new(version, stated.place())), ..Facts::default() };
        let context = Context { project, facts: &facts, kustomize: self.builder };
        if let Some(rendered) = helm::render(context, &folder, &release, &mut build.findings) {
            release.rendered = true;
            release.has_unread_parts = rendered.is_open || !rendered.doubtful.is_empty();
            let skips_hooks = chart.get("skipHooks").bool() == Some(true);
            let objects = rendered.definitions.into_iter().chain(rendered.objects);
            let objects = objects.filter(|object| !skips_hooks || helm::hooks(object.node()).is_none());
            build.resources.extend(objects.map(Resource::new));
            build.charts.extend(rendered.absent);
        }
        build.charts.push(release);
    }

    fn release(&self, chart: Node<'_>, build: &mut Build) -> Release {
        let field = |key| chart.get(key).to_value();
        // What is left out depends on kustomize's version, and on the overlays above.
        let or_unknown =
            |given: Node<'_>| if given.is_absent() { Value::unknown(chart.place()) } else { given.to_value() };
        let release = Release {
            name: or_unknown(chart.get("releaseName")),
            chart: field("name"),
            version: field("version"),
            repository: field("repo"),
            namespace: or_unknown(chart.get("namespace")),
            values: self.values(chart, build),
            is_stored: false,
            skips_crds: chart.get("includeCRDs").bool() != Some(true),
            spelling: Spelling::new("add `{yaml}` to `valuesInline`"),
            ..Release::new(format!("chart {}", text(chart, "name")), chart.get("name").place(), Slot::default())
        };
        let pulled = || {
            helm::reference(self.builder.project, ["repo", "name", "version"].map(|key| chart.get(key)), self.folder)
        };
        let kept = kept_chart(self.builder.project, self.folder, self.spec, chart).map(Reference::Local);
        Release { reference: kept.or_else(|| pulled().filter(|pulled| pulled.remote().is_some())), ..release }
    }

    fn values(&self, chart: Node<'_>, build: &mut Build) -> Value {
        let mut read = |name: Node<'_>| {
            name.is_set().then(|| helm::values_file(self.builder.project, self.folder, name, &mut build.findings))
        };
        let file = read(chart.get("valuesFile"));
        let inline = Some(chart.get("valuesInline")).filter(|inline| !inline.is_absent()).map(Node::to_value);
        let first = match chart.get("valuesMerge").str() {
            Some("merge") => [inline, file],
            Some("replace") if inline.is_some() => [None, inline],
            _ => [file, inline],
        };
        let layers = first.into_iter().chain(chart.get("additionalValuesFiles").items().map(read)).flatten();
        layers.fold(Value::null(chart.place()), |under, over| Release::merge_values(under.node(), over.node()))
    }
}
