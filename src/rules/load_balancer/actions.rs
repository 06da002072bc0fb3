//! The annotations that hold JSON: listeners, actions and conditions.

use serde::de::IgnoredAny;

use crate::model::json;
use crate::rules::faults::{Faults, Outcome, place};
use crate::spelling;
use crate::syntax::{HOLE, Node, Shape, Value};

/// A value of `type` or `field`, and the key of the settings that go with it.
type Kind = (&'static str, &'static str);

const ACTIONS: [Kind; 3] =
    [("forward", "forwardConfig"), ("redirect", "redirectConfig"), ("fixed-response", "fixedResponseConfig")];
const CONDITIONS: [Kind; 6] = [
    ("host-header", "hostHeaderConfig"),
    ("http-header", "httpHeaderConfig"),
    ("http-request-method", "httpRequestMethodConfig"),
    ("path-pattern", "pathPatternConfig"),
    ("query-string", "queryStringConfig"),
    ("source-ip", "sourceIPConfig"),
];

/// The annotation's value, if it is JSON of this shape. If it is certain not to be, that is a fault.
fn parse(annotation: Node<'_>, key: &str, shape: Shape<'_>, faults: &mut Faults<'_>) -> Option<Value> {
    let text = annotation.masked()?;
    let wanted = if shape == Shape::List { "list" } else { "object" };
    if let Err(error) = serde_json::from_str::<IgnoredAny>(&text) {
        // What fills a hole may mend all that follows it.
        let known = text.split(HOLE).next().unwrap_or_default();
        if known == text || serde_json::from_str::<IgnoredAny>(known).is_err_and(|error| !error.is_eof()) {
            let help = match text.trim_start().starts_with('\'') {
                true => "drop the outer quotes: in a block scalar they are part of the value".to_owned(),
                false => format!("write one JSON {wanted}, with double quotes around every key and text"),
            };
            faults.at(&annotation.place(), format!("`{key}` is not JSON ({error})"), help);
        }
        return None;
    }
    let value = json(annotation).filter(|value| value.node().shape() == shape);
    if value.is_none() && text.trim() != "null" && !text.contains(HOLE) {
        faults.at(&annotation.place(), format!("`{key}` is no JSON {wanted}"), format!("write one JSON {wanted}"));
    }
    value
}

pub(super) fn check_listeners(annotation: Node<'_>, faults: &mut Faults<'_>) {
    let Some(list) = parse(annotation, "listen-ports", Shape::List, faults) else { return };
    let (list, help) = (list.node(), r#"write it as `[{"HTTP": 80}, {"HTTPS": 443}]`"#);
    if list.items().len() == 0 || list.items().any(|item| !matches!(item.shape(), Shape::Map | Shape::Null)) {
        faults.at(&annotation.place(), "`listen-ports` is no list of one or more objects", help);
    }
    for (protocol, port) in list.items().flat_map(Node::entries) {
        faults.among(protocol, "a listener's protocol", "HTTP HTTPS");
        if !port.int().is_some_and(|port| (1..=65535).contains(&port)) {
            faults.at(&port.place(), "a listener's port must be a number from 1 to 65535, with no quotes", help);
        }
    }
}

pub(super) fn check_action(annotation: Node<'_>, key: &str, faults: &mut Faults<'_>) {
    let Some(action) = parse(annotation, key, Shape::Map, faults) else { return };
    let action = action.node();
    let is_direct =
        |holder: Node<'_>| ["targetGroupARN", "targetGroupName"].iter().any(|key| holder.get_in_any_case(key).is_set());
    if is_direct(action) && action.get_in_any_case("type").is("forward").is_yes() {
        forbid(action, "forwardConfig", faults);
        return;
    }
    let Some((kind, config)) = kind(action, "type", &ACTIONS, faults).and_then(|kind| config(action, kind, faults))
    else {
        return;
    };
    if kind != "forward" {
        require(config, "statusCode", &format!("a `{kind}` action"), faults);
        for key in ["statusCode", "port"].into_iter().filter(|key| config.get_in_any_case(key).int().is_some()) {
            faults.at(
                &config.get_in_any_case(key).place(),
                format!("`{key}` must be a text"),
                "put it in double quotes",
            );
        }
    }
    let groups = config.get_in_any_case("targetGroups").items();
    for group in groups.clone() {
        if is_direct(group) {
            forbid(group, "serviceName", faults);
        } else {
            require(group, "serviceName", "a target group with no `targetGroupARN`", faults);
            require(group, "servicePort", "a target group with no `targetGroupARN`", faults);
        }
        if groups.len() > 1 {
            require(group, "weight", "each of several target groups", faults);
        }
        if group.get_in_any_case("weight").str().is_some() {
            faults.at(&group.get_in_any_case("weight").place(), "`weight` must be a number", "drop its quotes");
        }
    }
}

pub(super) fn check_conditions(annotation: Node<'_>, key: &str, faults: &mut Faults<'_>) {
    let Some(list) = parse(annotation, key, Shape::List, faults) else { return };
    for condition in list.node().items() {
        let dropped =
            Outcome::error("the controller drops the condition, so the rule matches requests that it should not");
        let kind = kind(condition, "field", &CONDITIONS, &mut faults.by(dropped));
        let Some((field, config)) = kind.and_then(|kind| config(condition, kind, faults)) else { continue };
        if config.get_in_any_case("regexValues").is_absent() {
            require(config, "values", &format!("a `{field}` condition"), faults);
        }
    }
}

fn kind(item: Node<'_>, key: &str, kinds: &[Kind], faults: &mut Faults<'_>) -> Option<Kind> {
    require(item, key, "the object", faults);
    let name = item.get_in_any_case(key);
    let text = name.str()?;
    let found = kinds.iter().copied().find(|(kind, _)| *kind == text);
    if found.is_none() {
        let (known, subject): (Vec<_>, _) = (kinds.iter().map(|(kind, _)| *kind).collect(), format!("`{key}`"));
        if spelling::nearest(text, known.iter().copied()).is_some_and(|(_, edits)| edits <= 2) {
            faults.among(name, &subject, &known.join(" "));
        } else {
            let outcome = Outcome::warning("it does not work, unless it is newer than ekslint's tables");
            faults.by(outcome).among(name, &subject, &known.join(" "));
        }
    }
    found
}

fn config<'a>(item: Node<'a>, (kind, field): Kind, faults: &mut Faults<'_>) -> Option<(&'static str, Node<'a>)> {
    require(item, field, &format!("`{kind}`"), faults);
    Some((kind, item.get_in_any_case(field))).filter(|(_, config)| config.shape() == Shape::Map)
}

fn forbid(parent: Node<'_>, key: &str, faults: &mut Faults<'_>) {
    let value = parent.get_in_any_case(key);
    if value.is_set() {
        faults.at(&place(value), format!("`{key}` cannot go with a target group's ARN or name"), "keep one of them");
    }
}

fn require(parent: Node<'_>, key: &str, by: &str, faults: &mut Faults<'_>) {
    if parent.get_in_any_case(key).is_absent() {
        faults
            .at(&place(parent), format!("{by} needs `{key}`"), format!("set `{key}`"))
            .map(|finding| finding.discriminator(key));
    }
}
