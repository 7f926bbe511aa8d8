//! The record of how a file was understood.

use std::fmt;
use std::sync::Arc;

use super::Format;
use crate::Annotations;
use crate::text::listed;

/// How a file was understood. It prints as one line.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The format.
    pub format: Format,
    /// What a table's fields were split at, such as `commas`.
    pub separator: Option<&'static str>,
    /// Whether a table had a header.
    pub header: Option<bool>,
    /// The two columns of a table that held the ends of the edges.
    pub columns: Option<[String; 2]>,
    /// The column, attribute or field that held the weights.
    pub weights: Option<String>,
    /// The column or attribute that held the signs.
    pub signs: Option<String>,
    /// How many edges are negative. Where they were only visited, how many entries are.
    pub negative: u64,
    /// What the file says about direction.
    pub direction: Direction,
    /// Whether the graph has direction: it is used, and some edge points one way.
    pub directed: bool,
    /// The names of the layers, in the order of their numbers. Empty without layers.
    pub layers: Vec<String>,
    /// How many nodes are on each side of a two-mode graph: the sources or rows first.
    pub two_mode: Option<[usize; 2]>,
    /// What became of ids at both ends, where only the names of the columns could tell.
    pub shared_ids: Option<SharedIds>,
    /// The columns and edge attributes that were not used, as messages name them.
    pub unused: Vec<String>,
    /// How many edges the file lists, loops and repeats included.
    pub entries: u64,
    /// How many entries joined a node to itself and were dropped.
    pub loops: u64,
    /// How many entries weighed 0 and were dropped.
    pub zero_weights: u64,
    /// How many entries repeated another, in either direction, and were merged with it.
    /// Unknown where the edges were only visited.
    pub repeats: Option<u64>,
    /// How many nodes have no edge. Unknown where the edges were only visited.
    pub isolated: Option<usize>,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
    /// What else the file holds, if [`GraphReader::annotated`](crate::GraphReader::annotated) asked.
    pub annotations: Option<Arc<Annotations>>,
}

/// What an id is taken for that is both a source and a target.
/// [`GraphReader::two_mode`](crate::GraphReader::two_mode) overrides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SharedIds {
    /// One node, although the names of the columns may mean different kinds of thing.
    Merged,
    /// Two nodes, as the columns are named as different kinds of thing.
    Separated,
}

/// What a file says about the direction of its edges.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Direction {
    /// It does not say. Neither does the order of two columns, nor a triangular matrix.
    #[default]
    Unstated,
    /// All edges are undirected.
    Undirected,
    /// Some edges are directed.
    Directed,
    /// It lists each edge from both ends with the same weight, which counts once.
    Symmetric,
}

impl Reading {
    /// The direction that the graph has, and what the file says, in a few words.
    pub fn direction_in_words(&self) -> &'static str {
        match (self.direction, self.directed) {
            (Direction::Directed, true) => "directed",
            (_, true) => "read as directed",
            (Direction::Directed, false) => "directed, read as undirected",
            (Direction::Unstated, false) => "read as undirected",
            (Direction::Undirected, false) => "undirected",
            (Direction::Symmetric, false) => "symmetric",
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.format)?;
        if let Some([first, second]) = self.two_mode {
            write!(out, ", two-mode with {first} and {second} nodes")?;
        }
        if let Some([source, target]) = &self.columns {
            write!(out, ", edges from {source} to {target}")?;
        }
        match &self.weights {
            Some(weights) => write!(out, ", weights from {weights}")?,
            None => write!(out, ", no weights")?,
        }
        if let Some(signs) = &self.signs {
            write!(out, ", signs from {signs}")?;
        }
        if self.negative > 0 {
            write!(out, ", signed with {} negative edges", self.negative)?;
        }
        if !self.layers.is_empty() {
            write!(out, ", layers {}", listed(&self.layers))?;
        }
        write!(out, ", {}; loops dropped: {}", self.direction_in_words(), self.loops)?;
        if self.zero_weights > 0 {
            write!(out, ", zero weights dropped: {}", self.zero_weights)?;
        }
        if let (Some(repeats), Some(isolated)) = (self.repeats, self.isolated) {
            write!(out, ", repeats merged: {repeats}, isolated nodes: {isolated}")?;
        }
        Ok(())
    }
}
