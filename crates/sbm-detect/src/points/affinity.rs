//! The neighbour graph, with weights that adapt to density.

use rayon::prelude::*;
use sbm_core::Graph;
use sbm_core::memory::zeroed;

use super::cloud::Cloud;

/// The neighbours that set a point's spacing. A cluster needs one point more.
const NEAREST: usize = 4;
/// How much an arc gains if its neighbour returns it as its first.
const MUTUAL: f32 = 1.5;
/// How fast a weight falls with the squared length of its arc, in squared spacings.
const FALLOFF: f32 = 0.3;
/// Spacings count for no more than this many nats from the typical one.
const DENSEST: f32 = 1.5;
const DIMENSION_SAMPLE: usize = 2_000;
/// As between points that are each other's nearest.
const BETWEEN_COPIES: f64 = 5.0;
const MOST_DIMENSIONS: usize = 64;
const POINTS_PER_TASK: usize = 2048;
/// Squared lengths, in typical spacings, are kept within this factor so that nothing overflows.
const WIDEST_RATIO: f32 = 1e20;

/// An arc's weight falls with its rank, and rises if the neighbour returns it: in many dimensions all
/// lengths are alike, and a few hubs are near to everything. It vanishes where the arc is far longer
/// than the spacing at its denser end, which loosens sparse regions from dense ones.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Affinity {
    pub cloud: Cloud,
    /// The neighbours in use: fewer than were found where the points are few.
    pub degree: usize,
    /// The dimension that the points fill, whatever the number of coordinates.
    pub dimension: f32,
    /// Each point's mean squared distance to its nearest neighbours, over the typical one.
    spacings: Vec<f32>,
    /// The factor by which copies around each point would shorten squared lengths if they were
    /// spread out. Empty if there are no copies.
    crowding: Vec<f32>,
    /// Turns a squared distance into squared typical spacings.
    unit: f32,
    weights: Vec<f32>,
}

impl Affinity {
    pub fn new(cloud: Cloud) -> Self {
        let (count, neighbors) = (cloud.len(), &cloud.neighbors);
        let sample = (0..count).step_by(count.div_ceil(DIMENSION_SAMPLE));
        let listed = |point| {
            neighbors.squared_distances(point).iter().filter(|square| square.is_finite()).count()
                as f32
        };
        let degree =
            (count / 3).max(NEAREST).min(mean(sample.clone().map(listed)).ceil() as usize).max(1);
        let known = |point: usize, most: usize| {
            let squares = &neighbors.squared_distances(point)[..most.min(degree)];
            squares.iter().filter(|square| square.is_finite()).map(|square| square.max(1e-36))
        };
        let nearest = NEAREST.min(count / 3).max(1);
        let each = (0..count).into_par_iter().with_min_len(POINTS_PER_TASK);
        let mut spacings: Vec<f32> =
            each.clone().map(|point| mean(known(point, nearest)).max(1e-36)).collect();
        let unit = (-mean(sample.clone().map(|point| spacings[point].ln()))).exp();
        spacings.iter_mut().for_each(|spacing| *spacing = bounded(*spacing * unit));

        // Levina and Bickel's estimate, from how fast the distances grow with the rank.
        let growth = mean(sample.flat_map(|point| {
            let mut logs = known(point, sbm_neighbors::NEIGHBORS).map(f32::ln);
            let last = logs.next_back().unwrap_or(0.0);
            logs.map(move |log| last - log)
        }));
        let most = cloud.columns.min(count / 2).min(MOST_DIMENSIONS);
        let dimension = (2.0 / growth).min(most as f32).max(1.0);

        let mut crowding = Vec::new();
        if cloud.copies.iter().any(|&copies| copies > 1) {
            let logs: Vec<f32> = cloud.copies.iter().map(|&copies| (copies as f32).ln()).collect();
            crowding.par_extend(each.map(|point| {
                let around = neighbors.targets(point)[..degree].iter();
                let around = around.map(|&target| logs[target as usize]).chain([logs[point]]);
                (-2.0 / dimension * mean(around)).exp()
            }));
        }
        let mut affinity =
            Self { cloud, degree, dimension, spacings, crowding, unit, weights: Vec::new() };
        affinity.weights = affinity.weigh();
        affinity
    }

