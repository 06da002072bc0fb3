//! What kustomize refuses in a kustomization file itself.

use std::sync::Arc;

use super::build::{Build, FAILS};
use super::resource::text;
use crate::finding::{Findings, Repair};
use crate::spelling;
use crate::syntax::{Dialect, File, Node, Shape};

const LISTS: &str = "resources bases components crds configurations generators transformers validators patches patchesStrategicMerge \
    patchesJson6902 images imageTags replacements replicas vars labels configMapGenerator secretGenerator helmCharts \
    helmChartInflationGenerator buildMetadata";
const OTHER_KEYS: &str = "apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels commonAnnotations \
    sortOptions helmGlobals generatorOptions";

/// The fields that take only text. `*` is each item of a list, or each value of a map.
const TEXTS: &str = "namespace namePrefix nameSuffix commonLabels.* commonAnnotations.* labels.*.pairs.* images.*.newTag \
    helmCharts.*.version generatorOptions.labels.* generatorOptions.annotations.*";

pub(super) fn check(file: &Arc<File>, build: &mut Build) {
    // Unlike the files that it lists, it is read as kubectl reads.
    let spec = file.documents(Dialect::Kubectl).next().unwrap_or(Node::unset());
    let is_said =
        |(key, value): (Node<'_>, Node<'_>)| !matches!(key.str(), Some("apiVersion" | "kind")) && !value.is_absent();
    if file.faults.is_empty() && !spec.is_open() && !spec.entries().any(is_said) {
        build.fail("build-fails", file.place(0..0), "the kustomization is empty", "write `resources: []`");
    }
    check_keys(spec, &mut build.findings);
    let version = if text(spec, "kind") == "Component" { "v1alpha1" } else { "v1beta1" };
    let version = format!("kustomize.config.k8s.io/{version}");
    let choices = [
        ("kind", &["Kustomization", "Component"][..]),
        ("apiVersion", &[version.as_str()]),
        ("sortOptions.order", &["fifo", "legacy"]),
    ];
    for (path, taken) in choices {
        if let Some(written) = spec.at(path).str().filter(|written| !written.is_empty() && !taken.contains(written)) {
            let help = format!("write `{}`", taken.join("` or `"));
            build.fail("invalid-value", spec.at(path).place(), format!("`{path}` cannot be `{written}`"), help);
        }
    }
    for path in TEXTS.split_whitespace() {
        let fields = path
            .split('.')
            .fold(vec![spec], |above, key| above.into_iter().flat_map(|node| below(node, key)).collect());
        for field in
            fields.into_iter().filter(|field| matches!(field.shape(), Shape::Bool(_) | Shape::Int(_) | Shape::Float(_)))
        {
            let written = field.written().unwrap_or_default();
            let (fault, quoted) = (format!("`{written}` is no string"), format!("\"{written}\""));
            let repair = Repair::safe("Quote it").replace(&field.place(), written, &quoted);
            build.fail("wrong-type", field.place(), fault, format!("quote it: `{quoted}`")).repair(repair);
        }
    }
    for count in spec.get("replicas").items().map(|item| item.get("count")).filter(|count| count.str().is_some()) {
        build.fail("wrong-type", count.place(), "`count` is no number", "write it without quotes");
    }
    for item in spec.get("patches").items().filter(|item| item.str().is_some()) {
        build.fail("wrong-type", item.place(), "an item of `patches` is no map", "write it as `- path: FILE`");
    }
    for item in spec.get("resources").items().filter(|item| item.is_absent()) {
        build.fail("wrong-type", item.place(), "an item of `resources` is empty", "remove it");
    }
}

fn below<'a>(node: Node<'a>, key: &str) -> Vec<Node<'a>> {
    match key {
        "*" => node.items().chain(node.entries().map(|(_, value)| value)).collect(),
        key => vec![node.get_in_any_case(key)],
    }
}

fn check_keys(spec: Node<'_>, findings: &mut Findings) {
    for (key, value, name) in spec.entries().filter_map(|(key, value)| Some((key, value, key.str()?))) {
        match spelling::nearest(name, LISTS.split(' ').chain(OTHER_KEYS.split(' '))) {
            Some((known, 0))
                if LISTS.split(' ').any(|list| list == known)
                    && !value.is_absent()
                    && !value.is_unknown()
                    && value.shape() != Shape::List =>
            {
                findings
                    .under("wrong-type")
                    .error(key.place(), format!("`{name}` must be a list: {FAILS}"))
                    .help("start each item with `- `");
            }
            Some((_, 0)) | None => {}
            Some((nearest, edits)) => {
                let condition = if edits <= 2 { "" } else { ", unless it is newer than ekslint's tables" };
                let message = format!("a kustomization has no field `{name}`: {FAILS}{condition}");
                let severity = crate::finding::Severity::error_if(condition.is_empty());
                findings
                    .under("unknown-field")
                    .report(severity, key.place(), message)
                    .help(format!("the nearest field is `{nearest}`"));
            }
        }
    }
}
