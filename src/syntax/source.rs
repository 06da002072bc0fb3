//! A file's text, and the way from a byte offset to a line and column.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// How the bytes on disk became the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Some bytes were not valid, and stand as U+FFFD in the text.
    Malformed,
}

/// Both start at 1. The column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// A part of a file that its user knows by a name, such as a resource of a template.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) head: Range<usize>,
    pub(crate) end: usize,
    pub(crate) name: String,
}

#[derive(Debug)]
pub(crate) struct Source {
    /// Absolute.
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    pub(crate) encoding: Encoding,
    /// Words that the configuration declares to be placeholders here.
    pub(crate) placeholders: Arc<[String]>,
    /// It is the text of an older revision, so no report points into it.
    pub(crate) is_past: bool,
    index: OnceLock<Index>,
    concealed: Mutex<super::secrets::Ranges>,
    /// By their starts.
    blocks: Mutex<BTreeMap<usize, Block>>,
    generated: AtomicBool,
}

/// Characters are counted by the block, so that a column on one huge line costs no more than any other.
const BLOCK: usize = 512;

#[derive(Debug)]
struct Index {
    line_starts: Vec<u32>,
    characters_before_block: Vec<u32>,
    /// Characters that take two units of UTF-16.
    wide: OnceLock<Vec<u32>>,
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl Source {
    pub(crate) fn new(path: &Path, text: String, placeholders: Arc<[String]>) -> Self {
        Self {
            path: path.to_owned(),
            text,
            encoding: Encoding::Utf8,
            placeholders,
            is_past: false,
            index: OnceLock::new(),
            concealed: Mutex::default(),
            blocks: Mutex::default(),
            generated: AtomicBool::new(false),
        }
    }

    pub(crate) fn decode(path: &Path, bytes: &[u8], placeholders: Arc<[String]>) -> Self {
        let (text, used, malformed) = encoding_rs::UTF_8.decode(bytes);
        let encoding = match () {
            () if malformed => Encoding::Malformed,
            () if used != encoding_rs::UTF_8 => Encoding::Utf16,
            () if text.len() < bytes.len() => Encoding::Utf8WithBom,
            () => Encoding::Utf8,
        };
        Self { encoding, ..Self::new(path, text.into_owned(), placeholders) }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks = memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1);
            let totals = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += characters(block) as u32;
                Some(*total)
            });
            Index {
                line_starts: std::iter::once(0).chain(breaks).collect(),
                characters_before_block: std::iter::once(0).chain(totals).collect(),
                wide: OnceLock::new(),
            }
        })
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let index = self.index();
        let offset = offset.min(self.text.len());
        let before = |at: usize| {
            index.characters_before_block[at / BLOCK] as usize + characters(&self.text.as_bytes()[at - at % BLOCK..at])
        };
        let line = index.line_starts.partition_point(|&start| start as usize <= offset);
        Position { line, column: before(offset) - before(index.line_starts[line - 1] as usize) + 1 }
    }

    /// How many units of UTF-16 stand before `offset` on its line.
    pub(crate) fn utf16_column(&self, offset: usize) -> usize {
        let starts = || (0..).zip(self.text.bytes()).filter(|&(_, byte)| byte >= 0xF0).map(|(at, _)| at).collect();
        let wide = self.index().wide.get_or_init(starts);
        let before = |offset| wide.partition_point(|&at| (at as usize) < offset);
        let position = self.position(offset);
        position.column - 1 + before(offset) - before(self.line(position.line).start)
    }

    /// The bytes of a line (from 1), without its line end. Past the last line it is empty.
    pub(crate) fn line(&self, number: usize) -> Range<usize> {
        let start_of = |line: usize| self.index().line_starts.get(line).map_or(self.text.len(), |&at| at as usize);
        let start = start_of(number.saturating_sub(1));
        start..start + self.text[start..start_of(number)].trim_end_matches(['\n', '\r']).len()
    }

    /// Keeps these bytes out of every report: for secrets that only a front end can recognise.
    pub(crate) fn conceal(&self, range: Range<usize>) {
        self.concealed.lock().unwrap_or_else(PoisonError::into_inner).extend([range]);
    }

    pub(super) fn is_concealed(&self, range: &Range<usize>) -> bool {
        self.concealed.lock().unwrap_or_else(PoisonError::into_inner).overlaps(range)
    }

    pub(super) fn concealed_within(&self, range: Range<usize>) -> Vec<Range<usize>> {
        self.concealed.lock().unwrap_or_else(PoisonError::into_inner).within(range).collect()
    }

    /// Has every finding within the block name it and show its head. Blocks do not nest.
    pub(crate) fn name_block(&self, block: Block) {
        self.blocks.lock().unwrap_or_else(PoisonError::into_inner).insert(block.head.start, block);
    }

    pub(crate) fn block_at(&self, offset: usize) -> Option<Block> {
        let blocks = self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        blocks.range(..=offset).next_back().map(|(_, block)| block).filter(|block| offset < block.end).cloned()
    }

    /// Notes that a program writes this file, so a repair would be lost.
    pub(crate) fn mark_generated(&self) {
        self.generated.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_generated(&self) -> bool {
        self.generated.load(Ordering::Relaxed)
    }
}
