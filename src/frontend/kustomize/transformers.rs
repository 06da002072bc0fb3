//! The transformers, in kustomize's order, from a kustomization's fields or from files of their own.

use std::sync::Arc;

use super::build::Build;
use super::fields::{FieldSpec, Kind};
use super::layer::Layer;
use super::resource::{Pattern, Resource, text};
use crate::finding::Cause;
use crate::syntax::{Node, Value};

type Specs = [Arc<FieldSpec>];

impl Layer<'_> {
    pub(super) fn transform(&self, build: &mut Build) {
        self.merge_patches(self.list("patchesStrategicMerge"), build);
        self.patches(self.list("patches"), build);
        build.set_namespace(self.get("namespace"), Node::unset(), &build.specs(&["namespace"]));
        build.add_affix(0, self.get("namePrefix"), &build.specs(&["namePrefix"]));
        build.add_affix(1, self.get("nameSuffix"), &build.specs(&["nameSuffix"]));
        const ALL_LABELS: [&str; 3] = ["labels", "templateLabels", "commonLabels"];
        for labels in self.list("labels") {
            let is_on = |key| labels.get(key).bool() == Some(true);
            let reach = if is_on("includeSelectors") { 3 } else { 1 + usize::from(is_on("includeTemplates")) };
            let own = FieldSpec::list("", labels.get("fields"), &Kind::default());
            build.add_pairs(labels.get("pairs"), &[own, build.specs(&ALL_LABELS[..reach])].concat());
        }
        build.add_pairs(self.get("commonLabels"), &build.specs(&ALL_LABELS));
        build.add_pairs(self.get("commonAnnotations"), &build.specs(&["commonAnnotations"]));
        self.patches(self.list("patchesJson6902"), build);
        self.list("replicas").for_each(|entry| build.set_replicas(entry, &build.specs(&["replicas"])));
        build.set_images(
            &self.list("images").chain(self.list("imageTags")).collect::<Vec<_>>(),
            &build.specs(&["images"]),
        );
        self.replace(self.get("replacements"), build);
        self.plugins("transformers", build).iter().for_each(|config| self.run_transformer(config.node(), build));
    }

    /// The configurations of built-in plugins under `key`. Any other plugin is unchecked.
    pub(super) fn plugins(&self, key: &str, build: &mut Build) -> Vec<Value> {
        let mut configs = Vec::new();
        for entry in self.list(key) {
            if entry.written().is_some_and(|text| text.contains('\n')) {
                configs.extend(self.documents_of(entry.embedded(), build));
            } else {
                let mut own = Build::default();
                self.add(entry, &mut own);
                build.findings.append(own.findings);
                build.unread.append(&mut own.unread);
                configs.extend(own.resources.into_iter().map(|resource| resource.value));
            }
        }
        let (built_in, others): (Vec<_>, Vec<_>) =
            configs.into_iter().partition(|config| text(config.node(), "apiVersion") == "builtin");
        others.iter().for_each(|config| build.skip_plugin(config.node()));
        built_in
    }

    fn run_transformer(&self, config: Node<'_>, build: &mut Build) {
        let specs = FieldSpec::list("", config.get("fieldSpecs"), &Kind::default());
        match text(config, "kind") {
            "PatchTransformer" | "PatchJson6902Transformer" => self.patches([config], build),
            "PatchStrategicMergeTransformer" => {
                let inline = Some(config.get("patches")).filter(|patches| patches.is_set());
                self.merge_patches(config.get("paths").items().chain(inline), build);
            }
            "NamespaceTransformer" => build.set_namespace(config.at("metadata.namespace"), config, &specs),
            "PrefixSuffixTransformer" | "PrefixTransformer" | "SuffixTransformer" => {
                build.add_affix(0, config.get("prefix"), &specs);
                build.add_affix(1, config.get("suffix"), &specs);
            }
            "LabelTransformer" => build.add_pairs(config.get("labels"), &specs),
            "AnnotationsTransformer" => build.add_pairs(config.get("annotations"), &specs),
            "ReplicaCountTransformer" => build.set_replicas(config.get("replica"), &specs),
            "ImageTagTransformer" => build.set_images(&[config.get("imageTag")], &specs),
            "ReplacementTransformer" => self.replace(config.get("replacements"), build),
            _ => build.skip_plugin(config),
        }
    }
}

