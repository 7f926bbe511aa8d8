//! How many groups a node has, before its edges are seen.

use super::Seat;

/// Degrees are binned two to an octave.
const CLASSES: usize = 64;
/// A class of degrees is pulled towards all nodes, as if it had this many more of them.
const PULL: f64 = 30.0;
/// One group more is always at least this likely, or no node could take the first step.
const LEAST_GROWTH: f64 = 0.01;

/// Where overlap adds edges, a high degree speaks for many groups. So each class of degrees has a law of its own.
#[derive(Debug, Clone, Default)]
pub(super) struct SetPrior {
    /// By class and count: the log-probability of one set of so many groups, but for their shares of all memberships.
    logs: Vec<Vec<f32>>,
    /// The nats that name the laws.
    pub cost: f64,
}

impl SetPrior {
    /// `shares` are the groups' shares of all memberships. Each further group is at least `growth` times as likely.
    pub fn fit(seats: &[Seat], shares: impl Iterator<Item = f64>, growth: f64) -> Self {
        let width = seats.iter().map(|seat| seat.groups.len()).max().unwrap_or(0) + 3;
        let (mut counts, mut all) = (vec![vec![0.0; width]; CLASSES], vec![0.0; width]);
        for seat in seats.iter().filter(|seat| !seat.groups.is_empty()) {
            counts[class(seat.degree)][seat.groups.len()] += 1.0;
            all[seat.groups.len()] += 1.0;
        }
        let nodes: f64 = all.iter().sum();
        let cost =
            counts.iter().flat_map(|law| &law[2..]).map(|count: &f64| 0.5 * count.ln_1p()).sum();
        // The probability that so many draws by the shares are all different.
        let mut distinct = vec![0.0; width];
        distinct[0] = 1.0;
        for share in shares {
            (1..width)
                .rev()
                .for_each(|count| distinct[count] += count as f64 * share * distinct[count - 1]);
        }
        (1..width)
            .for_each(|count| distinct[count] = distinct[count].max(0.01 * distinct[count - 1]));
        let law = |mut law: Vec<f64>| {
            for count in 1..width {
                let least = growth.max(LEAST_GROWTH) * law[count - 1];
                law[count] = (law[count] + PULL * (all[count] + 0.1) / nodes.max(1.0)).max(least);
            }
            let total: f64 = law.iter().sum();
            let log = |count: usize| {
                (law[count] / total / distinct[count]).ln() + libm::lgamma(count as f64 + 1.0)
            };
            (0..width).map(|count| log(count) as f32).collect()
        };
        Self { logs: counts.into_iter().map(law).collect(), cost }
    }

    #[inline]
    pub fn log(&self, degree: f32, groups: usize) -> f32 {
        let law = &self.logs[class(degree)];
        law[groups.min(law.len() - 1)]
    }
}

#[inline]
fn class(degree: f32) -> usize {
    (degree.max(1.0).to_bits() - 1_f32.to_bits()) as usize >> 22 & (CLASSES - 1)
}
