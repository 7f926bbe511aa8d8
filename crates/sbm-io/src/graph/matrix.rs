//! What the formats that number their nodes share.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::weight::checked_weight;
use super::{Direction, Nodes, Sink};
use crate::error::{ErrorKind, malformed, quoted};
use crate::names::Texts;
use crate::text::{parse, small_number};
use crate::{Names, Numbering, limits};

/// Mirror images may differ by this share, as the last digits of computed correlations do.
pub(super) const ROUNDING: f64 = 1e-6;

/// Tells whether each entry has a mirror image of the same value, without keeping the entries.
/// Each pair has a random number, which its two entries add and take away.
#[derive(Default)]
pub(super) struct Balance {
    pattern: u64,
    values: f64,
    magnitude: f64,
    /// The entries below the diagonal, and above it.
    counts: [u64; 2],
}

impl Balance {
    #[inline]
    pub fn add(&mut self, row: u32, column: u32, value: f64) {
        if value != 0.0 && row != column {
            let hash = FixedState::default().hash_one((row.min(column), row.max(column))) as i64;
            let hash = if row < column { hash } else { hash.wrapping_neg() };
            self.pattern = self.pattern.wrapping_add_signed(hash);
            self.values += hash as f64 / i64::MAX as f64 * value;
            self.magnitude += value.abs();
            self.counts[usize::from(row < column)] += 1;
        }
    }

    pub fn direction(&self) -> Direction {
        // Errors of random sign add up as the root of their number.
        let entries = (self.counts[0] + self.counts[1]).max(1) as f64;
        if self.pattern == 0 && self.values.abs() <= ROUNDING * self.magnitude / entries.sqrt() {
            Direction::Symmetric
        } else if self.counts.contains(&0) {
            Direction::Unstated
        } else {
            Direction::Directed
        }
    }

    /// Hands on an entry unless it is zero.
    #[inline]
    pub fn entry(
        &mut self,
        row: u32,
        column: u32,
        value: f64,
        sink: &mut Sink,
    ) -> Result<(), ErrorKind> {
        if value != 0.0 {
            self.add(row, column, entry(row, column, value, sink)?);
        }
        Ok(())
    }
}

/// Hands on an entry that is not zero, and returns its weight. Ones need not be stored as weights.
#[inline]
pub(super) fn entry(row: u32, column: u32, value: f64, sink: &mut Sink) -> Result<f64, ErrorKind> {
    let weight = entry_weight(value, row == column || sink.options.unweighted)?;
    sink.drops_signs |= value < 0.0 && sink.options.unweighted && row != column;
    if weight != 1.0 && sink.reading.weights.is_none() {
        sink.reading.weights = Some(VALUES.into());
    }
    sink.edge(row, column, Some(weight).filter(|&weight| weight != 1.0))?;
    Ok(weight)
}

pub(super) const VALUES: &str = "the entries";

/// The weight of a matrix entry. Where the value is `ignored`, only a zero counts.
#[inline]
pub(super) fn entry_weight(value: f64, ignored: bool) -> Result<f64, ErrorKind> {
    if ignored { Ok(f64::from(value != 0.0)) } else { checked_weight(value) }
}

/// The rows and columns of a matrix. With two modes, both are nodes, the columns first.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub rows: usize,
    pub columns: usize,
    pub two_mode: bool,
}

impl Size {
    pub fn new(rows: usize, columns: usize, sink: &Sink) -> Result<Self, ErrorKind> {
        let two_mode = rows != columns || sink.options.asks_two_modes();
        node_count(if two_mode { rows.saturating_add(columns) } else { rows })?;
        Ok(Self { rows, columns, two_mode })
    }

    /// What a row's key adds to its number.
    #[inline]
    pub fn row_offset(self) -> u32 {
        if self.two_mode { self.columns as u32 } else { 0 }
    }

    /// The nodes, where rows and columns are numbered from `first`.
    pub fn nodes(self, first: u32, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
        if !self.two_mode {
            return declared_nodes(first, self.rows, sink);
        }
        declared_nodes(first, self.rows + self.columns, sink)?;
        let numbers = |count| (first..).take(count).map(|at| at.to_string()).collect();
        two_sides(first, &numbers(self.rows), &numbers(self.columns), sink)
    }
}

/// The nodes of a two-mode matrix, whose keys start at `first` with the columns.
pub(super) fn two_sides(
    first: u32,
    rows: &Texts,
    columns: &Texts,
    sink: &mut Sink,
) -> Result<Nodes, ErrorKind> {
    sink.reading.two_mode = Some([rows.len(), columns.len()]);
    sink.reading.direction = Direction::Undirected;
    let listed = columns.iter().map(|name| (name, 1)).chain(rows.iter().map(|name| (name, 0)));
    let (names, nodes) = Names::of_sides(listed, [b"row", b"column"])?;
    if names.len() < nodes.len() {
        [rows, columns]
            .map(Names::sorted)
            .into_iter()
            .try_for_each(|side| side.map(drop).map_err(repeated_name))?;
    }
    Ok((names, Numbering::listed(first, nodes)))
}

pub(super) fn repeated_name(name: Vec<u8>) -> ErrorKind {
    malformed(format!("two rows or columns are called {}", quoted(&name)))
}

pub(super) fn node_count(nodes: usize) -> Result<usize, ErrorKind> {
    limits::check(nodes, limits::NODES, "nodes").map(|()| nodes)
}

pub(super) fn count(text: &[u8]) -> Result<usize, ErrorKind> {
    parse(text).ok_or_else(|| malformed(format!("expected a count, found {}", quoted(text))))
}

/// A node's number, from 1 to `nodes`.
#[inline(always)]
pub(super) fn node(text: &[u8], nodes: usize) -> Result<u32, ErrorKind> {
    let number = small_number(text).or_else(|| parse(text));
    number.filter(|&node| (1..=nodes).contains(&(node as usize))).ok_or_else(|| {
        malformed(format!("expected a node from 1 to {nodes}, found {}", quoted(text)))
    })
}

/// The nodes that a header declared, once the file has shown enough edges to back the claim.
pub(super) fn declared_nodes(first: u32, count: usize, sink: &Sink) -> Result<Nodes, ErrorKind> {
    let unlisted = count.saturating_sub(2 * sink.reading.entries as usize);
    limits::check(unlisted, limits::UNLISTED_NODES, "nodes that are declared but in no edge")?;
    Ok(Numbering::range(first, count))
}
