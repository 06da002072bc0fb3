//! One `.ekslint.yaml`. serde_yaml gives its values, and our own tree their places.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{Glob, GlobBuilder, GlobSet};
use path_clean::PathClean;
use wildmatch::WildMatch;

use super::ignores::{Ignore, Ignores, path_start};
use super::{Extent, Reach, Store, Substitute, schema};
use crate::finding::Level;
use crate::model::{Facts, FargateSelector, Network, Patterns, Template};
use crate::syntax::{Dialect, Encoding, Fact, FaultKind, File, Node, Place, Position, Source, Value};
use crate::{Error, spelling};

pub(crate) const CONFIG_NAME: &str = ".ekslint.yaml";

pub(super) struct Config {
    pub(super) path: PathBuf,
    pub(super) root: bool,
    pub(super) facts: Facts,
    pub(super) clusters: Vec<StatedCluster>,
    pub(super) sources: Vec<Substitute>,
    pub(super) placeholders: Option<Arc<[String]>>,
    pub(super) rules: BTreeMap<String, Fact<Level>>,
    pub(super) ignores: Ignores,
    pub(super) exclude: Paths,
}

/// An item of `clusters`. Its paths are absolute.
pub(crate) struct StatedCluster {
    pub(crate) name: Fact<String>,
    /// The folder of the file that states it.
    pub(crate) folder: PathBuf,
    pub(crate) roots: Vec<Fact<PathBuf>>,
    pub(crate) facts: Facts,
    /// As written: Terraform looks for them from its own root.
    pub(crate) var_files: Vec<Fact<String>>,
    pub(crate) workspace: Option<Fact<String>>,
    pub(crate) releases: Vec<StatedRelease>,
}

pub(crate) struct StatedRelease {
    pub(crate) chart: Fact<PathBuf>,
    pub(crate) name: Option<Fact<String>>,
    pub(crate) namespace: Option<Fact<String>>,
    pub(crate) values: Vec<Fact<PathBuf>>,
}

/// Patterns below a folder. One that matches a folder matches all that is in it.
pub(crate) struct Paths {
    folder: PathBuf,
    patterns: GlobSet,
}

impl Paths {
    fn new(folder: &Path, globs: impl IntoIterator<Item = schema::Parsed<Glob>>) -> Self {
        let strict = globs.into_iter().filter_map(|glob| {
            let pattern = glob.0.glob().trim_start_matches("./").trim_matches('/');
            GlobBuilder::new(pattern).literal_separator(true).build().ok()
        });
        Self { folder: folder.to_owned(), patterns: GlobSet::new(strict).unwrap_or_default() }
    }

    pub(crate) fn matches(&self, path: &Path) -> bool {
        !self.patterns.is_empty()
            && path
                .strip_prefix(&self.folder)
                .is_ok_and(|path| path.ancestors().any(|path| self.patterns.is_match(path)))
    }
}

impl StatedCluster {
    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(&root.value))
    }
}

/// An error at a line of a configuration file.
pub(super) fn error_at(place: &Place, cause: impl std::fmt::Display) -> Error {
    let Some(span) = place.span() else { return Error::new(cause.to_string()) };
    let at = span.file.source.position(span.range().start);
    Error::on_line(span.path(), at, cause)
}

