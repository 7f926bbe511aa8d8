//! Whether a border parts two clusters or two pieces of one.

use super::merging::Border;
use crate::points::affinity::Affinity;

/// The number of measurements of a border.
pub const SIGNS: usize = 24;
/// The units of the hidden layer.
pub const UNITS: usize = 64;

/// The measurements of a border, and whether it is real.
pub type Example = ([f32; SIGNS], bool);

/// A network with one hidden layer, from the measurements of a border to the log-odds that it is real.
#[derive(Debug, Clone, PartialEq)]
pub struct Judge {
    /// For each measurement its weight in each unit, and last the weight of each unit in the odds.
    pub weights: [[f32; UNITS]; SIGNS + 1],
}

impl Judge {
    /// The one that `cargo xtask judge` fitted on generated points.
    #[allow(clippy::approx_constant, reason = "a weight may be near one by chance")]
    pub const FITTED: Self = Self { weights: include!("judge_weights.in") };

    /// The value of each unit before it is bent.
    #[inline]
    pub fn sums(&self, signs: &[f32; SIGNS]) -> [f32; UNITS] {
        let mut sums = [0.0; UNITS];
        for (sign, weights) in signs.iter().zip(&self.weights) {
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += sign * weight);
        }
        sums
    }

    /// Bends a unit's value into the range from −1 to 1.
    #[inline]
    pub fn bend(sum: f32) -> f32 {
        sum / (1.0 + sum * sum).sqrt()
    }

    /// The log-odds that a border with these measurements is real.
    #[inline]
    pub fn log_odds(&self, signs: &[f32; SIGNS]) -> f32 {
        let units = self.sums(signs).map(Self::bend);
        units.iter().zip(&self.weights[SIGNS]).map(|(unit, weight)| unit * weight).sum()
    }
}

/// The measurements of a `border`.
///
/// For a real border speak a valley, where the cut is sparser than the regions, and a neck, where it is
/// lighter than their own cross-sections. Chance makes both more often around few points, along thin
/// shapes, and where it has many places to try.
pub(super) fn signs(border: &Border, affinity: &Affinity) -> [f32; SIGNS] {
    let &Border { regions: [a, b], pasts: [past_a, past_b], cut, .. } = border;
    let size = a.size as f32;
    let ratios = [
        size,
        b.size as f32 / size,
        affinity.cloud.len() as f32 / size,
        affinity.dimension,
        affinity.degree as f32,
        (1.0 + past_a.width) / cut.weight,
        (1.0 + past_b.width) / cut.weight,
        1.0 + past_a.girth,
        1.0 + past_b.girth,
        cut.arcs,
        cut.weight / cut.arcs,
        a.inside.weight / a.inside.arcs,
        a.outside / cut.weight,
        a.inside.weight / cut.weight,
        b.inside.weight / (b.outside + 0.01 * b.inside.weight),
        a.outside / a.inside.weight + 0.01,
    ];
    let (length, spacing) = (cut.mean_log_length(), cut.mean_log_spacing());
    let valleys = [
        length - a.inside.mean_log_length(),
        length - b.inside.mean_log_length(),
        spacing - a.inside.mean_log_spacing(),
        spacing - b.inside.mean_log_spacing(),
        spacing - past_a.peak,
        spacing - past_b.peak,
        a.inside.mean_log_length() - a.inside.mean_log_spacing(),
    ];
    let logs = ratios.map(|ratio| sbm_core::rough_ln(ratio.clamp(1e-6, 1e6)));
    // Those of a region without inner arcs are NaN.
    let valleys =
        valleys.map(|valley| if valley.is_finite() { affinity.dimension * valley } else { 0.0 });
    let mut signs = [1.0; SIGNS];
    // Linear near zero and bounded far from it, so that no one sign decides alone.
    signs[1..]
        .iter_mut()
        .zip(logs.iter().chain(&valleys))
        .for_each(|(sign, value)| *sign = 8.0 * Judge::bend(value / 8.0));
    signs
}
