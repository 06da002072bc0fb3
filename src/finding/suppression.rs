//! `# ekslint: ignore[rule] reason`, on a finding's line or alone above it. On the head of a block of HCL it covers the block.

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
pub(crate) struct IgnoreComments(HashMap<PathBuf, OfFile>);

struct OfFile {
    directives: HashMap<usize, Vec<Directive>>,
    /// For each line in a block that has a directive: the line of the innermost such block's head.
    heads: HashMap<usize, usize>,
}

impl IgnoreComments {
    /// The offset of a directive that silences the rule at `span`.
    pub(crate) fn silencing(&mut self, rule: &str, span: &Span) -> Option<usize> {
        let OfFile { directives, heads } =
            self.0.entry(span.path().to_owned()).or_insert_with(|| OfFile::of(&span.file));
        let source = &span.file.source;
        let line = source.position(span.range().start).line;
        let around = std::iter::successors(Some(line), |line| heads.get(line).copied());
        // The parser knows where a resource ends, however it is indented.
        let resource = source.block_at(span.range().start).map(|block| source.position(block.head.start).line);
        let mut reaching = around.chain(resource).filter_map(|line| directives.get(&line)).flatten();
        reaching.find(|directive| directive.rule.as_deref() == Some(rule)).map(|directive| directive.range.start)
    }
}

impl OfFile {
    fn of(file: &File) -> Self {
        let (directives, mut heads) = (directives(file), HashMap::new());
        let ending = file.source.path.extension().unwrap_or_default();
        if directives.is_empty() || !["tf", "tofu", "tfvars", "hcl"].iter().any(|hcl| ending == *hcl) {
            return Self { directives, heads };
        }
        // The line and the indent of each head that is open.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (number, line) in (1..).zip(file.text().lines()) {
            let indent = line.len() - line.trim_start().len();
            heads.extend(open.last().map(|&(head, _)| (number, head)));
            while line.trim_start().starts_with(['}', ']']) && open.pop_if(|(_, own)| indent <= *own).is_some() {}
            let opens = line.matches(['{', '[']).count() > line.matches(['}', ']']).count();
            if opens && directives.contains_key(&number) {
                open.push((number, indent));
            }
        }
        Self { directives, heads }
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
