//! Building a folder: its resources and bases, then its generators, components and transformers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use path_clean::PathClean;

use super::fields::FieldSpec;
use super::ownership::{Ownership, file_in};
use super::resource::Resource;
use crate::finding::Findings;
use crate::frontend::{manifest, paths};
use crate::model::Release;
use crate::project::{Entry, PathKind, Project};
use crate::spelling;
use crate::syntax::{Dialect, Node, Place, Shape, Value};

/// Of the objects that one build holds, and of the components that it applies. Overlays can double both at each level.
const MAX_OBJECTS: usize = 200_000;
const MAX_COMPONENTS: usize = 10_000;
const MAX_NESTING: usize = 100;
pub(super) const FAILS: &str = "the build fails";
const LISTS: &str = "resources bases components crds configurations generators transformers validators patches patchesStrategicMerge \
    patchesJson6902 images imageTags replacements replicas vars labels configMapGenerator secretGenerator helmCharts \
    helmChartInflationGenerator buildMetadata";
const OTHER_KEYS: &str = "apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels commonAnnotations \
    sortOptions helmGlobals generatorOptions";

/// What has been gathered so far.
#[derive(Clone, Default)]
pub(in crate::frontend) struct Build {
    pub(super) resources: Vec<Resource>,
    /// From `configurations`.
    pub(super) fields: Vec<Arc<FieldSpec>>,
    pub(super) vars: Vec<Value>,
    pub(super) charts: Vec<Release>,
    pub(super) unread: Vec<Place>,
    pub(super) sort_options: Option<Value>,
    pub(super) is_patched: bool,
    /// A schema of the user's own says how the lists of custom resources merge.
    pub(super) has_own_schema: bool,
    pub(in crate::frontend) findings: Findings,
    /// It was cut short, so it holds only for this way in.
    is_cut: bool,
    components: usize,
}

/// Builds each base once.
pub(in crate::frontend) struct Builder<'p> {
    pub(super) project: &'p Project,
    ownership: OnceLock<Ownership>,
    bases: Mutex<HashMap<PathBuf, Arc<Build>>>,
}

/// A kustomization, or what a controller lays over one.
#[derive(Clone, Copy)]
pub(in crate::frontend) struct Layer<'a> {
    pub(super) builder: &'a Builder<'a>,
    pub(super) folder: &'a Path,
    pub(super) spec: Node<'a>,
    /// The entry that led here, and the layer that has it.
    outer: Option<(Node<'a>, &'a Layer<'a>)>,
    /// A controller lays it over the folder's own kustomization.
    is_laid_over: bool,
}

impl<'p> Builder<'p> {
    pub(in crate::frontend) fn new(project: &'p Project) -> Self {
        Self { project, ownership: OnceLock::new(), bases: Mutex::default() }
    }

    pub(in crate::frontend) fn ownership(&self) -> &Ownership {
        self.ownership.get_or_init(|| Ownership::new(self.project))
    }

    pub(in crate::frontend) fn top(&self, folder: &Path) -> Build {
        let mut build = Build::default();
        if let Some(spec) = self.read(folder, &mut build) {
            Layer { is_laid_over: false, ..Layer::over(self, folder, spec.node()) }.apply(&mut build);
            build.sort_options = Some(spec.node().get("sortOptions").to_value());
        }
        build
    }

    fn read(&self, folder: &Path, build: &mut Build) -> Option<Value> {
        let entry = file_in(self.project, folder)?;
        let file = manifest::is_readable(self.project, &entry, &mut build.findings)
            .then(|| self.project.parse(&entry).ok())
            .flatten();
        file.iter().for_each(|file| manifest::report_faults(file, Dialect::Kustomize, &mut build.findings));
        if file.as_ref().is_none_or(|file| !file.faults.is_empty()) {
            build.unread.push(Place::default());
        }
        let spec = file?.documents(Dialect::Kustomize).next()?.to_value();
        check_keys(spec.node(), &mut build.findings);
        Some(spec)
    }
}

