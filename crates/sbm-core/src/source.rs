//! Edges that are read in passes, wherever they are kept.

use std::fmt::Debug;
use std::ops::Range;

use rayon::prelude::*;

use crate::graph::pieces;
use crate::memory::{reserved, split_by};
use crate::{Error, Graph, Partition};

/// No edge has a relative weight closer to 0 than about this, so a node with an edge has a strength.
pub const LIGHTEST: f32 = 1e-20;

/// A graph that can be read from its first node to its last, any number of times. Methods written
/// over it keep nothing per edge, and run alike on a [`Graph`] and on edges left on disk.
pub trait EdgeSource: Debug + Sync {
    /// The number of nodes, isolated ones included.
    fn node_count(&self) -> usize;

    /// The number of pairs that are joined.
    fn edge_count(&self) -> usize;

    /// The number of neighbours of `node`. Panics if there is no such node, as slices do.
    fn degree(&self, node: usize) -> usize;

    /// Shows `visit` every node's arcs, in blocks of rising nodes that are the same in each pass.
    fn scan(&self, visit: &mut (dyn FnMut(Rows<'_>) + Send)) -> Result<(), Error>;

    /// The connected components, as [`Graph::components`] gives them.
    fn components(&self) -> Result<Partition, Error> {
        pieces(self, 1, |_| 0)
    }

    /// The graph of these edges, if it is in memory. Each pass is then a single block, and methods
    /// may keep something per edge.
    fn in_memory(&self) -> Option<&Graph> {
        None
    }
}

impl EdgeSource for Graph {
    fn node_count(&self) -> usize {
        self.node_count()
    }

    fn edge_count(&self) -> usize {
        self.edge_count()
    }

    #[inline]
    fn degree(&self, node: usize) -> usize {
        self.degree(node)
    }

    fn in_memory(&self) -> Option<&Graph> {
        Some(self)
    }

    fn scan(&self, visit: &mut (dyn FnMut(Rows<'_>) + Send)) -> Result<(), Error> {
        let (offsets, targets, weights) = (self.offsets(), self.targets(), self.weights());
        let (headings, layers) = (self.headings(), self.layers());
        visit(Rows { first: 0, offsets, targets, weights, headings, layers, marks: None });
        Ok(())
    }
}

/// The arcs of consecutive nodes, laid out as in a [`Graph`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Rows<'a> {
    /// The first node.
    pub first: usize,
    /// Where each node's arcs start in `targets`, followed by where the last node's end.
    pub offsets: &'a [u32],
    /// The target of every arc.
    pub targets: &'a [u32],
    /// The relative weight of every arc, or `None` where all weigh 1.
    pub weights: Option<&'a [f32]>,
    /// The [`heading`](crate::heading) of every arc, or `None` where the graph has no direction.
    pub headings: Option<&'a [i8]>,
    /// The layers of every arc, with a bit for each, or `None` where the graph has none.
    pub layers: Option<&'a [u64]>,
    /// The kind of every arc, such as its class of weight, or `None` where all are of one kind.
    pub marks: Option<&'a [u8]>,
}

impl<'a> Rows<'a> {
    /// The nodes whose arcs these are.
    #[inline]
    pub fn nodes(&self) -> Range<usize> {
        self.first..self.first + self.offsets.len() - 1
    }

    /// The positions of the arcs of `node`, which must be one of [`Rows::nodes`].
    #[inline]
    pub fn arcs(&self, node: usize) -> Range<usize> {
        self.offsets[node - self.first] as usize..self.offsets[node - self.first + 1] as usize
    }

    /// The neighbours of `node`, in rising order.
    #[inline]
    pub fn neighbors(&self, node: usize) -> &'a [u32] {
        &self.targets[self.arcs(node)]
    }

    /// The mark of the arc at position `arc`.
    #[inline]
    pub fn mark(&self, arc: usize) -> usize {
        self.marks.map_or(0, |marks| marks[arc].into())
    }

    /// The relative weight of the arc at position `arc`, which is negative between enemies.
    #[inline]
    pub fn weight(&self, arc: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[arc])
    }

    /// How strongly that arc draws its ends together: its weight, or next to nothing between enemies.
    #[inline]
    pub fn pull(&self, arc: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[arc].max(LIGHTEST))
    }

    /// The [`heading`](crate::heading) of that arc.
    #[inline]
    pub fn heading(&self, arc: usize) -> i8 {
        self.headings.map_or(0, |headings| headings[arc])
    }

    /// The heading as an index: 0 for none, 1 for outward and 2 for inward.
    #[inline]
    pub fn turn(&self, arc: usize) -> usize {
        usize::from(self.heading(arc) as u8).min(2)
    }

    /// The sum of the [pulls](Rows::pull) at `node`.
    #[inline]
    pub fn strength(&self, node: usize) -> f32 {
        let arcs = self.arcs(node);
        self.weights.map_or(arcs.len() as f32, |_| arcs.map(|arc| self.pull(arc)).sum())
    }

    /// The part of `table`, which has `width` values for every node of the graph, that belongs to
    /// each of the consecutive `pieces`, so that threads can fill them.
    pub fn share<'t, T>(pieces: &[Self], table: &'t mut [T], width: usize) -> Vec<&'t mut [T]> {
        let first = pieces.first().map_or(0, |piece| piece.first);
        split_by(
            &mut table[first * width..],
            pieces.iter().map(|piece| piece.nodes().len() * width),
        )
    }

    /// Cuts the rows into equal pieces that each hold at most about `work` nodes and arcs together.
    pub fn pieces(&self, work: usize) -> Vec<Rows<'a>> {
        let count = self.offsets.len() - 1;
        let work_before = |row: usize| row + (self.offsets[row] - self.offsets[0]) as usize;
        let share = work_before(count).div_ceil(work_before(count).div_ceil(work.max(1)).max(1));
        let mut pieces = Vec::new();
        let mut start = 0;
        while start < count {
            let (mut end, mut beyond) = (start + 1, count);
            while end < beyond {
                let middle = end.midpoint(beyond);
                if work_before(middle) - work_before(start) < share {
                    end = middle + 1;
                } else {
                    beyond = middle;
                }
            }
            let offsets = &self.offsets[start..=end];
            pieces.push(Rows { first: self.first + start, offsets, ..*self });
            start = end;
        }
        pieces
    }
}

