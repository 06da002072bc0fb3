//! At the end of a build: fields that name a renamed object follow it, and `$(VAR)` is filled in.

use std::collections::HashMap;

use super::build::Build;
use super::fields::{FieldSpec, REFERENCES};
use super::replacements;
use super::resource::{Resource, text};
use crate::syntax::{Node, Shape, Value};

/// The keys below which kustomize fills in variables.
const TAKE_VARS: [&str; 12] = [
    "annotations",
    "args",
    "command",
    "host",
    "hosts",
    "labels",
    "mountPath",
    "port",
    "secretName",
    "server",
    "targetPort",
    "value",
];

/// By each name that they have had.
struct Renamed<'a>(HashMap<&'a str, Vec<&'a Resource>>);

impl Build {
    pub(super) fn fix_references(&mut self) {
        let mut renamed: HashMap<_, Vec<&Resource>> = HashMap::new();
        for (resource, id) in
            self.resources.iter().flat_map(|resource| resource.earlier.iter().map(move |id| (resource, id)))
        {
            let named = renamed.entry(id.name.as_str()).or_default();
            if !named.last().is_some_and(|last| std::ptr::eq(*last, resource)) {
                named.push(resource);
            }
        }
        if renamed.is_empty() {
            return;
        }
        let (renamed, specs) = (Renamed(renamed), self.specs(&[REFERENCES]));
        let fixed = self.resources.iter().map(|referrer| {
            let own = specs.iter().filter(|spec| spec.kind.takes(&referrer.id));
            own.fold(referrer.value.clone(), |value, spec| {
                spec.edit(value.node(), &mut |field| renamed.follow(field, referrer, spec)).unwrap_or(value)
            })
        });
        let fixed: Vec<_> = fixed.collect();
        self.resources.iter_mut().zip(fixed).for_each(|(resource, value)| resource.value = value);
    }

    pub(super) fn resolve_vars(&mut self) {
        let (mut values, mut unmatched) = (HashMap::new(), Vec::new());
        for var in self.vars.iter().map(Value::node) {
            let (wanted, path) = (
                var.get("objref"),
                ["fieldref.fieldpath", "fieldref.fieldPath"].into_iter().find_map(|key| var.at(key).written()),
            );
            let is_source = |resource: &&Resource| {
                resource.ids().any(|id| id.kind == text(wanted, "kind") && id.name == text(wanted, "name"))
            };
            let path = replacements::split(&path.unwrap_or("metadata.name").replace('[', ".").replace(']', ""));
            let found = self.resources.iter().find(is_source).map(|source| replacements::look_up(source.node(), &path));
            if found.is_none() && !self.is_open() && !wanted.get("name").is_unknown() {
                unmatched.push(wanted.get("name").place());
            }
            values.extend(
                found.filter(|found| found.is_set()).map(|found| (text(var, "name").to_owned(), found.to_value())),
            );
        }
        for place in unmatched {
            self.fail("build-fails", place, "a var names an object that the build does not have", "mend its `objref`");
        }
        let own = self.specs(&["varReference"]);
        for resource in self.resources.iter_mut().filter(|_| !values.is_empty()) {
            resource.value = fill(resource.node(), false, &values).unwrap_or_else(|| resource.value.clone());
            for spec in own.iter().filter(|spec| spec.kind.takes(&resource.id)) {
                resource.value = spec
                    .edit(resource.value.node(), &mut |field| fill(field, true, &values))
                    .unwrap_or_else(|| resource.value.clone());
            }
        }
    }
}

fn fill(node: Node<'_>, takes_vars: bool, values: &HashMap<String, Value>) -> Option<Value> {
    let Some(written) = node.written() else {
        let in_list = node.with_items(|item| fill(item, takes_vars, values));
        return in_list
            .or_else(|| node.with_values(|key, value| fill(value, takes_vars || TAKE_VARS.contains(&key), values)));
    };
    let (start, rest) = written.split_once("$(").filter(|_| takes_vars)?;
    if let Some(whole) = rest.strip_suffix(')').filter(|_| start.is_empty()).and_then(|name| values.get(name)) {
        return Some(whole.placed(node.place()));
    }
    let filled = rest.split("$(").map(|part| {
        let known = part
            .split_once(')')
            .and_then(|(name, after)| Some(format!("{}{after}", values.get(name)?.node().written()?)));
        known.unwrap_or_else(|| format!("$({part}"))
    });
    Some(Value::text(start.to_owned() + &filled.collect::<String>(), node.place()))
}

impl Renamed<'_> {
    fn follow(&self, field: Node<'_>, referrer: &Resource, spec: &FieldSpec) -> Option<Value> {
        match field.literal_shape() {
            Shape::List => field.with_items(|item| self.follow(item, referrer, spec)),
            Shape::Map => {
                let found = self.referent(text(field, "name"), field.get("namespace").written(), referrer, spec)?;
                let changes = [("name", &found.id.name), ("namespace", &found.id.namespace)].into_iter();
                let changes = changes.filter(|(key, new)| !new.is_empty() && text(field, key) != *new);
                Some(changes.fold(field.to_value(), |map, (key, new)| {
                    map.with(&[key], Some(Value::text(new.as_str(), field.get(key).place())))
                }))
            }
            _ => {
                let found = self.referent(field.written()?, None, referrer, spec)?;
                (field.written() != Some(&found.id.name)).then(|| Value::text(found.id.name.as_str(), field.place()))
            }
        }
    }

    fn referent(
        &self,
        name: &str,
        namespace: Option<&str>,
        referrer: &Resource,
        spec: &FieldSpec,
    ) -> Option<&Resource> {
        let role = Some(referrer.node().at("roleRef.kind"))
            .filter(|_| spec.path.first().is_some_and(|key| key == "roleRef"))
            .and_then(Node::written);
        let is_subject = |other: &Resource| {
            other.id.kind == "ServiceAccount"
                && referrer
                    .node()
                    .get("subjects")
                    .items()
                    .any(|subject| text(subject, "namespace") == other.id.namespace)
        };
        let is_in_reach = |other: &Resource| {
            let is_near = referrer.id.effective_namespace() == other.id.effective_namespace();
            referrer.id.is_cluster_scoped || other.id.is_cluster_scoped || is_near || is_subject(other)
        };
        let mut found: Vec<&Resource> = self.0.get(name)?.clone();
        found.retain(|other| {
            other.earlier.iter().any(|id| spec.referent.takes(id))
                && role.is_none_or(|kind| kind == other.id.kind)
                && is_in_reach(other)
        });
        if let Some(namespace) = namespace {
            let began_there =
                |other: &&Resource| other.ids().next().is_some_and(|first| first.effective_namespace() == namespace);
            let has_original = found.iter().any(began_there);
            found.retain(
                |other| if has_original { began_there(other) } else { other.id.effective_namespace() == namespace },
            );
        }
        // Of several copies of one base, it is the one that has come the same way.
        for takes_bare in [true, false] {
            let has_same_way = |other: &&Resource| {
                other.affixes.iter().zip(&referrer.affixes).all(|(one, own)| match (one.is_empty(), own.is_empty()) {
                    (false, false) => one.iter().rev().zip(own.iter().rev()).all(|(one, own)| one == own),
                    (one, own) => takes_bare || one == own,
                })
            };
            if found.len() > 1 {
                found.retain(has_same_way);
            }
        }
        found.first().copied().filter(|first| found.iter().all(|other| other.id.name == first.id.name))
    }
}