impl Config {
    pub(super) fn read(store: &dyn Store, path: &Path) -> Result<Self, Error> {
        let folder = path.parent().unwrap_or(path);
        let anywhere = Extent { root: folder.to_owned(), reach: Reach::Open, named: Vec::new() };
        let bytes = store.read(path, &anywhere).map_err(|cause| Error::at(path, cause))?;
        let file = File::parse(Arc::new(Source::decode(path, &bytes, Arc::default())));
        let tree = only_document(&file)?;
        let node = tree.node();
        let mut document = deserialize(&file, node)?;
        let clusters = placed(document.clusters.take(), node.get("clusters"), |item, node| cluster(item, node, folder));
        let ignores = placed(document.ignore.take(), node.get("ignore"), |item, node| Ignore {
            place: node.place(),
            rule: fact(item.rule, node.get("rule")),
            path_start: item.path.as_ref().map(|glob| path_start(folder, glob.0.glob())).unwrap_or_default(),
            path: item.path.map(|glob| Paths::new(folder, [glob])),
            object: item.object.as_deref().map(WildMatch::new),
        });
        let ignores = ignores.unwrap_or_default();
        if let Some(all) =
            ignores.iter().find(|item| item.rule.is_none() && item.path.is_none() && item.object.is_none())
        {
            return Err(error_at(&all.place, "an item of `ignore` needs `rule`, `path` or `object`"));
        }
        let rule = |(name, level): (String, Level)| {
            let place = node.get("rules").get(&name).key_place();
            (name, Fact::new(level, place))
        };
        let source = |(prefix, target): (String, String)| {
            let place = node.get("sources").get(&prefix).key_place();
            Substitute::new(&prefix, &target, folder).map_err(|cause| error_at(&place, cause))
        };
        Ok(Self {
            path: path.to_owned(),
            root: document.root == Some(true),
            facts: facts(document.take_facts(), node, folder),
            clusters: clusters.unwrap_or_default(),
            sources: document.sources.into_iter().flatten().map(source).collect::<Result<_, _>>()?,
            placeholders: document.placeholders.map(Arc::from),
            rules: document.rules.into_iter().flatten().map(rule).collect(),
            ignores: Ignores::new(ignores),
            exclude: Paths::new(folder, document.exclude.into_iter().flatten()),
        })
    }
}

fn only_document(file: &Arc<File>) -> Result<Value, Error> {
    let unreadable = file.text().find(['\0', char::REPLACEMENT_CHARACTER]);
    if let Some(at) = unreadable.filter(|&at| file.source.encoding == Encoding::Malformed || at < 2) {
        return Err(error_at(&file.place(at..at), "the file is not UTF-8; save it as UTF-8"));
    }
    if let Some(fault) = file
        .faults
        .iter()
        .find(|fault| fault.kind != FaultKind::Separator && !file.text()[fault.document.clone()].starts_with('%'))
    {
        let help = fault.help.map(|help| format!("; {help}")).unwrap_or_default();
        return Err(error_at(&file.place(fault.range.clone()), format!("{}{help}", fault.message)));
    }
    if let Some((_, key)) = file.repeated_keys().next() {
        return Err(error_at(&key.place(), format!("`{}` is set twice", key.written().unwrap_or_default())));
    }
    let mut documents = file.documents(Dialect::Kustomize);
    let first = documents.next().map_or_else(|| Value::null(Place::default()), Node::to_value);
    match documents.next() {
        Some(second) => Err(error_at(&second.place(), "a second document; the configuration is one map")),
        None => Ok(first),
    }
}

fn deserialize(file: &File, document: Node<'_>) -> Result<schema::Document, Error> {
    let Some(range) = document.place().span().map(|span| span.range()) else { return Ok(schema::Document::default()) };
    // serde_yaml takes one document, so blank out the empty ones around it and keep its line and column.
    let at = file.source.position(range.start);
    let text = "\n".repeat(at.line - 1) + &" ".repeat(at.column - 1) + &file.text()[range];
    serde_yaml::from_str(&text).map_err(|error| {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let at = error.location().map_or(at, |at| Position { line: at.line(), column: at.column() });
        Error::on_line(&file.source.path, at, suggest(message))
    })
}

/// Shortens serde's "unknown field `a`, expected one of `b`, `c`" to the nearest of them.
fn suggest(message: &str) -> String {
    let Some((context, rest)) = message.split_once("unknown field `") else { return message.to_owned() };
    let (key, known) = rest.rsplit_once("`, expected").unwrap_or((rest, ""));
    match spelling::nearest(key, known.split('`').skip(1).step_by(2)) {
        _ if key == "<<" => format!("{context}merge keys (`<<`) are not read here; write the keys out"),
        Some((nearest, _)) => format!("{context}unknown key `{key}`; the nearest known key is `{nearest}`"),
        None => message.to_owned(),
    }
}

fn fact<T>(value: Option<T>, node: Node<'_>) -> Option<Fact<T>> {
    value.map(|value| Fact::new(value, node.place()))
}

