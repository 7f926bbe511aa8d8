//! What the degrees of a role's members say. Senders and receivers, or a core and its periphery, may
//! differ in little else.

use rayon::prelude::*;
use sbm_core::random::mix;

use crate::Null;
use crate::prior::own_laws;

/// Nodes are told apart by the octave of their degree, by this many steps from receiving only to
/// sending only, and by their side.
const LEANS: usize = 5;
/// The square root of a Poisson count has this variance.
const LEAST_VARIANCE: f64 = 0.25;

/// How much likelier than usual each group is for each kind of node.
#[derive(Debug, Clone)]
pub struct DegreeLaws<'a> {
    null: &'a Null,
    /// The number of each kind that occurs.
    numbers: Vec<usize>,
    /// By kind and group.
    log_odds: Vec<f32>,
    groups: usize,
    /// The nats of naming the groups that the degrees give away, net of naming the laws.
    pub(crate) saved: f64,
}

impl<'a> DegreeLaws<'a> {
    /// Fits the groups `0..groups`, in O(n) time.
    pub fn fit(null: &'a Null, labels: &[u32], groups: usize) -> Self {
        let mut counts = vec![Vec::new(); 2 * LEANS * u32::BITS as usize];
        for (node, group) in members(null, labels, groups) {
            let row = &mut counts[kind(null, node)];
            row.resize(groups, 0.0);
            row[group] += 1.0;
        }
        let numbers = counts.iter().scan(0, |next, row| {
            Some(std::mem::replace(next, *next + usize::from(!row.is_empty())))
        });
        let numbers = numbers.collect();
        counts.retain(|row| !row.is_empty());
        let nodes: f64 = counts.iter().flatten().sum();
        let shares = (0..groups).map(|r| {
            (counts.iter().map(|row| row[r]).sum::<f64>() + 0.5) / (nodes + 0.5 * groups as f64)
        });
        let shares: Vec<f64> = shares.collect();
        let outcomes = counts.iter().flatten().copied().zip(shares.iter().copied().cycle());
        let (ratios, saved) = own_laws(&outcomes.collect::<Vec<_>>(), groups.max(1));
        Self {
            null,
            numbers,
            log_odds: ratios.iter().map(|ratio| ratio.ln() as f32).collect(),
            groups,
            saved,
        }
    }

    /// For each group, the logarithm of how much likelier it is for `node`, which has an edge.
    #[inline]
    pub fn log_odds(&self, node: usize) -> &[f32] {
        self.log_odds.get(self.numbers[kind(self.null, node)] * self.groups..).unwrap_or_default()
    }
}

/// Each node with an edge, bar a few, beside another of much the same in- and out-degree.
pub(crate) fn twins(null: &Null) -> Vec<[u32; 2]> {
    let style = |node: u32| kind(null, node as usize) % (2 * LEANS);
    let key = |node: u32| {
        let flow = null.flows().get(node as usize).map_or(0, |&flow| flow as i32);
        (style(node) as u8, null.degrees()[node as usize], flow, mix(0, node.into()) as u32, node)
    };
    let linked = (0..null.degrees().len() as u32).filter(|&node| null.degrees()[node as usize] > 0);
    let mut order: Vec<_> = linked.map(key).collect();
    order.par_sort_unstable();
    let pairs = order.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.rchunks_exact(2));
    pairs.map(|pair| [pair[0].4, pair[1].4]).collect()
}

fn kind(null: &Null, node: usize) -> usize {
    let degree = null.degrees()[node].max(1);
    let lean = null.flows().get(node).map_or(0.0, |flow| flow / degree as f32);
    let lean = ((lean + 1.0) * (LEANS - 1) as f32 / 2.0).round() as usize;
    (degree.ilog2() as usize * LEANS + lean) * 2 + usize::from(null.side(node))
}

fn members(null: &Null, labels: &[u32], groups: usize) -> impl Iterator<Item = (usize, usize)> {
    let all = labels.iter().map(|&label| label as usize).enumerate();
    all.filter(move |&(node, group)| group < groups && null.degrees()[node] > 0)
}

/// The nats by which a bell for each group's degrees beats every law with a single peak on a scale of logarithms. A heavy tail
/// has one peak, so hubs alone make no role.
pub(crate) fn tiers(null: &Null, labels: &[u32], groups: usize) -> f64 {
    let flow = |node: usize| *null.flows().get(node).unwrap_or(&0.0);
    // All degrees, and with direction also the out-degrees and the in-degrees, counted from 1.
    let one_way = |sign: f32, node: usize| {
        1 + ((null.degrees()[node] as f32 + sign * flow(node)) / 2.0) as usize
    };
    let directed = [1.0, -1.0].into_iter().filter(|_| null.is_directed());
    let directed = directed.map(|sign| {
        bells(members(null, labels, groups).map(|(node, r)| (one_way(sign, node), r)), groups)
    });
    let all = members(null, labels, groups).map(|(node, r)| (null.degrees()[node] as usize, r));
    directed.fold(bells(all, groups), f64::max)
}

/// [`tiers`] for `members` that are each a degree and a group.
fn bells(members: impl Iterator<Item = (usize, usize)>, groups: usize) -> f64 {
    let (mut moments, mut counts) = (vec![[0.0; 3]; groups], Vec::new());
    let mut saved = 0.0;
    for (degree, group) in members {
        let (root, [n, sum, squares]) = ((degree as f64).sqrt(), moments[group]);
        moments[group] = [n + 1.0, sum + root, squares + root * root];
        // From a density of the root to one of the logarithm.
        saved += (root / 2.0).ln();
        counts.resize(counts.len().max(degree), 0.0);
        counts[degree - 1] += 1.0;
    }
    for [n, sum, squares] in moments.into_iter().filter(|moments| moments[0] > 0.0) {
        let spread = squares / n - (sum / n).powi(2);
        let variance = spread.max(LEAST_VARIANCE);
        saved -= 0.5 * n * (spread / variance + (std::f64::consts::TAU * variance).ln()) + n.ln();
    }
    let bins = (1..counts.len() + 1).map(|degree| (counts[degree - 1], (degree as f64).recip()));
    let (rising, falling) = (monotone(bins.clone()), monotone(bins.rev()));
    let best = rising.iter().zip(falling.iter().rev()).map(|(a, b)| a + b).fold(f64::MIN, f64::max);
    let nodes: f64 = counts.iter().sum();
    saved - (best - nodes * nodes.max(1.0).ln())
}

/// For each number of leading `bins`, each a count and a length, the greatest Σ n ln μ under densities μ that
/// never fall, less a nat for each density that is fitted.
fn monotone(bins: impl Iterator<Item = (f64, f64)>) -> Vec<f64> {
    // Runs of equal means, each with its count, its length, and the sum up to its end.
    let (mut runs, mut best) = (Vec::<[f64; 3]>::new(), vec![0.0]);
    for (mut count, mut length) in bins {
        while let Some(run) = runs.pop_if(|run| run[0] * length >= count * run[1]) {
            (count, length) = (count + run[0], length + run[1]);
        }
        let sum =
            runs.last().map_or(0.0, |run| run[2]) + count * (count.max(1.0) / length).ln() - 1.0;
        runs.push([count, length, sum]);
        best.push(sum);
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_that_fall_are_pooled() {
        let (five, pooled) = (5.0 * 5_f64.ln(), 8.0 * 4_f64.ln());
        let expected = [0.0, -1.0, five - 2.0, pooled - 2.0, pooled + 9.0 * 9_f64.ln() - 3.0];
        let found = monotone([1.0, 5.0, 3.0, 9.0].into_iter().map(|count| (count, 1.0)));
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    }
}
