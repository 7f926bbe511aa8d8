//! The graph and its read-only views.

mod build;
mod components;
mod convert;
mod kinds;
mod subgraph;

use std::ops::Range;

pub(crate) use components::pieces;
pub use kinds::{MOST_LAYERS, heading};

/// A graph without loops or repeated edges, on the nodes `0..n`, in compressed sparse rows. It takes
/// 4 bytes a node and 8 an edge; weights add 24 an edge, [direction](Graph::directed) 2 and
/// [layers](Graph::layered) 16. A negative weight means enmity.
///
/// Each edge is stored as two *arcs*, one from either end. A node's arcs are consecutive and
/// sorted by target. Methods that take a node panic if it is not below `n`, as slices do.
#[derive(Debug, Clone, PartialEq)]
pub struct Graph {
    offsets: Vec<u32>,
    targets: Vec<u32>,
    weights: Option<Weights>,
    headings: Option<Vec<i8>>,
    layers: Option<Vec<u64>>,
}

#[derive(Debug, Clone, PartialEq)]
struct Weights {
    given: Vec<f64>,
    /// Absent where all weights are equal and positive.
    relative: Option<Vec<f32>>,
}

impl Graph {
    /// The number of nodes, isolated ones included.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of pairs that are joined, in either direction or both.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.targets.len() / 2
    }

    /// The positions of the arcs of `node` in [`Graph::targets`] and [`Graph::weights`].
    #[inline]
    pub fn arcs(&self, node: usize) -> Range<usize> {
        self.offsets[node] as usize..self.offsets[node + 1] as usize
    }

    /// The neighbours of `node`, in rising order.
    #[inline]
    pub fn neighbors(&self, node: usize) -> &[u32] {
        &self.targets[self.arcs(node)]
    }

    /// The neighbours of `node`, each with its relative weight (1 in an unweighted graph).
    #[inline]
    pub fn weighted_neighbors(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        let weights = self.weights().map_or(&[][..], |weights| &weights[self.arcs(node)]);
        let neighbors = self.neighbors(node).iter().enumerate();
        neighbors.map(|(i, &target)| (target as usize, weights.get(i).copied().unwrap_or(1.0)))
    }

    /// The number of neighbours of `node`.
    #[inline]
    pub fn degree(&self, node: usize) -> usize {
        self.arcs(node).len()
    }

    /// The sum of the positive relative weights at `node`: its degree in an unweighted graph.
    #[inline]
    pub fn strength(&self, node: usize) -> f32 {
        match self.weights() {
            Some(weights) => weights[self.arcs(node)].iter().map(|weight| weight.max(0.0)).sum(),
            None => self.degree(node) as f32,
        }
    }

    /// Where each node's arcs start, followed by the number of arcs.
    #[inline]
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// The target of every arc.
    #[inline]
    pub fn targets(&self) -> &[u32] {
        &self.targets
    }

    /// The relative weight of every arc, or `None` where all edges weigh the same.
    ///
    /// They are the given weights times Σ|w| / Σw², so the unit does not matter.
    #[inline]
    pub fn weights(&self) -> Option<&[f32]> {
        self.weights.as_ref()?.relative.as_deref()
    }

    /// Whether the graph was built with weights, equal or not.
    pub fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    /// The same edges, without weights or signs.
    #[must_use]
    pub fn without_weights(self) -> Self {
        Self { weights: None, ..self }
    }

    /// Each edge once, as `(u, v, weight as given)` with `u < v`, in rising order.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        (0..self.node_count()).flat_map(move |node| {
            self.arcs(node).filter(move |&arc| self.targets[arc] as usize > node).map(move |arc| {
                let weight = self.weights.as_ref().map_or(1.0, |weights| weights.given[arc]);
                (node as u32, self.targets[arc], weight)
            })
        })
    }

    /// Cuts the nodes into consecutive ranges that each hold about `work` nodes and arcs together.
    /// The cuts depend on the graph alone, so sums over them repeat at any thread count.
    pub fn chunks(&self, work: usize) -> Vec<Range<usize>> {
        chunks(&self.offsets, work)
    }
}

/// [`Graph::chunks`] for any rows, given their rising `offsets` and the end of the last.
pub fn chunks(offsets: &[u32], work: usize) -> Vec<Range<usize>> {
    let rows = offsets.len().saturating_sub(1);
    let mut chunks = Vec::new();
    let mut start = 0;
    for end in 1..=rows {
        if end - start + offsets[end].wrapping_sub(offsets[start]) as usize >= work || end == rows {
            chunks.push(start..end);
            start = end;
        }
    }
    chunks
}
