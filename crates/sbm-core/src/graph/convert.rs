//! Conversions to and from petgraph, sprs and ndarray.

use std::ops::Deref;

use ndarray::{Array2, ArrayBase, Data, Ix2};
use petgraph::EdgeType;
use petgraph::graph::{IndexType, UnGraph};
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeIndexable};
use sprs::{CsMat, CsMatBase, CsMatViewI, SpIndex};

use super::Graph;
use crate::Error;

impl Graph {
    /// Builds a graph from any of petgraph's, with the weight that `weight` gives each edge.
    /// Node `i` is petgraph's node of index `i`, so the holes of a `StableGraph` are isolated nodes.
    /// Edges are merged and refused as by [`Graph::from_weighted_edges`], and those of a directed graph
    /// keep their [direction](Graph::directed). An undirected graph that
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
        let built = Self::from_weighted_edges(graph.node_bound(), &edges, &weights)?;
        if graph.is_directed() { built.directed(&edges, Some(&weights)) } else { Ok(built) }
    }

    /// The two-mode graph of a table whose rows and columns are different things, such as users and
    /// items. The rows are the first nodes, and the columns follow. A table that is not square also
    /// converts by `Graph::try_from`.
    ///
    /// ```
    /// let bought = sprs::CsMat::csr_from_dense(ndarray::array![[1.0, 0.0], [2.0, 5.0]].view(), 0.0);
    /// let graph = sbm_core::Graph::from_two_mode(bought.view())?;
    /// assert!(graph.edges().eq([(0, 2, 1.0), (1, 2, 2.0), (1, 3, 5.0)]));
    /// # Ok::<(), sbm_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an entry is not finite.
    pub fn from_two_mode<N: Copy + Into<f64>, I: SpIndex, P: SpIndex>(
        table: CsMatViewI<N, I, P>,
    ) -> Result<Self, Error> {
        Self::from_entries(table.shape(), true, entries(&table))
    }

    fn from_entries(
        (rows, columns): (usize, usize),
        two_mode: bool,
        entries: impl Iterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, Error> {
        let first = if two_mode || rows != columns { rows } else { 0 };
        let entries =
            entries.map(|(row, column, value)| ((row as u32, (first + column) as u32), value));
        let (edges, weights) = listed_once(entries, true);
        let graph = if weights.iter().all(|&weight| weight == 1.0) {
            Self::from_edges(first + columns, &edges)?
        } else {
            Self::from_weighted_edges(first + columns, &edges, &weights)?
        };
        // A symmetric matrix has been cut down to one of its triangles.
        let upper = edges.iter().filter(|(row, column)| row < column).count();
        let is_triangular = upper == 0 || upper == edges.len();
        if is_triangular { Ok(graph) } else { graph.directed(&edges, Some(&weights)) }
    }
}

fn entries<N: Copy + Into<f64>, I: SpIndex, P: SpIndex>(
    matrix: &CsMatViewI<N, I, P>,
) -> impl Iterator<Item = (usize, usize, f64)> {
    matrix.iter().map(|(&value, (row, column))| (row.index(), column.index(), value.into()))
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

/// Keeps the node indices and any direction, and ignores weights; see [`Graph::from_petgraph`].
///
/// # Panics
///
/// If there are 2³¹ edges or more, or 2³² − 1 nodes. `from_petgraph` returns an error instead.
impl<N, E, Ty: EdgeType, Ix: IndexType> From<&petgraph::Graph<N, E, Ty, Ix>> for Graph {
    fn from(graph: &petgraph::Graph<N, E, Ty, Ix>) -> Self {
        let edges = ends(graph);
        let pointed = if graph.is_directed() { &edges[..] } else { &[] };
        let built = Self::from_edges(graph.node_count(), &edges);
        built
            .and_then(|built| built.directed(pointed, None))
            .expect("the graph fits 32-bit indices")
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
/// weights. An edge weighs its entry if the matrix is symmetric, and else the sum of its two. It
/// points from row to column, unless the matrix is symmetric or triangular. A matrix that is not
/// square is a [two-mode](Graph::from_two_mode) graph.
///
/// Fails if an entry is not finite.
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
        Self::from_entries(matrix.shape(), false, entries(&matrix.view()))
    }
}

/// Reads an adjacency matrix, by the same rules as a sparse one.
impl<N: Copy + Into<f64>, S: Data<Elem = N>> TryFrom<&ArrayBase<S, Ix2>> for Graph {
    type Error = Error;

    fn try_from(matrix: &ArrayBase<S, Ix2>) -> Result<Self, Error> {
        let entries =
            matrix.indexed_iter().map(|((row, column), &value)| (row, column, value.into()));
        Self::from_entries(matrix.dim(), false, entries)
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
        assert!(Graph::try_from(&array![[0, -1], [0, 0]]).unwrap().edges().eq([(0, 1, -1.0)]));
        assert!(Graph::try_from(&array![[1, 1]]).unwrap().edges().eq([(0, 1, 1.0), (0, 2, 1.0)]));
        let headings = |matrix: Array2<i32>| Graph::try_from(&matrix).unwrap().headings;
        assert_eq!(headings(array![[0, 1, 1], [0, 0, 1], [0, 0, 0]]), None);
        assert_eq!(headings(array![[0, 1, 0], [0, 0, 0], [0, 1, 0]]), Some(vec![1, -1, -1, 1]));
    }

    #[test]
    fn a_directed_petgraph_keeps_its_direction() {
        let cited = petgraph::graph::DiGraph::<(), f64>::from_edges([(1, 0, 2.0), (1, 2, 1.0)]);
        let weighted = Graph::from_petgraph(&cited, |edge| *edge.weight()).unwrap();
        for graph in [Graph::from(&cited), weighted] {
            assert_eq!(graph.headings(), Some(&[-1, 1, 1, -1][..]));
        }
    }
}
