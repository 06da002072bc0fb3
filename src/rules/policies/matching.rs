//! Whether a policy and its binding select an object.

use super::bindings::Bound;
use crate::model::{Api, Object, Scope, Selector};
use crate::syntax::{Node, Place, Truth, Value};

pub(super) fn matches<'a>(scope: &Scope<'a>, bound: &Bound<'_>, object: &'a Object) -> Truth {
    let own = bound.policy.spec().get("matchConstraints");
    let by_policy = if own.get("resourceRules").is_absent() { Truth::No } else { selects(scope, own, object) };
    match bound.binding.filter(|_| !by_policy.is_no()) {
        Some(binding) => by_policy & selects(scope, binding.get("matchResources"), object),
        None => by_policy,
    }
}

/// The name of its kind in URLs and in a policy's `resources`.
pub(super) fn resource<'a>(scope: &Scope<'a>, object: &'a Object) -> String {
    let definitions = if Api::of(object).is_some() { Vec::new() } else { scope.definitions(object) };
    let stated = definitions.first().and_then(|(_, definition)| definition.spec().at("names.plural").str());
    let kind = object.kind().to_ascii_lowercase();
    match (stated, kind.strip_suffix('y')) {
        (Some(plural), _) => plural.to_owned(),
        (_, Some(stem)) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if kind == "endpoints" || kind.ends_with("params") => kind,
        _ if kind.ends_with(['s', 'x']) || kind.ends_with("ch") || kind.ends_with("sh") => kind + "es",
        _ => kind + "s",
    }
}

/// The Namespace that the object is in, if the tree has exactly one.
pub(super) fn namespace<'a>(scope: &Scope<'a>, object: &'a Object) -> Option<&'a Object> {
    scope.resolve("Namespace", None, object.namespace()?).map(|(_, namespace)| namespace)
}

fn selects<'a>(scope: &Scope<'a>, terms: Node<'_>, object: &'a Object) -> Truth {
    let is_exact = terms.get("matchPolicy").is("Exact").is_yes();
    let any = |key| Truth::any(terms.get(key).items().map(|rule| by_rule(scope, rule, object, is_exact)));
    let is_listed = match terms.get("resourceRules") {
        rules if rules.is_unknown() => Truth::Unknown,
        rules if rules.items().len() == 0 => Truth::Yes,
        _ => any("resourceRules"),
    };
    if is_listed.is_no() {
        return is_listed;
    }
    let by_labels =
        Selector::of_label_selector(terms.get("objectSelector")).matches(object.node().at("metadata.labels"));
    is_listed & !any("excludeResourceRules") & by_labels & by_namespace(scope, terms.get("namespaceSelector"), object)
}

fn by_rule<'a>(scope: &Scope<'a>, rule: Node<'_>, object: &'a Object, is_exact: bool) -> Truth {
    let lists =
        |key, wanted: &str| Truth::any(rule.get(key).items().map(|own| own.is(wanted) | own.is("*") | own.is("*/*")));
    let by_group = lists("operations", "CREATE") & lists("apiGroups", object.group());
    if by_group.is_no() {
        return by_group;
    }
    let by_version = match lists("apiVersions", object.api_version().rsplit('/').next().unwrap_or_default()) {
        // The API server would convert the object to a version that the rule lists, if there is one.
        Truth::No if !is_exact && object.kind() == "HorizontalPodAutoscaler" => Truth::Unknown,
        answer => answer,
    };
    let by_scope = match rule.get("scope").str_or("*") {
        Some("*") => Truth::Yes,
        wanted => scope.is_namespaced(object).zip(wanted).map(|(is, wanted)| is == (wanted == "Namespaced")).into(),
    };
    let by_name = match (rule.get("resourceNames").items().len(), object.name()) {
        (0, _) => Truth::Yes,
        (_, Some(name)) => lists("resourceNames", name),
        (_, None) => Truth::Unknown,
    };
    by_group & by_version & by_scope & by_name & lists("resources", &resource(scope, object))
}

fn by_namespace<'a>(scope: &Scope<'a>, selector: Node<'_>, object: &'a Object) -> Truth {
    let is_namespace = object.is("", "Namespace");
    if selector.is_absent() || (!is_namespace && scope.is_namespaced(object) == Some(false)) {
        return Truth::Yes;
    }
    let (name, found) =
        if is_namespace { (object.name(), Some(object)) } else { (object.namespace(), namespace(scope, object)) };
    let labels = match found {
        Some(namespace) => namespace.node().at("metadata.labels").to_value(),
        None => Value::map(Vec::new(), true, Place::default()),
    };
    let name = name.map_or(Value::unknown(Place::default()), |name| Value::text(name, Place::default()));
    Selector::of_label_selector(selector).matches(labels.with(&["kubernetes.io/metadata.name"], Some(name)).node())
}