impl Resource {
    fn edit(&mut self, specs: &Specs, change: &mut dyn FnMut(Node<'_>) -> Option<Value>) {
        for spec in specs.iter().filter(|spec| spec.kind.takes(&self.id)) {
            if let Some(value) = spec.edit(self.value.node(), change) {
                self.value = value;
            }
        }
    }
}

/// `new`, with the field that it is put in as a related place.
pub(super) fn set_in(field: Node<'_>, new: Node<'_>) -> Value {
    new.to_value().placed(new.place().via(field.place(), "the field that this sets"))
}

impl Build {
    pub(super) fn skip_plugin(&mut self, config: Node<'_>) {
        self.is_patched = true;
        self.skip(
            config.get("kind").place(),
            Cause::Program,
            "kustomize plugin",
            "check the output with `kustomize build | ekslint check -`",
        );
    }

    /// `options` are those of a NamespaceTransformer.
    fn set_namespace(&mut self, namespace: Node<'_>, options: Node<'_>, specs: &Specs) {
        let Some(name) = namespace.written().filter(|name| !name.is_empty() && namespace.is_set()) else { return };
        let only_unset = options.get("unsetOnly").bool() == Some(true);
        let mut set = |field: Node<'_>| {
            let keeps = field.written().is_some_and(|own| own == name || (only_unset && !own.is_empty()));
            (!keeps).then(|| Value::text(name, namespace.place().via(field.place(), "this ends up in that namespace")))
        };
        for resource in &mut self.resources {
            let is_namespace = resource.id.kind == "Namespace" && resource.id.group.is_empty();
            let key =
                if is_namespace { Some("name") } else { Some("namespace").filter(|_| !resource.id.is_cluster_scoped) };
            if let Some((key, new)) = key.and_then(|key| Some((key, set(resource.node().get("metadata").get(key))?))) {
                resource.value = resource.value.with(&["metadata", key], Some(new));
            }
            let is_moved = |subject: Node<'_>| match text(options, "setRoleBindingSubjects") {
                "allServiceAccounts" => text(subject, "kind") == "ServiceAccount",
                mode => mode != "none" && text(subject, "name") == "default",
            };
            let subjects = Some(resource.node().get("subjects")).filter(|_| resource.id.kind.ends_with("RoleBinding"));
            let moved = |subject: Node<'_>| {
                Some(
                    subject
                        .to_value()
                        .with(&["namespace"], Some(set(subject.get("namespace")).filter(|_| is_moved(subject))?)),
                )
            };
            if let Some(subjects) = subjects.and_then(|subjects| subjects.with_items(moved)) {
                resource.value = resource.value.with(&["subjects"], Some(subjects));
            }
            let others: Vec<_> = specs
                .iter()
                .filter(|spec| spec.path.first().is_none_or(|first| first != "metadata" && first != "subjects"))
                .cloned()
                .collect();
            resource.edit(&others, &mut set);
            resource.rename(resource.value.clone());
        }
        self.charts.iter_mut().for_each(|release| release.namespace = namespace.to_value());
    }

    /// `end` is 0 for a prefix, and 1 for a suffix.
    fn add_affix(&mut self, end: usize, affix: Node<'_>, specs: &Specs) {
        let Some(added) = affix.written().filter(|added| !added.is_empty() && affix.is_set()).map(Arc::<str>::from)
        else {
            return;
        };
        let keeps_name = |resource: &Resource| {
            matches!(resource.id.kind.as_str(), "CustomResourceDefinition" | "APIService" | "Namespace")
        };
        for resource in self.resources.iter_mut().filter(|resource| !keeps_name(resource)) {
            resource.edit(specs, &mut |field| {
                let own = field.written().unwrap_or_default();
                Some(Value::text(
                    if end == 0 { format!("{added}{own}") } else { format!("{own}{added}") },
                    field.place(),
                ))
            });
            resource.affixes[end].push(Arc::clone(&added));
            resource.rename(resource.value.clone());
        }
    }

    fn add_pairs(&mut self, pairs: Node<'_>, specs: &Specs) {
        let as_text = |value: Node<'_>| Value::text(value.written().unwrap_or_default(), value.place());
        let pairs: Vec<_> = pairs.entries().filter_map(|(key, value)| Some((key.written()?, as_text(value)))).collect();
        for resource in self.resources.iter_mut().filter(|_| !pairs.is_empty()) {
            resource.edit(specs, &mut |map| {
                Some(pairs.iter().fold(map.to_value(), |map, (key, value)| map.with(&[key], Some(value.clone()))))
            });
        }
    }

    fn set_replicas(&mut self, entry: Node<'_>, specs: &Specs) {
        let (name, count) = (text(entry, "name"), entry.get("count"));
        let mut is_found = self.is_open() || entry.get("name").is_unknown();
        for resource in self.resources.iter_mut().filter(|resource| resource.ids().any(|id| id.name == name)) {
            is_found |= specs.iter().any(|spec| spec.kind.takes(&resource.id));
            resource.edit(specs, &mut |field| {
                Some(if count.is_absent() { Value::int(0, entry.place()) } else { set_in(field, count) })
            });
        }
        if !is_found {
            self.fail(
                "patch-not-applicable",
                entry.get("name").place(),
                format!("no workload is named `{name}`"),
                "name a Deployment or a StatefulSet of the build",
            );
        }
    }

    fn set_images(&mut self, entries: &[Node<'_>], specs: &Specs) {
        let patterns: Vec<_> = entries
            .iter()
            .filter(|entry| !text(**entry, "name").is_empty())
            .map(|&entry| (Pattern::new(text(entry, "name")), entry))
            .collect();
        let mut change = |field: Node<'_>| {
            let mut changed: Option<Value> = None;
            for (pattern, entry) in &patterns {
                changed = new_image(changed.as_ref().map_or(field, Value::node), pattern, *entry).or(changed);
            }
            changed
        };
        let specs: Vec<_> =
            specs.iter().filter(|spec| !spec.path.iter().any(|key| key.contains("ontainers"))).cloned().collect();
        for resource in self
            .resources
            .iter_mut()
            .filter(|resource| !patterns.is_empty() && resource.id.kind != "CustomResourceDefinition")
        {
            if let Some(value) = in_containers(resource.node(), &mut change) {
                resource.value = value;
            }
            resource.edit(&specs, &mut change);
        }
    }
}

