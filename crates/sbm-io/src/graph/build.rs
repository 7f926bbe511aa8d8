//! From the edges that a reader hands on to a graph in memory.

use std::io;
use std::path::Path;

use sbm_core::Graph;
use sbm_core::memory::reserved;

use super::{Direction, Format, GraphReader, NamedGraph, Reading, Visited};
use crate::error::{ErrorKind, Result};

/// The most memory that an edge takes while its graph is built, unused room included.
const PEAK_BYTES: usize = 28;
const WEIGHTED_PEAK_BYTES: usize = 96;

impl GraphReader {
    /// Whether each edge counts once. The two halves of a matrix of zeros and ones are no repeats.
    pub(crate) fn ignores_weights(&self, reading: &Reading) -> bool {
        let is_matrix =
            matches!(reading.format, Format::AdjacencyMatrix | Format::MatrixMarket | Format::Npz);
        self.unweighted || is_matrix && reading.weights.is_none()
    }

    pub(super) fn build(&self, path: &Path) -> Result<NamedGraph> {
        // Room that is never written costs nothing, and spares the copies of a growing vector.
        let bytes = path.metadata().map_or(0, |file| file.len() as usize);
        let memory = self.memory.unwrap_or(usize::MAX);
        let room = (bytes / 8).min(1 << 24).min(memory / PEAK_BYTES);
        let (mut edges, mut weights, mut too_large) = (reserved(room), Vec::new(), false);
        let visited = self.scan(path, &mut |batch, given| {
            let each = if given.is_some() { WEIGHTED_PEAK_BYTES } else { PEAK_BYTES };
            too_large = edges.len() + batch.len() > memory / each;
            if too_large {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            if let Some(given) = given {
                weights.resize(edges.len(), 1.0);
                weights.extend_from_slice(given);
            }
            edges.extend_from_slice(batch);
            Ok(())
        });
        if too_large {
            return Err(ErrorKind::Memory(memory).into());
        }
        let Visited { names, numbering, mut reading } = visited?;
        numbering.apply(&mut edges);
        let mirrored = reading.direction == Direction::Symmetric;
        let graph = if self.ignores_weights(&reading) {
            Graph::from_edges(names.len(), &edges)?
        } else if weights.is_empty() {
            Graph::from_repeated_edges(names.len(), &edges)?
        } else {
            weights.resize(edges.len(), 1.0);
            if mirrored {
                weights.iter_mut().for_each(|weight| *weight /= 2.0);
            }
            Graph::from_weighted_edges(names.len(), &edges, &weights)?
        };
        reading.repeats =
            Some((edges.len() >> u8::from(mirrored)).saturating_sub(graph.edge_count()) as u64);
        reading.isolated = Some(graph.offsets().windows(2).filter(|row| row[0] == row[1]).count());
        Ok(NamedGraph { graph, names, reading })
    }
}
