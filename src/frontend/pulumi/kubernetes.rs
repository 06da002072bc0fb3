//! The resources of the kubernetes package.

use path_clean::PathClean;
use wildmatch::WildMatch;

use super::stack::{Record, Stack};
use crate::finding::{Cause, Findings};
use crate::frontend::helm;
use crate::frontend::infrastructure::{Chart, Deployment, Objects, Payload, Term, patched_images};
use crate::frontend::{Survey, kustomize, manifest};
use crate::model::{Facts, Handling, Manner, Release, Spelling};
use crate::syntax::{Dialect, HOLE, Node, Place, Value};

pub(super) const RELEASE: &str = "kubernetes:helm.sh/v3:Release";

pub(super) const UNREAD: Payload = Payload::Unread(
    Cause::Program,
    "objects that only a preview shows",
    "check the output of `pulumi preview --json --show-sames`",
);

pub(super) fn payload(stack: &Stack, at: usize, survey: &mut Survey<'_>, deployment: &mut Deployment) -> Payload {
    let record = &stack.records[at];
    let Some((api, kind)) = record.kind.trim_start_matches("kubernetes:").split_once(':') else { return UNREAD };
    let namespace = stack.provider(at, "kubernetes").map(|provider| stack.records[provider].inputs.get("namespace"));
    let namespace = namespace.filter(|name| !name.is_null()).map(|name| name.value());
    let suffixed = if stack.has_own_naming { HOLE.to_string() } else { format!("{}-{HOLE}", record.name) };
    let own_name = Value::text(suffixed, record.head.clone());
    let mut handling = Handling::default();
    let read = if kind == "Directory" { directory } else { group };
    let values = match (api, kind, &record.read_by) {
        (_, "Namespace", Some(id)) => vec![(0, object(record, api, kind, id.value()))],
        (.., Some(_)) => return Payload::Nothing,
        _ if stack.is_expanded && record.is_component => return UNREAD,
        ("helm.sh/v3", "Release", _) | ("helm.sh/v4", "Chart", _) => {
            return Payload::Chart(Box::new(chart(record, own_name, namespace, survey, deployment)));
        }
        ("yaml/v2" | "kustomize/v2", ..) => match read(record, survey, deployment) {
            // The provider sends these two kinds before the rest.
            Some(values) => Vec::from_iter(values.into_iter().map(|value| {
                let is_first = matches!(value.node().get("kind").str(), Some("Namespace" | "CustomResourceDefinition"));
                (u32::from(!is_first), value)
            })),
            None => return UNREAD,
        },
        _ if api.starts_with("helm.sh") || api.starts_with("yaml") || api.starts_with("kustomize") => return UNREAD,
        _ if kind.ends_with("List") => return UNREAD,
        _ if kind.ends_with("Patch") => {
            return patched_images(record.inputs.value().node(), &format!("`{}`", record.name));
        }
        _ => {
            // Pulumi spells the `x-kubernetes-` keys of a schema in its own way.
            handling.is_translated = kind == "CustomResourceDefinition";
            handling.converts_scalars = !stack.is_expanded;
            vec![(0, object(record, api, kind, own_name))]
        }
    };
    Payload::Objects(Objects { values, handling, namespace })
}

fn object(record: &Record, api: &str, kind: &str, own_name: Value) -> Value {
    let text = |text: &str| Value::text(text, record.head.clone());
    let mut object = record.inputs.value().placed(record.head.clone());
    if kind != "CustomResource" {
        object = object.with(&["apiVersion"], Some(text(api.trim_start_matches("core/"))));
        object = object.with(&["kind"], Some(text(kind)));
    }
    if kind == "Secret" {
        let data = ["data", "stringData"].map(|key| object.node().get(key));
        for (_, value) in data.into_iter().flat_map(Node::entries) {
            value.place().span().iter().for_each(|span| span.file.source.conceal(span.range()));
        }
    }
    let is_nameless = ["metadata.name", "metadata.generateName"].iter().all(|key| object.node().at(key).is_absent());
    if is_nameless { object.with(&["metadata", "name"], Some(own_name)) } else { object }
}

