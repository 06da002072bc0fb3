//! Changes to a file's structure, as replacements of bytes that leave its comments, quoting and line ends alone.

use std::ops::Range;

use super::tree::{KEYED, Kind};
use super::{File, Source, Span};

pub(crate) type Replacements = Vec<(Range<usize>, String)>;

impl Span {
    /// Takes the key or the value that begins here out of its map, with the other half of its entry.
    pub(crate) fn removal(&self) -> Option<Replacements> {
        let (file, start) = (&*self.file, self.range().start);
        let (tree, text) = (&file.tree, file.text());
        let &[.., map, value] = file.lineage(start).as_slice() else { return None };
        let key = (tree.raw(value).flags & KEYED != 0).then(|| tree.raw(value - 1).range())?;
        if start != key.start && start != tree.raw(value).range().start {
            return None;
        }
        let entry = key.start..text[..tree.raw(value).range().end].trim_end().len();
        let children = tree.raw(map).children();
        let previous = (value - 1 > children.start).then(|| tree.raw(value - 2).range().end);
        let next = (value + 1 < children.end).then(|| tree.raw(value + 1).range().start);
        let is_bare = |gap: Range<usize>| !text[gap].contains('#');
        let lines = file.source.whole_lines(entry.clone());
        let removed = match (previous, next) {
            (None, None) if !file.is_flow(map) => return Some(vec![(entry, "{}".to_owned())]),
            (_, Some(next)) if is_bare(entry.end..next) && (file.is_flow(map) || previous.is_none()) => {
                entry.start..next
            }
            (Some(previous), None) if file.is_flow(map) && is_bare(previous..entry.start) => previous..entry.end,
            _ if is_bare(entry.end..lines.end)
                && !file.is_flow(map)
                && text[lines.start..entry.start].trim().is_empty() =>
            {
                lines
            }
            _ => entry.start..text.len() - text[entry.end..].trim_start_matches([',', ' ', '\t']).len(),
        };
        Some(vec![(removed, String::new())])
    }

    /// Moves the object whose `metadata.name` this is, a document or an item of a list, above the one that holds `other`.
    pub(crate) fn move_above(&self, other: &Self) -> Option<Replacements> {
        let file = &*self.file;
        let (own, others) = (file.lineage(self.range().start), file.lineage(other.range().start));
        let depth = own.len().checked_sub(3)?;
        let (moved, target) = (own[depth], *others.get(depth)?);
        let range = |index: u32| file.tree.raw(index).range();
        if self.path() != other.path() || own[..depth] != others[..depth] || range(moved).start <= range(target).start {
            return None;
        }
        let previous = match own[..depth].last() {
            Some(&list) if file.tree.raw(list).kind != Kind::List => return None,
            Some(&list) if !file.is_flow(list) => return move_item(&file.source, range(moved), range(target).start),
            Some(_) => moved - 1,
            None => *file.tree.documents.iter().take_while(|&&root| root != moved).last()?,
        };
        let gap = range(previous).end..range(moved).start;
        if file.text()[gap.start - 1..gap.end].contains("\n---") {
            return move_document(&file.source, range(moved).start, range(target).start);
        }
        // Items in brackets, or a stream of JSON objects.
        let inserted = [range(moved), gap.clone()].map(|part| &file.text()[part]).concat();
        Some(moving(gap.start..range(moved).end, range(target).start, inserted))
    }
}

impl File {
    fn is_flow(&self, collection: u32) -> bool {
        let raw = self.tree.raw(collection);
        self.tree.slice(raw.children()).last().is_none_or(|last| last.end < raw.end)
    }
}

impl Source {
    /// The line end that the file uses.
    pub(crate) fn line_end(&self) -> &'static str {
        if self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// The lines that `range` has text on, with the last one's end.
    fn whole_lines(&self, range: Range<usize>) -> Range<usize> {
        let last = self.position(self.text[..range.end].trim_end().len()).line;
        self.line(self.position(range.start).line).start..self.line(last + 1).start
    }

    /// Where the line of `offset` begins, or the comment lines that stand right above it.
    fn start_with_comments(&self, offset: usize) -> usize {
        let line = self.position(offset).line;
        let comments = (1..line).rev().take_while(|&above| self.text[self.line(above)].trim_start().starts_with('#'));
        self.line(comments.last().unwrap_or(line)).start
    }

    fn ended(&self, lines: Range<usize>) -> String {
        let text = &self.text[lines];
        text.to_owned() + if text.ends_with('\n') { "" } else { self.line_end() }
    }
}

fn moving(removed: Range<usize>, to: usize, inserted: String) -> Replacements {
    vec![(to..to, inserted), (removed, String::new())]
}

fn move_item(source: &Source, item: Range<usize>, target: usize) -> Option<Replacements> {
    let start = |item: usize| Some(source.start_with_comments(source.text[..item].trim_end().strip_suffix('-')?.len()));
    let lines = start(item.start)?..source.whole_lines(item).end;
    Some(moving(lines.clone(), start(target)?, source.ended(lines)))
}

/// A document takes along all between its `---` and the next.
fn move_document(source: &Source, moved: usize, target: usize) -> Option<Replacements> {
    let text = &source.text;
    let separator = |at: usize| text[..at].rfind("\n---").map(|at| at + 1).or(text.starts_with("---").then_some(0));
    let lines = separator(moved)?..text[moved..].find("\n---").map_or(text.len(), |at| moved + at + 1);
    let document = source.ended(lines.clone());
    Some(match separator(target) {
        Some(to) => moving(lines, to, document),
        None => {
            let bare_separator = format!("---{}", source.line_end());
            let opening = document.strip_prefix(&bare_separator).unwrap_or(&document).to_owned();
            // The comments above the first document stay there if they speak of the whole file.
            let (comments, own) = (source.start_with_comments(target), source.whole_lines(target..target + 1).start);
            let said = text[comments..own].to_lowercase();
            let is_header =
                ["copyright", "licen", "spdx", "yaml-language-server"].iter().any(|word| said.contains(word));
            moving(
                lines,
                if is_header && !said.contains("ekslint:") { own } else { comments },
                opening + &bare_separator,
            )
        }
    })
}
