//! A graph whose edges stay in a temporary file.
//!
//! The input is parsed once into a spool. The spool's arcs are dealt into buckets of consecutive
//! nodes, and each bucket is sorted into rows as a [`Graph`](sbm_core::Graph) has them. The order
//! of the input then no longer matters, and every later pass reads the file from start to end.

mod scratch;
mod sort;
mod spool;

use std::path::Path;

use sbm_core::{EdgeSource, Rows};

use crate::error::Result;
use crate::{GraphReader, Names, Reading, Visited};
use scratch::Scratch;
use spool::Spool;

/// A graph that keeps 4 bytes a node in memory, and 8 bytes an edge on disk, or 16 with weights.
///
/// Its file has no name, so the system removes it however the program ends.
#[derive(Debug)]
pub struct DiskGraph {
    file: Scratch,
    blocks: Vec<Block>,
    /// The factor from stored weights to relative ones. Absent where all edges weigh the same.
    weight_scale: Option<f32>,
}

/// Consecutive rows: their targets and then any weights, from byte `position` of the file.
#[derive(Debug)]
struct Block {
    first: usize,
    offsets: Vec<u32>,
    position: u64,
    /// Where its arcs all weigh the same, that weight, and none are stored.
    common_weight: Option<f32>,
}

/// A graph as read from a file by [`GraphReader::stream`].
#[derive(Debug)]
pub struct StreamedGraph {
    /// The graph. Direction is ignored, loops are dropped and repeated edges are merged.
    pub graph: DiskGraph,
    /// The name of each node.
    pub names: Names,
    /// How the file was understood.
    pub reading: Reading,
}

impl GraphReader {
    /// Reads the same graph as [`GraphReader::read`], but leaves its edges in `folder`. Memory
    /// depends on the nodes alone. While they are sorted, the edges take 24 bytes each on disk, or
    /// 48 with weights.
    ///
    /// Fails as [`GraphReader::visit`] does, or with [`sbm_core::Error::Storage`].
    pub fn stream(
        &self,
        path: impl AsRef<Path>,
        folder: impl AsRef<Path>,
    ) -> Result<StreamedGraph> {
        let (path, folder) = (path.as_ref(), folder.as_ref());
        let named = |error| crate::Error::from(error).in_file(path);
        let mut spool = Spool::new(folder).map_err(named)?;
        let Visited { names, numbering, mut reading } =
            self.visit(path, |edges, weights| spool.push(edges, weights).map_err(named))?;
        let entries = spool.len();
        let mut graph = sort::into_rows(spool, &numbering, names.len(), folder).map_err(named)?;
        graph.weight_scale.take_if(|_| self.ignores_weights(&reading));
        let rows = graph.blocks.iter().flat_map(|block| block.offsets.windows(2));
        reading.isolated = Some(rows.filter(|row| row[0] == row[1]).count());
        reading.repeats = Some((entries - graph.edge_count()) as u64);
        Ok(StreamedGraph { graph, names, reading })
    }
}

impl Block {
    fn arc_count(&self) -> usize {
        self.offsets[self.offsets.len() - 1] as usize
    }
}

#[derive(Default)]
struct Loaded {
    targets: Vec<u32>,
    weights: Vec<f32>,
}

impl DiskGraph {
    fn load(&self, block: Option<&Block>, into: &mut Loaded) -> Result<(), sbm_core::Error> {
        let Some(block) = block else { return Ok(()) };
        into.targets.resize(block.arc_count(), 0);
        self.file.read(block.position, &mut into.targets)?;
        if let Some(scale) = self.weight_scale {
            into.weights.resize(block.arc_count(), 0.0);
            let position = block.position + 4 * block.arc_count() as u64;
            match block.common_weight {
                Some(weight) => into.weights.fill(weight),
                None => self.file.read(position, &mut into.weights)?,
            }
            into.weights.iter_mut().for_each(|weight| *weight *= scale);
        }
        Ok(())
    }
}

impl EdgeSource for DiskGraph {
    fn node_count(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.first + block.offsets.len() - 1)
    }

    fn edge_count(&self) -> usize {
        self.blocks.iter().map(Block::arc_count).sum::<usize>() / 2
    }

    fn degree(&self, node: usize) -> usize {
        let block = &self.blocks[self.blocks.partition_point(|block| block.first <= node) - 1];
        (block.offsets[node - block.first + 1] - block.offsets[node - block.first]) as usize
    }

    /// Reads each block while the one before it is visited.
    fn scan(&self, visit: &mut (dyn FnMut(Rows<'_>) + Send)) -> Result<(), sbm_core::Error> {
        let (mut current, mut next) = (Loaded::default(), Loaded::default());
        self.load(self.blocks.first(), &mut current)?;
        for (index, Block { first, offsets, .. }) in self.blocks.iter().enumerate() {
            let weights = self.weight_scale.map(|_| &current.weights[..]);
            let rows = Rows {
                first: *first,
                offsets,
                targets: &current.targets,
                weights,
                ..Rows::default()
            };
            rayon::join(|| visit(rows), || self.load(self.blocks.get(index + 1), &mut next)).1?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use sbm_core::random::mix;

    use super::*;
    use crate::ErrorKind;

    /// Has loops, repeats, both directions, and a hub with more arcs than a bucket holds.
    fn messy_edges(weighted: bool) -> String {
        (0..200_000).fold(String::new(), |mut text, row| {
            let end = |side| mix(side, row) % 3_000;
            let source = if row % 2 == 0 { 77 } else { end(0) };
            let weight = if weighted { format!(" {}e200", end(2) % 4) } else { String::new() };
            writeln!(text, "n{source} n{}{weight}", end(1)).unwrap();
            text
        })
    }

    #[test]
    fn the_graph_on_disk_is_the_graph_in_memory() {
        for weighted in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("edges.txt");
            std::fs::write(&path, messy_edges(weighted)).unwrap();
            let held = GraphReader::default().read(&path).unwrap();
            let streamed = GraphReader::default().stream(&path, &folder).unwrap();
            assert_eq!(streamed.reading, held.reading);
            assert!(streamed.graph.blocks.len() > 3);

            let mut nodes = Vec::new();
            let mut compare = |rows: Rows| {
                assert!(rows.weights.is_some(), "repeated rows are weights too");
                for node in rows.nodes() {
                    assert_eq!(&rows.targets[rows.arcs(node)], held.graph.neighbors(node));
                    for (arc, (_, weight)) in
                        rows.arcs(node).zip(held.graph.weighted_neighbors(node))
                    {
                        assert!((rows.weight(arc) / weight - 1.0).abs() < 1e-5);
                    }
                    assert_eq!(streamed.graph.degree(node), held.graph.degree(node));
                    nodes.push(node);
                }
            };
            streamed.graph.scan(&mut compare).unwrap();
            assert!(nodes.into_iter().eq(0..held.graph.node_count()));
            assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1, "a file was left in sight");
        }
    }

    #[test]
    fn a_folder_that_cannot_be_used_is_named() {
        let error = GraphReader::default().stream("edges.txt", "no/such/folder").unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Core(sbm_core::Error::Storage(_))));
        assert!(error.to_string().contains("no/such/folder"));
    }
}
