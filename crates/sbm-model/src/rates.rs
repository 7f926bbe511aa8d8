//! The model's parameters, as moves and belief propagation use them.

use crate::prior::RatePrior;
use crate::{Blocks, Cell, MarkLaw, Tilt};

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
    /// How much heavier the edges inside are.
    pub tilt: Tilt,
    /// The nats that the rates inside save on these counts, net of naming them.
    saved: f64,
    pattern: Pattern,
}

impl Rates {
    /// Fits the rates inside, in time linear in the groups.
    pub fn fit(blocks: &Blocks, law: &MarkLaw, pattern: Pattern) -> Self {
        let (volume, between) = (blocks.volume(), blocks.pooled().between);
        let within: Vec<Cell> = (0..blocks.groups()).map(|r| blocks.cell(r, r, volume)).collect();
        let (prior, saved) = RatePrior::fit(&within);
        let least = f64::from(pattern == Pattern::Communities) * between;
        let own = within.iter().map(|&cell| prior.rate(cell).max(least)).collect();
        Self { own, between, tilt: tilt(blocks, law, pattern), saved, pattern }
    }

    /// Every rate of the same dense `blocks`, row by row, and the nats that they save.
    pub fn matrix(&self, blocks: &Blocks) -> (Vec<f64>, f64) {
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

    /// The factor of an edge in belief propagation, by mark, group and group, and the nats that
    /// they save. Where there are several marks, the [matrix](Rates::matrix) follows.
    pub fn factors(&self, blocks: &Blocks, law: &MarkLaw) -> (Vec<f64>, f64) {
        let (groups, (matrix, saved)) = (self.own.len(), self.matrix(blocks));
        let (free, saved_by_marks) = free_marks(blocks, law, self.pattern);
        let mut factors = Vec::new();
        for (mark, &score) in law.scores().iter().enumerate().filter(|_| law.marks() > 1) {
            let tilted = self.tilt.ratios(score);
            factors.extend(matrix.iter().enumerate().map(|(cell, rate)| {
                let (r, s) =
                    ((cell / groups).max(cell % groups), (cell / groups).min(cell % groups));
                let own_law = free.get(r * (r + 1) / 2 + s);
                rate * own_law.map_or(tilted[usize::from(r == s)], |ratios| ratios[mark])
            }));
        }
        factors.extend(matrix);
        (factors, saved + saved_by_marks + self.tilt.evidence)
    }
}

pub(crate) fn tilt(blocks: &Blocks, law: &MarkLaw, pattern: Pattern) -> Tilt {
    match pattern {
        Pattern::Communities => law.tilt(blocks.inside.iter().sum(), blocks.inside_score),
        Pattern::Roles => Tilt::default(),
    }
}

/// [`MarkLaw::free`] for the cells r ≥ s, row by row, where the pattern allows it.
pub(crate) fn free_marks(blocks: &Blocks, law: &MarkLaw, pattern: Pattern) -> (Vec<Vec<f64>>, f64) {
    if pattern == Pattern::Communities || law.marks() == 1 || !blocks.is_dense() {
        return (Vec::new(), 0.0);
    }
    let cells = (0..blocks.groups()).flat_map(|r| (0..=r).map(move |s| (r, s)));
    law.free(&cells.map(|(r, s)| blocks.by_mark(r, s).collect()).collect::<Vec<_>>())
}