/// The image of each container, at any depth.
fn in_containers(node: Node<'_>, change: &mut dyn FnMut(Node<'_>) -> Option<Value>) -> Option<Value> {
    let in_list = node.with_items(|item| in_containers(item, change));
    in_list.or_else(|| {
        node.with_values(|key, value| match key {
            "containers" | "initContainers" => {
                value.with_items(|item| Some(item.to_value().with(&["image"], Some(change(item.get("image"))?))))
            }
            _ => in_containers(value, change),
        })
    })
}

fn new_image(field: Node<'_>, pattern: &Pattern<'_>, entry: Node<'_>) -> Option<Value> {
    let whole = field.written()?;
    let (tagged, digest) = whole.split_once('@').unwrap_or((whole, ""));
    let (name, tag) = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
    [name, tagged, whole].iter().any(|part| pattern.matches(part)).then_some(())?;
    let (tag, digest) = match ["newTag", "digest", "tagSuffix"].map(|key| text(entry, key)) {
        ["", "", ""] => (tag.to_owned(), digest),
        ["", "", suffix] => (format!("{tag}{suffix}"), ""),
        [tag, digest, _] => (tag.to_owned(), digest),
    };
    let (name, place) = match text(entry, "newName") {
        "" => (name, field.place()),
        name => (name, entry.get("newName").place().via(field.place(), "the image that this replaces")),
    };
    let part = |mark: &str, text: &str| if text.is_empty() { String::new() } else { format!("{mark}{text}") };
    Some(Value::text(format!("{name}{}{}", part(":", &tag), part("@", digest)), place))
}
