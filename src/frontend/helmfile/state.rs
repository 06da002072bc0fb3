//! Loading a helmfile: its parts, its bases and its environment's values. It follows
//! `pkg/app/desired_state_file_loader.go` and `pkg/state/create.go`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use path_clean::PathClean;

use super::environments::DEFAULT;
use super::fields::{self, top_keys};
use super::run::Loader;
use super::templates::{Data, Part};
use crate::finding::Findings;
use crate::frontend::{helm, manifest};
use crate::model::Release;
use crate::project::Entry;
use crate::syntax::{Dialect, FaultKind, File, HOLE, Node, Place, Shape, Value};

/// What the parts of a helmfile add up to.
#[derive(Clone)]
pub(super) struct State {
    /// Its paths start here, and so do those of its bases.
    pub(super) folder: PathBuf,
    fields: Value,
    /// From the top-level `values`, from the environment, and from the helmfile above. The weakest first.
    values: [Value; 3],
    /// Some of it is not known.
    pub(super) is_open: bool,
}

/// What becomes of a list that two layers have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lists {
    Join,
    Replace,
}

/// Lays the fields of one layer over another's.
pub(super) fn merge(under: Node<'_>, over: Node<'_>, lists: Lists) -> Value {
    match (under.shape(), over.shape()) {
        (_, Shape::Absent | Shape::Null) => under.to_value(),
        (Shape::List, Shape::List | Shape::Unknown | Shape::Partial(_)) if lists == Lists::Join || is_empty(over) => {
            let rest = over.items().chain(over.is_unknown().then_some(over));
            Value::list(under.items().chain(rest).map(Node::to_value).collect(), over.place())
        }
        (Shape::Map, Shape::Map) => {
            let mut entries: Vec<_> = under.entries().map(|(key, value)| (key.to_value(), value.to_value())).collect();
            let positions: HashMap<_, _> = under.entries().map(|(key, _)| key.written()).zip(0..).collect();
            for (key, value) in over.entries() {
                match positions.get(&key.written()) {
                    Some(&at) => entries[at] = (key.to_value(), merge(entries[at].1.node(), value, lists)),
                    None => entries.push((key.to_value(), value.to_value())),
                }
            }
            Value::map(entries, under.is_open() || over.is_open(), over.place())
        }
        _ => over.to_value(),
    }
}

fn is_empty(list: Node<'_>) -> bool {
    list.shape() == Shape::List && list.items().len() == 0
}

fn lay(under: &Value, over: &Value) -> Value {
    if over.node().is_absent() { under.clone() } else { Release::merge_values(under.node(), over.node()) }
}

impl State {
    pub(super) fn get(&self, key: &str) -> Node<'_> {
        self.fields.node().get(key)
    }

    pub(super) fn list(&self, key: &str) -> impl Iterator<Item = Node<'_>> {
        self.get(key).items()
    }

    pub(super) fn environments(&self) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
        self.get("environments").entries()
    }

    /// The state values, which are `.Values` to its templates.
    pub(super) fn values(&self) -> Value {
        let [defaults, own, given] = &self.values;
        lay(&lay(defaults, own), given)
    }

    pub(super) fn kube_context(&self, environment: &str) -> Node<'_> {
        self.get("environments").get(environment).get("kubeContext")
    }

    /// Whether helmfile applies it in that environment.
    pub(super) fn takes(&self, environment: &str, is_given_values: bool) -> bool {
        let lists_none = self.environments().next().is_none();
        environment == DEFAULT
            || environment.contains(HOLE)
            || self.is_open
            || !self.get("environments").get(environment).is_missing()
            || (lists_none && is_given_values)
    }

    /// `owner` is the release or the environment that names the files.
    pub(super) fn may_lack_files(&self, owner: Node<'_>) -> bool {
        owner.get("missingFileHandler").or(self.get("missingFileHandler")).str_or("Error") != Some("Error")
    }

    /// Notes that a part of it is not known, which may set any value.
    fn open(&mut self, place: Place) {
        self.is_open = true;
        self.values[1] = Value::unknown(place);
    }
}

