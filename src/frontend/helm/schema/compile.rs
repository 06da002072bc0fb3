//! Reading a schema and all that it refers to, with no network, once a run.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use boon::{Compiler, SchemaIndex, Schemas, UrlLoader};
use serde_json::Value as Json;
use url::Url;

use crate::frontend::helm::chart::Chart;
use crate::project::{Project, Unavailable, Unreadable};
use crate::source::Reference;
use crate::syntax::{File, Place};

const FILE_NAME: &str = "values.schema.json";
/// The address under which Helm compiles it. So a relative `$ref` finds none of the chart's files.
pub(super) const OWN_URL: &str = "file:///values.schema.json";
const MAX_DOCUMENTS: usize = 200;
/// References that each lead to several others multiply the work for a single value.
const MAX_BRANCHES: usize = 100_000;

pub(super) struct Schema {
    /// `None` if it cannot be read.
    pub(super) file: Option<Arc<File>>,
    pub(super) compiled: Result<(Schemas, SchemaIndex), Problem>,
    /// The schema and those that it refers to, by address.
    documents: Arc<HashMap<String, Json>>,
    pub(super) required: Vec<String>,
}

pub(super) enum Problem {
    /// With the offset of the fault.
    Syntax(usize, String),
    Remote(Unavailable),
    Unusable(String),
}

impl Schema {
    /// `None` if the chart has none. `place` is the user's line that brings the chart in.
    pub(super) fn of(project: &Project, chart: &Chart, place: &Place) -> Option<Arc<Self>> {
        let path = chart.folder.join(FILE_NAME);
        project.once(&path, || {
            let source = match project.entry(&path).and_then(|entry| project.source(&entry)) {
                Ok(source) if source.text.is_empty() => return None,
                Err(Unreadable::Missing) => return None,
                source => source,
            };
            let file = source.map(File::unparsed);
            let mut documents = Documents::default();
            let gathered = match &file {
                Ok(file) => documents.gather(project, file, place),
                Err(cause) => Err(Problem::Unusable(cause.to_string())),
            };
            let Documents { by_address, required, .. } = documents;
            let documents = Arc::new(by_address);
            let compiled = gathered.and_then(|()| compile(&documents));
            Some(Arc::new(Self { file: file.ok(), compiled, documents, required: required.into_iter().collect() }))
        })
    }

    /// The part of a schema at an address such as `file:///values.schema.json#/properties/image`.
    pub(super) fn at(&self, address: &str) -> Option<&Json> {
        let (document, pointer) = address.split_once('#')?;
        self.documents.get(document)?.pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8().ok()?)
    }
}

#[derive(Default)]
struct Documents {
    by_address: HashMap<String, Json>,
    /// The addresses that `$ref`s name and that no document is known for yet.
    wanted: BTreeSet<Url>,
    /// The addresses that need no fetching: those that were tried, and those that an `$id` gives to a part.
    known: BTreeSet<Url>,
    required: BTreeSet<String>,
}

impl Documents {
    /// It goes on past one that is missing, so that `ekslint fetch` learns of all that it can.
    fn gather(&mut self, project: &Project, file: &File, place: &Place) -> Result<(), Problem> {
        let own = serde_json::from_str(file.text()).map_err(|cause| {
            let line = file.source.line(cause.line().max(1));
            let words = cause.to_string();
            let words = words.split(" at line").next().unwrap_or_default();
            Problem::Syntax((line.start + cause.column().saturating_sub(1)).min(line.end), words.to_owned())
        })?;
        self.add(Url::parse(OWN_URL).expect("it is a constant"), own);
        let mut outcome = Ok(());
        while let Some(address) = self.wanted.pop_first() {
            if self.known.len() > MAX_DOCUMENTS && !self.known.contains(&address) {
                return Err(Problem::Unusable(format!("it refers to more than {MAX_DOCUMENTS} others")));
            }
            if self.known.insert(address.clone()) {
                match read_remote(project, &address, place) {
                    Ok(document) => self.add(address, document),
                    Err(problem) => outcome = Err(problem),
                }
            }
        }
        outcome
    }