    fn weigh(&self) -> Vec<f32> {
        let by_rank: Vec<f32> =
            (1..=self.degree).map(|rank| (rank as f32).sqrt().recip()).collect();
        // In a few dimensions, cuts through valleys are made cheap. In many, dense points are mere hubs.
        let power = -0.75 * (4.0 - self.dimension).clamp(0.0, 1.5) / 1.5;
        let density = |point| (power * self.log_spacing(point).clamp(-DENSEST, DENSEST)).exp();
        let densities: Vec<f32> = (0..self.cloud.len())
            .into_par_iter()
            .with_min_len(POINTS_PER_TASK)
            .map(density)
            .collect();
        let mut weights = zeroed(self.cloud.len() * self.degree);
        let rows = weights.par_chunks_mut(self.degree).with_min_len(POINTS_PER_TASK);
        rows.enumerate().for_each(|(point, weights)| {
            let arcs =
                self.targets(point).iter().zip(self.cloud.neighbors.squared_distances(point));
            for ((weight, (&target, &square)), forth) in weights.iter_mut().zip(arcs).zip(&by_rank)
            {
                let ranks = self.targets(target as usize).iter().zip(&by_rank);
                let back = ranks
                    .map(|(&other, back)| if other == point as u32 { back.to_bits() } else { 0 });
                let back = f32::from_bits(back.fold(0, |a, b| a | b));
                let spacing = self.spacings[point].min(self.spacings[target as usize]);
                // Near exp(−x), with a tail that never reaches zero.
                let closeness =
                    (1.0 + FALLOFF / 8.0 * bounded(square * self.unit) / spacing).recip().powi(8);
                let is_arc = f32::from(square.is_finite());
                *weight = is_arc
                    * forth
                    * (1.0 + MUTUAL * back)
                    * (closeness + 1e-7)
                    * (densities[point] * densities[target as usize]);
            }
        });
        weights
    }

    #[inline]
    pub fn targets(&self, point: usize) -> &[u32] {
        &self.cloud.neighbors.targets(point)[..self.degree]
    }

    /// Those of the arcs to [`Affinity::targets`]. A place that no neighbour fills weighs nothing.
    #[inline]
    pub fn weights(&self, point: usize) -> &[f32] {
        &self.weights[point * self.degree..][..self.degree]
    }

    /// The logarithm of a distance from `point`, in typical spacings.
    #[inline]
    pub fn log_length(&self, point: usize, square: f32) -> f32 {
        half_log(bounded(square * self.unit) * self.crowding.get(point).unwrap_or(&1.0))
    }

    /// Likewise for the spacing at `point`, were only its own copies spread out.
    pub fn log_own_spacing(&self, point: usize) -> f32 {
        half_log(self.spacings[point])
            - 2.0 * half_log(self.cloud.copies[point] as f32) / self.dimension
    }

    /// The arcs as edges, between the nodes that stand for the points, with any `more`.
    pub fn graph(
        &self,
        nodes: usize,
        node: impl Fn(u32) -> u32,
        more: &[(u32, u32)],
    ) -> Result<Graph, sbm_core::Error> {
        let arcs = (0..self.cloud.len() as u32).flat_map(|point| {
            self.targets(point as usize).iter().map(move |&target| (point, target))
        });
        let edges: Vec<_> =
            arcs.map(|(a, b)| (node(a), node(b))).chain(more.iter().copied()).collect();
        let weights = self
            .weights
            .iter()
            .map(|&weight| f64::from(weight))
            .chain(more.iter().map(|_| BETWEEN_COPIES));
        Graph::from_weighted_edges(nodes, &edges, &weights.collect::<Vec<_>>())
    }

    /// The logarithm of the spacing around `point`.
    #[inline]
    pub fn log_spacing(&self, point: usize) -> f32 {
        half_log(self.spacings[point] * self.crowding.get(point).unwrap_or(&1.0))
    }
}

#[inline]
fn bounded(square: f32) -> f32 {
    square.clamp(WIDEST_RATIO.recip(), WIDEST_RATIO)
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f32::max(count, 1.0)
}

/// ln √x, which turns a squared length into the logarithm of a length.
#[inline]
fn half_log(x: f32) -> f32 {
    0.5 * sbm_core::rough_ln(x)
}
