//! Files as they were read, and the edits that are made to them in memory.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Options;
use crate::finding::{Edit, Repair};
use crate::syntax::{Encoding, Source};

#[derive(Clone)]
pub(super) struct Change {
    pub(super) before: Arc<Source>,
    pub(super) after: String,
}

#[derive(Clone, Default)]
pub(crate) struct Texts(pub(super) BTreeMap<PathBuf, Change>);

/// `text` as it is saved, if it is saved as `like` was.
pub(super) fn encoded(text: &str, like: &Source) -> String {
    if like.encoding == Encoding::Utf8WithBom { format!("\u{FEFF}{text}") } else { text.to_owned() }
}

impl Texts {
    pub(super) fn holds(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    /// These texts with edits that do not overlap, and that were made for them.
    pub(super) fn edited<'e>(&self, edits: impl Iterator<Item = &'e Edit>) -> Self {
        let mut edits: Vec<_> = edits.collect();
        edits.sort_by_key(|edit| (&edit.source.path, edit.range.start, edit.range.end));
        edits.dedup();
        let mut texts = self.clone();
        for of_file in edits.chunk_by(|a, b| a.source.path == b.source.path) {
            let source = &of_file[0].source;
            let (mut after, mut copied) = (String::new(), 0);
            for edit in of_file {
                after.extend([&source.text[copied..edit.range.start.max(copied)], &edit.replacement]);
                copied = edit.range.end.max(copied);
            }
            after.push_str(&source.text[copied..]);
            let before = Arc::clone(self.0.get(&source.path).map_or(source, |change| &change.before));
            texts.0.insert(source.path.clone(), Change { before, after });
        }
        texts
    }

    /// Options for a run that reads these texts in place of the files.
    pub(super) fn laid_over(&self, options: &Options) -> Options {
        let mut options = options.clone();
        let bytes = |change: &Change| encoded(&change.after, &change.before).into_bytes();
        options.unsaved.extend(self.0.iter().map(|(path, change)| (path.clone(), bytes(change))));
        options
    }
}

/// The edits of one pass, by file and range.
#[derive(Default)]
pub(super) struct Taken<'e>(HashMap<&'e Path, BTreeMap<(usize, usize), &'e Edit>>);

impl<'e> Taken<'e> {
    /// False if the repair overlaps one that is taken. The very same edit may be part of both.
    pub(super) fn take(&mut self, repair: &'e Repair) -> bool {
        let is_free = repair.edits.iter().all(|edit| {
            let Some(taken) = self.0.get(edit.source.path.as_path()) else { return true };
            let key = (edit.range.start, edit.range.end);
            let neighbours = taken.range(..key).next_back().into_iter().chain(taken.range(key..).next());
            neighbours.map(|(_, &other)| other).all(|other| {
                let is_apart = other.range.end <= edit.range.start || edit.range.end <= other.range.start;
                other == edit || (is_apart && other.range != edit.range)
            })
        });
        for edit in repair.edits.iter().filter(|_| is_free) {
            self.0.entry(&edit.source.path).or_default().insert((edit.range.start, edit.range.end), edit);
        }
        is_free
    }
}
