//! Conversions to and from petgraph, sprs and ndarray.

use std::ops::Deref;

use ndarray::{Array2, ArrayBase, Data, Ix2};
use petgraph::EdgeType;
use petgraph::graph::{IndexType, UnGraph};
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeIndexable};
use sprs::{CsMat, CsMatBase, SpIndex};

use super::Graph;
use crate::Error;

impl Graph {
    /// Builds a graph from any of petgraph's, with the weight that `weight` gives each edge.
    /// Node `i` is petgraph's node of index `i`, so the holes of a `StableGraph` are isolated nodes.
    /// Edges are merged and refused as by [`Graph::from_weighted_edges`]. An undirected graph that
    /// lists every edge from both ends, as `Csr` does, gives each weight once.
    ///
    /// ```
    /// use petgraph::graph::UnGraph;
    /// use sbm_core::Graph;
    ///
    /// let roads = UnGraph::<(), f64>::from_edges([(0, 1, 2.5), (1, 2, 4.0)]);
    /// let graph = Graph::from_petgraph(&roads, |road| *road.weight())?;
    /// assert!(graph.edges().eq([(0, 1, 2.5), (1, 2, 4.0)]));
    /// assert!(!Graph::from(&roads).is_weighted());
    /// # Ok::<(), sbm_core::Error>(())
    /// ```
    pub fn from_petgraph<G: IntoEdgeReferences + NodeIndexable + GraphProp>(
        graph: G,
        weight: impl FnMut(G::EdgeRef) -> f64,
    ) -> Result<Self, Error> {
        let weights: Vec<_> = graph.edge_references().map(weight).collect();
        Error::check_weights(weights.len(), &weights)?;
        let entries = ends(graph).into_iter().zip(weights);
        let (edges, weights) = listed_once(entries, !graph.is_directed());
        Self::from_weighted_edges(graph.node_bound(), &edges, &weights)
    }

    fn from_entries(
        shape: (usize, usize),
        entries: impl Iterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, Error> {
        Error::check_length("columns", shape.0, shape.1)?;
        let entries = entries.map(|(row, column, value)| ((row as u32, column as u32), value));
        let (edges, weights) = listed_once(entries, true);
        if weights.iter().all(|&weight| weight == 1.0) {
            Self::from_edges(shape.0, &edges)
        } else {
            Self::from_weighted_edges(shape.0, &edges, &weights)
        }
    }
}

/// Drops loops and zeros. If the entries `may_mirror` one another and all do, it keeps one of each two.
fn listed_once(
    entries: impl Iterator<Item = ((u32, u32), f64)>,
    may_mirror: bool,
) -> (Vec<(u32, u32)>, Vec<f64>) {
    let mut entries: Vec<_> = entries.filter(|&((u, v), value)| u != v && value != 0.0).collect();
    entries.sort_unstable_by_key(|&((u, v), _)| (u.min(v), u.max(v)));
    let mirrors =
        |pair: &[_]| matches!(*pair, [((i, j), a), ((k, l), b)] if (i, j, a) == (l, k, b));
    let symmetric = may_mirror && entries.chunks(2).all(mirrors);
    entries.into_iter().filter(|&((u, v), _)| !symmetric || u < v).unzip()
}

fn ends<G: IntoEdgeReferences + NodeIndexable>(graph: G) -> Vec<(u32, u32)> {
    let index = |node| graph.to_index(node) as u32;
    graph.edge_references().map(|edge| (index(edge.source()), index(edge.target()))).collect()
}

/// Keeps the node indices, and ignores direction and weights; see [`Graph::from_petgraph`].
///
/// # Panics
///
/// If there are 2³¹ edges or more, or 2³² − 1 nodes. `from_petgraph` returns an error instead.
impl<N, E, Ty: EdgeType, Ix: IndexType> From<&petgraph::Graph<N, E, Ty, Ix>> for Graph {
    fn from(graph: &petgraph::Graph<N, E, Ty, Ix>) -> Self {
        Self::from_edges(graph.node_count(), &ends(graph)).expect("the graph fits 32-bit indices")
    }
}

/// The same nodes and edges, with the weights as given, or 1.
impl From<&Graph> for UnGraph<(), f64> {
    fn from(graph: &Graph) -> Self {
        let mut converted = Self::with_capacity(graph.node_count(), graph.edge_count());
        for _ in 0..graph.node_count() {
            converted.add_node(());
        }
        converted.extend_with_edges(graph.edges());
        converted
    }
}

/// Reads an adjacency matrix. The diagonal is dropped, and a matrix of zeros and ones has no
/// weights. An edge weighs its entry if the matrix is symmetric, and else the sum of its two.
///
/// Fails unless the matrix is square, with finite entries that are not negative.
impl<N, I, P, PS, IS, NS> TryFrom<&CsMatBase<N, I, PS, IS, NS, P>> for Graph
where
    N: Copy + Into<f64>,
    I: SpIndex,
    P: SpIndex,
    PS: Deref<Target = [P]>,
    IS: Deref<Target = [I]>,
    NS: Deref<Target = [N]>,
{
    type Error = Error;

    fn try_from(matrix: &CsMatBase<N, I, PS, IS, NS, P>) -> Result<Self, Error> {
        let entries = matrix
            .iter()
            .map(|(&value, (row, column))| (row.index(), column.index(), value.into()));
        Self::from_entries(matrix.shape(), entries)
    }
}

/// Reads an adjacency matrix, by the same rules as a sparse one.
impl<N: Copy + Into<f64>, S: Data<Elem = N>> TryFrom<&ArrayBase<S, Ix2>> for Graph {
    type Error = Error;

