//! Finding a patch's objects.

use std::collections::{BTreeSet, HashMap};

use super::build::Build;
use super::layer::Layer;
use super::resource::{Id, Pattern, Resource, select, text};
use super::{json_patch, merge};
use crate::finding::Repair;
use crate::spelling;
use crate::syntax::{HOLE, Node, Screened, Shape, Value};

const RULE: &str = "patch-not-applicable";
const UNMATCHED: &str = "patch-target-not-found";

/// Where the resources that have had each name are, for the length of one list of patches.
#[derive(Default)]
struct Names(Option<HashMap<String, BTreeSet<usize>>>);

impl Names {
    fn positions(&mut self, name: &str, resources: &[Resource]) -> Vec<usize> {
        if self.0.is_none() {
            self.0 = Some(HashMap::new());
            resources.iter().enumerate().for_each(|(at, resource)| self.note(at, resource));
        }
        self.0.iter().filter_map(|all| all.get(name)).flatten().copied().collect()
    }

    fn note(&mut self, at: usize, resource: &Resource) {
        if let Some(all) = &mut self.0 {
            resource.ids().for_each(|id| _ = all.entry(id.name.clone()).or_default().insert(at));
        }
    }
}

impl Layer<'_> {
    /// Each is a path, or the text of a merge patch.
    pub(super) fn merge_patches<'n>(&self, entries: impl Iterator<Item = Node<'n>>, build: &mut Build) {
        let names = &mut Names::default();
        entries.for_each(|entry| self.patch_by_name(entry, build, names));
    }

    /// The items of `patches`.
    pub(super) fn patches<'n>(&self, entries: impl IntoIterator<Item = Node<'n>>, build: &mut Build) {
        let names = &mut Names::default();
        entries.into_iter().for_each(|entry| self.patch(entry, build, names));
    }

    fn patch_by_name(&self, entry: Node<'_>, build: &mut Build, names: &mut Names) {
        let is_inline = entry.written().is_some_and(|text| text.contains('\n') || text.starts_with('{'));
        let patches = if is_inline { self.documents_of(entry.embedded(), build) } else { self.documents(entry, build) };
        patches.iter().for_each(|patch| build.merge_by_name(patch.node(), entry, Node::unset(), names));
    }

    fn patch(&self, entry: Node<'_>, build: &mut Build, names: &mut Names) {
        if entry.written().is_some() {
            return self.patch_by_name(entry, build, names);
        }
        let (target, path) = (entry.get("target"), entry.get("path"));
        let inline = if entry.get("jsonOp").is_set() { entry.get("jsonOp") } else { entry.get("patch") };
        let (source, patches) = match (path.is_set(), inline.is_set()) {
            (true, false) => (path, self.documents(path, build)),
            (false, true) => (inline, self.documents_of(inline.embedded(), build)),
            _ => {
                build.fail(RULE, entry.place(), "a patch needs exactly one of `path` and `patch`", "keep one");
                return;
            }
        };
        let is_merge = |patch: &&Value| patch.node().shape() == Shape::Map && !patch.node().is_open();
        if inline.str() == Some("") {
            build.fail(RULE, source.key_place(), "the patch is empty", "remove the item");
        } else if target.is_set() && patches.iter().filter(is_merge).count() > 1 {
            build.fail(
                RULE,
                source.key_place(),
                "a `target` takes only one patch",
                "give each patch an item of its own",
            );
        }
        for patch in patches.iter().filter(is_merge).map(Value::node).filter(|_| target.is_set()) {
            if !text(patch, "kind").ends_with("List")
                && ["kind", "metadata.name"].iter().any(|path| patch.at(path).is_absent())
            {
                let help = "add them; under a `target`, any name will do";
                build.fail(RULE, patch.place(), "a merge patch needs `kind` and `metadata.name`", help);
            }
        }
        build.is_patched = true;
        for patch in patches.iter().map(|patch| patch.node()) {
            if !target.is_set() && patch.shape() == Shape::List {
                build.fail(
                    RULE,
                    source.place(),
                    "a JSON patch has no `target`",
                    "add a `target` with the object's `kind` and `name`",
                );
            } else if !target.is_set() {
                build.merge_by_name(patch, source, entry.get("options"), names);
            } else {
                let among = match Pattern::new(text(target, "name")).only() {
                    Some(name) => names.positions(name, &build.resources),
                    None => (0..build.resources.len()).collect(),
                };
                let selected = select(&build.resources, among, target);
                build.judge_target(target, !selected.is_empty());
                for at in selected.into_iter().rev() {
                    match patch.shape() {
                        Shape::List => build.apply_operations(at, patch, source, names),
                        _ => build.merge(at, patch, entry.get("options"), names),
                    }
                }
            }
        }
    }
}

