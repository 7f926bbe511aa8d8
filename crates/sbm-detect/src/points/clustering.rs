use std::sync::Arc;

use sbm_core::{Embedding, Graph, Hierarchy, KnownLabels, Partition, UNASSIGNED};

use super::affinity::Affinity;
use super::{Error, smoothing};

/// Clusters, and how far to trust them.
#[derive(Debug, Clone, PartialEq)]
pub struct Clustering {
    pub(super) hierarchy: Hierarchy,
    pub(super) level: usize,
    pub(super) confidence: Vec<f32>,
    pub(super) outlier_scores: Vec<f32>,
    pub(super) supported: usize,
    pub(super) converged: bool,
    pub(super) map: Option<Embedding>,
    /// Absent for sampled pairs.
    pub(super) affinity: Option<Arc<Affinity>>,
}

impl Clustering {
    /// A single level, with known points in their classes, or numbered by size if none is known.
    pub(super) fn flat(
        (partition, mut confidence): (Partition, Vec<f32>),
        known: Option<&KnownLabels>,
        (supported, converged): (usize, bool),
    ) -> Self {
        let partition = known.map_or_else(
            || partition.canonical(),
            |known| {
                let mut labels = partition.labels().to_vec();
                for (point, class) in known.partition().assigned() {
                    (labels[point], confidence[point]) = (class, 1.0);
                }
                Partition::new(labels)
            },
        );
        let (hierarchy, outlier_scores) = (partition.into(), Vec::new());
        Self {
            hierarchy,
            level: 0,
            confidence,
            outlier_scores,
            supported,
            converged,
            map: None,
            affinity: None,
        }
    }

    /// The cluster of each point. Clusters are numbered as the known classes are, or else by
    /// falling size.
    pub fn partition(&self) -> &Partition {
        &self.levels()[self.level]
    }

    /// The levels, coarsest first. [`Clustering::partition`] is one of them, and the only one unless
    /// [more were asked for](super::Clusterer::all_levels).
    pub fn levels(&self) -> &[Partition] {
        self.hierarchy.levels()
    }

    /// The same levels, each nested in the one before.
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    /// The place of [`Clustering::partition`] among the levels, from 0.
    pub fn level(&self) -> usize {
        self.level
    }

    /// From 0 to 1 for each point; 0 where it has no cluster. On the neighbour graph this is the
    /// share of the point's surroundings that lies in its cluster, less for an outlier. From sampled
    /// pairs it is a probability.
    pub fn confidence(&self) -> &[f32] {
        &self.confidence
    }

    /// The same for one of the levels. Panics if there is no such level, as slices do.
    pub fn confidence_at(&self, level: usize) -> Vec<f32> {
        match self.affinity.as_ref().filter(|_| level != self.level) {
            Some(affinity) => assessed(affinity, &self.levels()[level], &self.outlier_scores),
            None => self.confidence.clone(),
        }
    }

    /// For each point, from 0 to 1, how much sparser its surroundings are than is usual in its cluster.
    /// An outlier has more than ½, and a point that no cluster reaches has NaN. Empty for sampled pairs.
    pub fn outlier_scores(&self) -> &[f32] {
        &self.outlier_scores
    }

    /// The number of clusters that the data supports, whatever number was asked for. It is 1 for a
    /// single blob or uniform noise.
    pub fn supported_clusters(&self) -> usize {
        self.supported
    }

    /// False where an iterative method was cut off before it came to rest.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// Two coordinates for each point, if they were [asked for](super::Clusterer::map). A zero vector under
    /// the cosine is put at the origin.
    pub fn map(&self) -> Option<&Embedding> {
        self.map.as_ref()
    }

    /// Builds the graph of nearest neighbours, with a node for each row. For sampled pairs it has no edges.
    ///
    /// # Errors
    ///
    /// If it has more edges than a [`Graph`] can hold.
    pub fn graph(&self) -> Result<Graph, Error> {
        let nothing = || Graph::from_edges(self.confidence.len(), &[]);
        Ok(self.affinity.as_deref().map_or_else(nothing, graph_of_rows)?)
    }
}

/// The first copy of a point has its edges, and each further one hangs on the one before.
pub(super) fn graph_of_rows(affinity: &Affinity) -> Result<Graph, sbm_core::Error> {
    let rows = &affinity.cloud.point_of_row;
    let (mut ends, mut chains) = (vec![[UNASSIGNED; 2]; affinity.cloud.len()], Vec::new());
    for (row, &point) in (0..).zip(rows).filter(|row| *row.1 != UNASSIGNED) {
        let [first, last] = &mut ends[point as usize];
        chains.extend((*last != UNASSIGNED).then_some((*last, row)));
        (*first, *last) = (row.min(*first), row);
    }
    affinity.graph(rows.len(), |point| ends[point as usize][0], &chains)
}

/// The confidence of each row in its cluster of `level`.
pub(super) fn assessed(affinity: &Affinity, level: &Partition, outlier_scores: &[f32]) -> Vec<f32> {
    let shares = smoothing::shares(affinity, &affinity.cloud.per_point(level));
    let shares =
        affinity.cloud.per_row(&shares, 0.0).into_iter().zip(outlier_scores).zip(level.labels());
    let doubted = |((share, score), &label): ((f32, &f32), &u32)| {
        if label == UNASSIGNED { 0.0 } else { share / (score / (1.0 - score)).powi(4).max(1.0) }
    };
    shares.map(doubted).collect()
}
