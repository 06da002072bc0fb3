//! The objects of an Application's sources: a chart, a kustomization, or plain files.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::walk::{Destination, Walk, map_of};
use crate::finding::Cause;
use crate::frontend::helm::{self, CHART_FILE, Install};
use crate::frontend::kustomize::{Build, Layer, is_kustomization};
use crate::frontend::manifest;
use crate::frontend::paths::repository_with;
use crate::model::{Release, Spelling, StepId, Unread};
use crate::syntax::{Dialect, HOLE, Node, Value};

/// Each with whether it only possibly exists.
pub(super) type Gathered = Vec<(Value, bool)>;

impl Walk<'_> {
    fn repository_of(&self, source: Node<'_>) -> Option<PathBuf> {
        let path = source.get("path").str().filter(|_| source.get("chart").is_absent())?;
        let root = repository_with(self.project, source.get("repoURL").place().path()?, path)?;
        // Any repository has a top folder.
        let name =
            source.get("repoURL").written()?.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next()?;
        (Path::new(path).clean() != Path::new(".") || root.ends_with(name)).then_some(root)
    }

    pub(super) fn folder_of(&self, source: Node<'_>) -> Option<PathBuf> {
        Some(self.repository_of(source)?.join(source.get("path").str()?.trim_start_matches('/')).clean())
    }

    pub(super) fn gather(
        &mut self,
        application: Node<'_>,
        sources: &[Node<'_>],
        step: StepId,
        destination: &Destination,
    ) -> Gathered {
        let mut gathered = Gathered::new();
        let certain = |objects: Vec<Value>| objects.into_iter().map(|object| (object, false));
        for &source in sources.iter().filter(|source| {
            source.get("ref").is_absent() || source.get("path").is_set() || source.get("chart").is_set()
        }) {
            match self.folder_of(source) {
                None if source.get("chart").is_set() => {
                    let release = self.argo_release(application, source, None, step);
                    helm::install(self.project, &mut self.applied, Install::new(release), &mut self.findings);
                }
                None => self.skip(
                    step,
                    source.get("path").place(),
                    Cause::RemoteSource,
                    "a source that is not this tree",
                    "check that repository too",
                ),
                Some(folder) if source.get("plugin").is_set() => {
                    self.reads(
                        self.project.below(&folder).iter().map(|entry| entry.path.clone()).chain([folder]).collect(),
                        destination,
                    );
                    self.skip(
                        step,
                        source.get("plugin").key_place(),
                        Cause::Program,
                        "a plugin of Argo CD",
                        "check the plugin's output with `ekslint check -`",
                    );
                }
                Some(folder)
                    if source.get("directory").is_absent()
                        && source.get("kustomize").is_absent()
                        && self.project.entry(&folder.join(CHART_FILE)).is_ok() =>
                {
                    let mut release = self.argo_release(application, source, Some(&folder), step);
                    if !self.reads(helm::inputs(self.project, &folder), destination) {
                        continue;
                    }
                    let rendered = helm::render(self.project, &folder, &release, &mut self.findings);
                    self.applied.unread.extend(
                        rendered
                            .as_ref()
                            .is_none_or(|own| own.is_open)
                            .then(|| Unread { step, place: release.place.clone() }),
                    );
                    release.rendered = true;
                    let rendered = rendered.unwrap_or_default();
                    gathered.extend(
                        certain(rendered.definitions)
                            .chain(certain(rendered.objects))
                            .chain(rendered.doubtful.into_iter().map(|object| (object, true))),
                    );
                    self.applied.releases.push(release);
                }
                Some(folder) if is_kustomization(self.project, &folder) => {
                    gathered.extend(certain(self.kustomized(source, &folder, step, destination)))
                }
                Some(folder) => {
                    gathered.extend(certain(self.plain(source.get("directory"), &folder, step, destination)))
                }
            }
        }
        gathered
    }

    fn kustomized(&mut self, source: Node<'_>, folder: &Path, step: StepId, destination: &Destination) -> Vec<Value> {
        let options = source.get("kustomize");
        let components =
            options.get("components").items().filter_map(Node::written).map(|name| folder.join(name).clean());
        if !self.reads(
            [folder.to_owned()]
                .into_iter()
                .chain(components)
                .flat_map(|own| self.kustomize.ownership().inputs(&own))
                .collect(),
            destination,
        ) {
            return Vec::new();
        }
        let resources = Value::list(vec![Value::text(".", source.get("path").place())], source.place());
        let images = Value::list(options.get("images").items().filter_map(image).collect(), options.place());
        let same = ["namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches", "components"]
            .map(|key| (key, options.get(key)));
        let has_selectors = options.get("labelWithoutSelector").bool() != Some(true);
        let labels = Some(("commonLabels", options.get("commonLabels"))).filter(|_| has_selectors);
        let layer =
            map_of(same.into_iter().chain(labels).chain([("resources", resources.node()), ("images", images.node())]));
        let counts = options
            .get("replicas")
            .items()
            .map(|item| item.to_value().with(&["count"], Some(Release::typed_value(item.get("count")))));
        let layer = layer.with(&["replicas"], Some(Value::list(counts.collect(), options.place())));
        let mut build = Build::default();
        Layer::over(self.kustomize, folder, layer.node()).apply(&mut build);
        build.finish(self.project, &mut self.applied, step, &mut self.findings)
    }

    fn plain(&mut self, options: Node<'_>, folder: &Path, step: StepId, destination: &Destination) -> Vec<Value> {
        let glob = |key| globset::GlobSet::new([globset::Glob::new(options.get(key).str()?).ok()?]).ok();
        let (include, exclude, project) = (glob("include"), glob("exclude"), self.project);
        let files = project.below(folder).iter().filter(|entry| {
            let name = entry.path.strip_prefix(folder).unwrap_or(&entry.path);
            (entry.folder() == folder || options.get("recurse").bool() == Some(true))
                && matches!(entry.extension(), "yaml" | "yml" | "json" | "jsonnet")
                && include.as_ref().is_none_or(|glob| glob.is_match(name))
                && !exclude.as_ref().is_some_and(|glob| glob.is_match(name))
        });
        let files: Vec<_> = files.collect();
        let mut objects = Vec::new();
        self.reach.inputs.insert(folder.to_owned());
        if !self.reads(files.iter().map(|entry| entry.path.clone()).collect(), destination) {
            return objects;
        }
        for entry in files.into_iter().filter(|entry| {
            !project.source(entry).is_ok_and(|source| source.text.contains("+argocd:skip-file-rendering"))
        }) {
            if entry.extension() == "jsonnet" {
                self.findings.unchecked_file(
                    &entry.path,
                    Cause::Program,
                    "Jsonnet",
                    "check its output with `ekslint check -`",
                );
            }
            let manifests = manifest::read_if_manifests(project, entry, Dialect::Kubectl, &mut self.findings);
            self.applied.unread.extend(
                (manifests.is_incomplete || entry.extension() == "jsonnet")
                    .then(|| Unread { step, place: Default::default() }),
            );
            objects.extend(manifests.objects);
        }
        objects
    }

    fn argo_release(&mut self, application: Node<'_>, source: Node<'_>, chart: Option<&Path>, step: StepId) -> Release {
        let options = source.get("helm");
        let mut values = Value::null(source.place());
        for name in options.get("valueFiles").items() {
            let layer = self.value_file(application, source, chart, name);
            values = layer.iter().fold(values, |under, over| Release::merge_values(under.node(), over.node()));
        }
        let inline = match (options.get("valuesObject"), options.get("values")) {
            (object, _) if !object.is_absent() => Some(object.to_value()),
            (_, text) => (!text.is_absent()).then(|| helm::values_in(text.embedded(), text, &mut self.findings)),
        };
        values = inline.iter().fold(values, |under, over| Release::merge_values(under.node(), over.node()));
        for item in options.get("parameters").items().chain(options.get("fileParameters").items()) {
            let value = match item.get("value") {
                value if value.is_missing() && item.get("path").is_set() => Value::unknown(item.place()),
                value if item.get("forceString").bool() == Some(true) => value.to_value(),
                value => Release::typed_value(value),
            };
            values = Release::set_value(&values, item.get("name"), value);
        }
        let (name, head) =
            (application.at("metadata.name"), if chart.is_some() { source.get("path") } else { source.get("chart") });
        Release {
            name: if options.get("releaseName").is_set() { options.get("releaseName") } else { name }.to_value(),
            chart: head.to_value(),
            version: source.get("targetRevision").to_value(),
            repository: source.get("repoURL").to_value(),
            namespace: application.at("spec.destination.namespace").to_value(),
            values,
            is_stored: false,
            skips_crds: options.get("skipCrds").bool() == Some(true),
            spelling: Spelling::new("add `{yaml}` to the source's Helm values"),
            ..Release::new(
                format!("Application/{}", name.written().unwrap_or_default()),
                head.place().via(application.get("kind").place(), "the Application"),
                step.at(1),
            )
        }
    }

    /// `None` for a file that may be missing, and is.
    fn value_file(
        &mut self,
        application: Node<'_>,
        source: Node<'_>,
        chart: Option<&Path>,
        name: Node<'_>,
    ) -> Option<Value> {
        let written = name.written().unwrap_or_default();
        let may_lack = source.at("helm.ignoreMissingValueFiles").bool() == Some(true);
        let path = match (written.strip_prefix('$').and_then(|rest| rest.split_once('/')), chart) {
            (Some((reference, path)), _) => {
                // Any file of the same source shows where its top is.
                let names = [name].into_iter().chain(source.at("helm.valueFiles").items()).filter_map(Node::written);
                let paths = names.filter_map(|name| name.strip_prefix('$')?.strip_prefix(reference)?.strip_prefix('/'));
                let from = application.place();
                let root = paths.take(if may_lack { usize::MAX } else { 1 }).find_map(|path| {
                    let root = repository_with(self.project, from.path()?, Path::new(path).parent()?.to_str()?)?;
                    self.project.entry(&root.join(path)).is_ok().then_some(root)
                });
                root.map(|root| root.join(path))
            }
            (None, Some(_)) if written.starts_with('/') => {
                self.repository_of(source).map(|root| root.join(&written[1..]))
            }
            (None, chart) => {
                chart.filter(|_| !written.contains("://") && !written.contains('*')).map(|chart| chart.join(written))
            }
        };
        let Some(path) = path.map(|path| path.clean()) else { return Some(Value::unknown(name.place())) };
        self.reach.inputs.insert(path.clone());
        if may_lack && self.project.entry(&path).is_err() {
            // The `$` of a reference to a source is no hole.
            let holes = name.masked().unwrap_or_default().matches(HOLE).count();
            (holes > usize::from(written.starts_with('$'))).then(|| Value::unknown(name.place()))
        } else {
            Some(helm::values_at(self.project, &path, name, &mut self.findings))
        }
    }
}

/// `old=new:tag` or `name:tag`, as an item of a kustomization's `images`.
fn image(item: Node<'_>) -> Option<Value> {
    let written = item.written()?;
    let (old, new) = written.split_once('=').unwrap_or(("", written));
    let (tagged, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
    let fields = [
        ("name", if old.is_empty() { name } else { old }),
        ("newName", if old.is_empty() { "" } else { name }),
        ("newTag", tag),
        ("digest", digest),
    ];
    Some(Value::map(
        fields.map(|(key, text)| (Value::text(key, item.place()), Value::text(text, item.place()))).into(),
        false,
        item.place(),
    ))
}
