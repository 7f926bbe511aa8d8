//! From the edges that a reader hands on to a graph in memory.

use std::io;
use std::path::Path;

use sbm_core::memory::reserved;
use sbm_core::{EdgeSource, Graph};

use super::batch::{Tag, UNDIRECTED, extend_from, renumbered};
use super::{Direction, GraphReader, NamedGraph, Reading, Visited};
use crate::error::{ErrorKind, Result};

/// The most memory that an edge takes while its graph is built, unused room included.
const PEAK_BYTES: usize = 28;
const WEIGHTED_PEAK_BYTES: usize = 96;
/// What direction or layers add to either.
const MARKED_BYTES: usize = 40;

impl GraphReader {
    /// Whether each edge counts once. The two halves of a matrix of zeros and ones are no repeats.
    pub(crate) fn ignores_weights(&self, reading: &Reading) -> bool {
        self.unweighted || reading.format.is_matrix() && reading.weights.is_none()
    }

    pub(super) fn build(&self, path: &Path) -> Result<NamedGraph> {
        // Room that is never written costs nothing, and spares the copies of a growing vector.
        let bytes = path.metadata().map_or(0, |file| file.len() as usize);
        let memory = self.memory.unwrap_or(usize::MAX);
        let room = (bytes / 8).min(1 << 24).min(memory / PEAK_BYTES);
        let fits = |edges: usize, weighted: bool, marked: bool| {
            let each = if weighted { WEIGHTED_PEAK_BYTES } else { PEAK_BYTES };
            edges <= memory / (each + MARKED_BYTES * usize::from(marked))
        };
        let (mut edges, mut weights, mut tags) = (reserved(room), Vec::new(), Vec::new());
        let mut too_large = false;
        let visited = self.scan(path, &mut |batch| {
            too_large = !fits(edges.len() + batch.edges.len(), !batch.weights.is_empty(), false);
            if too_large {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            if weights.is_empty() && !batch.weights.is_empty() {
                weights = reserved(room.min(memory / WEIGHTED_PEAK_BYTES));
            }
            extend_from(&mut weights, edges.len(), 1.0, batch.weights);
            extend_from(&mut tags, edges.len(), 0, batch.tags);
            edges.extend_from_slice(batch.edges);
            Ok(())
        });
        let is_marked = |reading: &Reading| reading.directed || !reading.layers.is_empty();
        let marked = visited.as_ref().is_ok_and(|visited| is_marked(&visited.reading));
        if too_large || !fits(edges.len(), !weights.is_empty(), marked) {
            return Err(ErrorKind::Memory(memory).into());
        }
        let mut visited = visited?;
        visited.numbering.apply(&mut edges);
        let (nodes, entries) = (visited.names.len(), edges.len());
        let mut graph = if self.ignores_weights(&visited.reading) {
            Graph::from_edges(nodes, &edges)?
        } else if weights.is_empty() {
            Graph::from_repeated_edges(nodes, &edges)?
        } else {
            weights.resize(entries, 1.0);
            if visited.reading.direction == Direction::Symmetric {
                weights.iter_mut().for_each(|weight| *weight /= 2.0);
            }
            Graph::from_weighted_edges(nodes, &edges, &weights)?
        };
        self.settle(&mut visited, &graph, entries)?;
        let Visited { names, mut reading, layers, .. } = visited;
        if !layers.is_empty() {
            tags.resize(entries, 0);
            let layers: Vec<_> =
                tags.iter().map(|&tag| renumbered(tag, &layers) % UNDIRECTED).collect();
            graph = graph.layered(&edges, &layers)?;
        }
        if reading.directed {
            keep_directed(&mut edges, &tags);
            keep_directed(&mut weights, &tags);
            graph = graph.directed(&edges, (!weights.is_empty()).then_some(&weights))?;
            reading.directed = graph.headings().is_some();
        }
        Ok(NamedGraph { graph, names, reading })
    }

    /// Completes a reading with what only the graph that its `entries` make can show.
    pub(crate) fn settle(
        &self,
        visited: &mut Visited,
        graph: &dyn EdgeSource,
        entries: usize,
    ) -> Result<(), ErrorKind> {
        let Visited { names, reading, claim, .. } = visited;
        claim.take().map_or(Ok(()), |claim| claim.settle(graph, names, reading))?;
        if self.asks_two_modes() && reading.two_mode.is_none() {
            return Err(ErrorKind::OneMode("this file gives each node one id, and no side"));
        }
        let listed = entries >> u8::from(reading.direction == Direction::Symmetric);
        reading.repeats = Some(listed.saturating_sub(graph.edge_count()) as u64);
        reading.isolated = Some((0..names.len()).filter(|&node| graph.degree(node) == 0).count());
        if reading.negative > 0 {
            let mut arcs = 0;
            graph.scan(&mut |rows| {
                arcs +=
                    rows.weights.unwrap_or_default().iter().filter(|&&weight| weight < 0.0).count();
            })?;
            reading.negative = arcs as u64 / 2;
        }
        Ok(())
    }
}

fn keep_directed<T>(column: &mut Vec<T>, tags: &[Tag]) {
    if tags.iter().any(|&tag| tag >= UNDIRECTED) {
        let mut tags = tags.iter();
        column.retain(|_| tags.next().is_none_or(|&tag| tag < UNDIRECTED));
    }
}
