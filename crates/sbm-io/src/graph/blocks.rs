//! Parses rows of edges on all threads, a few blocks at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::batch::Tag;
use super::layers::LayerNames;
use crate::error::{ErrorKind, Result};
use crate::names::{Ids, Pairs, Texts};
use crate::text::{Block, Dialect, Field, Rows, Text, leading_numbers};

pub(super) trait RowParser: Sync {
    fn dialect(&self) -> Dialect;

    /// Where a row of just two small numbers is an unweighted edge, the numbers that are valid.
    fn bare_pairs(&self) -> Option<Range<u32>>;

    /// Whether a row of two small numbers and a third cell is an edge.
    fn has_bare_triples(&self) -> bool {
        false
    }

    /// Takes that third cell, before the ends are added.
    fn third(&self, _cell: &[u8], _parsed: &mut Parsed) -> Result<(), ErrorKind> {
        Ok(())
    }

    fn row(&self, fields: &[Field], ids: &Ids, parsed: &mut Parsed) -> Result<(), ErrorKind>;
}

#[derive(Default)]
pub(super) struct Parsed {
    pub pairs: Pairs,
    /// The edges past its end have no weight.
    pub weights: Vec<f64>,
    /// Empty, or one for each edge.
    pub tags: Vec<Tag>,
    /// The layers that the tags number.
    pub layers: LayerNames,
    /// Some row says that it is directed.
    pub directed: bool,
    /// Some weight or sign that is ignored is negative.
    pub drops_signs: bool,
    /// The cells that are kept as attributes, as many for each edge.
    pub cells: Texts,
    pub repeated_headers: usize,
    comments: usize,
}

#[derive(Default)]
struct Job {
    block: Block,
    parsed: Parsed,
}

/// The line and mark of the last comment that could have been a row.
type DoubtfulComment = Option<(u64, u8)>;

/// Delivers the edges in the file's order. While one set of blocks is parsed, the set before it
/// is delivered and then refilled, so that reading and decompression overlap the parsing.
pub(super) fn parse(
    text: &mut Text,
    parser: &impl RowParser,
    ids: &mut Ids,
    mut deliver: impl FnMut(&Parsed) -> Result<(), ErrorKind> + Send,
) -> Result<DoubtfulComment> {
    let mut refill = |jobs: &mut Vec<Job>| -> Result<()> {
        for Job { parsed, .. } in jobs.iter() {
            deliver(parsed)?;
            text.skipped.comments += parsed.comments;
            text.skipped.repeated_headers += parsed.repeated_headers;
        }
        text.next_blocks(parser.dialect(), jobs).map(drop)
    };
    let (mut current, mut other) = (Vec::new(), Vec::new());
    let mut doubtful_comment = None;
    refill(&mut current)?;
    while !current.is_empty() {
        let jobs = current.par_iter_mut().with_max_len(1);
        let (refilled, outcomes): (_, Vec<_>) =
            rayon::join(|| refill(&mut other), || jobs.map(|job| job.run(parser, ids)).collect());
        for (job, outcome) in current.iter_mut().zip(outcomes) {
            doubtful_comment = outcome?.or(doubtful_comment);
            ids.insert(&mut job.parsed.pairs)?;
        }
        refilled?;
        std::mem::swap(&mut current, &mut other);
    }
    refill(&mut other)?;
    Ok(doubtful_comment)
}

impl AsMut<Block> for Job {
    fn as_mut(&mut self) -> &mut Block {
        &mut self.block
    }
}