impl Build {
    /// kustomize passes over a `target` that selects nothing (`Transform` in its `api/internal/builtins/PatchTransformer.go`).
    /// One by kind or label alone sets a default for whatever may come, so only one with a name is judged.
    fn judge_target(&mut self, target: Node<'_>, selects_any: bool) {
        /// How many of the objects are searched for the one that was meant.
        const MOST_COMPARED: usize = 500;
        let written = target.get("name");
        let Some(name) = written.str().and_then(|name| Pattern::new(name).only()) else { return };
        let is_unknown = target.entries().any(|(_, value)| value.is_unknown());
        // A label narrows it to the objects that ask for the patch, and there may be none yet.
        let is_by_mark = ["labelSelector", "annotationSelector"].iter().any(|key| target.get(key).is_set());
        if selects_any || is_unknown || is_by_mark || self.is_open() || self.has_empty_file {
            return self.findings.under(UNMATCHED).dismiss(&written.place());
        }
        let kind = Pattern::new(text(target, "kind"));
        let alike = self.resources.iter().take(MOST_COMPARED).filter(|resource| kind.matches(&resource.id.kind));
        let alike: Vec<_> = alike.collect();
        let nearest = spelling::nearest(name, alike.iter().map(|resource| resource.id.name.as_str()));
        let other = nearest.and_then(|(nearest, _)| alike.iter().find(|resource| resource.id.name == nearest));
        let help = match other {
            Some(other) if other.id.name == name => {
                let Id { group, version, namespace, .. } = &*other.id;
                format!(
                    "the object has group `{group}`, version `{version}` and namespace `{namespace}`; make the `target` agree"
                )
            }
            Some(other) => format!("name an object of the build, such as `{}`, or remove the patch", other.id.name),
            None => "add the object under `resources`, or remove the patch".to_owned(),
        };
        let meant = spelling::meant(name, nearest.map(|(nearest, _)| nearest));
        let repair =
            meant.and_then(|meant| Repair::risky(format!("Write `{meant}`")).replace(&written.place(), name, meant));
        let label = [text(target, "kind"), name].join("/");
        let label = label.trim_start_matches('/');
        let message = match other {
            Some(other) if other.id.name == name => {
                format!("the rest of the `target` does not fit {label}, so the patch does nothing")
            }
            _ => format!("no build has {label}, so the patch does nothing"),
        };
        let place = other.map(|other| other.node().at("metadata.name").place()).unwrap_or_default();
        self.findings
            .under(UNMATCHED)
            .warning(written.place(), message)
            .related(place, "the nearest that the build has")
            .repair(repair)
            .help(help);
    }