fn chart(
    record: &Record,
    name: Value,
    namespace: Option<Value>,
    survey: &mut Survey<'_>,
    deployment: &mut Deployment,
) -> Chart {
    let get = |key| record.inputs.get(key);
    let or = |key, default: Option<Value>| default.filter(|_| get(key).is_null()).unwrap_or_else(|| get(key).value());
    let repository = get("repositoryOpts").get("repo").value();
    let [chart, version] = ["chart", "version"].map(|key| get(key).value());
    // A post-renderer is a program, and may change any object.
    let is_plain = get("postrender").is_null() && get("postRenderer").is_null();
    let reference =
        helm::reference(survey.project, [&repository, &chart, &version].map(Value::node), &deployment.folder)
            .filter(|_| is_plain);
    let layers = values(record, survey);
    let merged = layers.iter().cloned().reduce(|under, over| Release::merge_values(under.node(), over.node()));
    Chart {
        name: or("name", Some(name)),
        chart,
        version,
        repository,
        namespace: or("namespace", namespace),
        values: merged.unwrap_or_else(|| record.inputs.get("values").value()),
        layers,
        spelling: Spelling::new("add `{yaml}` to its `values`"),
        creates_namespace: get("createNamespace").switch(),
        skips_crds: get("skipCrds").switch().value.is_yes(),
        is_stored: record.kind == RELEASE,
        manner: Manner {
            returns_early: get("skipAwait").switch().value.is_yes(),
            adopts: !get("takeOwnership").switch().value.is_no(),
            ..Manner::default()
        },
        switch: Place::default(),
        reference,
    }
}

/// `values` over each of `valueYamlFiles`.
fn values(record: &Record, survey: &mut Survey<'_>) -> Vec<Value> {
    let files = match record.inputs.get("valueYamlFiles") {
        Term::List(files, _) => files,
        none if none.is_null() => Vec::new(),
        unknown => vec![unknown],
    };
    let mut layers = Vec::new();
    for file in files {
        layers.extend(file.documents(&mut survey.findings).unwrap_or_else(|| vec![Value::unknown(file.place())]));
    }
    let own = record.inputs.get("values");
    layers.extend((!own.is_null() || layers.is_empty()).then(|| own.value()));
    layers
}

/// The objects of a kustomization in the tree. `None` if it yields more than objects, and is left to be judged alone.
fn directory(record: &Record, survey: &mut Survey<'_>, deployment: &mut Deployment) -> Option<Vec<Value>> {
    let folder = deployment.folder.join(record.inputs.get("directory").known()?).clean();
    if !kustomize::is_kustomization(survey.project, &folder) || !record.inputs.get("namespace").is_null() {
        return None;
    }
    let mut findings = Findings::default();
    let built = kustomize::apply(survey.context(&Facts::default()), &folder, &mut findings);
    survey.findings.append(findings);
    deployment.inputs.extend(survey.kustomize.ownership().inputs(&folder));
    (built.unread.is_empty() && built.releases.is_empty()).then_some(())?;
    survey.adopted.insert(folder);
    Some(built.objects.into_iter().map(|object| object.value).collect())
}

/// The objects of a `ConfigFile` or a `ConfigGroup`. `None` if some are not known.
fn group(record: &Record, survey: &mut Survey<'_>, deployment: &mut Deployment) -> Option<Vec<Value>> {
    let (project, inputs) = (survey.project, record.inputs.value());
    let (inputs, text) = (inputs.node(), record.inputs.get("yaml"));
    let mut is_complete = !inputs.get("files").is_unknown() && !inputs.get("objs").is_unknown();
    let mut objects: Vec<_> = inputs.get("objs").items().map(Node::to_value).collect();
    for name in inputs.get("files").items().chain([inputs.get("file")]).filter(|name| !name.is_absent()) {
        let path = deployment.folder.join(name.str()?).clean();
        let entries = match path.to_str().filter(|path| path.contains(['*', '?'])).map(WildMatch::new) {
            Some(pattern) => {
                let base = path.ancestors().find(|above| !above.to_string_lossy().contains(['*', '?']))?;
                let is_as_deep = |other: &std::path::Path| other.iter().count() == path.iter().count();
                let below = project.below(base).iter().filter(|entry| is_as_deep(&entry.path));
                below.filter(|entry| pattern.matches(&entry.path.to_string_lossy())).cloned().collect()
            }
            None => vec![project.entry(&path).ok()?],
        };
        for entry in entries {
            survey.claim(&entry.path);
            deployment.inputs.push(entry.path.clone());
            let manifests = manifest::read(project, &entry, Dialect::Kubectl, &mut survey.findings);
            is_complete &= !manifests.is_incomplete;
            objects.extend(manifests.objects);
        }
    }
    if !text.is_null() {
        objects.extend(text.documents(&mut survey.findings)?);
    }
    is_complete.then_some(objects)
}
