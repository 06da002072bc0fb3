//! The way back from Helm's output: each line to the template's line, and a value to where it is given.
//!
//! Helm names only the template file, so lines are matched by their text.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::CHART_FILE;
use crate::model::Release;
use crate::project::Project;
use crate::syntax::{Dialect, File, HOLE, Node, Place, Stitched, Value};

/// How far ahead of the last match a line is looked for, before the search goes back.
const WINDOW: usize = 400;
const MOST_LEAVES: usize = 500;

struct Template {
    file: Arc<File>,
    /// Without their indents.
    lines: Vec<Range<usize>>,
    /// After the last line that matched.
    cursor: usize,
}

pub(super) struct Origins<'a> {
    project: &'a Project,
    chart: &'a Path,
    /// The chart's defaults under the release's own.
    values: Value,
    namespace: Node<'a>,
    fallback: Place,
    templates: HashMap<String, Option<Template>>,
}

/// A template has no tree that would show where a Secret's data is.
pub(super) fn conceal_secrets(file: &File) {
    let text = file.text();
    if let Some(data) = text.find("ata:\n").or(text.find("ata:\r")).filter(|_| text.contains("Secret")) {
        let starts = text[data..]
            .match_indices("\ndata:")
            .chain(text[data..].match_indices("\nstringData:"))
            .map(|(at, key)| data + at + key.len());
        starts.for_each(|start| {
            file.source.conceal(start..text[start..].find("\n---").map_or(text.len(), |end| start + end))
        });
    }
}

impl<'a> Origins<'a> {
    pub(super) fn new(project: &'a Project, chart: &'a Path, release: &'a Release) -> Self {
        let read = |name| project.parse(&*project.entry(&chart.join(name)).ok()?).ok();
        let defaults = read("values.yaml").and_then(|file| Some(file.documents(Dialect::Kubectl).next()?.to_value()));
        let values = Release::merge_values(
            defaults.as_ref().map_or(Node::unset(), Value::node),
            Some(release.values.node()).filter(|own| own.is_set()).unwrap_or(Node::unset().get("")),
        );
        let fallback = read(CHART_FILE).map_or(release.place.clone(), |file| {
            file.place(file.source.line(1)).via(release.place.clone(), "the release")
        });
        Self { project, chart, values, namespace: release.namespace.node(), fallback, templates: HashMap::new() }
    }

    /// One document of the output. `other` is the same from another run. Also says whether its template asks the cluster.
    pub(super) fn parse(&mut self, source: &str, text: &str, other: Option<&str>) -> (Arc<File>, bool) {
        let (project, name) = (self.project, source.trim().split_once('/').map_or(source, |(_, name)| name));
        let template = self.templates.entry(name.to_owned()).or_insert_with(|| {
            let entry = project.entry(&self.chart.join(name)).ok()?;
            let file = File::unparsed(project.source(&entry).ok()?);
            project.count_parsed(&entry, 1);
            conceal_secrets(&file);
            let lines = (1..=file.text().lines().count()).map(|number| file.source.line(number));
            let lines = lines.map(|line| line.end - file.text()[line.clone()].trim_start().len()..line.end).collect();
            Some(Template { file, lines, cursor: 0 })
        });
        let mentions = |word| template.as_ref().is_some_and(|template| template.file.text().contains(word));
        let (asks_cluster, asks_version, is_secret) =
            (mentions("lookup "), mentions(".Capabilities"), text.contains("kind: Secret"));
        let (mut stitched, mut others) = (Stitched::default(), other.map(|other| other.split_inclusive('\n')));
        for line in text.split_inclusive('\n') {
            let varies = others.as_mut().is_some_and(|others| others.next() != Some(line));
            let found = template.as_mut().map(|template| (template.find(line.trim()), &*template));
            let place = found.map_or(self.fallback.clone(), |(at, template)| {
                template.file.place(template.lines.get(at).cloned().unwrap_or_default())
            });
            let is_literal = found.is_some_and(|(at, template)| template.text(at) == line.trim());
            let cut = line
                .find(": ")
                .map(|at| at + 2)
                .or(line.find("- ").map(|at| at + 2))
                .unwrap_or(line.len() - line.trim_start().len());
            let (key, value) = line.split_at(cut);
            // Offline, Helm knows every API version that there ever was.
            if (varies && !is_literal && !value.trim().is_empty())
                || (key == "apiVersion: " && (asks_version || !is_literal) && value.contains("beta"))
            {
                stitched.push_computed(
                    &format!(
                        "{key}{}{HOLE}\n",
                        value
                            .rsplit_once('/')
                            .filter(|_| !varies)
                            .map_or(String::new(), |(group, _)| format!("{group}/"))
                    ),
                    place,
                );
            } else if is_literal {
                stitched.push_written(line, place);
            } else {
                let given = found
                    .filter(|_| !is_secret)
                    .and_then(|(at, template)| given(self.values.node(), self.namespace, template, at, value));
                stitched.push_computed(key, place.clone());
                stitched.push_computed(
                    value,
                    given.map_or(place.clone(), |given| given.place().via(place, "the template uses it here")),
                );
            }
        }
        (stitched.parse(), asks_cluster)
    }
}

