//! Decoded text, taken a block of whole lines at a time. Lines end in LF, CRLF or CR.

mod column;
mod footer;
mod levels;
mod number;
mod rows;
mod sample;
mod skipped;
mod total;

use std::collections::BTreeSet;
use std::io::{Cursor, Read};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::{memchr, memchr_iter, memchr2, memrchr2};
use rayon::prelude::*;

pub use column::Column;
pub(crate) use column::{
    column_name, counts_from, counts_up, find_named, is_distinct, letters, listed, plain_name,
    unused_note,
};
pub(crate) use number::{
    Decimal, is_integer, is_missing, is_no_name, is_time, leading_numbers, parse, small_number,
};
pub use rows::split_rows;
pub(crate) use rows::{Comments, Dialect, Field, Rows, cell, is_dictionary};
pub use sample::TableOptions;
pub(crate) use sample::{Preamble, Row, Sample};
pub(crate) use skipped::Skipped;
pub(crate) use total::{Tally, is_total};

use crate::error::{ErrorKind, Result};
use crate::input::Stream;
use crate::limits;

/// Small enough that a block and its edges stay in a core's own cache.
const BLOCK_BYTES: usize = 1 << 18;
const BLOCKS_PER_THREAD: usize = 6;
const MOST_BLOCKS: usize = 32;

/// The columns that a reader has settled on. Parquet leaves the others empty from then on.
pub(crate) type Wanted = Arc<OnceLock<BTreeSet<usize>>>;

/// What Parquet says about its columns beyond their names.
#[derive(Clone, Default)]
pub(crate) struct Schema {
    pub wanted: Wanted,
    /// How many of the first columns are pandas' index.
    pub index: usize,
    /// The columns that each list takes.
    pub lists: Vec<Range<usize>>,
    /// The columns that come from the names of folders.
    pub keys: Vec<usize>,
}

/// What the text was made from, which settles some of what must otherwise be seen from it.
#[derive(Clone)]
pub(crate) enum Origin {
    Text,
    Workbook,
    Array,
    Parquet(Schema),
}

pub(crate) struct Text {
    pub origin: Origin,
    pub skipped: Skipped,
    /// While this is set, blocks leave out what may be a footer, which then stays in the head.
    pub holds_footer: bool,
    stream: Stream,
    /// Read, but not yet handed on.
    pending: Vec<u8>,
    /// The number of the line that `pending` starts with.
    line: u64,
    ended: bool,
    taken: usize,
    size: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Block {
    pub bytes: Vec<u8>,
    first_line: u64,
}

impl AsMut<Block> for Block {
    fn as_mut(&mut self) -> &mut Block {
        self
    }
}

impl Block {
    pub fn line_at(&self, offset: usize) -> u64 {
        self.first_line + count_lines(&self.bytes[..offset])
    }
}

impl Text {
    pub fn new(stream: Stream, size: Option<u64>, origin: Origin) -> Result<Self> {
        let size = size.map(|size| size as usize);
        // Parquet's header is no row, so that a line in a message is the number of its row.
        let line = u64::from(!matches!(origin, Origin::Parquet(_)));
        let (skipped, holds_footer, pending, ended, taken) = Default::default();
        let mut text =
            Self { origin, skipped, holds_footer, stream, pending, line, ended, taken, size };
        text.read_more()?;
        Ok(text)
    }

    /// Whether the file itself is text.
    pub fn is_plain(&self) -> bool {
        matches!(self.origin, Origin::Text)
    }

    /// Whether the head is all that is left.
    pub fn is_whole(&self) -> bool {
        self.ended
    }

    /// Promises that no other columns will be looked at.
    pub fn want(&self, columns: impl IntoIterator<Item = usize>) {
        if let Origin::Parquet(schema) = &self.origin {
            schema.wanted.get_or_init(|| columns.into_iter().collect());
        }
    }

    /// The bytes that have been read ahead.
    pub fn start(&self) -> &[u8] {
        &self.pending
    }

    pub fn into_stream(self) -> Stream {
        Box::new(Cursor::new(self.pending).chain(self.stream))
    }

    /// The whole lines that have been read ahead.
    pub fn head(&self) -> &[u8] {
        if self.ended {
            return &self.pending;
        }
        // A final CR may be half of a CRLF.
        let settled = self.pending.strip_suffix(b"\r").unwrap_or(&self.pending);
        &settled[..memrchr2(b'\n', b'\r', settled).map_or(0, |end| end + 1)]
    }

    /// The number of the line that holds this byte of the head.
    pub fn line_at(&self, offset: usize) -> u64 {
        self.line + count_lines(&self.pending[..offset])
    }

    /// Drops the first bytes of the head.
    pub fn skip(&mut self, bytes: usize) {
        self.line = self.line_at(bytes);
        self.pending.drain(..bytes);
    }

