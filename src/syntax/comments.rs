//! Finding comments, which the parser does not report.

use std::ops::Range;

use super::File;
use super::tree::Kind;

impl File {
    /// Each comment that starts with `word`, from its `#` or `//` to the end of its line.
    pub(crate) fn comments<'a>(&'a self, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let text = self.text();
        text.match_indices(word).filter_map(move |(at, _)| {
            let before = text[..at].trim_end_matches([' ', '\t']);
            let start = before.strip_suffix('#').or_else(|| before.strip_suffix("//"))?.len();
            let end = self.source.line(self.source.position(at).line).end;
            (!self.is_in_string(start)).then_some(start..end)
        })
    }

    /// A block scalar does not count: it may hold YAML or a script, with comments of their own.
    fn is_in_string(&self, offset: usize) -> bool {
        self.lineage(offset).last().map(|&index| self.tree.raw(index)).is_some_and(|raw| {
            let is_block = raw.kind == Kind::Quoted && !self.text()[raw.range()].ends_with(['"', '\'']);
            raw.is_scalar() && raw.range().contains(&offset) && !is_block
        })
    }
}
