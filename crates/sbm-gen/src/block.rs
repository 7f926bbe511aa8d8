use std::ops::Range;

use sbm_core::random::DEFAULT_SEED;

use crate::error::{require, require_nodes, require_probability};
use crate::{Degrees, EdgeStream, Error, Sample};

/// The general block model: a node of block `r` and one of block `s` are joined with probability
/// `p[r][s]`, independently of all other pairs.
///
/// ```
/// use sbm_gen::{BlockModel, Degrees};
///
/// let model = BlockModel::new(&[300, 700], &[[0.05, 0.002], [0.002, 0.02]])?;
/// let sample = model.degrees(Degrees::PowerLaw(2.5)).seed(1).sample()?;
/// assert_eq!(sample.truth.sizes(), [300, 700]);
/// # Ok::<(), sbm_gen::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct BlockModel {
    pub(crate) sizes: Vec<usize>,
    /// The matrix's rows as runs of equal entries, so that many blocks stay cheap.
    pub(crate) rows: Vec<Vec<Run>>,
    pub(crate) degrees: Degrees,
    /// Whether the last block's nodes belong to no community.
    pub(crate) outliers: bool,
    /// Whether the second half of the blocks are the other sides of the first half.
    pub(crate) two_mode: bool,
    pub(crate) seed: u64,
}

/// Consecutive blocks and their probability.
pub(crate) type Run = (Range<usize>, f64);

impl BlockModel {
    /// Blocks of the given sizes, with a symmetric matrix of probabilities.
    pub fn new(sizes: &[usize], probabilities: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        let matrix: Vec<&[f64]> = probabilities.iter().map(AsRef::as_ref).collect();
        sbm_core::Error::check_length("rows of probabilities", sizes.len(), matrix.len())?;
        for (row, entries) in matrix.iter().enumerate() {
            sbm_core::Error::check_length("probabilities in a row", sizes.len(), entries.len())?;
            entries.iter().try_for_each(|&p| require_probability("a probability", p))?;
            if let Some(column) = (0..row).find(|&column| entries[column] != matrix[column][row]) {
                return Err(Error::NotSymmetric { row, column });
            }
        }
        let runs = |row: &&[f64]| {
            let mut end = 0;
            let run = |equal: &[f64]| {
                end += equal.len();
                (end - equal.len()..end, equal[0])
            };
            row.chunk_by(|a, b| a == b).map(run).collect()
        };
        Self::from_rows(sizes, matrix.iter().map(runs).collect())
    }

    /// Block `r` has density `inside[r]`, and all other pairs have probability `across`.
    pub(crate) fn diagonal(sizes: &[usize], inside: &[f64], across: f64) -> Result<Self, Error> {
        inside
            .iter()
            .try_for_each(|&p| require_probability("the probability inside a block", p))?;
        require_probability("the probability across blocks", across)?;
        let row = |(r, &p)| vec![(0..r, across), (r..r + 1, p), (r + 1..sizes.len(), across)];
        Self::from_rows(sizes, inside.iter().enumerate().map(row).collect())
    }

    /// The first half of the blocks are one side, and the second the other. Block `r` of one is
    /// joined to block `r` of the other with probability `inside`, and to the rest with `across`.
    pub(crate) fn two_mode(sizes: &[usize], inside: f64, across: f64) -> Result<Self, Error> {
        require_probability("the probability inside a block", inside)?;
        require_probability("the probability across blocks", across)?;
        let half = sizes.len() / 2;
        let row = |r: usize| {
            let first = if r < half { half } else { 0 };
            let own = first + r % half;
            vec![(first..own, across), (own..own + 1, inside), (own + 1..first + half, across)]
        };
        Ok(Self { two_mode: true, ..Self::from_rows(sizes, (0..sizes.len()).map(row).collect())? })
    }

    fn from_rows(sizes: &[usize], rows: Vec<Vec<Run>>) -> Result<Self, Error> {
        require(!sizes.contains(&0), "a block's size", 0.0, "at least 1")?;
        require_nodes(sizes.iter().copied().fold(0, usize::saturating_add))?;
        let sizes = sizes.to_vec();
        Ok(Self {
            sizes,
            rows,
            degrees: Degrees::Even,
            outliers: false,
            two_mode: false,
            seed: DEFAULT_SEED,
        })
    }

    /// The degree correction. The default is none.
    pub fn degrees(self, degrees: Degrees) -> Self {
        Self { degrees, ..self }
    }

    /// The seed of the sample.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws a graph, on all threads.
    ///
    /// Time and space are linear in the nodes, the edges and the runs of equal entries in the
    /// matrix. It fails on a bad degree correction, or on more edges than a graph can hold.
    pub fn sample(&self) -> Result<Sample, Error> {
        self.stream()?.into_sample()
    }

