//! The object that a resource of the kubernetes or kubectl provider applies.

use super::typed;
use crate::finding::Findings;
use crate::frontend::infrastructure::{Objects, Payload};
use crate::frontend::manifest;
use crate::frontend::terraform::language::{Data, Val};
use crate::frontend::terraform::program::Resource;
use crate::model::{Delivery, Handling};
use crate::syntax::{Dialect, HOLE, Node, Place, Value};

/// Nothing, for a resource that only changes an object.
pub(super) fn payload(resource: &Resource, findings: &mut Findings) -> Payload {
    let Resource { values, head, .. } = resource;
    if resource.kind.starts_with("kubernetes_secret") {
        ["data", "binary_data", "data_wo", "binary_data_wo"].iter().for_each(|name| values.get(name).conceal());
    }
    let value = match resource.kind.as_str() {
        "kubernetes_manifest" => values.get("manifest").map_parts(&with_numbers).to_value(head),
        "kubectl_manifest" => {
            let (document, namespace) =
                (document(&values.get("yaml_body"), head, findings), values.get("override_namespace"));
            let is_moved = namespace.masked().is_some_and(|name| !name.is_empty());
            if is_moved { document.with(&["metadata", "namespace"], Some(namespace.to_value(head))) } else { document }
        }
        _ => match typed::object(resource) {
            Some(value) => value,
            None => return Payload::Nothing,
        },
    };
    if value.node().get("kind").str() == Some("Secret") {
        ["data", "stringData"].iter().for_each(|name| conceal(value.node().get(name)));
        ["data", "stringData"].iter().for_each(|name| values.get("manifest").get(name).conceal());
    }
    let is_one = value.node().get("kind").str().is_some_and(|kind| !kind.ends_with("List"));
    let is_patch = resource.kind == typed::CONFIG_MAP_DATA;
    let handling = Handling {
        must_be_new: resource.kind != "kubectl_manifest" && !resource.exists && !is_patch,
        is_unowned: is_patch,
        is_translated: !resource.kind.ends_with("_manifest"),
        is_written_in_blocks: !resource.kind.ends_with("_manifest") && !typed::is_aws_auth(resource),
        is_planned_manifest: resource.kind == "kubernetes_manifest",
        converts_scalars: resource.kind != "kubectl_manifest",
        delivery: (resource.kind == "kubectl_manifest").then(|| kubectl_delivery(values)),
        ..Handling::default()
    };
    let values = vec![(0, if is_one { value } else { Value::unknown(head.clone()) })];
    Payload::Objects(Objects { values, handling, namespace: None })
}

/// The kubectl provider asks for no strict validation (`kubernetes/manifest_lifecycle.go` of alekc/terraform-provider-kubectl).
fn kubectl_delivery(values: &Val) -> &'static Delivery {
    match values.get("server_side_apply").to_value(&Place::default()).node().bool_or(false) {
        Some(true) => &Delivery::SERVER_SIDE,
        Some(false) => &Delivery::LENIENT,
        None => &Delivery::UNSETTLED,
    }
}

/// Where Kubernetes takes a number or a name, the provider sends digits as a number.
fn with_numbers(part: Val) -> Val {
    const KEYS: [&str; 5] = ["port", "targetPort", "minAvailable", "maxUnavailable", "maxSurge"];
    let Data::Map(map) = &part.data else { return part };
    let entry = |(key, value): (&String, &Val)| match value.int().filter(|_| KEYS.contains(&key.as_str())) {
        Some(number) => (key.clone(), value.with(Data::Number(number as f64))),
        None => (key.clone(), value.clone()),
    };
    part.with(Data::map(map.entries.iter().map(entry).collect(), map.keys))
}

/// The first document of some YAML text. Null if it is empty.
pub(super) fn document(text: &Val, head: &Place, findings: &mut Findings) -> Value {
    let unknown = || Value::unknown(text.place.clone());
    let written = match &text.data {
        Data::Null => return Value::null(text.place.clone()),
        Data::Text(written) if let Some(encoded) = written.encoded() => return encoded.to_value(head),
        Data::Text(written) if !written.has_unknown_lines() => written,
        _ => return unknown(),
    };
    let file = written.parse(&text.place);
    for span in file.secrets().iter().filter_map(|secret| file.place(secret.clone()).span().cloned()) {
        span.file.source.conceal(span.range());
    }
    if file.faults.is_empty() {
        return file.documents(Dialect::Kubectl).next().map_or_else(|| Value::null(text.place.clone()), Node::to_value);
    }

    if !written.as_str().contains(HOLE) {
        manifest::report_faults(&file, Dialect::Kubectl, findings);
    }
    unknown()
}

fn conceal(node: Node<'_>) {
    node.entries().for_each(|(_, value)| conceal(value));
    if let Some(span) =
        node.place().span().filter(|_| node.scalar().or_else(|| node.written().map(Into::into)).is_some())
    {
        span.file.source.conceal(span.range());
    }
}