fn check_keys(spec: Node<'_>, findings: &mut Findings) {
    for (key, value, name) in spec.entries().filter_map(|(key, value)| Some((key, value, key.str()?))) {
        match spelling::nearest(name, LISTS.split(' ').chain(OTHER_KEYS.split(' '))) {
            Some((known, 0))
                if LISTS.split(' ').any(|list| list == known)
                    && !value.is_absent()
                    && !value.is_unknown()
                    && value.shape() != Shape::List =>
            {
                findings
                    .under("wrong-type")
                    .error(key.place(), format!("`{name}` must be a list: {FAILS}"))
                    .help("start each item with `- `");
            }
            Some((_, 0)) | None => {}
            Some((nearest, edits)) => {
                let condition = if edits <= 2 { "" } else { ", unless it is newer than ekslint's tables" };
                let message = format!("a kustomization has no field `{name}`: {FAILS}{condition}");
                let severity = crate::finding::Severity::error_if(condition.is_empty());
                findings
                    .under("unknown-field")
                    .report(severity, key.place(), message)
                    .help(format!("the nearest field is `{nearest}`"));
            }
        }
    }
}

impl Build {
    pub(in crate::frontend) fn of(objects: Vec<Value>) -> Self {
        Self { resources: objects.into_iter().map(Resource::new).collect(), ..Self::default() }
    }

    pub(super) fn fail(
        &mut self,
        rule: &'static str,
        place: Place,
        fault: impl AsRef<str>,
        help: impl Into<String>,
    ) -> &mut crate::finding::Draft {
        self.findings.under(rule).error(place, format!("{}: {FAILS}", fault.as_ref())).help(help)
    }

    pub(super) fn skip(&mut self, place: Place, reason: &str, remedy: &str) {
        self.findings.unchecked(&place, reason, remedy);
        self.unread.push(place);
    }

    /// Whether it may hold objects that are not known.
    pub(super) fn is_open(&self) -> bool {
        !self.unread.is_empty() || !self.charts.is_empty()
    }

    fn absorb(&mut self, base: &Self, entry: Node<'_>) {
        if self.resources.len() + base.resources.len() > MAX_OBJECTS {
            return self.give_up(entry, &format!("the overlays multiply to more than {MAX_OBJECTS} objects"));
        }
        self.resources.extend_from_slice(&base.resources);
        let fields: Vec<_> = base.fields.iter().filter(|field| !self.fields.contains(field)).cloned().collect();
        self.fields.extend(fields);
        // One mark of each is enough, and a base that many ways lead to must not multiply them.
        self.vars.extend(base.vars.iter().take(MAX_COMPONENTS.saturating_sub(self.vars.len())).cloned());
        self.charts.extend(base.charts.iter().take(MAX_COMPONENTS.saturating_sub(self.charts.len())).cloned());
        self.unread.extend(base.unread.first().cloned());
        self.findings.append_distinct(&base.findings);
        self.is_patched |= base.is_patched;
        self.has_own_schema |= base.has_own_schema;
        self.is_cut |= base.is_cut;
    }

    fn give_up(&mut self, entry: Node<'_>, fault: &str) {
        let message = format!("{fault}, so the rest is not built; kustomize needs as much");
        self.findings.under("build-fails").warning(entry.place(), message).help("list each base and component once");
        self.unread.push(entry.place());
    }

    fn drop_repeats(&mut self) {
        let mut seen = HashMap::new();
        let is_first: Vec<_> = self
            .resources
            .iter()
            .enumerate()
            .map(|(at, resource)| *seen.entry(resource.id.key()).or_insert(at))
            .collect();
        for (at, first) in is_first.iter().copied().enumerate().filter(|(at, first)| at != first) {
            let [own, other] = [at, first].map(|at| self.resources[at].node().at("metadata.name"));
            if !own.is_unknown() {
                let (label, own, other) = (self.resources[at].label(), own.place(), other.place());
                let help = "keep one; to change an object of a base, list a patch under `patches`";
                self.fail("duplicate-object", own, format!("{label} is in the build twice"), help)
                    .related(other, "the other one")
                    .object(label);
            }
        }
        let mut keeps = is_first.into_iter().enumerate().map(|(at, first)| at == first);
        self.resources.retain(|_| keeps.next() == Some(true));
    }
}

