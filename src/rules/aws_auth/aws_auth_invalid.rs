//! The YAML inside aws-auth is wrong, and the API server never looks at it.

use crate::finding::{Findings, Repair};
use crate::model::{Access, Mappings, Scope, bare_token};
use crate::rules::faults::{Faults, Outcome, place};
use crate::spelling;
use crate::syntax::{Node, Shape};

pub(super) fn check(scope: &Scope<'_>, findings: &mut Findings) {
    let faults = &mut Faults::new(findings, Outcome::error("every mapping under that key is dropped"));
    for map in Access::of(scope).aws_auth().filter(|_| Access::of(scope).authenticates_by("API").is_none()) {
        map.lists().iter().for_each(|mappings| check_list(mappings, faults.about(map.0.node())));
    }
}

fn is_other_than(node: Node<'_>, shape: Shape<'_>) -> bool {
    node.is_set() && !node.is_unknown() && node.shape() != shape
}

/// The authenticator drops a key that it does not know, and all but the last of a repeated one.
fn check_keys(entry: Node<'_>, field: &str, faults: &mut Faults<'_>) {
    let keys = || entry.written_entries().filter_map(|(key, _)| Some((key, key.str()?)));
    if let Some((second, _)) = keys().filter(|&(_, name)| name == field).nth(1) {
        let fault = format!("one entry has `{field}` twice");
        faults.by(Outcome::error("the earlier one is dropped")).at(&second.place(), fault, "put `- ` before this one");
    }
    for (key, name) in keys() {
        let help = match spelling::nearest(name, ["groups", "username"]) {
            _ if matches!(name, "mapRoles" | "mapUsers" | "mapAccounts") => "move it out, directly under `data`".into(),
            Some((meant, 1..=2)) if entry.get(meant).is_absent() => format!("write `{meant}`"),
            _ => continue,
        };
        let outcome = Outcome::warning("whoever relies on it lacks those rights");
        faults.by(outcome).at(&key.place(), format!("nothing reads `{name}` in an entry"), help);
    }
}

fn check_list(mappings: &Mappings<'_>, faults: &mut Faults<'_>) {
    let (key, field, list) = (mappings.key, mappings.arn_field, mappings.list());
    let help = format!("begin each entry with `- {field}:` at one indent, and line its other keys up with `{field}`");
    if let Some(fault) = mappings.fault() {
        faults.at(&fault.place, format!("`{key}` is not YAML ({})", fault.value), &help);
    }
    // A script commonly replaces a lone word with the entries.
    if is_other_than(list, Shape::List) && !list.str().is_some_and(spelling::is_stand_in) {
        faults.at(&list.place(), format!("`{key}` is no list"), &help);
    }
    for (entry, arn) in mappings.entries() {
        if is_other_than(entry, Shape::Map) {
            faults.at(&entry.place(), format!("an entry of `{key}` is no map"), &help);
            continue;
        }
        let groups = entry.get_in_any_case("groups");
        if is_other_than(groups, Shape::List) {
            faults.at(&place(groups), format!("`groups` in `{key}` is no list"), "write `groups: [NAME]`");
        }
        for token in groups.items().chain([entry.get_in_any_case("username")]).filter_map(bare_token) {
            faults.at(&token, format!("YAML reads these braces in `{key}` as a map"), "put the value in quotes");
        }
        for name in groups.items().chain([entry.get_in_any_case("username"), arn]) {
            if name.is_set() && !name.is_unknown() && name.str().is_none() {
                faults.at(
                    &place(name),
                    format!("a name in `{key}` is no text"),
                    format!("put it in quotes, or {help}"),
                );
            }
        }
        check_keys(entry, field, faults);
        if entry.is_set() && arn.is_absent() && entry.get("sso").is_absent() {
            faults.by(Outcome::error("it maps nobody")).at(
                &entry.place(),
                format!("an entry of `{key}` has no `{field}`"),
                &help,
            );
        } else if let Some(written) =
            arn.key().filter(|_| arn.is_set()).and_then(Node::str).filter(|written| *written != field)
        {
            let repair = Repair::safe(format!("Write `{field}`")).replace(&arn.key_place(), written, field);
            let mut faults = faults.by(Outcome::info("old releases of EKS did not read it"));
            faults
                .at(&arn.key_place(), format!("`{written}` has capitals"), format!("write `{field}`"))
                .map(|finding| finding.repair(repair));
        }
    }
}
