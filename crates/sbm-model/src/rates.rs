//! The model's parameters, as moves and belief propagation use them.

use crate::direction::leanings;
use crate::prior::{RatePrior, own_laws};
use crate::{Blocks, Cell, Factors, MarkLaw, Tilt};

/// The rates between communities stay within this factor of their pooled rate. With a factor of 2,
/// hubs on real graphs already leave their regions for a group of their own.
const BETWEEN_RANGE: f64 = 4.0 / 3.0;

/// What the groups may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// Each group has a rate of its own inside, and all have much the same lower one between. Edges
    /// inside are no lighter.
    Communities,
    /// Any rates, and a law of marks for each two groups.
    Roles,
}

/// The posterior means of the rates. They are relative to dᵢdⱼ / 2m, under which the pairs without
/// an edge cost a node a simple sum over the groups.
#[derive(Debug, Clone, PartialEq)]
pub struct Rates {
    /// The rate inside each group.
    pub own: Vec<f64>,
    /// The pooled rate between groups.
    pub between: f64,
    /// How the marks inside differ from the others.
    pub tilt: Tilt,
    /// The nats that the rates inside save on these counts, net of naming them.
    saved: f64,
    /// What the groups may be.
    pub pattern: Pattern,
}

impl Rates {
    /// Fits the rates inside, in time linear in the groups.
    pub fn fit(blocks: &Blocks, law: &MarkLaw, pattern: Pattern) -> Self {
        let (volume, between) = (blocks.volume(), blocks.pooled().between);
        let within: Vec<Cell> = (0..blocks.groups()).map(|r| blocks.cell(r, r, volume)).collect();
        let (prior, saved) = RatePrior::fit(&within);
        let tilt = law.tilt(&blocks.inside_by_mark);
        // Friends may well have fewer edges than enemies.
        let is_denser = pattern == Pattern::Communities && !(law.is_signed() && tilt.slope > 0.0);
        let least = f64::from(is_denser) * between;
        let own = within.iter().map(|&cell| prior.rate(cell).max(least)).collect();
        Self { own, between, tilt, saved, pattern }
    }

    /// Every rate of the same dense `blocks` whatever the direction, row by row, and the nats that they save.
    fn matrix(&self, blocks: &Blocks) -> (Vec<f64>, f64) {
        let (groups, volume) = (self.own.len(), blocks.volume());
        let across: Vec<Cell> = blocks.pairs().map(|(r, s)| blocks.cell(r, s, volume)).collect();
        let (prior, saved) = RatePrior::fit(&across);
        let range =
            if self.pattern == Pattern::Communities { BETWEEN_RANGE } else { f64::INFINITY };
        let mut matrix: Vec<f64> =
            (0..groups * groups).map(|cell| self.own[cell / groups]).collect();
        for ((r, s), &cell) in blocks.pairs().zip(&across) {
            let rate = prior.rate(cell).max(self.between / range).min(self.between * range);
            (matrix[r * groups + s], matrix[s * groups + r]) = (rate, rate);
        }
        (matrix, self.saved + saved)
    }

    /// The factors of the edges, and the nats that they save on the same dense `blocks`.
    pub fn factors(&self, blocks: &Blocks, law: &MarkLaw) -> (Factors, f64) {
        let (groups, (matrix, saved)) = (self.own.len(), self.matrix(blocks));
        let (free, saved_by_marks) = free_marks(blocks, law, &self.tilt, self.pattern);
        let (leanings, saved_by_direction) = leanings(blocks);
        let mut pointing = matrix.clone();
        for ((r, s), ratios) in blocks.pairs().zip(leanings.chunks(2)) {
            pointing[r * groups + s] *= ratios[0];
            pointing[s * groups + r] *= ratios[1];
        }
        let cells = || (0..groups).flat_map(|r| (0..groups).map(move |s| (r, s)));
        let both_ways =
            |(r, s): (usize, usize)| (pointing[r * groups + s], pointing[s * groups + r]);
        let turns: [fn((f64, f64)) -> f64; 3] =
            [|(out, back)| (out * back).sqrt(), |rates| rates.0, |rates| rates.1];
        let mut factors = Vec::new();
        for rate in &turns[..if blocks.is_directed() { 3 } else { 1 }] {
            for mark in 0..law.marks() {
                let tilted = self.tilt.ratios(mark);
                factors.extend(cells().map(|(r, s)| {
                    let own_law =
                        free.get((r.max(s) * (r.max(s) + 1) / 2 + r.min(s)) * law.marks() + mark);
                    rate(both_ways((r, s))) * tilted[usize::from(r == s)] * own_law.unwrap_or(&1.0)
                }));
            }
        }
        let tables = factors.len() / matrix.len();
        if tables > 1 {
            factors.extend(cells().map(both_ways).map(|(out, back)| (out + back) / 2.0));
        }
        factors.extend(pointing.iter().filter(|_| blocks.is_directed()));
        (
            Factors { values: factors, groups, tables },
            saved + saved_by_marks + saved_by_direction + self.tilt.evidence,
        )
    }
}

/// Where the pattern allows it, a law of marks for each of the cells r ≥ s, row by row: how much more
/// often than `tilt` has it each mark is there, and the nats that this saves.
pub(crate) fn free_marks(
    blocks: &Blocks,
    law: &MarkLaw,
    tilt: &Tilt,
    pattern: Pattern,
) -> (Vec<f64>, f64) {
    if pattern == Pattern::Communities || law.marks() == 1 || !blocks.is_dense() {
        return (Vec::new(), 0.0);
    }
    let (shares, cells) =
        (law.shares(tilt), (0..blocks.groups()).flat_map(|r| (0..=r).map(move |s| (r, s))));
    let outcomes = cells
        .flat_map(|(r, s)| blocks.by_mark(r, s).zip(shares[usize::from(r == s)].iter().copied()));
    own_laws(&outcomes.collect::<Vec<_>>(), law.marks())
}
