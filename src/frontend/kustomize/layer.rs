//! Applying one kustomization: its resources and bases, then its generators, components and transformers.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use super::build::{Build, FAILS, MAX_COMPONENTS};
use super::builder::Builder;
use super::fields::FieldSpec;
use super::origin::Origin;
use super::ownership::{file_in, resolve};
use super::resource::Resource;
use super::spec::STRICT;
use crate::finding::{Cause, Repair};
use crate::frontend::{Context, manifest, paths};
use crate::model::Facts;
use crate::project::{Entry, PathKind, Project};
use crate::syntax::{Dialect, Node, Place, Value};

const MAX_NESTING: usize = 100;

/// One kustomization of a build.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub(super) builder: &'a Builder<'a>,
    /// Those of the cluster, which a chart may ask about.
    pub(super) facts: &'a Facts,
    pub(super) folder: &'a Path,
    pub(super) spec: Node<'a>,
    /// The entry that led here, and the layer that has it.
    outer: Option<(Node<'a>, &'a Layer<'a>)>,
}

impl<'a> Layer<'a> {
    pub(super) fn top(context: Context<'a>, folder: &'a Path, spec: Node<'a>) -> Self {
        Self { builder: context.kustomize, facts: context.facts, folder, spec, outer: None }
    }

    pub(super) fn apply(&self, build: &mut Build) {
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
        let path = match resolve(self.builder.project, self.folder, name, &entry.place()) {
            Ok(path) => path,
            Err(unavailable) => {
                unavailable.report(&entry.place(), Cause::RemoteBase, &mut build.findings);
                build.unread.push(entry.place());
                return None;
            }
        };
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
        let is_inside = path.starts_with(self.folder) || path.starts_with(self.builder.project.followed(self.folder));
        // The restriction is on paths, and not on addresses.
        if !is_inside && path == self.builder.project.followed(&self.folder.join(name)) {
            build.outside_files.push(Value::text(name, entry.place()));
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
            Some((folder, _)) if self.builder.ownership().multiplies(&folder) => {
                build.give_up(entry, "the overlays below this one multiply without bound");
            }
            Some((folder, PathKind::Folder)) => {
                let cached = self.builder.bases.lock().unwrap_or_else(PoisonError::into_inner).get(&folder).cloned();
                let base = cached.unwrap_or_else(|| {
                    let mut base = Build::default();
                    let is_entered = self.enter(entry, &folder, false, &mut base);
                    let base = Arc::new(base);
                    // A chart may give other objects for the next cluster.
                    if is_entered && !base.is_cut && !base.charts.iter().any(|chart| chart.rendered) {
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
        if let Some(start) = way.iter().position(|layer| layer.folder == folder) {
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
            let written = self.builder.read(folder, &STRICT, build);
            written.check_not_empty(build);
            let spec = written.spec;
            if spec.node().is_absent() {
                return true;
            }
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
                Layer { folder, spec: spec.node(), outer: Some((entry, self)), ..*self }.apply(build);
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
    build.has_empty_file |= manifests.objects.is_empty();
    for key in project.parse(file).iter().flat_map(|file| file.number_keys()) {
        let written = key.written().unwrap_or_default();
        let repair = Repair::safe("Quote it").replace(&key.place(), written, format!("\"{written}\""));
        build.fail("wrong-type", key.place(), "a key is a number", "quote it").repair(repair);
    }
    let origin = Origin::File(file.path.as_path().into());
    for object in manifests.objects {
        if object.node().at("metadata.name").is_absent() {
            let help = "give it a name: kustomize does not take `generateName` alone";
            build.fail("build-fails", object.node().get("kind").place(), "the object has no `metadata.name`", help);
        } else {
            build.resources.push(Resource { origin: Some(origin.clone()), ..Resource::new(object) });
        }
    }
}
