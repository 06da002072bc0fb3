//! Field specs: the paths that a transformer changes, and the walk along one.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::build::Build;
use super::resource::{Id, text};
use crate::model::rows;
use crate::syntax::{MAX_DEPTH, Node, Shape, Value};

/// What is empty matches anything.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Kind([String; 3]);

impl Kind {
    fn parse(text: &str) -> Self {
        let parts: Vec<_> = text.split('/').collect();
        let parts = match parts[..] {
            [group, version, kind] => [group, version, kind],
            [group, kind] => [group, "", kind],
            _ => ["", "", text],
        };
        Self(parts.map(str::to_owned))
    }

    fn of(spec: Node<'_>) -> Self {
        Self(["group", "version", "kind"].map(|key| text(spec, key).to_owned()))
    }

    pub(super) fn takes(&self, id: &Id) -> bool {
        self.0
            .iter()
            .zip([&id.group, &id.version, &id.kind])
            .rev()
            .all(|(wanted, own)| wanted.is_empty() || wanted == own)
    }
}

#[derive(PartialEq)]
pub(super) struct FieldSpec {
    section: String,
    pub(super) kind: Kind,
    pub(super) path: Vec<String>,
    creates: bool,
    /// For a field that holds a name: the kind of what it names.
    pub(super) referent: Kind,
}

pub(super) const REFERENCES: &str = "nameReference";

fn segments(path: &str) -> Vec<String> {
    let path = path.trim_start_matches('/').replace("\\/", "\0");
    path.split('/').take(MAX_DEPTH / 2).map(|segment| segment.replace('\0', "/")).collect()
}

static BUILT_IN: LazyLock<HashMap<&str, Vec<Arc<FieldSpec>>>> = LazyLock::new(|| {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    for mut row in rows(include_str!("../../../rules/data/kustomize-fields.txt")) {
        let (head, path) = (row.next().unwrap_or_default(), row.next().unwrap_or_default());
        let (section, referent) = head.strip_suffix('<').map_or((head, ""), |referent| (REFERENCES, referent));
        for kind in row.clone().chain(row.next().is_none().then_some("")) {
            let pod = match kind.rsplit('/').next() {
                Some("Pod") => "spec",
                Some("PodTemplate") => "template/spec",
                Some("CronJob") => "spec/jobTemplate/spec/template/spec",
                _ => "spec/template/spec",
            };
            let (creates, path) = (path.ends_with('!'), segments(&path.trim_end_matches('!').replace("POD", pod)));
            let spec = FieldSpec {
                section: section.into(),
                kind: Kind::parse(kind),
                path,
                creates,
                referent: Kind::parse(referent),
            };
            all.entry(section).or_default().push(Arc::new(spec));
        }
    }
    all
});

impl FieldSpec {
    pub(super) fn list(section: &str, specs: Node<'_>, referent: &Kind) -> Vec<Arc<Self>> {
        let read = |spec: Node<'_>| Self {
            section: section.into(),
            kind: Kind::of(spec),
            path: segments(text(spec, "path")),
            creates: spec.get("create").bool() == Some(true),
            referent: referent.clone(),
        };
        specs.items().map(read).map(Arc::new).collect()
    }

    pub(super) fn of_configuration(file: Node<'_>) -> Vec<Arc<Self>> {
        let sections = file.entries().flat_map(|(key, specs)| match key.written().unwrap_or_default() {
            REFERENCES => {
                specs.items().flat_map(|item| Self::list(REFERENCES, item.get("fieldSpecs"), &Kind::of(item))).collect()
            }
            section => Self::list(section, specs, &Kind::default()),
        });
        sections.collect()
    }

    /// `None` if nothing has changed.
    pub(super) fn edit(&self, object: Node<'_>, change: &mut dyn FnMut(Node<'_>) -> Option<Value>) -> Option<Value> {
        edit(object, &self.path, self.creates, change)
    }
}

impl Build {
    /// The built-in specs of these sections, and those of `configurations`.
    pub(super) fn specs(&self, sections: &[&str]) -> Vec<Arc<FieldSpec>> {
        let mut specs: Vec<_> =
            sections.iter().filter_map(|section| BUILT_IN.get(section)).flatten().cloned().collect();
        for own in self.fields.iter().filter(|spec| sections.contains(&spec.section.as_str())) {
            if !specs
                .iter()
                .any(|spec| (&spec.path, &spec.kind, &spec.referent) == (&own.path, &own.kind, &own.referent))
            {
                specs.push(Arc::clone(own));
            }
        }
        specs
    }
}

/// A list on the way stands for each of its items.
fn edit(
    node: Node<'_>,
    path: &[String],
    creates: bool,
    change: &mut dyn FnMut(Node<'_>) -> Option<Value>,
) -> Option<Value> {
    let Some((segment, deeper)) = path.split_first() else { return change(node) };
    if node.literal_shape() == Shape::List {
        return node.with_items(|item| edit(item, path, creates, change));
    }
    let key = segment.trim_end_matches("[]");
    let child = node.get(key);
    let is_map = node.is_absent() || node.literal_shape() == Shape::Map;
    if !is_map || (!child.is_set() && (!creates || key != segment)) {
        return None;
    }
    Some(node.to_value().with(&[key], Some(edit(child, deeper, creates, change)?)))
}
