//! Communities of a graph that is still arriving.

use sbm_core::{Embedding, Graph, KnownLabels, Partition, UNASSIGNED, random};

use crate::{Error, Triplet};

const DEFAULT_EDGES_PER_NODE: usize = 32;

/// Takes edges in batches, and tells the current communities at any time.
///
/// An edge seen once and forgotten says too little about a sparse graph, so each node remembers a
/// random sample of its edges, heavy ones first. Memory is thus bounded per node however many edges
/// arrive, and nothing is lost where no degree exceeds the sample. Each question continues training
/// from the last answer.
///
/// ```
/// use triplet_embed::{Online, Triplet};
///
/// let mut online = Online::new(Triplet::default().groups(2));
/// online.push(&[(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)])?;
/// assert_eq!(online.partition(2)?.node_count(), 5);
/// online.push(&[(4, 5), (3, 5)])?;
/// assert_eq!(online.partition(2)?.labels(), [0, 0, 0, 1, 1, 1]);
/// # Ok::<(), triplet_embed::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Online<'a> {
    settings: Triplet<'a>,
    edges_per_node: usize,
    nodes: usize,
    edges: Vec<(u32, u32)>,
    /// Absent until the first weight arrives.
    weights: Option<Vec<f64>>,
    embedding: Option<Embedding>,
    trained: bool,
    partition: Partition,
}

impl<'a> Online<'a> {
    /// An empty graph. Known labels in `settings` may cover nodes that have not arrived yet.
    pub fn new(settings: Triplet<'a>) -> Self {
        Self {
            settings,
            edges_per_node: DEFAULT_EDGES_PER_NODE,
            nodes: settings.known.map_or(0, |known| known.partition().node_count()),
            edges: Vec::new(),
            weights: None,
            embedding: None,
            trained: false,
            partition: Partition::default(),
        }
    }

    /// How many of its edges each node remembers: 32 by default. Faint structure in a dense graph
    /// needs more. Each costs up to 16 bytes between questions, or 32 with weights.
    pub fn edges_per_node(self, edges: usize) -> Self {
        Self { edges_per_node: edges.max(1), ..self }
    }

    /// One more than the largest node seen.
    pub fn node_count(&self) -> usize {
        self.nodes
    }

    /// Adds edges, and the nodes up to the largest that they name. Loops, repeats and direction
    /// count as in [`Graph::from_edges`]. Amortised time is constant per edge.
    pub fn push(&mut self, edges: &[(u32, u32)]) -> Result<(), Error> {
        if let Some(weights) = &mut self.weights {
            weights.resize(weights.len() + edges.len(), 1.0);
        }
        self.append(edges)
    }

    /// As [`Online::push`], with a weight per edge; other edges weigh 1. A batch with a
    /// non-finite weight is refused whole.
    pub fn push_weighted(&mut self, edges: &[(u32, u32)], weights: &[f64]) -> Result<(), Error> {
        sbm_core::Error::check_weights(edges.len(), weights)?;
        if self.weights.is_none() {
            self.thin()?;
        }
        self.weights.get_or_insert_with(|| vec![1.0; self.edges.len()]).extend(weights);
        self.append(edges)
    }

    /// The vectors of the nodes so far. Trains first if edges have arrived, as [`Triplet::embed`] does.
    pub fn embedding(&mut self) -> Result<&Embedding, Error> {
        let embedding = match self.embedding.take() {
            Some(current) if self.trained => current,
            earlier => {
                let (graph, known) = (self.merged()?, self.known());
                let start = earlier.as_ref().or(self.settings.start);
                let settings = self.settings.with_inputs(known.as_ref(), start);
                settings.embed(&graph)?.embedding
            }
        };
        self.trained = true;
        Ok(self.embedding.insert(embedding))
    }

    /// The nodes so far in at most `groups` groups, which keep the numbers that they had in the last
    /// answer. Fails while fewer nodes than that have an edge.
    pub fn partition(&mut self, groups: usize) -> Result<Partition, Error> {
        self.trained &= self.settings.group_count() == Some(groups);
        self.settings = self.settings.groups(groups);
        if let Some(earlier) = &self.embedding {
            self.settings = self.settings.dimension(earlier.dimension());
        }
        let known = self.known();
        let settings = self.settings.with_inputs(known.as_ref(), None);
        let mut found = settings.round(self.embedding()?, groups)?;
        if known.is_none() && self.partition.community_count() == found.community_count() {
            found = found.aligned_with(&extended(&self.partition, self.nodes))?;
        }
        self.partition.clone_from(&found);
        Ok(found)
    }

    fn known(&self) -> Option<KnownLabels> {
        self.settings.known.map(|known| extended(known.partition(), self.nodes).into())
    }