/// Converts each item of a list together with its node.
fn placed<T, U>(items: Option<Vec<T>>, list: Node<'_>, convert: impl Fn(T, Node<'_>) -> U) -> Option<Vec<U>> {
    Some(items?.into_iter().zip(list.items()).map(|(item, node)| convert(item, node)).collect())
}

fn paths(items: Option<Vec<String>>, list: Node<'_>, folder: &Path) -> Option<Vec<Fact<PathBuf>>> {
    placed(items, list, |path, node| Fact::new(folder.join(path).clean(), node.place()))
}

fn cluster(mut item: schema::Cluster, node: Node<'_>, folder: &Path) -> StatedCluster {
    let terraform = item.terraform.take().unwrap_or_default();
    let releases = placed(item.releases.take(), node.get("releases"), |item, node| StatedRelease {
        chart: Fact::new(folder.join(item.chart).clean(), node.get("chart").place()),
        name: fact(item.name, node.get("name")),
        namespace: fact(item.namespace, node.get("namespace")),
        values: paths(item.values, node.get("values"), folder).unwrap_or_default(),
    });
    let var_files =
        placed(terraform.var_files, node.at("terraform.var-files"), |file, node| Fact::new(file, node.place()));
    StatedCluster {
        facts: facts(item.take_facts(), node, folder),
        name: Fact::new(item.name, node.get("name").place()),
        folder: folder.to_owned(),
        roots: paths(item.roots, node.get("roots"), folder).unwrap_or_default(),
        var_files: var_files.unwrap_or_default(),
        workspace: fact(terraform.workspace, node.at("terraform.workspace")),
        releases: releases.unwrap_or_default(),
    }
}

fn facts(stated: schema::Facts, node: Node<'_>, folder: &Path) -> Facts {
    let regions = stated.allowed_regions.map(|regions| regions.into_iter().map(|region| region.0).collect());
    let objects = stated.existing_objects.map(|objects| Vec::from_iter(objects.into_iter().map(|object| object.0.0)));
    let installed = stated.installed.into_iter().flatten().map(|(name, version)| {
        let place = node.get("installed").get(&name).key_place();
        (name, Fact::new(version, place))
    });
    let templates = stated.vsphere_templates.into_iter().flatten().map(|(name, template)| {
        let node = node.get("vsphere-templates").get(&name);
        let disk_gib = fact(template.disk_gib.map(i64::from), node.get("disk-gib"));
        (name, Template { disk_gib, snapshot: fact(template.snapshot, node.get("snapshot")) })
    });
    let selector = |item: schema::Selector, node: Node<'_>| FargateSelector {
        namespace: item.namespace,
        labels: item.labels.into_iter().flatten().collect(),
        more_labels: false,
        place: node.get("namespace").place(),
    };
    Facts {
        region: fact(stated.region.map(|region| region.0), node.get("region")),
        allowed_regions: fact(regions, node.get("allowed-regions")),
        version: fact(stated.kubernetes_version.map(|version| version.0), node.get("kubernetes-version")),
        existing_namespaces: fact(stated.existing_namespaces.map(Patterns::from), node.get("existing-namespaces")),
        existing_objects: fact(objects.map(Patterns::from), node.get("existing-objects")),
        installed: installed.collect(),
        schemas: paths(stated.schemas, node.get("schemas"), folder),
        policies: paths(stated.policies, node.get("policies"), folder),
        fargate: placed(stated.fargate, node.get("fargate"), selector),
        networks: placed(stated.networks, node.get("networks"), network),
        dhcp_ranges: Vec::new(),
        templates: templates.collect(),
        running: stated.running,
    }
}

fn network(item: schema::Network, node: Node<'_>) -> Network {
    let ranges = |items: Option<Vec<schema::Parsed<_>>>, key| {
        placed(items, node.get(key), |range, node| Fact::new(range.0, node.place())).unwrap_or_default()
    };
    Network {
        name: item.name,
        cidr: fact(item.cidr.map(|cidr| cidr.0), node.get("cidr")),
        gateway: fact(item.gateway.map(|gateway| gateway.0), node.get("gateway")),
        dhcp: ranges(item.dhcp, "dhcp"),
        reserved: ranges(item.reserved, "reserved"),
    }
}