    fn read_more(&mut self) -> Result<()> {
        limits::check(self.pending.len(), limits::LINE_BYTES, "bytes in a line or quoted field")
            .map_err(|kind| kind.at(self.line))?;
        let wanted = BLOCK_BYTES.max(self.pending.len()).min(limits::LINE_BYTES / 8);
        self.pending.reserve(wanted);
        let read = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.pending)?;
        self.ended = read < wanted;
        self.taken += read;
        let total = self.size.filter(|&size| size >= self.taken);
        sbm_core::progress::step("reading (MB)", self.taken >> 20, total.map(|size| size >> 20));
        Ok(())
    }

    /// Refills `block` with whole rows, and returns false at the end of the text.
    fn next_block(&mut self, dialect: Dialect, block: &mut Block) -> Result<bool> {
        let holds_footer = self.holds_footer;
        let body =
            |rows: &[u8]| if holds_footer { footer::start(rows, dialect) } else { rows.len() };
        let end = loop {
            if self.ended {
                break body(&self.pending);
            }
            if self.pending.len() >= BLOCK_BYTES / 2 {
                match body(&self.pending[..dialect.whole_rows(self.head())]) {
                    0 => {}
                    end => break end,
                }
            }
            self.read_more()?;
        };
        std::mem::swap(&mut self.pending, &mut block.bytes);
        self.pending.clear();
        self.pending.extend_from_slice(&block.bytes[end..]);
        block.bytes.truncate(end);
        block.first_line = self.line;
        self.line += count_lines(&block.bytes);
        Ok(end > 0)
    }

    /// Parses a few blocks at a time on all threads, and hands on the results in order.
    pub fn map_blocks<T: Send>(
        &mut self,
        dialect: Dialect,
        parse: impl Fn(&Block) -> Result<T> + Sync,
        mut take: impl FnMut(T),
    ) -> Result<()> {
        let mut blocks = Vec::new();
        while self.next_blocks(dialect, &mut blocks)? {
            for parsed in blocks.par_iter().map(&parse).collect::<Vec<_>>() {
                take(parsed?);
            }
        }
        Ok(())
    }

    /// Refills enough blocks to keep all threads busy, and returns false at the end of the text.
    pub fn next_blocks<B: Default + AsMut<Block>>(
        &mut self,
        dialect: Dialect,
        blocks: &mut Vec<B>,
    ) -> Result<bool> {
        blocks.resize_with(
            (BLOCKS_PER_THREAD * rayon::current_num_threads()).min(MOST_BLOCKS),
            B::default,
        );
        let mut filled = 0;
        while filled < blocks.len() && self.next_block(dialect, blocks[filled].as_mut())? {
            filled += 1;
        }
        blocks.truncate(filled);
        Ok(filled > 0)
    }

    /// Visits every line, empty ones included, without its ending.
    pub fn for_each_line(
        &mut self,
        mut visit: impl FnMut(&[u8]) -> Result<(), ErrorKind>,
    ) -> Result<()> {
        let mut block = Block::default();
        while self.next_block(Dialect::BLANKS, &mut block)? {
            for (start, line) in lines(&block.bytes) {
                visit(line).map_err(|kind| kind.at(block.line_at(start)))?;
            }
        }
        Ok(())
    }

    /// Visits the fields of every row that is neither empty nor a comment.
    pub fn for_each_row(
        &mut self,
        dialect: Dialect,
        mut visit: impl FnMut(&[Field]) -> Result<(), ErrorKind>,
    ) -> Result<()> {
        let mut block = Block::default();
        while self.next_block(dialect, &mut block)? {
            let mut rows = Rows::new(&block.bytes, dialect);
            rows.try_for_each(&mut visit).map_err(|kind| kind.at(block.line_at(rows.start)))?;
            self.skipped.comments += rows.comments;
        }
        Ok(())
    }
}

/// Each line with the offset of its first byte.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let end = (start < text.len()).then(|| line_end(text, start))?;
        next = after_line_end(text, end);
        Some((start, &text[start..end]))
    })
}

pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn line_end(text: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |len| from + len)
}

#[inline]
fn after_line_end(text: &[u8], end: usize) -> usize {
    if text[end..].starts_with(b"\r\n") { end + 2 } else { text.len().min(end + 1) }
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    let mut count = memchr_iter(b'\n', text).count();
    if memchr(b'\r', text).is_some() {
        let bare = |(&byte, &next): (&u8, &u8)| usize::from((byte == b'\r') & (next != b'\n'));
        count += text.iter().zip(&text[1..]).map(bare).sum::<usize>();
        count += usize::from(text.ends_with(b"\r"));
    }
    count as u64
}
