//! One template, and the two ways in which it may write a function.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use path_clean::PathClean;
use regex::Regex;

use crate::finding::Cause;
use crate::frontend::{Survey, manifest};
use crate::project::Entry;
use crate::syntax::{Dialect, File, Node, Shape, Value};

pub(super) struct Template {
    pub(super) file: Arc<File>,
    root: Value,
}

/// The function that a node calls, without `Fn::`, and its argument. With a short tag, that is the node itself.
pub(super) fn call(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    node.tag().and_then(|tag| tag.strip_prefix('!')).map(|name| (name, node)).or_else(|| long_call(node))
}

pub(super) fn long_call(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    let (key, argument) = node.written_entries().next().filter(|_| node.written_entries().len() == 1)?;
    let key = key.written()?;
    key.strip_prefix("Fn::").or((key == "Ref").then_some(key)).map(|name| (name, argument))
}

impl Template {
    /// Claims the file if it is a template, even one that does not parse.
    pub(super) fn read(survey: &mut Survey<'_>, entry: &Entry) -> Option<Self> {
        let file = survey.project.parse(entry).ok()?;
        let first = file.documents(Dialect::Kubectl).next();
        let Some(root) =
            first.filter(|root| file.faults.is_empty() && matches!(root.shape(), Shape::Map | Shape::List))
        else {
            report_broken(survey, entry, &file);
            return None;
        };
        let has_resources = root.get("Resources").entries().any(|(_, resource)| resource.get("Type").is_set());
        let root = (has_resources && !manifest::is_object(root)).then(|| root.to_value())?;
        survey.claim(&entry.path);
        if file.text().contains("aws:cdk:path") {
            file.source.mark_generated();
        }
        Some(Self { file, root })
    }

    pub(super) fn path(&self) -> &Path {
        &self.file.source.path
    }

    pub(super) fn section(&self, name: &str) -> Node<'_> {
        self.root.node().get(name)
    }

    /// The file that a nested stack is made from: the CDK's note of it, or a path that `package` will upload.
    pub(super) fn nested_by(&self, resource: Node<'_>) -> Option<PathBuf> {
        let url = resource.at("Properties.TemplateURL");
        let local = url.str().filter(|text| url.tag().is_none() && !text.contains("://"));
        let name = resource.get("Metadata").get("aws:asset:path").str().or(local)?;
        let is_stack = resource.get("Type").str() == Some("AWS::CloudFormation::Stack");
        self.path().parent().filter(|_| is_stack).map(|folder| folder.join(name).clean())
    }

    pub(super) fn nested(&self) -> impl Iterator<Item = PathBuf> {
        self.section("Resources").entries().filter_map(|(_, resource)| self.nested_by(resource))
    }

    /// Those that are plain text.
    pub(super) fn exported_names(&self) -> impl Iterator<Item = &str> {
        self.section("Outputs").entries().filter_map(|(_, output)| plain(output.at("Export.Name")))
    }

    /// Those that are plain text.
    pub(super) fn imported_names(&self) -> Vec<&str> {
        let (mut names, mut pending) = (Vec::new(), vec![self.section("Resources")]);
        while let Some(node) = pending.pop() {
            if let Some(("ImportValue", name)) = call(node) {
                names.extend(if node.tag().is_some() { name.str() } else { plain(name) });
            }
            pending.extend(node.items().chain(node.entries().map(|(_, value)| value)));
        }
        names
    }
}

/// For a file that does not parse, or not to a map.
fn report_broken(survey: &mut Survey<'_>, entry: &Entry, file: &Arc<File>) {
    static RESOURCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)Type["']?\s*:?\s*["']?(AWS|AWSQS|Custom)::"#).expect("the pattern is valid")
    });
    let text = file.text();
    let has_line = |key| text.lines().any(|line| line.starts_with(key));
    if has_line("apiVersion") {
        return;
    }
    let is_json = (text.trim_start().starts_with('{') || entry.extension() == "json")
        && text.contains("\"Resources\"")
        && text.contains("\"Type\"");
    if (is_json || has_line("Resources:")) && !file.faults.is_empty() {
        survey.claim(&entry.path);
        manifest::report_faults(file, Dialect::Kubectl, &mut survey.findings);
    } else if text.lines().any(|line| !line.trim_start().starts_with('#') && RESOURCE.is_match(line)) {
        let reason = "CloudFormation resources in a file that does not parse as a template";
        survey.findings.unchecked_file(
            &entry.path,
            Cause::Unreadable,
            reason,
            "mend the file, or list it under `exclude`",
        );
    }
}

fn plain(node: Node<'_>) -> Option<&str> {
    node.str().filter(|_| node.tag().is_none())
}

/// The text of a `Fn::Sub`, cut at each `${…}`: what stands before a name, and that name.
pub(super) fn substitutions(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((before, after)) = text.split_once("${") else { return Some((text, None)) };
        if let Some(escaped) = after.strip_prefix('!') {
            rest = Some(escaped);
            return Some((&text[..before.len() + 2], None));
        }
        let Some((name, after)) = after.split_once('}') else { return Some((text, None)) };
        rest = Some(after);
        Some((before, Some(name.trim())))
    })
}