/// The work, in nodes and arcs, that is worth handing to another thread.
const WORK_PER_TASK: usize = 1 << 15;

impl dyn EdgeSource + '_ {
    /// One pass on all threads. `part` sums up a piece of the rows, and `add` takes those sums in
    /// the order of the nodes, so the outcome is the same at any thread count.
    pub fn fold<T: Send>(
        &self,
        part: impl Fn(&Rows) -> T + Sync,
        mut add: impl FnMut(T) + Send,
    ) -> Result<(), Error> {
        self.scan(&mut |rows| {
            for wave in rows.pieces(WORK_PER_TASK).chunks(256) {
                wave.par_iter().map(&part).collect::<Vec<_>>().into_iter().for_each(&mut add);
            }
        })
    }

    /// One value for each node, from one pass on all threads.
    pub fn per_node<T: Copy + Send>(
        &self,
        value: impl Fn(&Rows, usize) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut values = reserved(self.node_count());
        self.scan(&mut |rows| {
            let nodes = rows.nodes().into_par_iter().with_min_len(WORK_PER_TASK / 16);
            values.par_extend(nodes.map(|node| value(&rows, node)));
        })?;
        Ok(values)
    }

    /// For each node, the weight of its edges to its own community. Enmity counts against it.
    pub fn weight_inside(&self, partition: &Partition) -> Result<Vec<f32>, Error> {
        Error::check_length("labels", self.node_count(), partition.node_count())?;
        self.per_node(|rows, node| {
            let is_inside = |&arc: &usize| partition[rows.targets[arc] as usize] == partition[node];
            rows.arcs(node).filter(is_inside).map(|arc| rows.weight(arc)).sum()
        })
    }

    /// The connected pieces of each community, largest first. Unassigned nodes are in none.
    pub fn pieces(&self, partition: &Partition) -> Result<Partition, Error> {
        Error::check_length("labels", self.node_count(), partition.node_count())?;
        pieces(self, partition.community_count(), |node| partition.labels()[node])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_every_node_once() {
        let edges: Vec<_> = (1..40).map(|leaf| (7, leaf)).collect();
        let graph = Graph::from_edges(50, &edges).unwrap();
        for work in [0, 1, 9, 60, 1000] {
            let mut nodes = Vec::new();
            let mut visit = |rows: Rows| {
                for piece in rows.pieces(work) {
                    assert!(piece.nodes().all(|node| piece.arcs(node) == graph.arcs(node)));
                    assert!(piece.nodes().len() <= work.max(1));
                    nodes.extend(piece.nodes());
                }
            };
            graph.scan(&mut visit).unwrap();
            assert!(nodes.into_iter().eq(0..50));
        }
    }
}