impl Loader<'_> {
    /// `above` is the helmfile that lists this one, with its item.
    pub(super) fn load(&mut self, path: &Path, above: Option<(&State, Node<'_>)>) -> State {
        let null = || Value::null(Place::default());
        let folder = path.parent().unwrap_or(path).to_owned();
        let mut state = State { folder, fields: null(), values: [null(), null(), null()], is_open: false };
        if let Some((outer, item)) = above {
            let empty = Data { values: Node::unset(), kube_context: Node::unset(), release: Node::unset() };
            state.values[2] = self.state_values(outer, item, empty, false);
        }
        let inherited =
            above.iter().flat_map(|(outer, item)| item.get("inherits").items().map(move |key| (*outer, key)));
        for (outer, key) in inherited.filter_map(|(outer, key)| Some((outer, key.str()?))) {
            match key {
                "environments" => state.values[1] = outer.values(),
                _ => state.fields = state.fields.with(&[key], Some(outer.get(key).to_value())),
            }
        }
        let inherited = std::mem::replace(&mut state.fields, null());
        self.add_file(&mut state, path, true);
        state.fields = merge(inherited.node(), state.fields.node(), Lists::Join);
        state
    }

    fn add_file(&mut self, state: &mut State, path: &Path, may_have_bases: bool) {
        let project = self.project;
        self.run.files.insert(path.to_owned());
        let entry =
            project.entry(path).ok().filter(|entry| manifest::is_readable(project, entry, &mut self.run.findings));
        let Some(entry) = entry else { return state.open(Place::default()) };
        if super::is_template(&entry) {
            return self.add_template(state, &entry, may_have_bases);
        }
        let Ok(file) = project.parse(&entry) else { return state.open(Place::default()) };
        if is_old_template(&file) && Part::all(project, &entry).iter().all(Part::is_template) {
            // Which version runs it is not known, so no failure to render it proves anything.
            let before = std::mem::take(&mut self.run.findings);
            let mut rendered = state.clone();
            self.add_template(&mut rendered, &entry, may_have_bases);
            let own = std::mem::replace(&mut self.run.findings, before);
            if !rendered.is_open {
                self.run.findings.without("build-fails", |findings| findings.append(own));
                return *state = rendered;
            }
        }
        // helmfile has its own way to split a file.
        for fault in file.faults.iter().filter(|fault| fault.kind != FaultKind::Separator) {
            manifest::report_fault(&file, fault, &mut self.run.findings);
            self.run.unread.push(file.place(fault.range.clone()));
            state.open(file.place(0..0));
        }
        report_repeated_keys(&file, &mut self.run.findings);
        for document in file.documents(Dialect::Kustomize) {
            self.add_part(state, document, may_have_bases);
        }
    }

    fn add_template(&mut self, state: &mut State, entry: &Entry, may_have_bases: bool) {
        for part in Part::all(self.project, entry).iter() {
            // Before version 1, helmfile renders a part once more just to learn its environments.
            let has = |wanted: &str| top_keys(part.text()).any(|key| key == wanted);
            let mut values = state.values();
            if has("releases") && (has("environments") || (has("bases") && !super::is_template(entry))) {
                values = self.foresee_values(state, part, may_have_bases);
            }
            let data = Data {
                values: values.node(),
                kube_context: state.kube_context(self.environment),
                release: Node::unset(),
            };
            let Some(file) = self.render(part, &state.folder, data) else {
                self.run.unread.push(part.place());
                state.open(part.place());
                continue;
            };
            report_repeated_keys(&file, &mut self.run.findings);
            let documents = file.documents(Dialect::Kustomize);
            let joined =
                documents.fold(Value::null(part.place()), |under, over| merge(under.node(), over, Lists::Join));
            self.add_part(state, joined.node(), may_have_bases);
        }
    }

    fn foresee_values(&mut self, state: &State, part: &Part, may_have_bases: bool) -> Value {
        let before = std::mem::take(&mut self.run.findings);
        let mut foreseen = state.clone();
        let data = Data { values: Node::unknown(), kube_context: Node::unknown(), release: Node::unset() };
        match self.render(part, &state.folder, data) {
            Some(file) => {
                file.documents(Dialect::Kustomize).for_each(|own| self.add_part(&mut foreseen, own, may_have_bases))
            }
            None => foreseen.open(part.place()),
        }
        self.run.findings = before;
        foreseen.values()
    }

    fn add_part(&mut self, state: &mut State, part: Node<'_>, may_have_bases: bool) {
        fields::check(part, &mut self.run.findings);
        if part.get("environments").is_set() && part.get("releases").is_set() {
            let message = "`environments` and `releases` are in one part, which helmfile refuses from version 1 on";
            let finding = self.run.findings.under("build-fails").warning(key_place(part, "releases"), message);
            finding.help("put a line `---` between them");
        }
        if part.is_open() || part.get("releases").is_unknown() {
            state.is_open = true;
            self.run.unread.push(part.place());
        }
        let mut layer = Value::null(part.place());
        for name in part.get("bases").items() {
            layer = merge(layer.node(), self.base(state, name, may_have_bases).node(), Lists::Join);
        }
        let layer = merge(layer.node(), part, Lists::Join);
        self.add_values(state, layer.node());

        if state.list("releases").next().is_some() && part.get("releases").items().len() > 0 {
            let message = "`releases` is set in two parts: helmfile keeps the last in silence";
            let finding = self.run.findings.under("repeated-key").warning(key_place(part, "releases"), message);
            finding.related(key_place(state.fields.node(), "releases"), "these are lost").help("join them in one part");
        }
        state.fields = merge(state.fields.node(), layer.node(), Lists::Replace);
    }

    /// The fields of a base.
    fn base(&mut self, state: &mut State, name: Node<'_>, is_allowed: bool) -> Value {
        let null = Value::null(name.place());
        if !is_allowed {
            let message = "a base has `bases` of its own, which helmfile refuses";
            self.run.findings.under("build-fails").error(name.place(), message).help("list them all in the helmfile");
        }
        let found = is_allowed.then(|| self.find(&state.folder, name, false)).flatten();
        let Some(path) = found.and_then(|paths| Some(paths.first()?.clean())) else {
            self.run.unread.push(name.place());
            state.open(name.place());
            return null;
        };
        let mut base = State { fields: null, ..state.clone() };
        self.add_file(&mut base, &path, false);
        self.run.parts.insert(path);
        if base.is_open && !state.is_open {
            state.open(name.place());
        }
        base.fields
    }

    /// Adds the top-level `values` of a layer, and those of the environment.
    fn add_values(&mut self, state: &mut State, layer: Node<'_>) {
        let environments = layer.get("environments");
        let spec = environments.entries().find(|(name, _)| name.written() == Some(self.environment));
        let spec = spec.map_or(environments.get(self.environment), |(_, spec)| spec);
        let so_far = state.values();
        let data = Data { values: so_far.node(), kube_context: spec.get("kubeContext"), release: Node::unset() };
        let defaults = self.state_values(state, layer, data, false);
        let own = self.state_values(state, spec, data, spec.get("mergeStrategy").str() == Some("fallback"));
        let secrets = self.secrets(&state.folder, spec, state.may_lack_files(spec));
        let own = secrets.iter().fold(own, |under, over| lay(&under, over));
        state.values[0] = lay(&state.values[0], &defaults);
        state.values[1] = lay(&state.values[1], &own);
    }

    /// What the `values` of `owner` add up to.
    fn state_values(&mut self, state: &State, owner: Node<'_>, data: Data<'_>, first_wins: bool) -> Value {
        let list = owner.get("values");
        let mut merged = if list.is_unknown() { Value::unknown(list.place()) } else { Value::null(list.place()) };
        for item in list.items() {
            let seen = if first_wins { lay(&merged, &data.values.to_value()) } else { data.values.to_value() };
            let data = Data { values: seen.node(), ..data };
            for layer in self.state_layers(&state.folder, item, state.may_lack_files(owner), data) {
                // Templates may read any of it, so none of it is a value that nothing reads.
                helm::may_read(layer.node(), &mut self.run.findings);
                merged = if first_wins { lay(&layer, &merged) } else { lay(&merged, &layer) };
            }
        }
        merged
    }
}

fn key_place(map: Node<'_>, name: &str) -> Place {
    map.entries().find(|(key, _)| key.written() == Some(name)).map_or_else(|| map.place(), |(key, _)| key.place())
}

/// Before version 1, helmfile renders every file, whatever its name. Such a file has marks where YAML has no string.
fn is_old_template(file: &File) -> bool {
    let has_bare_mark = |line: &str| {
        let before = line.split_once("{{").map(|(before, _)| before.trim());
        before.is_some_and(|before| !before.starts_with('#') && (matches!(before, "" | "-") || before.ends_with(':')))
    };
    file.text().contains("{{`") || file.text().lines().any(has_bare_mark)
}

pub(super) fn report_repeated_keys(file: &Arc<File>, findings: &mut Findings) {
    for (first, second) in file.repeated_keys().filter(|(_, key)| !key.is_merge() && !key.is_unknown()) {
        let message =
            format!("`{}` is set twice in one map, so helmfile refuses the file", second.written().unwrap_or_default());
        let finding = findings.under("repeated-key").error(second.place(), message);
        finding.related(first.place(), "set here first").help("keep one, or join their contents");
    }
}