    /// The graph of [`BlockModel::sample`] as batches of edges, in space linear in the nodes alone.
    pub fn stream(&self) -> Result<EdgeStream, Error> {
        EdgeStream::new(self)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The expected degree over all nodes.
    pub fn mean_degree(&self) -> f64 {
        let starts = starts(&self.sizes);
        let degree = |block: usize| -> f64 {
            let others = |run: &Range<usize>| {
                starts[run.end] - starts[run.start] - usize::from(run.contains(&block))
            };
            self.rows[block].iter().map(|(run, p)| p * others(run) as f64).sum()
        };
        let arcs = self.sizes.iter().enumerate().map(|(block, &size)| size as f64 * degree(block));
        arcs.sum::<f64>() / self.node_count() as f64
    }
}

/// Where each of consecutive pieces starts, followed by their total.
pub(crate) fn starts(sizes: &[usize]) -> Vec<usize> {
    let mut starts = vec![0];
    sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_per_block_pair_are_binomial() {
        let sizes = [200_000, 300_000, 500_000];
        let p = [[9e-6, 1e-6, 0.0], [1e-6, 2e-6, 2e-6], [0.0, 2e-6, 5e-6]];
        let Sample { graph, truth } = BlockModel::new(&sizes, &p).unwrap().sample().unwrap();
        assert_eq!(truth.sizes(), sizes);
        let mut arcs = [[0.0; 3]; 3];
        for (u, v, _) in graph.edges() {
            let (r, s) = (truth[u as usize], truth[v as usize]);
            arcs[r.min(s) as usize][r.max(s) as usize] += 1.0;
        }
        for (r, s) in [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)] {
            let mean = p[r][s] * sizes[r] as f64 * sizes[s] as f64 / if r == s { 2.0 } else { 1.0 };
            assert!((arcs[r][s] - mean).abs() <= 5.0 * mean.sqrt(), "{r} {s}: {arcs:?}");
        }
        let early = truth.labels()[..10_000].iter().filter(|&&label| label == 2).count();
        assert!(early.abs_diff(5_000) < 250);
    }

    #[test]
    fn probability_one_joins_every_pair() {
        let model = BlockModel::diagonal(&[700, 1, 40], &[1.0, 1.0, 0.0], 1.0).unwrap();
        assert_eq!(model.sample().unwrap().graph.edge_count(), 741 * 370 - 40 * 39 / 2);
    }

    #[test]
    fn degrees_follow_the_weights() {
        // A node alone in its weight's class is recognised by its degree.
        let mut weights: Vec<f64> = (0..40_000).map(|node| 1.0 + f64::from(node % 7)).collect();
        weights[5] = 2_000.0;
        let mean = weights[..20_000].iter().sum::<f64>() / 20_000.0;
        let model = BlockModel::diagonal(&[20_000; 2], &[8e-4; 2], 2e-4).unwrap();
        let graph = model.degrees(Degrees::Given(weights)).sample().unwrap().graph;
        let hub = (0..40_000).map(|node| graph.degree(node)).max().unwrap() as f64;
        assert!((hub / (20.0 * 2_000.0 / mean) - 1.0).abs() < 0.05, "{hub}");
        assert!(graph.edge_count().abs_diff(400_000) < 3_200);
    }

    #[test]
    fn batches_hold_the_sample_at_any_thread_count() {
        let model = BlockModel::diagonal(&[30_000; 3], &[4e-4; 3], 1e-4).unwrap();
        let model = model.degrees(Degrees::PowerLaw(2.3));
        let batches = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| model.stream().unwrap().batches().collect::<Vec<_>>())
        };
        let one = batches(1);
        assert!(one.len() > 1 && one == batches(3));
        let mut edges = one.concat();
        edges.sort_unstable();
        assert!(model.sample().unwrap().graph.edges().map(|(u, v, _)| (u, v)).eq(edges));
    }

    #[test]
    fn bad_matrices_are_errors() {
        let error = BlockModel::new(&[5], &[[1.5]]).unwrap_err();
        assert_eq!(error.to_string(), "a probability is 1.5, but must be between 0 and 1");
        let error = BlockModel::new(&[5, 5], &[[0.5, 0.1], [0.2, 0.5]]).unwrap_err();
        assert_eq!(error, Error::NotSymmetric { row: 1, column: 0 });
        assert!(BlockModel::new(&[5, 5], &[[0.5, 0.1]]).is_err());
        assert!(BlockModel::new(&[1_000_000], &[[0.5]]).unwrap().sample().is_err());
    }
}
