//! From weights to marks.
//!
//! Only the order of the weights is used, so their unit and their law do not matter, and no edge
//! counts for more than one. Large nodes have heavy edges whatever their community, so that part of
//! each weight is taken out first. No class holds both signs.

use sbm_core::{Annotated, EdgeSource, Error, Rows};

use crate::NEWTON_STEPS;
use crate::sample::{draw, sample};

const MOST_CLASSES: usize = 16;

/// The share of the edges that is heavier than each border between marks. The heaviest edges are
/// told apart most finely, since a small community has few.
const BORDERS: [f64; MOST_CLASSES - 1] = [
    0.9375, 0.875, 0.75, 0.625, 0.5, 0.375, 0.25, 0.18, 0.125, 0.0625, 0.03, 0.015, 0.007, 0.003,
    0.001,
];
/// The heaviest class has at least this many edges, or a tenth, so that no outlier is typical of one.
const FEWEST_HEAVY: usize = 5;
/// Makes every rounded residual positive, so that it can take a sign, and keeps it exact.
const LIFT: f32 = 4e6;
/// The nodes' scales count only as far as they stand this many standard errors above none.
const STANDARD_ERRORS: f64 = 3.0;
/// The lengths of successive Jacobi steps, which cancel the eigenvalues near 1 and the one at 2.
const PACES: [f32; 4] = [1.0, 0.5, 1.0, 0.7];
/// Differences below this share of the spread of the log-weights are error left by those steps.
const RESOLUTION: f64 = 0.01;

/// ln |w| = mean + scaleᵢ + scaleⱼ + residual, with scales that are shrunk as random effects.
#[derive(Debug, Clone, Default)]
struct Scales {
    mean: f32,
    /// The least step between two weights. A count stands for any value down to the next lower one,
    /// and is given one at random. Otherwise equal counts would be ordered by the scales alone.
    step: f32,
    /// Counts and similarities are cut off below, so no edge is expected under the lightest.
    floor: f32,
    /// Empty where the nodes do not differ.
    of_node: Vec<f32>,
    resolution: f32,
}

/// The classes of weight.
#[derive(Debug, Clone)]
pub(crate) struct Classes {
    scales: Scales,
    borders: Borders,
    pub typical: Typical,
}

/// The weight that is typical of edges about as heavy as a given one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Typical {
    /// The classes of the weights as they are, with the nodes' scales left in.
    plain: Borders,
    /// The median weight of each of those, over the geometric mean of all.
    medians: [f32; MOST_CLASSES],
}

impl Typical {
    #[inline]
    pub fn of(&self, weight: f32) -> f32 {
        self.medians[self.plain.class(weight)]
    }
}

/// The heaviest value of each class but the last.
#[derive(Debug, Clone, Copy)]
struct Borders([f32; MOST_CLASSES - 1]);

impl Classes {
    /// At most `most` classes of the weights of `source`, which must allow for two.
    pub fn fit(source: &dyn EdgeSource, most: usize) -> Result<Self, Error> {
        let mut is_signed = false;
        let has_enemies = |rows: &Rows| {
            rows.nodes().flat_map(|node| rows.arcs(node)).any(|arc| rows.weight(arc) < 0.0)
        };
        source.fold(has_enemies, |found| is_signed |= found)?;
        let mut weights = sample(source, |rows, _, arc| rows.weight(arc))?;
        let plain = Borders::of(&mut weights, MOST_CLASSES, is_signed);
        let scales = Scales::fit(source, weights.iter().map(|weight| weight.abs()).collect())?;
        let mut excesses = sample(source, |rows, node, arc| scales.excess(rows, node, arc))?;
        let borders = Borders::of(&mut excesses, most.min(MOST_CLASSES), is_signed);
        let mut medians = plain.0.map(f32::signum).into_iter().chain([1.0]);
        let mut medians = [(); MOST_CLASSES].map(|()| medians.next().unwrap_or(1.0));
        for class in weights.chunk_by(|&a, &b| plain.class(a) == plain.class(b)) {
            let median = class[(class.len() - 1) / 2];
            medians[plain.class(median)] *=
                (median.abs().ln() - scales.mean).clamp(-30.0, 30.0).exp();
        }
        Ok(Self { scales, borders, typical: Typical { plain, medians } })
    }

    /// For each class, whether its weights are negative.
    pub fn signs(&self) -> Vec<bool> {
        let borders = self.borders.0.iter().filter(|border| border.is_finite());
        borders.map(|border| border.is_sign_negative()).chain([false]).collect()
    }

    #[inline]
    pub fn of(&self, rows: &Rows, node: usize, arc: usize) -> usize {
        self.borders.class(self.scales.excess(rows, node, arc))
    }
}

/// The logarithm of an arc's weight, less a random part of `step`.
#[inline]
fn log_weight(rows: &Rows, node: usize, arc: usize, step: f32) -> f32 {
    let share = (draw(node, rows.targets[arc]) >> 48) as f32 / (1 << 16) as f32;
    let weight = rows.weight(arc).abs();
    (weight - share * step.min(weight)).ln()
}

