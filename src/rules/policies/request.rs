//! What a policy's expressions can read.

use super::bindings::Bound;
use super::matching;
use crate::expression::Datum;
use crate::model::{Object, Scope};
use crate::rules::objects::schemas::Schemas;
use crate::syntax::{Place, Value};

pub(super) fn names<'a>(
    scope: &Scope<'a>,
    schemas: &mut Schemas<'_, 'a>,
    bound: &Bound<'a>,
    object: &'a Object,
) -> Vec<(&'static str, Datum)> {
    let mut stored = |object: &'a Object, is_judged| {
        let schema = schemas.of(object).first().copied().unwrap_or(Schemas::unknown());
        schema.reading.stored(completed(scope, object).node(), schema.expected, is_judged)
    };
    let namespace = match scope.is_namespaced(object) {
        Some(false) => Datum::Null,
        _ => matching::namespace(scope, object).map_or(Datum::UNKNOWN, |namespace| stored(namespace, false)),
    };
    let has_none = bound.policy.spec().get("paramKind").is_absent()
        || bound.binding.is_some_and(|binding| binding.get("paramRef").is_absent());
    let params = match parameters(scope, bound, object) {
        _ if has_none => Datum::Null,
        Some(found) => stored(found, false),
        None => Datum::UNKNOWN,
    };
    vec![
        ("object", stored(object, true)),
        ("oldObject", Datum::Null),
        ("request", request(scope, object)),
        ("params", params),
        ("namespaceObject", namespace),
        ("authorizer", Datum::UNKNOWN),
    ]
}

/// With what kubectl and the API server add to its metadata.
fn completed<'a>(scope: &Scope<'a>, object: &'a Object) -> Value {
    let (metadata, unknown) = (object.node().get("metadata"), || Some(Value::unknown(Place::default())));
    let mut value = object.value.clone();
    if metadata.get("name").is_absent() {
        value = value.with(&["metadata", "name"], unknown());
    }
    if metadata.get("namespace").is_absent() && scope.is_namespaced(object) == Some(true) {
        value = value.with(&["metadata", "namespace"], unknown());
    }
    let (labels, inherited) = (metadata.get("labels"), object.spec().at("template.metadata.labels"));
    if labels.entries().next().is_none() && !labels.is_open() {
        if object.is("", "ReplicationController") {
            value = value.with(&["metadata", "labels"], Some(inherited.to_value()));
        } else if object.is("batch", "Job") {
            // These are its pods' labels, which the API server adds to.
            value = value.with(&["metadata", "labels"], unknown());
        }
    }
    if object.is("", "Namespace") {
        value =
            value.with(&["metadata", "labels", "kubernetes.io/metadata.name"], Some(metadata.get("name").to_value()));
    }
    value
}

fn parameters<'a>(scope: &Scope<'a>, bound: &Bound<'a>, object: &'a Object) -> Option<&'a Object> {
    let (kind, reference) = (bound.policy.spec().at("paramKind.kind").str()?, bound.binding?.get("paramRef"));
    let name = reference.get("name").str()?;
    let stated = reference.get("namespace").str();
    [stated.or(object.namespace()), None].into_iter().find_map(|namespace| {
        let shelved = scope.shelves(&scope.facts.policies).find_map(|shelf| shelf.named(kind, namespace, name).next());
        shelved.or_else(|| scope.resolve(kind, namespace, name).map(|(_, found)| found))
    })
}

/// It is open, since who sends the request is not known.
fn request<'a>(scope: &Scope<'a>, object: &'a Object) -> Datum {
    let version = object.api_version().rsplit('/').next().unwrap_or_default();
    let named = |key, name: &str| {
        Datum::map([("group", object.group().into()), ("version", version.into()), (key, name.into())], false)
    };
    let known = |text: Option<&str>| text.map_or(Datum::UNKNOWN, Datum::from);
    let namespace = object.namespace().filter(|_| scope.is_namespaced(object) != Some(false));
    let entries = [
        ("operation", "CREATE".into()),
        ("kind", named("kind", object.kind())),
        ("resource", named("resource", &matching::resource(scope, object))),
        ("name", known(object.name())),
        ("namespace", known(namespace)),
    ];
    Datum::map(entries, true)
}
