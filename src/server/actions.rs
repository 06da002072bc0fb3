//! Quick fixes, and "ignore here".

use std::collections::HashMap;

use gen_lsp_types as lsp;

use super::Server;
use super::diagnostics::range;
use crate::finding::{Edit, Finding, Repair};
use crate::fix;

impl Server {
    pub(super) fn actions(&self, params: &lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        let mut actions = Vec::new();
        for (finding, at) in self.findings_at(&params.text_document.uri, params.range) {
            let repairs = finding.repair.clone().into_iter().chain(ignore_here(finding));
            for repair in repairs.filter(|repair| repair.edits.iter().all(|edit| fix::refusal(&edit.source).is_none()))
            {
                let mut changes: HashMap<_, Vec<_>> = HashMap::new();
                for edit in &repair.edits {
                    let Some(uri) = self.uri(&edit.source.path) else { continue };
                    let range = range(&edit.source, &edit.range);
                    changes.entry(uri).or_default().push(lsp::TextEdit { range, new_text: edit.replacement.clone() });
                }
                actions.push(lsp::CodeAction {
                    title: repair.title,
                    kind: Some(lsp::CodeActionKind::QuickFix),
                    diagnostics: Some(vec![self.diagnostic(finding, at)]),
                    is_preferred: Some(repair.is_safe),
                    edit: Some(lsp::WorkspaceEdit { changes: Some(changes), ..lsp::WorkspaceEdit::default() }),
                    ..lsp::CodeAction::default()
                });
            }
        }
        actions
    }
}

/// A comment above the finding's first place. JSON and CSV have no comments.
fn ignore_here(finding: &Finding) -> Option<Repair> {
    let source = &finding.location.source;
    let is_commentless = source.path.extension().is_some_and(|extension| extension == "json" || extension == "csv");
    let line = source.line(finding.location.start.line);
    let text = &source.text[line.clone()];
    let indent = &text[..text.len() - text.trim_start().len()];
    let replacement = format!("{indent}# ekslint: ignore[{}]{}", finding.rule, source.line_end());
    let edit = Edit { source: source.clone(), range: line.start..line.start, replacement };
    (!is_commentless).then(|| Repair { edits: vec![edit], ..Repair::risky(format!("Ignore `{}` here", finding.rule)) })
}