impl Job {
    fn run(&mut self, parser: &impl RowParser, ids: &Ids) -> Result<DoubtfulComment> {
        // Jobs lie side by side, and would share cache lines if they were filled in place.
        let (block, mut own) = (&self.block, std::mem::take(&mut self.parsed));
        let parsed = &mut own;
        parsed.pairs.keys.clear();
        parsed.weights.clear();
        parsed.tags.clear();
        parsed.cells.clear();
        parsed.repeated_headers = 0;
        let (dialect, valid) = (parser.dialect(), parser.bare_pairs());
        let has_bare_triples = parser.has_bare_triples();
        let mut rows = Rows::new(&block.bytes, dialect);
        loop {
            let rest = &block.bytes[rows.at..];
            if has_bare_triples && rest.first().is_some_and(u8::is_ascii_digit) {
                rows.at += take_bare_triples(rest, parser, parsed);
            }
            if let Some(valid) =
                valid.as_ref().filter(|_| rest.first().is_some_and(u8::is_ascii_digit))
            {
                rows.at += take_bare_pairs(rest, dialect.separator, valid, &mut parsed.pairs.keys);
            }
            if let Some(pair) = valid.as_ref().and_then(|_| rows.plain_pair()) {
                parser
                    .row(&pair, ids, parsed)
                    .map_err(|kind| kind.at(block.line_at(rows.start)))?;
                continue;
            }
            let taken = rows
                .advance()
                .and_then(|more| more.then(|| parser.row(&rows.fields, ids, parsed)).transpose());
            if taken.map_err(|kind| kind.at(block.line_at(rows.start)))?.is_none() {
                break;
            }
        }
        self.parsed = Parsed { comments: rows.comments, ..own };
        Ok(rows.doubtful_comment.map(|at| (block.line_at(at), block.bytes[at])))
    }
}

/// Takes lines such as `12 345` while they last, and returns their bytes. Most large files hold
/// nothing else.
#[inline]
fn take_bare_pairs(
    text: &[u8],
    separator: u8,
    valid: &Range<u32>,
    keys: &mut Vec<(u32, u32)>,
) -> usize {
    let other_separator = if separator == b' ' { b'\t' } else { separator };
    let pair = |line: &[u8; 24]| {
        let [(source, first), (target, end)] = leading_numbers(line)?;
        let len = match line[end] {
            b'\n' => end + 1,
            b'\r' => end + 1 + usize::from(line[end + 1] == b'\n'),
            _ => return None,
        };
        let separated = line[first] == separator || line[first] == other_separator;
        (separated && valid.contains(&source) && valid.contains(&target))
            .then_some((source, target, len))
    };
    // A local vector keeps its length in a register.
    let (mut rest, mut taken) = (text, std::mem::take(keys));
    while let Some((source, target, len)) = rest.first_chunk().and_then(pair) {
        taken.push((source, target));
        rest = &rest[len..];
    }
    *keys = taken;
    text.len() - rest.len()
}

/// The bytes that neither end a cell nor quote it. A table spares a branch on which they are.
const IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-' | b'_');
        byte += 1;
    }
    table
};

/// Takes lines such as `12 345 0.5` while they last, and returns their bytes.
#[inline]
fn take_bare_triples(text: &[u8], parser: &impl RowParser, parsed: &mut Parsed) -> usize {
    let separator = parser.dialect().separator;
    let is_plain = |byte: u8| IS_PLAIN[usize::from(byte)] && byte != separator;
    let is_separator = |byte: u8| byte == separator || (byte, separator) == (b'\t', b' ');
    let edge = |rest: &[u8], parsed: &mut Parsed| {
        let [(source, first), (target, second)] = leading_numbers(rest.first_chunk()?)?;
        let (before, cell) = rest.split_at(second + 1);
        let len = cell.iter().position(|&byte| !is_plain(byte))?;
        let end = match cell[len..] {
            _ if !is_separator(before[first]) || !is_separator(before[second]) => return None,
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return None,
        };
        parser.third(&cell[..len], parsed).ok()?;
        Some(((source, target), before.len() + len + end))
    };
    let mut rest = text;
    while let Some((ends, len)) = edge(rest, parsed) {
        parsed.pairs.keys.push(ends);
        rest = &rest[len..];
    }
    text.len() - rest.len()
}
