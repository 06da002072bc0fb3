//! From the blocks of a `kubernetes_KIND` resource to Kubernetes' own spelling.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use crate::frontend::terraform::language::{Data, Keys, Val};
use crate::frontend::terraform::program::Resource;
use crate::model::{is_namespaced, rows};
use crate::syntax::{Node, Place, Value};

/// A role and a name in Kubernetes, by `name` or `PARENT.name`.
static FIELDS: LazyLock<HashMap<&str, (&str, Option<&str>)>> = LazyLock::new(|| {
    let rows = rows(include_str!("../../../../rules/data/terraform/fields.txt"));
    let fields = rows.flat_map(|mut row| {
        let role = row.next().unwrap_or_default();
        row.map(move |field| {
            field.split_once('=').map_or((field, (role, None)), |(field, name)| (field, (role, Some(name))))
        })
    });
    fields.collect()
});

/// What the provider fills in and the API server does not: the block, Kubernetes' field, and its value.
const DEFAULTS: [(&str, &str, &str); 4] = [
    ("path", "pathType", "ImplementationSpecific"),
    ("seccomp_profile", "type", "Unconfined"),
    ("topology_spread_constraint", "maxSkew", "1"),
    ("topology_spread_constraint", "whenUnsatisfiable", "DoNotSchedule"),
];

/// It sets keys of a ConfigMap that exists.
pub(super) const CONFIG_MAP_DATA: &str = "kubernetes_config_map_v1_data";

/// Its `data` are given as the lists that they encode, so they are not as the schema of a ConfigMap has them.
pub(super) fn is_aws_auth(resource: &Resource) -> bool {
    resource.kind.starts_with("kubernetes_config_map")
        && resource.values.at("metadata.name").str().as_deref() == Some("aws-auth")
}

/// `None` for a resource that only changes an object, other than aws-auth.
pub(super) fn object(resource: &Resource) -> Option<Value> {
    let is_aws_auth = is_aws_auth(resource);
    let name = if is_aws_auth { "config_map" } else { resource.kind.strip_prefix("kubernetes_")? };
    let find = |name| {
        rows(include_str!("../../../../rules/data/terraform/kinds.txt"))
            .find_map(|mut row| (row.next()? == name).then_some(row))
    };
    let mut row = find(name).or_else(|| find(name.strip_suffix("_v1")?))?;
    let (version, kind, head) = (row.next()?, row.next()?, &resource.head);
    let text = |text| Some(Value::text(text, head.clone()));
    let mut object = block("", &resource.values, head).with(&["apiVersion"], text(version)).with(&["kind"], text(kind));
    let group = version.split_once('/').map_or("", |(group, _)| group);
    if is_namespaced(group, kind) == Some(true) && object.node().at("metadata.namespace").is_absent() {
        object = object.with(&["metadata", "namespace"], text("default"));
    }
    // Provider 1 took the pod's own fields as the template, and gave the pod the selector as its labels.
    let spec = object.node().get("spec");
    if kind == "ReplicationController" && spec.at("template.containers").is_set() {
        let pod = Value::null(head.clone()).with(&["spec"], Some(spec.get("template").to_value()));
        let pod = pod.with(&["metadata", "labels"], Some(spec.get("selector").to_value()));
        object = object.with(&["spec", "template"], Some(pod));
    }
    object = with_defaults(object, kind, head);
    // A list that a function encodes is kept as it is, so that each entry has its own place.
    for (key, text) in resource.values.get("data").entries().filter(|_| is_aws_auth) {
        if resource.ignores_changes_of(&format!("data.{key}")) {
            object = object.with(&["data", key], Some(Value::unknown(text.place.clone())));
        } else if let Data::Text(text) = &text.data
            && let Some(list) = text.encoded().filter(|encoded| matches!(encoded.data, Data::List(_)))
        {
            object = object.with(&["data", key], Some(list.to_value(head)));
        }
    }
    // The provider encodes a Secret's `data` itself.
    if kind == "Secret" {
        let take = |name| Some(object.node().get(name)).filter(|node| !node.is_missing()).map(|node| node.to_value());
        object =
            object.with(&["stringData"], take("data")).with(&["data"], take("binaryData")).with(&["binaryData"], None);
    }
    Some(object)
}

