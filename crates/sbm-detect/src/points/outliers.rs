//! How much sparser a point's surroundings are than is usual in its cluster.

use rayon::prelude::*;
use sbm_core::Partition;

use super::affinity::Affinity;

/// A point whose [score](super::Clustering::outlier_scores) is above this is an outlier.
pub const OUTLIER: f32 = 0.5;

/// The robust deviations at which a point is an outlier (Iglewicz and Hoaglin, 1993).
const FAR: f32 = 3.5;
/// The deviation of the log density is taken to be at least this, or the edge of a grid would stand out.
const LEAST_DEVIATION: f32 = 0.8;
/// Turns a median absolute deviation into a standard one.
const NORMAL: f32 = 1.4826;

/// From 0 to 1 for each point, and above ½ for an outlier. NaN for one without a cluster.
pub(super) fn scores(affinity: &Affinity, clusters: &Partition) -> Vec<f32> {
    let (members, copies) = (clusters.members(), &affinity.cloud.copies);
    let spread = |members: &Vec<u32>| {
        let stride = members.len().div_ceil(1000).max(1);
        let sample = || {
            members
                .iter()
                .step_by(stride)
                .map(|&point| (affinity.log_own_spacing(point as usize), copies[point as usize]))
        };
        let middle = median(sample());
        let deviation =
            NORMAL * median(sample().map(|(spacing, copies)| ((spacing - middle).abs(), copies)));
        (middle, deviation.max(LEAST_DEVIATION / affinity.dimension))
    };
    let spreads: Vec<(f32, f32)> = members.par_iter().map(spread).collect();
    let score = |point: usize| {
        let Some(&(middle, deviation)) = spreads.get(clusters[point] as usize) else {
            return f32::NAN;
        };
        let excess = ((affinity.log_own_spacing(point) - middle) / deviation).max(0.0).powi(2);
        excess / (excess + FAR * FAR)
    };
    (0..copies.len()).into_par_iter().with_min_len(4096).map(score).collect()
}

/// Of values with their counts.
fn median(values: impl Iterator<Item = (f32, u32)>) -> f32 {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|value| i64::from(value.1)).sum::<i64>();
    let is_middle = |value: &&(f32, u32)| {
        left -= 2 * i64::from(value.1);
        left <= 0
    };
    values.iter().find(is_middle).map_or(0.0, |value| value.0)
}
