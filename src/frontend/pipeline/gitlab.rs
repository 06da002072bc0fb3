//! GitLab CI.

use super::commands::seconds;
use super::run::Run;
use crate::syntax::Node;

/// GitLab's own limit for `extends`, and for `!reference`.
const MAX_NESTING: usize = 11;
const MAX_PARTS: usize = 10_000;

pub(super) fn read(run: &mut Run<'_>, file: Node<'_>) {
    let jobs = file
        .entries()
        .filter(|(name, _)| name.written().is_some_and(|name| !name.starts_with('.') && name != "default"));
    for (_, job) in jobs {
        let mut layers = Vec::new();
        add_layers(file, job, 0, &mut layers);
        layers.extend([file.get("default"), file]);
        let setting =
            |key| layers.iter().map(|layer| layer.get(key)).find(|value| !value.is_missing()).unwrap_or(Node::unset());
        run.begin_job(setting("timeout").str().and_then(seconds));
        layers.iter().rev().for_each(|layer| run.set_variables(layer.get("variables")));
        let mut lines = Vec::new();
        ["before_script", "script"].into_iter().for_each(|key| add_lines(file, setting(key), 0, &mut lines));
        if setting("script").is_set() {
            run.script_lines(lines);
        }
    }
}

/// A job and what it extends, the strongest first.
fn add_layers<'a>(file: Node<'a>, job: Node<'a>, nesting: usize, layers: &mut Vec<Node<'a>>) {
    layers.push(job);
    for name in job.get("extends").items().rev().chain([job.get("extends")]).filter_map(Node::str) {
        if nesting < MAX_NESTING && layers.len() < MAX_PARTS {
            add_layers(file, file.get(name), nesting + 1, layers);
        }
    }
}

fn add_lines<'a>(file: Node<'a>, script: Node<'a>, nesting: usize, lines: &mut Vec<Node<'a>>) {
    if nesting > MAX_NESTING || lines.len() > MAX_PARTS {
        return;
    }
    lines.push(script);
    match script.tag() {
        Some("!reference") => {
            add_lines(file, script.items().filter_map(Node::written).fold(file, Node::get), nesting + 1, lines)
        }
        _ => script.items().for_each(|item| add_lines(file, item, nesting + 1, lines)),
    }
}
