//! Go to definition.

use gen_lsp_types as lsp;

use super::diagnostics::range;
use super::{Server, path_of};
use crate::syntax::Source;
use crate::{engine, error};

impl Server {
    pub(super) fn definitions(&self, at: &lsp::TextDocumentPositionParams) -> Option<Vec<lsp::Location>> {
        let path = path_of(&at.text_document.uri)?;
        let project = self.workspace.project_of(&path)?;
        let source = project.source(&*project.entry(&path).ok()?).ok()?;
        let spans = error::guarded(|| Ok(engine::definitions(project, &source, offset(&source, at.position)))).ok()?;
        let locations = spans.iter().filter_map(|span| {
            Some(lsp::Location { uri: self.uri(span.path())?, range: range(&span.file.source, &span.range()) })
        });
        Some(locations.collect())
    }
}

/// The protocol counts from 0, and in UTF-16.
fn offset(source: &Source, position: lsp::Position) -> usize {
    let line = source.line(position.line as usize + 1);
    let mut starts = source.text[line.clone()].char_indices().map(|(at, _)| line.start + at);
    starts.find(|&start| source.utf16_column(start) >= position.character as usize).unwrap_or(line.end)
}