    fn add(&mut self, address: Url, document: Json) {
        self.scan(&document, &address);
        self.by_address.insert(address.into(), document);
    }

    fn scan(&mut self, schema: &Json, base: &Url) {
        let address = |base: &Url, key: &str| {
            let mut address = base.join(schema.get(key)?.as_str()?).ok()?;
            address.set_fragment(None);
            Some(address)
        };
        let own = address(base, "$id");
        let base = own.as_ref().unwrap_or(base);
        self.known.extend(own.clone());
        // The validator has the meta-schemas built in.
        let is_remote = |to: &Url| matches!(to.scheme(), "http" | "https") && to.host_str() != Some("json-schema.org");
        self.wanted.extend(address(base, "$ref").filter(is_remote));
        let required = schema.get("required").and_then(Json::as_array).into_iter().flatten();
        self.required.extend(required.filter_map(Json::as_str).map(str::to_owned));
        let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
        for inner in fields.chain(schema.as_array().into_iter().flatten()) {
            self.scan(inner, base);
        }
    }
}

fn read_remote(project: &Project, address: &Url, place: &Place) -> Result<Json, Problem> {
    let reference = Reference::file(address.as_str()).ok_or(Problem::Remote(Unavailable::UnknownAddress))?;
    let path = project.resolve(&reference, place).map_err(Problem::Remote)?.path;
    let unusable = |cause: String| Problem::Unusable(format!("one that it refers to cannot be read: {cause}"));
    let source = project.entry(&path).and_then(|entry| project.source(&entry));
    let source = source.map_err(|cause| unusable(cause.to_string()))?;
    serde_json::from_str(&source.text).map_err(|cause| unusable(cause.to_string()))
}

/// Takes the place of the validator's own loader, which would read the disk.
struct Loader(Arc<HashMap<String, Json>>);

impl UrlLoader for Loader {
    fn load(&self, address: &str) -> Result<Json, Box<dyn std::error::Error>> {
        // Helm 4 lets anything pass for a URN.
        let anything = || address.starts_with("urn:").then_some(Json::Bool(true));
        self.0.get(address).cloned().or_else(anything).ok_or_else(|| "it is not at hand".into())
    }
}

fn compile(documents: &Arc<HashMap<String, Json>>) -> Result<(Schemas, SchemaIndex), Problem> {
    if documents.values().any(|document| !has_few_branches(document, document)) {
        return Err(Problem::Unusable(format!("its references multiply to more than {MAX_BRANCHES} for one value")));
    }
    let mut compiler = Compiler::new();
    compiler.use_loader(Box::new(Loader(Arc::clone(documents))));
    let mut schemas = Schemas::new();
    let index = compiler.compile(OWN_URL, &mut schemas).map_err(|cause| Problem::Unusable(cause.to_string()))?;
    Ok((schemas, index))
}

/// Whether the schemas that apply to one value are few enough, for `schema` and for each schema within it.
fn has_few_branches(schema: &Json, document: &Json) -> bool {
    let mut pending = vec![schema];
    let mut count = 0;
    while let Some(next) = pending.pop() {
        count += 1;
        if count > MAX_BRANCHES {
            return false;
        }
        let pointer = next.get("$ref").and_then(Json::as_str).and_then(|address| address.strip_prefix('#'));
        pending.extend(pointer.and_then(|pointer| document.pointer(pointer)));
        pending.extend(["not", "if", "then", "else"].iter().filter_map(|key| next.get(key)));
        pending.extend(["allOf", "anyOf", "oneOf"].iter().filter_map(|key| next.get(key)?.as_array()).flatten());
    }
    let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(schema.as_array().into_iter().flatten()).all(|inner| has_few_branches(inner, document))
}
