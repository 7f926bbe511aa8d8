//! The test for tables of correlations or similarities: which groups are more than sampling noise?
//!
//! The model takes weights to be independent. Correlations from few observations are not: two series
//! that resemble a third resemble each other, even if all are noise. That skews the spectrum by the root
//! of the series for each observation (Marchenko and Pastur, 1967), which tells how many there were.

use sbm_core::random::mix;
use sbm_core::{Annotated, EdgeSource, Partition, Rows, UNASSIGNED};
use sbm_model::partition_cost;

use super::Search;
use crate::Error;
use crate::policy::{COMPLETE, CONVINCING, KEPT, LEAST_SKEW, NEGLIGIBLE, TOO_SMALL};

/// Random vectors that measure the skew, to about 0.5/√n.
const PROBES: usize = 32;
/// A group that has taken in unrelated series sheds its loosest members this many times.
const TRIMS: usize = 8;

impl Search<'_> {
    /// `groups` without the nodes that are only in them by sampling noise; none if there are no such nodes.
    pub(super) fn beyond_sampling(&self, groups: &Partition) -> Result<Option<Partition>, Error> {
        let (nodes, edges) = (self.observed.null().nodes() as f64, self.edges().edge_count());
        let law = self.observed.law();
        // Correlations that are rounded to 0 are no edges.
        let least = if law.is_signed() { COMPLETE.1 } else { COMPLETE.0 };
        let is_table = edges > TOO_SMALL && 2.0 * edges as f64 > least * nodes * (nodes - 1.0);
        if !(is_table && law.is_weighted() && groups.occupied() > 1)
            || self.observed.null().is_bipartite()
        {
            return Ok(None);
        }
        // Sizes matter in a correlation, and other weights may have any law.
        let scores = |rows: &Rows, _, arc| law.scores()[rows.mark(arc)] as f32;
        let scores =
            (!law.is_signed()).then(|| Annotated::weights(self.edges(), scores)).transpose()?;
        let table = scores.as_ref().map_or(self.observed.given(), |scores| scores);
        let sums = table
            .per_node(|rows, node| rows.arcs(node).map(|arc| rows.weight(arc)).sum::<f32>())?;
        let mean = sums.iter().sum::<f32>() / (nodes * (nodes - 1.0)) as f32;
        let own = |node: usize| sums[node] / (nodes - 1.0) as f32 - mean / 2.0;
        let centred = Annotated::weights(table, |rows, node, arc| {
            rows.weight(arc) - own(node) - own(rows.targets[arc] as usize)
        })?;
        let mut links = inside(&centred, groups)?;
        let offsets: Vec<f32> = (0..sums.len()).map(|node| own(node) - mean / 2.0).collect();
        let (variance, skew) = self.noise(&centred, groups, &links, &offsets)?;
        // Structure that the groups leave adds to the skew. But no correlation is above 1, and those of
        // unrelated series have a variance of one over the observations.
        let sizes = table.per_node(|rows, node| {
            rows.arcs(node)
                .map(|arc| rows.weight(arc).abs())
                .fold([0.0_f32; 2], |[most, sum], x| [most.max(x), sum + x])
        })?;
        let [largest, sum] = sizes
            .iter()
            .fold([0.0_f64; 2], |all, own| [all[0].max(own[0].into()), all[1] + f64::from(own[1])]);
        let largest = largest * f64::from(law.is_signed());
        // Weights with heavy tails are no correlations.
        let is_sampled =
            skew > LEAST_SKEW && sum / (2 * edges) as f64 > NEGLIGIBLE * variance.sqrt();
        let observations = (nodes / (skew * skew)).max(largest * largest / variance);
        tracing::debug!("as if from {observations:.0} observations; the skew is {skew:.2}");
        // The mean of a group's series has 1 + x times the variance that unrelated ones would give it.
        let net = |(size, sum): (usize, f64)| {
            let size = size as f64;
            let x =
                (sum / (size * (1.0 - size / nodes) * (variance * observations).sqrt())).max(0.0);
            observations / 2.0 * (x - x.ln_1p()) - partition_cost(&[size, nodes - size])
        };
        // One node has no pairs to judge.
        let all = groups.sizes().into_iter().zip(totals(groups, &links));
        if !is_sampled || all.filter(|group| group.0 > 1).all(|group| net(group) > CONVINCING) {
            return Ok(None);
        }
        let (mut rest, mut kept) = (groups.labels().to_vec(), vec![UNASSIGNED; links.len()]);
        let mut best = vec![CONVINCING; groups.community_count()];
        for _ in 0..TRIMS {
            let trimmed = Partition::new(rest.clone());
            links = inside(&centred, &trimmed)?;
            let all: Vec<_> = trimmed.sizes().into_iter().zip(totals(&trimmed, &links)).collect();
            let nets: Vec<f64> = all.iter().copied().map(net).collect();
            for (node, group) in groups.assigned().map(|(node, group)| (node, group as usize)) {
                kept[node] =
                    if nets.get(group) > Some(&best[group]) { rest[node] } else { kept[node] };
                let least = all.get(group).map_or(0.0, |&(size, sum)| KEPT * sum / size as f64);
                rest[node] = if f64::from(links[node]) > least { rest[node] } else { UNASSIGNED };
            }
            best.iter_mut().zip(nets).for_each(|(best, net)| *best = best.max(net));
        }
        Ok(Some(Partition::new(kept)))
    }

    /// The variance of the entries of `table`, and the skew of its spectrum, once two things are taken
    /// out: the groups' means, given each node's `links` inside, and a factor that all series share, such
    /// as the market, which shows in the `offsets` of their means.
    fn noise(
        &self,
        table: &dyn EdgeSource,
        groups: &Partition,
        links: &[f32],
        offsets: &[f32],
    ) -> Result<(f64, f64), Error> {
        let (sums, nodes) = (totals(groups, links), self.observed.null().nodes() as f64);
        let pairs: Vec<f64> =
            groups.sizes().iter().map(|&size| (size * size - size) as f64).collect();
        let means: Vec<f32> =
            sums.iter().zip(&pairs).map(|(sum, pairs)| (sum / pairs.max(1.0)) as f32).collect();
        let between =
            (-sums.iter().sum::<f64>() / (nodes * nodes - pairs.iter().sum::<f64>())) as f32;
        let about_mean = |rows: &Rows, node: usize, arc: usize| {
            let group =
                groups.get(node).filter(|&group| groups[rows.targets[arc] as usize] == group);
            rows.weight(arc) - group.map_or(between, |group| means[group as usize])
        };
        let along = table.per_node(|rows, node| {
            let products = rows
                .arcs(node)
                .map(|arc| about_mean(rows, node, arc) * offsets[rows.targets[arc] as usize]);
            offsets[node] * products.sum::<f32>()
        })?;
        let slope = along.iter().sum::<f32>()
            / offsets.iter().map(|x| x * x).sum::<f32>().powi(2).max(f32::MIN_POSITIVE);
        let times = |vectors: &[[f32; PROBES]]| {
            table.per_node(|rows, node| {
                let mut product = [0.0; PROBES];
                for (arc, &other) in rows.arcs(node).zip(rows.neighbors(node)) {
                    let residual = about_mean(rows, node, arc)
                        - slope * offsets[node] * offsets[other as usize];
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
        let once = times(&(0..table.node_count() as u64).map(signs).collect::<Vec<_>>())?;
        let trace = |other: &[[f32; PROBES]]| {
            let products = once.as_flattened().iter().zip(other.as_flattened());
            products.map(|(a, b)| f64::from(a * b)).sum::<f64>() / PROBES as f64
        };
        let squares = trace(&once).max(f64::MIN_POSITIVE);
        Ok((squares / (nodes * nodes), trace(&times(&once)?) / squares * (nodes / squares).sqrt()))
    }
}

/// For each node, the sum of its entries inside its group.
fn inside(table: &dyn EdgeSource, groups: &Partition) -> Result<Vec<f32>, Error> {
    let is_inside =
        |rows: &Rows, node: usize, arc: usize| groups[rows.targets[arc] as usize] == groups[node];
    Ok(table.per_node(|rows, node| {
        rows.arcs(node).filter(|&arc| is_inside(rows, node, arc)).map(|arc| rows.weight(arc)).sum()
    })?)
}

fn totals(groups: &Partition, values: &[f32]) -> Vec<f64> {
    let mut totals = vec![0.0; groups.community_count()];
    groups.assigned().for_each(|(node, group)| totals[group as usize] += f64::from(values[node]));
    totals
}
