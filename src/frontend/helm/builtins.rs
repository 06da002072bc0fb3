//! The objects that Helm hands to a template, but for `.Values` and `.Capabilities`: `.Chart`, `.Release` and `.Files`.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use globset::GlobBuilder;

use super::chart::Chart;
use super::dependencies::Part;
use crate::model::Release;
use crate::syntax::{Node, Shape};
use crate::template::{Data, Function, Map, Origin, Param, Rank, Reading, Type, Value, to_yaml};

/// `.Values` has methods, though few charts call them.
pub(super) static VALUES: Type = Type {
    name: "common.Values",
    kind: "map",
    methods: &[
        Function::new("AsMap", &[], |_, a| Ok(a[0].map().viewed_as(Type::DICT).into())),
        Function::new("Table", &[Param::String], |_, a| Ok(super::dependencies::at_path(&a[0], a[1].str()))),
        Function::new("PathValue", &[Param::String], |_, a| Ok(super::dependencies::at_path(&a[0], a[1].str()))),
        Function::unknowable("YAML", &[]),
    ],
};

/// See Helm's `pkg/engine/files.go`. A file's bytes are taken for a string.
static FILES: Type = Type {
    name: "engine.files",
    kind: "map",
    methods: &[
        Function::new("Get", &[Param::String], |_, a| Ok(contents(a))),
        Function::new("GetBytes", &[Param::String], |_, a| Ok(contents(a))),
        Function::new("Lines", &[Param::String], |_, a| Ok(lines(&contents(a)))),
        Function::new("Glob", &[Param::String], |evaluator, a| {
            evaluator.spend(1000 + a[0].map().len())?;
            Ok(matching(&a[0].map(), a[1].str()).into())
        }),
        Function::new("AsConfig", &[], |evaluator, a| {
            evaluator.spend_on_walk(&a[0])?;
            Ok(by_base_name(&a[0].map(), Value::clone))
        }),
        Function::new("AsSecrets", &[], |evaluator, a| {
            evaluator.spend_on_walk(&a[0])?;
            let encode =
                |file: &Value| Value::from(BASE64_STANDARD.encode(file.bytes())).with_origin(file.origin.computed());
            Ok(by_base_name(&a[0].map(), encode))
        }),
    ],
};

fn contents(arguments: &[Value]) -> Value {
    arguments[0].map().look_up(arguments[1].str()).unwrap_or_else(|| "".into())
}

fn lines(file: &Value) -> Value {
    if file.is_unknown() {
        return file.clone();
    }
    let mut start = 0;
    let lines = file.str().split_terminator('\n').map(|line| {
        let bytes = start..start + line.len();
        start = bytes.end + 1;
        file.slice(bytes)
    });
    Value::list_of(Type::STRINGS, lines.collect())
}

/// Only `**` crosses a slash, wherever it stands. A pattern that is not valid takes all.
fn matching(files: &Map, pattern: &str) -> Map {
    let anywhere = pattern.replace("**", "{*,*/**/*}");
    let glob = GlobBuilder::new(&anywhere).literal_separator(true).empty_alternates(true).build();
    let glob = glob.ok().and_then(|glob| globset::GlobSet::new([glob]).ok());
    let found = Map::of_type(&FILES);
    for (name, entry) in files.entries() {
        if glob.as_ref().is_none_or(|glob| glob.is_match(&*name)) {
            found.insert_entry(name, entry);
        }
    }
    found
}

fn by_base_name(files: &Map, convert: impl Fn(&Value) -> Value) -> Value {
    let map = Map::default();
    for (name, entry) in files.entries() {
        map.insert(name.rsplit('/').next().unwrap_or_default(), convert(&entry.value));
    }
    to_yaml(&map.into())
}

pub(super) fn files(chart: &Chart) -> Value {
    let files = Map::of_type(&FILES);
    for (name, (text, origin)) in &chart.files {
        files.insert(name.as_str(), Value { data: Data::Text(Arc::clone(text)), origin: origin.clone() });
    }
    if !chart.unreadable.is_empty() {
        files.open();
    }
    files.into()
}

/// As a first install has it.
pub(super) fn release(release: &Release) -> Value {
    let reading = Reading { rank: Rank::Release, has_placeholders: true, ..Reading::default() };
    let text = |node: Node<'_>| match node.scalar() {
        Some(text) if !text.is_empty() => Value::from(&*text).with_origin(Origin::of_node(node, Rank::Release)),
        _ if node.is_unknown() => reading.value(node),
        _ => Value::unknown(),
    };
    let fields =
        Map::default().with("Name", text(release.name.node())).with("Namespace", text(release.namespace.node()));
    fields
        .with("IsInstall", true)
        .with("IsUpgrade", false)
        .with("Revision", Data::Int(1))
        .with("Service", "Helm")
        .into()
}

/// The names of Go's fields, each with its key in `Chart.yaml`.
type Fields = &'static [(&'static str, &'static str)];

const CHART_TEXTS: Fields = &[
    ("APIVersion", "apiVersion"),
    ("AppVersion", "appVersion"),
    ("Condition", "condition"),
    ("Description", "description"),
    ("Home", "home"),
    ("Icon", "icon"),
    ("KubeVersion", "kubeVersion"),
    ("Name", "name"),
    ("Tags", "tags"),
    ("Type", "type"),
    ("Version", "version"),
];
const MAINTAINER_TEXTS: Fields = &[("Email", "email"), ("Name", "name"), ("URL", "url")];
const DEPENDENCY_TEXTS: Fields =
    &[("Alias", "alias"), ("Condition", "condition"), ("Repository", "repository"), ("Version", "version")];

/// A map, as in Helm 4. Helm 3 has a struct, which only refuses more.
pub(super) fn chart(part: &Part, chart: &Chart, is_top: bool) -> Value {
    let reading = Reading { rank: chart.rank(Rank::Template), has_placeholders: true, ..Reading::default() };
    // Helm takes a number for the text that it prints as, so `appVersion: 1.10` is `1.1`.
    let text = |node: Node<'_>| match node.literal_shape() {
        Shape::Absent | Shape::Null => "".into(),
        Shape::Int(number) => Value::from(number.to_string()).with_origin(Origin::of_node(node, reading.rank)),
        _ => reading.value(node).printed(),
    };
    let texts = |node: Node<'_>, fields: Fields| {
        fields.iter().fold(Map::default(), |map, (field, key)| map.with(field, text(node.get(key))))
    };
    let fields = chart.fields();
    let strings = |key| Value::list_of(Type::STRINGS, fields.get(key).items().map(text).collect());
    let annotations = fields.get("annotations").entries();
    let annotations = annotations.fold(Map::of_type(Type::STRING_MAP), |map, (key, value)| {
        map.with(key.written().unwrap_or_default(), text(value))
    });
    let maintainers = fields.get("maintainers").items().map(|item| texts(item, MAINTAINER_TEXTS).into());
    let dependencies = part.parts.iter().filter(|inner| inner.listed.is_some()).map(|inner| {
        texts(inner.listing(), DEPENDENCY_TEXTS).with("Name", inner.name.as_str()).with("Enabled", true).into()
    });
    let map = texts(fields, CHART_TEXTS)
        .with("Annotations", annotations)
        .with("Keywords", strings("keywords"))
        .with("Sources", strings("sources"))
        .with("Maintainers", Value::list(maintainers.collect()))
        .with("Dependencies", Value::list(dependencies.collect()))
        .with("Deprecated", fields.get("deprecated").bool() == Some(true))
        .with("IsRoot", is_top);
    if part.name != chart.name() {
        map.insert("Name", part.name.as_str().into());
    }
    map.into()
}
