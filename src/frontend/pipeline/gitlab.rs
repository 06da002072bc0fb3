//! GitLab CI.

use std::collections::HashSet;
use std::sync::Arc;

use super::commands::seconds;
use super::run::Run;
use crate::syntax::{Dialect, File, Node};

/// GitLab's own limit for `extends`, and for `!reference`.
const MAX_NESTING: usize = 11;
/// GitLab's own limit.
const MAX_INCLUDES: usize = 150;
const MAX_PARTS: usize = 10_000;

/// A file and those that it includes, the strongest first.
struct Pipeline<'a>(Vec<Node<'a>>);

pub(super) fn read(run: &mut Run<'_>, file: Node<'_>) {
    let mut included = Vec::new();
    add_includes(run, file, &mut included);
    let included = included.iter().filter_map(|file| file.documents(Dialect::Kustomize).last());
    let pipeline = Pipeline([file].into_iter().chain(included).collect());
    let mut seen = HashSet::new();
    let names = pipeline.0.iter().flat_map(|file| file.entries()).filter_map(|(name, _)| name.written());
    for name in names.filter(|name| !name.starts_with('.') && *name != "default" && seen.insert(*name)) {
        let mut layers = Vec::new();
        pipeline.add_layers(name, 0, &mut layers);
        if setting(&layers, "inherit").get("default").is_absent()
            || setting(&layers, "inherit").get("default").bool() == Some(true)
        {
            layers.extend(pipeline.each("default"));
        }
        layers.extend(&pipeline.0);
        run.begin_job(setting(&layers, "timeout").str().and_then(seconds));
        layers.iter().rev().for_each(|layer| run.set_variables(layer.get("variables")));
        let mut lines = Vec::new();
        ["before_script", "script"]
            .into_iter()
            .for_each(|key| pipeline.add_lines(setting(&layers, key), 0, &mut lines));
        if setting(&layers, "script").is_set() {
            run.script_lines(lines);
        }
    }
}

fn setting<'a>(layers: &[Node<'a>], key: &str) -> Node<'a> {
    layers.iter().map(|layer| layer.get(key)).find(|value| !value.is_missing()).unwrap_or(Node::unset())
}

fn add_includes(run: &Run<'_>, file: Node<'_>, included: &mut Vec<Arc<File>>) {
    let items = file.get("include").items().rev().chain([file.get("include")]);
    for path in items.filter_map(|item| item.str().or(item.get("local").str())) {
        let Some(file) = run.find(path.trim_start_matches('/')).and_then(|entry| run.project.parse(&entry).ok()) else {
            continue;
        };
        if included.len() < MAX_INCLUDES && !included.iter().any(|other| Arc::ptr_eq(other, &file)) {
            included.push(Arc::clone(&file));
            file.documents(Dialect::Kustomize).for_each(|document| add_includes(run, document, included));
        }
    }
}

impl<'a> Pipeline<'a> {
    fn each(&self, name: &str) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().map(move |file| file.get(name)).filter(|part| part.is_set())
    }

    /// A job and what it extends, the strongest first.
    fn add_layers(&self, name: &str, nesting: usize, layers: &mut Vec<Node<'a>>) {
        let own: Vec<_> = self.each(name).collect();
        let bases = setting(&own, "extends");
        layers.extend(own);
        for base in bases.items().rev().chain([bases]).filter_map(Node::str) {
            if nesting < MAX_NESTING && layers.len() < MAX_PARTS {
                self.add_layers(base, nesting + 1, layers);
            }
        }
    }

    fn add_lines(&self, script: Node<'a>, nesting: usize, lines: &mut Vec<Node<'a>>) {
        if nesting > MAX_NESTING || lines.len() > MAX_PARTS {
            return;
        }
        lines.push(script);
        if script.tag() == Some("!reference") {
            let targets = self.0.iter().map(|file| script.items().filter_map(Node::written).fold(*file, Node::get));
            targets
                .filter(|target| !target.is_missing())
                .take(1)
                .for_each(|target| self.add_lines(target, nesting + 1, lines));
        } else {
            script.items().for_each(|item| self.add_lines(item, nesting + 1, lines));
        }
    }
}
