//! Belief propagation that keeps nothing per edge.
//!
//! At a fixed point the two messages of an edge follow from the beliefs at its ends, so they can be
//! rebuilt on each visit. What
//! is lost is stability: a node's old belief comes back to it, reversed, along each of its edges.
//! Shortening its step by the strength of those echoes is Newton's method on its own equation.

use fearless_simd::Simd;

use super::kernel::{cavity, times_rates};
use super::model::Model;
use super::row::{Row, Vector};

/// Below this variance a correlation is rounding error.
const LEAST_VARIANCE: f32 = 1e-4;

/// The factor that a node with the belief `own` sends to a neighbour with the belief `other`.
/// One round trip from `guess` shrinks the error by the edge's squared correlation.
#[inline(always)]
pub(super) fn sent_factor<S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    model: &Model,
    (outward, inward): (usize, usize),
    (own, guess): (Row<S, V, N>, Row<S, V, N>),
    other: Row<S, V, N>,
) -> Row<S, V, N> {
    let received = times_rates(simd, model, inward, cavity(other, guess));
    times_rates(simd, model, outward, cavity(own, received))
}

/// For each group, the share of a change in the node's log-odds that this edge takes back. With c
/// the correlation of the two ends' being in the group, it is c² + c⁴: a term for each trip along it.
#[inline(always)]
pub(super) fn echo<S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    model: &Model,
    mark: usize,
    own: Row<S, V, N>,
    (message, factor): (Row<S, V, N>, Row<S, V, N>),
) -> Row<S, V, N> {
    let (one, outgoing) = (Row::splat(simd, 1.0), cavity(own, factor));
    let per_total = (outgoing * factor).sum().recip();
    let here = outgoing * factor * per_total;
    let there = message * times_rates(simd, model, mark, outgoing) * per_total;
    let both = outgoing * message * Row::load(simd, &model.own_rates, mark) * per_total;
    let covariance = both - here * there;
    let variances =
        (here * (one - here) + LEAST_VARIANCE) * (there * (one - there) + LEAST_VARIANCE);
    let squared = covariance * covariance / variances;
    squared * (squared + 1.0)
}

/// Goes the share 1 / `stiffness` of the way from `old` to `target`, in logarithms.
#[inline(always)]
pub(super) fn damped<S: Simd, V: Vector<S>, const N: usize>(
    old: Row<S, V, N>,
    target: Row<S, V, N>,
    stiffness: Row<S, V, N>,
) -> Row<S, V, N> {
    let from = (old + f32::MIN_POSITIVE).log2();
    let logs = from + ((target + f32::MIN_POSITIVE).log2() - from) / stiffness;
    (logs - logs.largest()).exp2().normalised()
}

#[cfg(test)]
mod tests {
    use sbm_core::{Partition, Scores};
    use sbm_gen::Planted;

    use crate::BeliefPropagation;
    use crate::level::Built;

    #[test]
    fn rebuilt_messages_are_as_good_as_kept_ones() {
        for (groups, snr) in [(2, 2.5), (6, 3.0)] {
            let model = Planted::default().nodes(3_000).communities(groups).degree(40.0);
            let sample = model.snr(snr).sample().unwrap();
            let blur =
                |(node, class)| if node % 3 == 0 { (node / 3 % groups) as u32 } else { class };
            let start = Partition::new(sample.truth.assigned().map(blur).collect());
            let (offsets, targets) = (sample.graph.offsets().into(), sample.graph.targets().into());
            let streamed = Built { offsets, targets, ..Built::default() };
            let kept = BeliefPropagation::default().refine(&sample.graph, &start).unwrap();
            let rebuilt = BeliefPropagation::default().refine(&streamed, &start).unwrap();
            let overlap = |found| Scores::new(found, &sample.truth).unwrap().overlap;
            assert!(rebuilt.converged && rebuilt.confidence != kept.confidence);
            assert!(overlap(&rebuilt.partition) > overlap(&kept.partition).max(0.8) - 0.01);

            // Rebuilt messages give only a bound: that of the kept ones, and below their estimate.
            let (kept, rebuilt) = (kept.evidence(), rebuilt.evidence());
            assert!(
                rebuilt.estimate.is_none() && Some(rebuilt.bound) < kept.estimate,
                "{rebuilt:?} {kept:?}"
            );
            assert!((rebuilt.bound - kept.bound).abs() < 30.0, "{rebuilt:?} {kept:?}");
        }
    }
}
