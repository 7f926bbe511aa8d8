//! A graph whose edges stay in a temporary file.
//!
//! The input is parsed once into a spool. The spool's arcs are dealt into buckets of consecutive
//! nodes, and each bucket is sorted into rows as a [`Graph`](sbm_core::Graph) has them. The order
//! of the input then no longer matters, and every later pass reads the file from start to end.

mod arc;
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
/// Direction adds 2 and layers 16.
///
/// Its file has no name, so the system removes it however the program ends.
#[derive(Debug)]
pub struct DiskGraph {
    file: Scratch,
    blocks: Vec<Block>,
    /// The factor from stored weights to relative ones. Absent where all edges weigh the same.
    weight_scale: Option<f32>,
    layered: bool,
    directed: bool,
}

/// Consecutive rows: their targets and then any weights, layers and headings, from byte `position` of the file.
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
    /// The graph. Loops are dropped and repeated edges are merged.
    pub graph: DiskGraph,
    /// The name of each node.
    pub names: Names,
    /// How the file was understood.
    pub reading: Reading,
}

impl GraphReader {
    /// Reads the same graph as [`GraphReader::read`], but leaves its edges in `folder`. Memory
    /// depends on the nodes alone. While they are sorted, the edges take 24 bytes each on disk, 48
    /// with weights, or up to 65 with direction or layers.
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
        let mut visited = self.visit_batches(path, |batch| spool.push(batch).map_err(named))?;
        let entries = spool.len();
        let mut graph = sort::into_rows(spool, &visited, folder).map_err(named)?;
        graph.weight_scale.take_if(|_| self.ignores_weights(&visited.reading));
        let settled = self.settle(&mut visited, &graph, entries);
        settled.map_err(|kind| crate::Error::from(kind).in_file(path))?;
        let Visited { names, mut reading, .. } = visited;
        graph.directed &= reading.directed;
        reading.directed = graph.directed;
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
    layers: Vec<u64>,
    headings: Vec<i8>,
}

impl DiskGraph {
    fn load(&self, block: Option<&Block>, into: &mut Loaded) -> Result<(), sbm_core::Error> {
        let Some(block) = block else { return Ok(()) };
        into.targets.resize(block.arc_count(), 0);
        self.file.read(block.position, &mut into.targets)?;
        let mut position = block.position + 4 * block.arc_count() as u64;
        if let Some(scale) = self.weight_scale {
            into.weights.resize(block.arc_count(), 0.0);
            match block.common_weight {
                Some(weight) => into.weights.fill(weight),
                None => self.file.read(position, &mut into.weights)?,
            }
            into.weights.iter_mut().for_each(|weight| *weight *= scale);
        }
        position += if block.common_weight.is_some() { 0 } else { 4 * block.arc_count() as u64 };
        if self.layered {
            into.layers.resize(block.arc_count(), 0);
            self.file.read(position, &mut into.layers)?;
            position += 8 * block.arc_count() as u64;
        }
        if self.directed {
            into.headings.resize(block.arc_count(), 0);
            self.file.read(position, &mut into.headings)?;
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
                headings: self.directed.then_some(&current.headings[..]),
                layers: self.layered.then_some(&current.layers[..]),
                marks: None,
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
    fn messy_edges(columns: &[&str]) -> String {
        (0..200_000).fold(format!("source,target{}\n", columns.concat()), |mut text, row| {
            let end = |side| mix(side, row) % 3_000;
            let source = if row % 2 == 0 { 77 } else { end(0) };
            write!(text, "n{source},n{}", end(1)).unwrap();
            for &column in columns {
                match column {
                    ",weight" => write!(text, ",{}e200", end(2) % 4),
                    ",value" => write!(text, ",{}", end(2) as i64 % 7 - 3),
                    ",sign" => write!(text, ",{}", ["+", "-1"][end(3) as usize % 2]),
                    ",type" => write!(text, ",{}", ["Directed", "Undirected"][end(4) as usize % 2]),
                    _ => write!(text, ",{}", end(5) % 64),
                }
                .unwrap();
            }
            text + "\n"
        })
    }

    #[test]
    fn the_graph_on_disk_is_the_graph_in_memory() {
        let plain = GraphReader::default;
        let layered = || plain().layer(crate::Column::from("year"));
        for (columns, reader) in [
            (&[][..], plain()),
            (&[",weight"], plain()),
            (&[",sign"], plain()),
            (&[], plain().directed(true)),
            (&[], plain().two_mode(true)),
            (&[",year"], layered()),
            (&[",value", ",type", ",year"], layered()),
            (&[",value", ",type", ",year"], layered().unweighted(true)),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("edges.txt");
            std::fs::write(&path, messy_edges(columns)).unwrap();
            let (held, streamed) =
                (reader.read(&path).unwrap(), reader.stream(&path, &folder).unwrap());
            assert_eq!((streamed.reading, streamed.names), (held.reading, held.names));
            assert!(streamed.graph.blocks.len() > 3);

            let (graph, mut nodes) = (held.graph, Vec::new());
            let mut compare = |rows: Rows| {
                let arcs = graph.arcs(rows.first).start..graph.arcs(rows.nodes().end - 1).end;
                assert_eq!(rows.targets, &graph.targets()[arcs.clone()]);
                assert_eq!(rows.headings, graph.headings().map(|all| &all[arcs.clone()]));
                assert_eq!(rows.layers, graph.layers().map(|all| &all[arcs.clone()]));
                assert_eq!(rows.weights.is_some(), graph.weights().is_some());
                for node in rows.nodes() {
                    for (arc, (_, weight)) in rows.arcs(node).zip(graph.weighted_neighbors(node)) {
                        assert!((rows.weight(arc) - weight).abs() < 1e-5 * weight.abs() + 1e-15);
                        assert_eq!(rows.weight(arc) < 0.0, weight < 0.0);
                    }
                    assert_eq!(streamed.graph.degree(node), graph.degree(node));
                    nodes.push(node);
                }
            };
            streamed.graph.scan(&mut compare).unwrap();
            assert!(nodes.into_iter().eq(0..graph.node_count()));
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
