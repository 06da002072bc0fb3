//! `# ekslint: ignore[rule] reason`, on a finding's line or alone above it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use crate::syntax::{File, Span};

/// One rule of one comment.
pub(crate) struct Directive {
    /// `None` if the comment names none in brackets.
    pub(crate) rule: Option<String>,
    /// Of the rule's name, else of the comment.
    pub(crate) range: Range<usize>,
}

/// A file is searched when a finding first asks about it.
#[derive(Default)]
pub(crate) struct IgnoreComments(HashMap<PathBuf, HashMap<usize, Vec<Directive>>>);

impl IgnoreComments {
    /// The offset of a directive that silences the rule at `span`.
    pub(crate) fn silencing(&mut self, rule: &str, span: &Span) -> Option<usize> {
        let lines = self.0.entry(span.path().to_owned()).or_insert_with(|| directives(&span.file));
        let on_line = lines.get(&span.file.source.position(span.range().start).line)?;
        on_line.iter().find(|directive| directive.rule.as_deref() == Some(rule)).map(|directive| directive.range.start)
    }
}

/// A file's directives, by the line that they are about.
pub(crate) fn directives(file: &File) -> HashMap<usize, Vec<Directive>> {
    let (source, text) = (&file.source, file.text());
    let mut lines: HashMap<usize, Vec<Directive>> = HashMap::new();
    for comment in file.comments("ekslint:") {
        let line = source.position(comment.start).line;
        let is_alone = text[source.line(line).start..comment.start].trim().is_empty();
        let mut own = of_comment(text, comment);
        if is_alone {
            // Several such comments may stand one above the other.
            let mut above = lines.remove(&line).unwrap_or_default();
            above.append(&mut own);
            lines.insert(line + 1, above);
        } else {
            lines.entry(line).or_default().append(&mut own);
        }
    }
    lines
}

fn of_comment(text: &str, comment: Range<usize>) -> Vec<Directive> {
    let words = text[comment.clone()].split_once("ekslint:").map_or("", |(_, rest)| rest.trim_start());
    let Some(rest) = words.strip_prefix("ignore") else { return Vec::new() };
    let Some((names, _reason)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
        return vec![Directive { rule: None, range: comment }];
    };
    let mut at = comment.end - rest.len();
    let directive = |written: &str| {
        let start = at + 1 + written.len() - written.trim_start().len();
        at += 1 + written.len();
        Directive { rule: Some(written.trim().to_owned()), range: start..start + written.trim().len() }
    };
    names.split(',').map(directive).collect()
}
