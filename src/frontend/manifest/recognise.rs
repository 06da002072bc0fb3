//! Telling manifests from the other YAML and JSON of a repository.

use std::sync::Arc;

use crate::model::rows;
use crate::syntax::{Dialect, File, Node, Shape};

pub(in crate::frontend) fn is_object(node: Node<'_>) -> bool {
    let (api_version, kind) = (node.get("apiVersion"), node.get("kind"));
    let is_named = |text: &str| !text.is_empty();
    (api_version.is_unknown() || api_version.str().is_some_and(is_named)) && kind.str().is_some_and(is_named)
}

/// Whether it is some program's own configuration, which borrows `apiVersion` and `kind` and never reaches a cluster.
pub(super) fn is_local(object: Node<'_>) -> bool {
    static LOCAL: std::sync::LazyLock<std::collections::HashSet<&str>> =
        std::sync::LazyLock::new(|| rows(include_str!("../../../rules/data/local-groups.txt")).flatten().collect());
    match object.get("apiVersion").written().unwrap_or_default().split_once('/') {
        Some((group, _)) => LOCAL.contains(group),
        // A kubeconfig, or a document of Talos.
        None => object.get("kind").is("Config").is_yes() || object.get("apiVersion").written() == Some("v1alpha1"),
    }
}

/// Spark, Flink and Airflow take a lone Pod and fill in its containers. The file's name or a reserved name says so.
pub(super) fn is_pod_template(name: &str, file: &Arc<File>) -> bool {
    const RESERVED: [&str; 3] = ["spark-kubernetes-driver", "spark-kubernetes-executor", "flink-main-container"];
    let mut documents = file.documents(Dialect::Kubectl);
    let (Some(pod), None) = (documents.next(), documents.next()) else { return false };
    if !pod.get("kind").is("Pod").is_yes() {
        return false;
    }
    let containers = pod.at("spec.containers");
    let is_reserved = |container: Node<'_>| container.get("name").str().is_some_and(|name| RESERVED.contains(&name));
    (containers.is_absent() || containers.items().any(|container| container.get("image").is_absent()))
        && (name.to_ascii_lowercase().contains("template") || containers.items().any(is_reserved))
}

pub(super) fn is_encrypted(text: &str) -> bool {
    text.starts_with("\0GITCRYPT") || text.starts_with("$ANSIBLE_VAULT;")
}

/// Whether a document of the file has `apiVersion` and `kind` keys, even if it does not parse.
pub(super) fn holds_manifests(file: &Arc<File>) -> bool {
    let has_keys = |node: Node<'_>| node.get("apiVersion").is_set() && node.get("kind").is_set() && !is_local(node);
    let is_bare_list = |list: Node<'_>| {
        list.shape() == Shape::List
            && list.items().len() > 0
            && list.items().all(|item| has_keys(item) && item.at("metadata.name").is_set())
    };
    let is_miscased = |node: Node<'_>| {
        ["apiVersion", "kind"].iter().all(|key| node.get_in_any_case(key).is_set())
            && node.at("metadata.name").is_set()
            && !is_local(node)
    };
    file.documents(Dialect::Kubectl)
        .any(|document| has_keys(document) || is_miscased(document) || is_bare_list(document))
        || (!file.faults.is_empty() && file.text().split("\n---").any(has_top_level_keys))
}

fn has_top_level_keys(document: &str) -> bool {
    let is_key = |text: &str, key: &str| {
        let rest = text.trim_start_matches(['"', '\'', '\u{FEFF}']).strip_prefix(key).unwrap_or_default();
        rest.trim_start_matches(['"', '\'', ' ']).starts_with(':')
    };
    let opening = document.trim_start();
    if opening.starts_with('{')
        && !opening.starts_with("{{")
        && !opening.starts_with("{%")
        && !opening.starts_with("{#")
    {
        // An unclosed bracket hides the keys after it, and a name as deep as `kind` still gives the document away.
        let mut depth = 0;
        let mut top_level = Vec::new();
        for part in opening.split_inclusive(['{', '[', '}', ']', ',', '\n']) {
            top_level.extend((depth == 1).then(|| part.trim_start()));
            depth += i64::from(part.ends_with(['{', '['])) - i64::from(part.ends_with(['}', ']']));
        }
        return ["apiVersion", "kind"].iter().all(|key| top_level.iter().any(|part| is_key(part, key)));
    }
    // One of the two may be the line whose indent is wrong.
    let lines = || {
        document
            .split(['\n', '\r'])
            .filter(|line| line.trim_start().starts_with(|c: char| c.is_alphabetic() || "\"'\u{FEFF}".contains(c)))
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let least = |key: &str| lines().filter(|line| is_key(line.trim_start(), key)).map(indent).min();
    let is_list = document
        .lines()
        .find(|line| !matches!(line.trim(), "" | "---") && !line.trim_start().starts_with('#'))
        .is_some_and(|line| line.trim_start().starts_with("- "));
    match (least("apiVersion"), least("kind")) {
        (Some(first), Some(second)) => !is_list && Some(first.min(second)) == lines().map(indent).min(),
        _ => false,
    }
}