impl Template {
    fn text(&self, at: usize) -> &str {
        self.lines.get(at).map_or("", |line| self.file.text()[line.clone()].trim_end())
    }

    /// The line that wrote `output`: one that starts as it does, else the next directive that writes whole lines.
    fn find(&mut self, output: &str) -> usize {
        let writes_lines =
            |text: &str| ["toYaml", "include ", "template ", "tpl ", "indent"].iter().any(|word| text.contains(word));
        let fits = |at: &usize| match self.text(*at).split_once("{{") {
            Some((start, _)) => start.len() > 2 && output.starts_with(start.trim_end()),
            None => !output.is_empty() && self.text(*at) == output,
        };
        let ahead = self.cursor..self.lines.len().min(self.cursor + WINDOW);
        let is_plain = |at: &usize| !self.text(*at).is_empty() && !self.text(*at).starts_with("{{");
        let block = (self.cursor.saturating_sub(1)..ahead.end)
            .take_while(|at| *at < self.cursor || !is_plain(at))
            .find(|&at| writes_lines(self.text(at)));
        // Within such a block, only the template's very next line ends it.
        let next = ahead.clone().filter(is_plain).take(if block.is_some() { 1 } else { WINDOW }).find(fits);
        let is_key = output.ends_with(':');
        let elsewhere = || {
            ahead
                .clone()
                .chain((self.cursor.saturating_sub(WINDOW)..self.cursor).rev())
                .find(fits)
                .filter(|_| block.is_none() || is_key)
        };
        match next.or_else(elsewhere) {
            Some(at) => {
                self.cursor = at + 1;
                at
            }
            None => block.unwrap_or(self.cursor.saturating_sub(1)),
        }
    }
}

/// The value that the template's line, or a `with` or `range` just above it, puts into `output`.
fn given<'v>(values: Node<'v>, namespace: Node<'v>, template: &Template, at: usize, output: &str) -> Option<Node<'v>> {
    if template.text(at).contains(".Release.Namespace")
        && namespace.written() == Some(output.trim_matches([' ', '"', '\r', '\n']))
    {
        return Some(namespace);
    }
    let is_scope =
        |above: &usize| *above == at || ["with ", "range "].iter().any(|word| template.text(*above).contains(word));
    let uses =
        (at.saturating_sub(3)..=at).filter(is_scope).flat_map(|above| template.text(above).split(".Values.").skip(1));
    let mut pending: Vec<_> = uses
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).next())
        .map(|path| values.at(path))
        .collect();
    let mut leaves = Vec::new();
    while let Some(node) = pending.pop().filter(|_| leaves.len() < MOST_LEAVES) {
        pending.extend(node.items().chain(node.entries().map(|(_, value)| value)));
        leaves.push(node);
    }
    let bare = output.trim_matches([' ', '"', '\'', '\r', '\n']);
    let length = |leaf: &Node<'_>| {
        leaf.scalar().filter(|text| *text == bare || (text.len() > 3 && bare.contains(&**text))).map(|text| text.len())
    };
    leaves.into_iter().filter(|leaf| length(leaf).is_some() && leaf.place().span().is_some()).max_by_key(length)
}