    fn merge_by_name(&mut self, patch: Node<'_>, entry: Node<'_>, options: Node<'_>, names: &mut Names) {
        self.is_patched = true;
        if patch.get("kind").written().is_some_and(|kind| kind.ends_with("List")) {
            return patch.get("items").items().for_each(|item| self.merge_by_name(item, entry, options, names));
        }
        let wanted = Id::of(patch);
        // The namespace that a chart is rendered for may not be known.
        let is_same = |(own, wanted): (&str, &str)| own == wanted || own.starts_with(HOLE);
        let is_named = |id: &Id| id.name == wanted.name && id.key().into_iter().zip(wanted.key()).all(is_same);
        let mut called = names.positions(&wanted.name, &self.resources).into_iter();
        if let Some(at) = called.find(|&at| self.resources[at].ids().any(is_named)) {
            return self.merge(at, patch, options, names);
        }
        let name = patch.at("metadata.name");
        if self.is_open() || name.is_unknown() || patch.at("metadata.namespace").is_unknown() {
            return;
        }
        let alike = || self.resources.iter().flat_map(|resource| resource.ids()).filter(|id| id.kind == wanted.kind);
        let help = match (
            alike().find(|id| id.name == wanted.name),
            spelling::nearest(&wanted.name, alike().map(|id| id.name.as_str())),
        ) {
            (Some(id), _) if id.effective_namespace() != wanted.effective_namespace() => {
                format!("the object is in namespace `{}`; say so in the patch", id.effective_namespace())
            }
            (Some(id), _) => format!("the object is of version `{}`; give the patch its `apiVersion`", id.version),
            (None, Some((nearest, _))) => format!("the nearest {} is `{nearest}`", wanted.kind),
            (None, None) => "add the object under `resources`, or remove the patch".to_owned(),
        };
        let fault = format!("the patch is for {}/{}, which the build does not have", wanted.kind, wanted.name);
        self.fail(RULE, entry.place(), fault, help)
            .related(name.place(), "the name that it looks for")
            .discriminator(format!("{}/{}", wanted.kind, wanted.name));
    }

    fn merge(&mut self, at: usize, patch: Node<'_>, options: Node<'_>, names: &mut Names) {
        let resource = &mut self.resources[at];
        let Some(mut merged) = merge::object(resource.node(), patch, &resource.id, self.has_own_schema) else {
            self.resources.remove(at);
            *names = Names::default();
            return;
        };
        let [name, kind] = ["allowNameChange", "allowKindChange"].map(|key| options.get(key).bool() == Some(true));
        let kept: [(&[&str], bool); 4] = [
            (&["metadata", "name"], !name),
            (&["kind"], !kind),
            (&["metadata", "namespace"], true),
            (&["apiVersion"], true),
        ];
        for (path, _) in kept.into_iter().filter(|(_, is_kept)| *is_kept) {
            let [old, new] =
                [resource.node(), merged.node()].map(|object| path.iter().fold(object, |node, key| node.get(key)));
            if old.written() != new.written() {
                merged = merged.with(path, old.is_set().then(|| old.to_value()));
            }
        }
        if name || kind {
            resource.rename(merged)
        } else {
            resource.value = merged
        }
        names.note(at, resource);
    }

    fn apply_operations(&mut self, at: usize, patch: Node<'_>, entry: Node<'_>, names: &mut Names) {
        let before = &self.resources[at].value;
        let mut value = super::merge::spelled_out(before.node()).unwrap_or_else(|| before.clone());
        if text(before.node(), "kind") == "Secret" {
            Screened::of_secret(patch).conceal();
        }
        for operation in patch.items() {
            match json_patch::apply(&value, operation) {
                Ok(changed) => value = changed,
                // Something unread may have made the field.
                Err(_) if !self.unread.is_empty() => {}
                Err((fault, help)) => {
                    let (label, place) =
                        (self.resources[at].label(), self.resources[at].node().at("metadata.name").place());
                    let finding = self.fail(RULE, operation.get("path").place(), format!("{fault} in {label}"), help);
                    finding.related(entry.key_place(), "the patch").related(place, "its object").object(label);
                    break;
                }
            }
        }
        self.resources[at].rename(value);
        names.note(at, &self.resources[at]);
    }
}
