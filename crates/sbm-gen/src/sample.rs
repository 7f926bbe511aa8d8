use rand::seq::SliceRandom;
use sbm_core::{Graph, Memberships, Partition, random};

/// A graph drawn from a model, with the communities that were planted in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// The graph. Its node numbers are shuffled, so they say nothing about the communities.
    pub graph: Graph,
    /// Every node's block, numbered as in the model. Outliers have none.
    pub truth: Partition,
}

/// The same for communities that overlap.
#[derive(Debug, Clone, PartialEq)]
pub struct CoverSample {
    /// The graph, whose node numbers say nothing about the communities.
    pub graph: Graph,
    /// Every node's communities.
    pub truth: Memberships,
}

/// The number of communities of each node: `memberships` for a random `share` of them, and 1 for the others.
pub(crate) fn membership_counts(
    seed: u64,
    nodes: usize,
    (share, memberships): (f64, usize),
) -> Vec<usize> {
    let mut counts = vec![1; nodes];
    counts[..(share * nodes as f64).round() as usize].fill(memberships);
    counts.shuffle(&mut random::stream(seed, "overlapping nodes", 0));
    counts
}

/// Gives each position of a model's own order a random node number. Returns those numbers, and
/// `labels` (one per position) by node.
pub(crate) fn shuffled_nodes(seed: u64, labels: &[u32]) -> (Vec<u32>, Partition) {
    let mut nodes = sbm_core::memory::reserved(labels.len());
    nodes.extend(0..labels.len() as u32);
    nodes.shuffle(&mut random::stream(seed, "node numbers", 0));
    let mut truth = vec![0; labels.len()];
    nodes.iter().zip(labels).for_each(|(&node, &label)| truth[node as usize] = label);
    (nodes, Partition::new(truth))
}
