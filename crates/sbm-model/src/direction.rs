//! What the direction of the edges between two groups says, beyond the groups' in- and out-degrees.
//!
//! A node's *flow* is its out-degree less its in-degree. Chance joins two nodes in proportion to
//! dᵢdⱼ − xᵢxⱼ, where x is the flow, and a mutual edge counts half for each direction.

use crate::Blocks;
use crate::prior::own_laws;

/// No direction is quite impossible.
const LEAST_SHARE: f64 = 1e-6;

/// For each two groups r > s, how much more often than chance has it their edges point from r to s,
/// and from s to r; and the nats that this saves. None unless the blocks are dense and directed.
pub(crate) fn leanings(blocks: &Blocks) -> (Vec<f64>, f64) {
    let both_ways = |(r, s)| {
        let [forward, back] = [blocks.chance(r, s), blocks.chance(s, r)];
        let share = ((forward + LEAST_SHARE) / (forward + back + 2.0 * LEAST_SHARE))
            .clamp(LEAST_SHARE, 1.0 - LEAST_SHARE);
        [(blocks.pointing(r, s), share), (blocks.pointing(s, r), 1.0 - share)]
    };
    own_laws(
        &blocks.pairs().filter(|_| blocks.is_directed()).flat_map(both_ways).collect::<Vec<_>>(),
        2,
    )
}

/// The edges that chance gives `pairs` of nodes between two groups, given those that it would give
/// without direction: fewer between two senders, and more between a sender and a receiver.
pub(crate) fn expected(
    blocks: &Blocks,
    (r, s): (usize, usize),
    (edges, pairs): (f64, f64),
) -> (f64, f64) {
    let lean = |group: usize| blocks.flows[group] / blocks.strengths[group].max(f64::MIN_POSITIVE);
    let change = (lean(r) * lean(s)).min(1.0 - LEAST_SHARE);
    // It is the odds that change, since a pair has at most one edge.
    (edges * (1.0 - change) / (1.0 - change * (edges / pairs.max(1.0)).min(1.0)), pairs)
}
