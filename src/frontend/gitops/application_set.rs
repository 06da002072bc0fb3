//! Argo CD's ApplicationSet: an Application for each set of parameters. What a generator does not show stays a hole.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::walk::{Task, Walk};
use crate::finding::Cause;
use crate::syntax::{Dialect, Node, Value};

const MAX_APPLICATIONS: usize = 10_000;
const LONGEST_TEXT: usize = 1 << 20;

/// By their dotted names.
type Parameters = HashMap<String, Value>;

fn flatten(node: Node<'_>, prefix: &str, into: &mut Parameters) {
    for (key, value) in node.entries() {
        let name = format!("{prefix}{}", key.written().unwrap_or_default());
        flatten(value, &format!("{name}."), into);
        into.insert(name, value.to_value());
    }
}

impl Walk<'_> {
    pub(super) fn application_set(&mut self, task: &Task) {
        let (object, spec) = (task.object.node(), task.object.node().get("spec"));
        let mut template =
            ["apiVersion", "metadata.namespace"].iter().fold(spec.get("template").to_value(), |template, path| {
                template.with(&path.split('.').collect::<Vec<_>>(), Some(object.at(path).to_value()))
            });
        template = template.with(&["kind"], Some(Value::text("Application", object.get("kind").place())));
        if spec.get("templatePatch").is_set() {
            let remedy = "check the Applications that it makes with `argocd appset generate … | ekslint check -`";
            return self.for_cluster(&task.parent.destination, |walk| {
                walk.findings.unchecked(
                    &spec.get("templatePatch").key_place(),
                    Cause::Unsupported,
                    "an ApplicationSet with a `templatePatch`",
                    remedy,
                )
            });
        }
        let all: Vec<_> = spec
            .get("generators")
            .items()
            .flat_map(|generator| self.generate(generator))
            .take(MAX_APPLICATIONS)
            .collect();
        for parameters in all {
            self.note(&fill(template.node(), &parameters).unwrap_or_else(|| template.clone()), &task.parent);
        }
    }

    fn generate(&mut self, generator: Node<'_>) -> Vec<Parameters> {
        let of = |node: Node<'_>| {
            let mut parameters = Parameters::new();
            flatten(node, "", &mut parameters);
            parameters
        };
        if let Some(parts) = Some(generator.at("matrix.generators")).filter(|parts| parts.is_set()) {
            return parts.items().fold(vec![Parameters::new()], |so_far, part| {
                let own = self.generate(part);
                let pairs = so_far
                    .iter()
                    .flat_map(|one| own.iter().map(|other| one.clone().into_iter().chain(other.clone()).collect()));
                pairs.take(MAX_APPLICATIONS).collect()
            });
        }
        let listed: Vec<_> = match generator.get("git") {
            _ if generator.get("selector").is_set() => Vec::new(),
            git if git.is_set() => self
                .git(git)
                .into_iter()
                .map(|(mut parameters, file)| {
                    file.iter().for_each(|file| flatten(file.node(), "", &mut parameters));
                    flatten(git.get("values"), "values.", &mut parameters);
                    parameters
                })
                .collect(),
            _ => generator.at("list.elements").items().map(of).collect(),
        };
        if listed.is_empty() { vec![Parameters::new()] } else { listed }
    }

    /// For each folder or file that the patterns match: the parameters of its path, and the file's contents.
    fn git(&mut self, git: Node<'_>) -> Vec<(Parameters, Option<Value>)> {
        let (project, wants_files) = (self.project, git.get("directories").is_absent());
        let patterns = git.get(if wants_files { "files" } else { "directories" }).items().filter_map(|item| {
            let glob = globset::GlobBuilder::new(item.get("path").str()?.trim_start_matches("./"))
                .literal_separator(!wants_files)
                .build()
                .ok()?;
            Some((globset::GlobSet::new([glob]).ok()?, item.get("exclude").bool() == Some(true), item.get("path")))
        });
        let patterns: Vec<_> = patterns.collect();
        let mut found = Vec::new();
        for &(_, _, written) in patterns.iter().filter(|(_, excludes, _)| !excludes) {
            let text = written.written().unwrap_or_default().trim_start_matches("./");
            let fixed = text[..text.find(['*', '?', '[', '{']).unwrap_or(text.len())]
                .rsplit_once('/')
                .map_or("", |(folder, _)| folder);
            let Some(root) =
                written.place().path().and_then(|from| crate::frontend::paths::repository_with(project, from, fixed))
            else {
                continue;
            };
            let below = project.below(&root.join(fixed)).iter().filter_map(|entry| entry.path.strip_prefix(&root).ok());
            let paths: BTreeSet<_> = below
                .flat_map(|file| {
                    file.ancestors().skip(usize::from(!wants_files)).take(if wants_files { 1 } else { usize::MAX })
                })
                .collect();
            let matches = |path: &Path, excluding: bool| {
                patterns.iter().any(|(glob, excludes, _)| *excludes == excluding && glob.is_match(path))
            };
            let is_hidden = |path: &Path| {
                path.as_os_str().is_empty() || path.iter().any(|part| part.to_string_lossy().starts_with('.'))
            };
            for path in
                paths.into_iter().filter(|path| matches(path, false) && !matches(path, true) && !is_hidden(path))
            {
                let file = project.entry(&root.join(path)).and_then(|entry| project.parse(&entry)).ok();
                self.reach.inputs.extend(file.iter().map(|file| file.source.path.clone()));
                let folder = if wants_files { path.parent().unwrap_or(path) } else { path };
                let contents = file.and_then(|file| Some(file.documents(Dialect::Kubectl).next()?.to_value()));
                found.push((of_path(&folder.to_string_lossy().replace('\\', "/"), written), contents));
            }
        }
        found
    }
}

fn of_path(path: &str, pattern: Node<'_>) -> Parameters {
    let name = path.rsplit('/').next().unwrap_or(path);
    let normalised = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    let named =
        [("path", path), ("path.path", path), ("path.basename", name), ("path.basenameNormalized", &normalised)]
            .map(|(key, text)| (key.to_owned(), text));
    let segments = path
        .split('/')
        .enumerate()
        .flat_map(|(at, part)| [(format!("path[{at}]"), part), (format!("index .path.segments {at}"), part)]);
    named.into_iter().chain(segments).map(|(key, text)| (key, Value::text(text, pattern.place()))).collect()
}

fn fill(node: Node<'_>, parameters: &Parameters) -> Option<Value> {
    let Some(written) = node.written() else {
        return node
            .with_items(|item| fill(item, parameters))
            .or_else(|| node.with_values(|_, value| fill(value, parameters)));
    };
    let (start, rest) = written.split_once("{{")?;
    let (mut text, mut place) = (start.to_owned(), node.place());
    for part in rest.split("{{") {
        let known = part
            .split_once("}}")
            .and_then(|(name, after)| Some((parameters.get(name.trim().trim_start_matches('.'))?.node(), after)));
        match known
            .and_then(|(value, after)| Some((value.scalar()?, value, after)))
            .filter(|_| text.len() < LONGEST_TEXT)
        {
            Some((filled, value, after)) => {
                text.extend([&filled, after]);
                place = place.via(value.place(), "a parameter in it");
            }
            None => text.extend(["{{", part]),
        }
    }
    Some(Value::text(text, place))
}
