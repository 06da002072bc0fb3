//! `# ekslint: ignore[rule] reason`, on a finding's line or alone above it.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::syntax::{File, Span};

/// The rules that comments silence, by file and line. A file is searched when a finding first asks about it.
#[derive(Default)]
pub(crate) struct IgnoreComments(HashMap<PathBuf, HashMap<usize, Vec<String>>>);

impl IgnoreComments {
    pub(crate) fn silence(&mut self, rule: &str, span: &Span) -> bool {
        let lines = self.0.entry(span.path().to_owned()).or_insert_with(|| read(&span.file));
        let line = span.file.source.position(span.range().start).line;
        lines.get(&line).is_some_and(|rules| rules.iter().any(|silenced| silenced == rule))
    }
}

fn read(file: &File) -> HashMap<usize, Vec<String>> {
    let (source, text) = (&file.source, file.text());
    let mut lines: HashMap<usize, Vec<String>> = HashMap::new();
    for comment in file.comments("ekslint:") {
        let directive = text[comment.clone()]
            .split_once("ekslint:")
            .and_then(|(_, rest)| rest.trim_start().strip_prefix("ignore["));
        let Some((rules, _reason)) = directive.and_then(|rest| rest.split_once(']')) else { continue };
        let line = source.position(comment.start).line;
        let mut rules: Vec<String> = rules.split(',').map(|rule| rule.trim().to_owned()).collect();
        if text[source.line(line).start..comment.start].trim().is_empty() {
            // Several such comments may stand one above the other.
            rules.extend(lines.remove(&line).into_iter().flatten());
            lines.entry(line + 1).or_default().append(&mut rules);
        } else {
            lines.entry(line).or_default().append(&mut rules);
        }
    }
    lines
}
