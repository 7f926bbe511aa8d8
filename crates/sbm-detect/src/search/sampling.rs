//! The test for tables of correlations or similarities: are the groups more than sampling noise?
//!
//! The model takes weights to be independent. Correlations from few observations are not: two series
//! that resemble a third resemble each other, even if all are noise. That skews the spectrum, whose
//! edge moves from 2 to 2 + skew deviations (Marchenko and Pastur, 1967).

use sbm_core::random::mix;
use sbm_core::{Partition, Rows};
use sbm_model::Blocks;

use super::Search;
use super::candidate::Candidate;
use crate::Error;
use crate::policy::{COMPLETE, LEAST_SKEW, TOO_SMALL};

/// Random vectors that measure the skew, to about 0.5/√n.
const PROBES: usize = 32;
const POWER_STEPS: usize = 40;

impl Search<'_> {
    /// Whether the strongest contrast between the groups lies within the noise that they leave.
    pub(super) fn is_sampling_noise(&self, found: &Candidate) -> Result<bool, Error> {
        let (nodes, edges) = (self.observed.null().nodes() as f64, self.edges().edge_count());
        let (blocks, law) = (found.refined.fit.blocks(), self.observed.law());
        let is_table = edges > TOO_SMALL && 2.0 * edges as f64 > COMPLETE * nodes * (nodes - 1.0);
        if !(is_table && law.is_weighted() && blocks.is_dense() && blocks.occupied() > 1) {
            return Ok(false);
        }
        let mean = |cell: usize| {
            let by_mark = || blocks.by_mark(cell / blocks.groups(), cell % blocks.groups());
            by_mark().zip(law.scores()).map(|(n, score)| n * score).sum::<f64>()
                / by_mark().sum::<f64>().max(1.0)
        };
        let means: Vec<f64> = (0..blocks.groups().pow(2)).map(mean).collect();
        let (variance, skew) = self.residuals(&found.refined.partition, &means, blocks.groups())?;
        let (contrast, edge) =
            (strongest(blocks, &means), (variance * nodes).sqrt() * (2.0 + skew));
        tracing::debug!(
            "the contrast is {:.2} of the edge of noise whose skew is {skew:.2}",
            contrast / edge
        );
        Ok(skew > LEAST_SKEW && contrast < edge)
    }

    /// The variance of the marks' scores about the `means` of their cells and their nodes, and the skew
    /// of the spectrum of that matrix.
    fn residuals(
        &self,
        groups: &Partition,
        means: &[f64],
        count: usize,
    ) -> Result<(f64, f64), Error> {
        let (edges, scores) = (self.edges(), self.observed.law().scores());
        let about_cell = |rows: &Rows, node: usize, arc: usize| {
            let cell = groups[node] as usize * count + groups[rows.targets[arc] as usize] as usize;
            (scores[rows.mark(arc)] - means.get(cell).unwrap_or(&0.0)) as f32
        };
        let own = edges.per_node(|rows, node| {
            rows.arcs(node).map(|arc| about_cell(rows, node, arc)).sum::<f32>()
                / rows.arcs(node).len().max(1) as f32
        })?;
        let times = |vectors: &[[f32; PROBES]]| {
            edges.per_node(|rows, node| {
                let mut product = [0.0; PROBES];
                for (arc, &other) in rows.arcs(node).zip(rows.neighbors(node)) {
                    let residual = about_cell(rows, node, arc) - own[node] - own[other as usize];
                    product
                        .iter_mut()
                        .zip(vectors[other as usize])
                        .for_each(|(sum, x)| *sum += residual * x);
                }
                product
            })
        };
        let signs = |node| {
            std::array::from_fn(|bit| (mix(self.options.seed, node) >> bit & 1) as f32 * 2.0 - 1.0)
        };
        let once = times(&(0..edges.node_count() as u64).map(signs).collect::<Vec<_>>())?;
        let trace = |other: &[[f32; PROBES]]| {
            let products = once.as_flattened().iter().zip(other.as_flattened());
            products.map(|(a, b)| f64::from(a * b)).sum::<f64>() / PROBES as f64
        };
        let (squares, nodes) =
            (trace(&once).max(f64::MIN_POSITIVE), self.observed.null().nodes() as f64);
        Ok((squares / (nodes * nodes), trace(&times(&once)?) / squares * (nodes / squares).sqrt()))
    }
}

/// The size of the largest eigenvalue of the matrix in which each pair has the mean of its cell, among
/// the vectors that sum to 0.
fn strongest(blocks: &Blocks, means: &[f64]) -> f64 {
    let sizes = &blocks.sizes;
    let weighted = |values: &[f64], power| {
        values.iter().zip(sizes).map(|(x, n)| n * x.powi(power)).sum::<f64>()
    };
    let (mut vector, mut size) =
        ((0..sizes.len()).map(|r| (r as f64).cos()).collect::<Vec<_>>(), 0.0);
    for _ in 0..POWER_STEPS {
        let mean = weighted(&vector, 1) / sizes.iter().sum::<f64>();
        vector.iter_mut().for_each(|x| *x -= mean);
        size = weighted(&vector, 2).sqrt().max(f64::MIN_POSITIVE);
        let product = |(r, row): (usize, &[f64])| {
            let all: f64 =
                row.iter().zip(&vector).zip(sizes).map(|((mean, x), n)| mean * x * n).sum();
            (all - row[r] * vector[r]) / size
        };
        vector = means.chunks(sizes.len()).enumerate().map(product).collect();
    }
    size
}