/// The provider's defaults that depend on the kind.
fn with_defaults(object: Value, kind: &str, head: &Place) -> Value {
    let filled = |value: &Value, path: &[&str], text: &str| {
        let is_absent = value.node().at(&path.join(".")).is_absent();
        if is_absent { value.with(path, Some(Value::text(text, head.clone()))) } else { value.clone() }
    };
    match kind {
        "Job" => filled(&object, &["spec", "template", "spec", "restartPolicy"], "Never"),
        "CronJob" => filled(&object, &["spec", "jobTemplate", "spec", "template", "spec", "restartPolicy"], "Never"),
        "RoleBinding" | "ClusterRoleBinding" if object.node().get("subjects").items().len() > 0 => {
            let subjects = object.node().get("subjects");
            let subject = |subject: Node<'_>| match subject.get("kind").str() {
                Some("ServiceAccount") => filled(&subject.to_value(), &["namespace"], "default"),
                _ => subject.to_value(),
            };
            object.with(&["subjects"], Some(Value::list(subjects.items().map(subject).collect(), subjects.place())))
        }
        _ => object,
    }
}

/// A plan writes what is not set as null, as empty, or for a port as zero.
fn is_unset(name: &str, value: &Val) -> bool {
    match &value.data {
        Data::Null => true,
        Data::Text(text) => text.as_str().is_empty(),
        Data::List(list) => list.items.is_empty(),
        Data::Number(number) => *number == 0.0 && name.ends_with("_port"),
        _ => false,
    }
}

fn block(parent: &str, value: &Val, head: &Place) -> Value {
    if value.keys().is_none() {
        return value.to_value(head);
    }
    let mut entries = BTreeMap::new();
    for (name, inner) in value.entries().filter(|(name, inner)| !is_unset(name, inner)) {
        let row = FIELDS.get(format!("{parent}.{name}").as_str()).or_else(|| FIELDS.get(name.as_str()));
        let (role, renamed) = row.copied().unwrap_or(("one", None));
        // A Service's selector is a plain map, and any other is a block.
        let is_plain_selector =
            name == "selector" && inner.keys().is_some() && inner.entries().all(|(key, _)| !key.starts_with("match_"));
        let is_block = inner.each().iter().any(|item| item.keys().is_some() || item.is_gap());
        let converted = match role {
            "dropped" => continue,
            _ if inner.is_unknown() => inner.to_value(head),
            "list" if is_block => {
                Value::list(inner.each().iter().map(|item| block(name, item, head)).collect(), inner.trail_to(head))
            }
            "number" if !is_block && let Some(number) = inner.int() => Value::int(number, inner.trail_to(head)),
            "octal" if let Some(mode) = inner.str().and_then(|digits| i64::from_str_radix(&digits, 8).ok()) => {
                Value::int(mode, inner.trail_to(head))
            }
            // Provider 1 took a container's `limits` and `requests` as blocks.
            "strings"
                if let [only] = inner.items()
                    && only.keys() == Some(Keys::Block) =>
            {
                only.map_parts(&as_text).to_value(head)
            }
            _ if role == "strings" || is_plain_selector || (role == "text" && !is_block) => {
                inner.map_parts(&as_text).to_value(head)
            }
            _ if inner.each().iter().any(|item| item.keys().is_some()) => block(name, &inner.each()[0], head),
            _ if is_block => Value::unknown(inner.trail_to(head)),
            _ => inner.map_parts(&as_switch).to_value(head),
        };
        if role == "inline" {
            let inner = converted
                .node()
                .entries()
                .filter_map(|(key, value)| Some((key.written()?.to_owned(), (key.to_value(), value.to_value()))));
            entries.extend(inner);
            continue;
        }
        let key = renamed
            .filter(|_| role != "list" || is_block || inner.is_unknown())
            .map_or_else(|| camel_case(name), str::to_owned);
        entries.insert(key.clone(), (inner.key(&key), converted));
    }
    for &(_, field, text) in DEFAULTS.iter().filter(|(block, ..)| *block == parent) {
        let default =
            text.parse().map_or_else(|_| Value::text(text, head.clone()), |number| Value::int(number, head.clone()));
        entries.entry(field.to_owned()).or_insert_with(|| (value.key(field), default));
    }
    let is_open = value.keys() == Some(Keys::Open) || entries.remove("dynamic").is_some();
    Value::map(entries.into_values().collect(), is_open, value.trail_to(head))
}

fn as_text(value: Val) -> Val {
    match value.data {
        Data::Bool(_) | Data::Number(_) => value.with(Data::text(&value.masked().unwrap_or_default())),
        _ => value,
    }
}

fn as_switch(value: Val) -> Val {
    value.str().and_then(|text| text.parse().ok()).map_or(value.clone(), |on| value.with(Data::Bool(on)))
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |mut name, word| {
        let mut letters = word.chars();
        name.extend(letters.next().map(|letter| letter.to_ascii_uppercase()).into_iter().chain(letters));
        name
    })
}