impl Borders {
    /// Sorts `sample` and cuts it near enough of [`BORDERS`] for `most` classes, and between the signs.
    /// Equal values stay in one class.
    fn of(sample: &mut [f32], most: usize, is_signed: bool) -> Self {
        sample.sort_unstable_by(f32::total_cmp);
        let last = sample.len().saturating_sub(FEWEST_HEAVY.min(sample.len() / 10).max(1));
        let steps: Vec<usize> = (1..=last).filter(|&i| sample[i - 1] < sample[i]).collect();
        let nearest = |heavier: &f64| {
            let wanted = ((1.0 - heavier) * sample.len() as f64) as usize;
            steps.iter().min_by_key(|step| step.abs_diff(wanted)).map(|step| sample[step - 1])
        };
        let cuts = most - usize::from(is_signed);
        let wanted = (1..cuts).map(|cut| &BORDERS[cut * MOST_CLASSES / cuts - 1]);
        let mut borders: Vec<f32> =
            wanted.filter_map(nearest).chain(is_signed.then_some(-0.0)).collect();
        borders.sort_by(|a, b| b.total_cmp(a));
        borders.dedup_by_key(|border| sample.partition_point(|value| value <= border));
        borders.reverse();
        Self(std::array::from_fn(|class| borders.get(class).copied().unwrap_or(f32::INFINITY)))
    }

    #[inline]
    fn class(&self, value: f32) -> usize {
        self.0.iter().map(|&border| u8::from(value > border)).sum::<u8>().into()
    }
}

impl Scales {
    /// `sizes` are those of a sample of the weights.
    fn fit(source: &dyn EdgeSource, mut sizes: Vec<f32>) -> Result<Self, Error> {
        sizes.sort_unstable_by(f32::total_cmp);
        sizes.dedup();
        let lightest = sizes.first().copied().unwrap_or(1.0);
        if sizes.len() < 2 {
            return Ok(Self { mean: lightest.ln(), ..Self::default() });
        }
        let step = sizes.windows(2).map(|pair| pair[1] - pair[0]).fold(lightest, f32::min);
        let logs = Annotated::weights(source, |rows, node, arc| log_weight(rows, node, arc, step))?;
        let logs: &dyn EdgeSource = &logs;
        let nodes = logs.per_node(|rows, node| {
            let logs = rows.arcs(node).map(|arc| f64::from(rows.weight(arc)));
            logs.fold([0.0; 3], |[n, sum, squares], x| [n + 1.0, sum + x, squares + x * x])
        })?;
        let total = |part: usize| nodes.iter().map(|node| node[part]).sum::<f64>();
        let mean = total(1) / total(0);
        let variance = (total(2) / total(0) - mean * mean).max(0.0);
        // The variance of the scales is the covariance of two edges at one node.
        let (mut products, mut partners, mut noise) = (0.0, f64::MIN_POSITIVE, 0.0);
        for &[n, sum, squares] in nodes.iter().filter(|node| node[0] > 1.0) {
            let (sum, squares) = (sum - n * mean, squares - (2.0 * sum - n * mean) * mean);
            products += (sum * sum - squares) / n;
            (partners, noise) = (partners + n - 1.0, noise + 2.0 * (n - 1.0) / n);
        }
        let spread = (products - STANDARD_ERRORS * variance * f64::sqrt(noise)) / partners;
        drop(nodes);

        let resolution = (RESOLUTION * variance.sqrt()) as f32;
        // For counts this is the mean logarithm of a value between 0 and 1.
        let floor = lightest.ln() - step / lightest;
        let mut scales = Self { mean: mean as f32, step, floor, of_node: Vec::new(), resolution };
        let of_scales = (products / partners) as f32;
        let mut ridge = (variance as f32 / of_scales - 2.0).max(0.0);
        for pace in PACES.into_iter().cycle().take(NEWTON_STEPS * usize::from(spread > 0.0)) {
            scales.of_node.resize(source.node_count(), 0.0);
            let moves = logs.per_node(|rows, node| {
                let residuals = rows
                    .arcs(node)
                    .map(|arc| rows.weight(arc) - scales.expected(node, rows.targets[arc]));
                let (sum, squares) =
                    residuals.fold((0.0, 0.0), |sums, x| (sums.0 + x, sums.1 + x * x));
                let pull = sum - ridge * scales.of_node[node];
                (pull / (rows.arcs(node).len() as f32 + ridge).max(1.0), squares)
            })?;
            let (mut moved, mut squares) = (0.0, 0.0);
            for (scale, (change, residuals)) in scales.of_node.iter_mut().zip(moves) {
                *scale += pace * change;
                (moved, squares) =
                    (moved + f64::from(change * change), squares + f64::from(residuals));
            }
            // Weights with little noise need the scales all the more exactly.
            let noise = squares / (2 * source.edge_count()) as f64;
            ridge = ridge.min(noise as f32 / of_scales);
            if moved < RESOLUTION.powi(2) * noise * source.node_count() as f64 {
                break;
            }
        }
        Ok(scales)
    }

    #[inline]
    fn expected(&self, node: usize, other: u32) -> f32 {
        (self.mean + (self.of_node[node] + self.of_node[other as usize])).max(self.floor)
    }

    /// A number with the sign of an arc, whose size rises with its weight beyond what its ends predict.
    #[inline]
    fn excess(&self, rows: &Rows, node: usize, arc: usize) -> f32 {
        if self.of_node.is_empty() {
            return rows.weight(arc);
        }
        let residual =
            log_weight(rows, node, arc, self.step) - self.expected(node, rows.targets[arc]);
        ((residual / self.resolution).round() + LIFT).max(1.0).copysign(rows.weight(arc))
    }
}