    fn append(&mut self, edges: &[(u32, u32)]) -> Result<(), Error> {
        let largest = edges.iter().map(|&(u, v)| u.max(v) as usize + 1).max();
        self.nodes = self.nodes.max(largest.unwrap_or(0));
        self.edges.extend(edges);
        self.trained &= edges.is_empty();
        if self.edges.len() / 2 > self.nodes.saturating_mul(self.edges_per_node) {
            self.thin()?;
        }
        Ok(())
    }

    /// Merges repeats, and drops the edges that neither end remembers. Ranks are hashes, so early
    /// edges have the same chance as late ones.
    fn thin(&mut self) -> Result<(), Error> {
        let graph = self.merged()?;
        let rank = |u: u32, v: u32, weight: f64| {
            random::mix(self.settings.seed, u64::from(u) << 32 | u64::from(v)) as f64 / weight
        };
        // Each node's ranks lie where the graph keeps its arcs.
        let mut ranks = vec![0.0; graph.targets().len()];
        let mut next = graph.offsets().to_vec();
        for (u, v, weight) in graph.edges() {
            for node in [u as usize, v as usize] {
                ranks[next[node] as usize] = rank(u, v, weight);
                next[node] += 1;
            }
        }
        let worst_kept = |node| match &mut ranks[graph.arcs(node)] {
            few if few.len() <= self.edges_per_node => f64::INFINITY,
            many => *many.select_nth_unstable_by(self.edges_per_node - 1, f64::total_cmp).1,
        };
        let worst_kept: Vec<f64> = (0..self.nodes).map(worst_kept).collect();
        self.edges.clear();
        self.weights.iter_mut().for_each(Vec::clear);
        for (u, v, weight) in graph.edges() {
            if rank(u, v, weight) <= worst_kept[u as usize].max(worst_kept[v as usize]) {
                self.edges.push((u, v));
                self.weights.iter_mut().for_each(|weights| weights.push(weight));
            }
        }
        Ok(())
    }

    fn merged(&self) -> Result<Graph, sbm_core::Error> {
        match &self.weights {
            Some(weights) => Graph::from_weighted_edges(self.nodes, &self.edges, weights),
            None => Graph::from_edges(self.nodes, &self.edges),
        }
    }
}

fn extended(partition: &Partition, nodes: usize) -> Partition {
    Partition::new((0..nodes).map(|node| partition.get(node).unwrap_or(UNASSIGNED)).collect())
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;
    use crate::tests::{overlap, planted};

    #[test]
    fn a_growing_graph_ends_as_well_as_a_finished_one() {
        let sample = planted(6_000, 2, 4.0, 2.0);
        let mut edges: Vec<_> = sample.graph.edges().map(|(u, v, _)| (u, v)).collect();
        edges.sort_by_key(|&(_, v)| v);
        let mut online = Online::new(Triplet::default());
        let mut answers = Vec::new();
        for batch in edges.chunks(edges.len() / 10 + 1) {
            online.push(batch).unwrap();
            answers.push(extended(&online.partition(2).unwrap(), 6_000));
        }
        let at_once = Triplet::default().partition(&sample.graph, 2).unwrap();
        assert!(overlap(&answers[9], &sample.truth) > overlap(&at_once, &sample.truth) - 0.015);
        let kept = answers[8].assigned().filter(|&(node, label)| answers[9][node] == label);
        assert!(kept.count() > 4_500);
    }

    #[test]
    fn a_dense_stream_is_sampled_within_its_bound() {
        let sample = planted(1_000, 4, 200.0, 80.0);
        let mut edges: Vec<_> = sample.graph.edges().map(|(u, v, _)| (u, v)).collect();
        edges.shuffle(&mut random::stream(0, "test", 0));
        let mut online = Online::new(Triplet::default()).edges_per_node(16);
        for batch in edges.chunks(5_000) {
            online.push(batch).unwrap();
            assert!(online.edges.len() <= 2 * 16 * 1_000 + 1);
        }
        assert!(overlap(&online.partition(4).unwrap(), &sample.truth) > 0.99);
    }

    #[test]
    fn weights_and_known_labels_count() {
        let known = KnownLabels::new([Some(1), Some(0)]);
        let mut online = Online::new(Triplet::default().known(&known)).edges_per_node(3);
        assert!(online.push_weighted(&[(0, 99)], &[f64::NAN]).is_err());
        for u in 0..20 {
            let edges: Vec<_> = (0..u).map(|v| (u, v)).collect();
            let weights: Vec<_> = (0..u).map(|v| if u % 2 == v % 2 { 10.0 } else { 0.1 }).collect();
            online.push_weighted(&edges, &weights).unwrap();
        }
        assert_eq!(online.partition(2).unwrap().labels(), [1, 0].repeat(10));
    }
}
