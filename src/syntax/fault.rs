//! What can be wrong with a file's text.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// The document does not parse, and is left out of the tree.
    Malformed,
    /// Text follows `---` on its line. That is YAML, but kubectl and kustomize refuse it.
    Separator,
    /// Text follows the end of a document with no `---`, and readers drop it.
    Dropped,
    /// Template marks decide the structure, so no document of the file is in the tree.
    Template,
    /// The document is past one of ekslint's limits, and is left out of the tree.
    Limit,
}

/// Its words never quote the text, which may be a Secret's.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) range: Range<usize>,
    /// The text between the separators around it.
    pub(crate) document: Range<usize>,
    pub(crate) message: String,
    /// The construct that was being read, and where it began.
    pub(crate) context: Option<(usize, &'static str)>,
    pub(crate) help: Option<&'static str>,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, range: Range<usize>, message: impl Into<String>) -> Self {
        Self { kind, document: range.clone(), range, message: message.into(), context: None, help: None }
    }

    pub(super) fn malformed(range: Range<usize>, message: impl Into<String>) -> Self {
        Self::new(FaultKind::Malformed, range, message)
    }

    pub(super) fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}