impl<'a> Layer<'a> {
    pub(in crate::frontend) fn over(builder: &'a Builder<'a>, folder: &'a Path, spec: Node<'a>) -> Self {
        Self { builder, folder, spec, outer: None, is_laid_over: true }
    }

    pub(in crate::frontend) fn apply(&self, build: &mut Build) {
        for entry in self.list("resources").chain(self.list("bases")) {
            self.add(entry, build);
        }
        build.drop_repeats();
        build.has_own_schema |= self.spec.at("openapi.path").is_set();
        for entry in self.list("configurations") {
            self.documents(entry, build)
                .iter()
                .for_each(|config| build.fields.extend(FieldSpec::of_configuration(config.node())));
        }
        self.generate(build);
        self.list("components").for_each(|entry| self.add_component(entry, build));
        self.transform(build);
        build.drop_repeats();
        build.vars.extend(self.list("vars").map(Node::to_value));
    }

    /// kustomize ignores the letter case of its own keys.
    pub(super) fn get(&self, key: &str) -> Node<'a> {
        self.spec.get_in_any_case(key)
    }

    pub(super) fn list(&self, key: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.get(key).items()
    }

    fn locate(&self, entry: Node<'_>, name: &str, build: &mut Build) -> Option<(PathBuf, PathKind)> {
        let is_remote =
            name.contains("://") || name.contains("?ref=") || name.starts_with("git@") || name.starts_with("git::");
        let path = self.folder.join(name).clean();
        let is_host = || {
            name.split_once('/').is_some_and(|(host, _)| ["github.com", "gitlab.com", "bitbucket.org"].contains(&host))
        };
        if is_remote || (is_host() && self.builder.project.kind(&path).is_err()) {
            build.skip(
                entry.place(),
                "remote base",
                "vendor it, or check the output with `kustomize build | ekslint check -`",
            );
            return None;
        }
        let kind = paths::find(self.builder.project, &path, entry, FAILS, &mut build.findings);
        build.unread.extend(kind.is_none().then(|| entry.place()));
        Some((path, kind?))
    }

    /// A file that `entry` names as `name`.
    pub(super) fn file(&self, entry: Node<'_>, name: &str, build: &mut Build) -> Option<Arc<Entry>> {
        let (path, kind) = self.locate(entry, name, build)?;
        if kind == PathKind::Folder {
            build.fail(
                "path-not-found",
                entry.place(),
                format!("`{name}` is a folder, where a file is needed"),
                "name the file",
            );
            return None;
        }
        if !path.starts_with(self.folder) {
            let message = format!(
                "`{name}` is outside the kustomization's folder: {FAILS} without `--load-restrictor LoadRestrictionsNone`"
            );
            let help = "give the file's folder a kustomization and list that folder, or move the file";
            build.findings.under("file-outside-kustomization").warning(entry.place(), message).help(help);
        }
        self.builder.project.entry(&path).ok()
    }

    /// The documents of a file that is no list of objects: a patch, a configuration.
    pub(super) fn documents(&self, entry: Node<'_>, build: &mut Build) -> Vec<Value> {
        let project = self.builder.project;
        let file = entry.written().and_then(|name| self.file(entry, name, build));
        let file = file
            .filter(|file| manifest::is_readable(project, file, &mut build.findings))
            .and_then(|file| project.parse(&file).ok());
        self.documents_of(file, build)
    }

    pub(super) fn documents_of(&self, file: Option<Arc<crate::syntax::File>>, build: &mut Build) -> Vec<Value> {
        let Some(file) = file else { return Vec::new() };
        manifest::report_faults(&file, Dialect::Kustomize, &mut build.findings);
        build.unread.extend((!file.faults.is_empty()).then(Place::default));
        file.documents(Dialect::Kustomize).map(Node::to_value).collect()
    }

    /// Adds the objects of a file, or of a folder's build.
    pub(super) fn add(&self, entry: Node<'_>, build: &mut Build) {
        let Some(name) = entry.written().filter(|name| !name.is_empty()) else { return };
        match self.locate(entry, name, build) {
            Some((folder, PathKind::Folder)) => {
                let cached = self.builder.bases.lock().unwrap_or_else(PoisonError::into_inner).get(&folder).cloned();
                let base = cached.unwrap_or_else(|| {
                    let mut base = Build::default();
                    let is_entered = self.enter(entry, &folder, false, &mut base);
                    let base = Arc::new(base);
                    if is_entered && !base.is_cut {
                        self.builder
                            .bases
                            .lock()
                            .unwrap_or_else(PoisonError::into_inner)
                            .insert(folder, Arc::clone(&base));
                    }
                    base
                });
                build.absorb(&base, entry);
            }
            Some(_) => {
                self.file(entry, name, build).into_iter().for_each(|file| add_file(self.builder.project, &file, build))
            }
            None => {}
        }
    }

    fn add_component(&self, entry: Node<'_>, build: &mut Build) {
        build.components += 1;
        if build.components == MAX_COMPONENTS {
            build.give_up(entry, &format!("the components multiply to more than {MAX_COMPONENTS}"));
        }
        let name = entry.written().filter(|_| build.components < MAX_COMPONENTS);
        if let Some((folder, _)) = name.and_then(|name| self.locate(entry, name, build)) {
            self.enter(entry, &folder, true, build);
        }
    }

    /// Returns whether the folder is what the entry needs.
    fn enter(&self, entry: Node<'_>, folder: &Path, wants_component: bool, build: &mut Build) -> bool {
        let way: Vec<_> = std::iter::successors(Some(self), |layer| Some(layer.outer?.1)).collect();
        let is_own = |layer: &&Layer<'_>| layer.folder == folder && !layer.is_laid_over;
        if let Some(start) = way.iter().position(is_own) {
            let finding = build.fail(
                "dependency-cycle",
                entry.place(),
                "this kustomization leads back to itself",
                "remove one of these entries",
            );
            for (step, _) in way[..start].iter().filter_map(|layer| layer.outer) {
                finding.related(step.place(), "this leads on");
            }
        } else if way.len() > MAX_NESTING {
            build.give_up(entry, &format!("the bases are nested more than {MAX_NESTING} deep"));
        } else if file_in(self.builder.project, folder).is_none() {
            build.fail(
                "path-not-found",
                entry.place(),
                "this folder has no kustomization.yaml",
                "add one, or list the folder's files",
            );
            build.unread.push(entry.place());
            return false;
        } else {
            let Some(spec) = self.builder.read(folder, build) else { return true };
            let fits = spec.node().get("kind").is("Component").is_yes() == wants_component;
            if !fits {
                let (is, list) = if wants_component { ("no", "resources") } else { ("a", "components") };
                build
                    .fail(
                        "build-fails",
                        entry.place(),
                        format!("this is {is} Component"),
                        format!("list it under `{list}`"),
                    )
                    .related(spec.node().get("kind").place(), "its kind");
                build.unread.push(entry.place());
            } else {
                Layer {
                    folder,
                    spec: spec.node(),
                    outer: Some((entry, self)),
                    builder: self.builder,
                    is_laid_over: false,
                }
                .apply(build);
            }
            return fits;
        }
        build.unread.push(entry.place());
        build.is_cut = true;
        false
    }
}

fn add_file(project: &Project, file: &Entry, build: &mut Build) {
    let manifests = manifest::read(project, file, Dialect::Kustomize, &mut build.findings);
    build.unread.extend(manifests.is_incomplete.then(Place::default));
    for object in manifests.objects {
        if object.node().at("metadata.name").is_absent() {
            let help = "give it a name: kustomize does not take `generateName` alone";
            build.fail("build-fails", object.node().get("kind").place(), "the object has no `metadata.name`", help);
        } else {
            build.resources.push(Resource::new(object));
        }
    }
}