    fn try_from(matrix: &ArrayBase<S, Ix2>) -> Result<Self, Error> {
        let entries =
            matrix.indexed_iter().map(|((row, column), &value)| (row, column, value.into()));
        Self::from_entries(matrix.dim(), entries)
    }
}

/// The symmetric adjacency matrix in compressed rows, with the weights as given, or 1.
impl From<&Graph> for CsMat<f64> {
    fn from(graph: &Graph) -> Self {
        let widened = |indices: &[u32]| indices.iter().map(|&index| index as usize).collect();
        let values = graph
            .weights
            .as_ref()
            .map_or_else(|| vec![1.0; graph.targets.len()], |weights| weights.given.clone());
        let nodes = graph.node_count();
        Self::new((nodes, nodes), widened(&graph.offsets), widened(&graph.targets), values)
    }
}

/// The symmetric adjacency matrix, which takes 8n² bytes.
impl From<&Graph> for Array2<f64> {
    fn from(graph: &Graph) -> Self {
        CsMat::from(graph).to_dense()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn every_conversion_comes_back() {
        let graph = Graph::from_weighted_edges(4, &[(1, 0), (1, 2)], &[2.0, 0.5]).unwrap();
        let dense = Array2::from(&graph);
        assert_eq!(dense, array![[0., 2., 0., 0.], [2., 0., 0.5, 0.], [0., 0.5, 0., 0.], [0.; 4]]);
        assert_eq!(Graph::try_from(&dense).unwrap(), graph);
        assert_eq!(Graph::try_from(&CsMat::from(&graph).to_csc()).unwrap(), graph);
        let other = UnGraph::from(&graph);
        assert_eq!(Graph::from_petgraph(&other, |edge| *edge.weight()).unwrap(), graph);
        assert_eq!(Graph::from(&other), Graph::from_edges(4, &[(0, 1), (1, 2)]).unwrap());
    }

    #[test]
    fn an_undirected_csr_gives_each_weight_once() {
        let mut csr = petgraph::csr::Csr::<(), f64, petgraph::Undirected>::with_nodes(3);
        csr.add_edge(0, 1, 2.5);
        csr.add_edge(2, 1, 4.0);
        let graph = Graph::from_petgraph(&csr, |edge| *edge.weight()).unwrap();
        assert_eq!(graph.edges().collect::<Vec<_>>(), [(0, 1, 2.5), (1, 2, 4.0)]);
    }

    #[test]
    fn matrices_follow_the_stated_rules() {
        assert!(Graph::try_from(&array![[9, 2], [3, 0]]).unwrap().edges().eq([(0, 1, 5.0)]));
        assert!(!Graph::try_from(&array![[0, 1], [1, 0]]).unwrap().is_weighted());
        assert!(matches!(Graph::try_from(&array![[0, -1], [0, 0]]), Err(Error::BadWeight { .. })));
        assert!(matches!(Graph::try_from(&array![[0, 1]]), Err(Error::LengthMismatch { .. })));
    }
}
