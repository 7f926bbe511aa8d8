//! What the formats that number their nodes share.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::sink::checked_weight;
use super::{Direction, Nodes, Sink};
use crate::error::{ErrorKind, malformed, quoted};
use crate::names::Texts;
use crate::text::{parse, small_number};
use crate::{Numbering, limits};

/// Tells whether each entry has a mirror image of the same value, without keeping the entries.
#[derive(Default)]
pub(super) struct Balance(u64);

impl Balance {
    #[inline]
    pub fn add(&mut self, row: u32, column: u32, value: f64) {
        let hash = |from, to| FixedState::default().hash_one((from, to, value.to_bits()));
        if value != 0.0 {
            self.0 = self.0.wrapping_add(hash(row, column)).wrapping_sub(hash(column, row));
        }
    }

    pub fn direction(&self) -> Direction {
        if self.0 == 0 { Direction::Symmetric } else { Direction::Directed }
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
    let weight = entry_weight(value, row == column || sink.unweighted)?;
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
    match value {
        _ if ignored => Ok(f64::from(value != 0.0)),
        ..0.0 => Err(ErrorKind::NegativeEntry(value)),
        _ => checked_weight(value),
    }
}

/// The rows and columns of a matrix. Unless they are as many, both are nodes, the columns first.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub rows: usize,
    pub columns: usize,
}

impl Size {
    pub fn new(rows: usize, columns: usize) -> Result<Self, ErrorKind> {
        node_count(if rows == columns { rows } else { rows.saturating_add(columns) })?;
        Ok(Self { rows, columns })
    }

    /// What a row's key adds to its number.
    #[inline]
    pub fn row_offset(self) -> u32 {
        if self.rows == self.columns { 0 } else { self.columns as u32 }
    }

    /// The nodes, where rows and columns are numbered from `first`.
    pub fn nodes(self, first: u32, sink: &mut Sink) -> Result<Nodes, ErrorKind> {
        if self.rows == self.columns {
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
    let mut numbering = Numbering::range(first, rows.len() + columns.len()).1;
    let names = numbering.rename(&columns.iter().chain(rows.iter()).collect()).or_else(|_| {
        sink.note("the two sides share names, so these start with row_ and column_");
        let sides = [(&b"column_"[..], columns), (b"row_", rows)].into_iter();
        let names =
            sides.flat_map(|(side, names)| names.iter().map(move |name| [side, name].concat()));
        numbering.rename(&names.collect())
    });
    Ok((names.map_err(repeated_name)?, numbering))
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
