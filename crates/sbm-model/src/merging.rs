//! The evidence as a sum over communities, so that a merger can be priced on its own.

use libm::lgamma;

use crate::{Cell, MarkLaw, Pooled, Slope};

/// The totals of a set of nodes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Community {
    /// The members.
    pub size: f64,
    /// The sum of their degrees.
    pub strength: f64,
    /// The sum of their out-degrees less their in-degrees.
    pub flow: f64,
    /// The sum of their squared degrees, less that of their squared flows.
    pub squares: f64,
    /// The edges among them.
    pub edges: f64,
    /// The sum of the scores of those edges' marks.
    pub score: f64,
}

impl Community {
    /// With `other` added (sign 1) or taken out (sign −1), given the edges between the two and the
    /// sum of their scores.
    #[inline]
    #[must_use]
    pub fn with(self, sign: f64, other: Self, (edges, score): (f64, f64)) -> Self {
        Self {
            size: self.size + sign * other.size,
            strength: self.strength + sign * other.strength,
            flow: self.flow + sign * other.flow,
            squares: self.squares + sign * other.squares,
            edges: (self.edges + sign * (other.edges + edges)).max(0.0),
            score: self.score + sign * (other.score + score),
        }
    }
}

/// The evidence where each community has its own rate inside and all share one between. Under one
/// rate inside, a small dense community would be worth little more than a slice of a large one.
#[derive(Debug, Clone, Copy)]
pub struct MergePrices {
    /// The edges between two communities, per unit of the product of their degree sums.
    pub background: f64,
    /// How much higher the marks inside score.
    pub tilt: Slope,
    /// Whether a community also gains by having fewer edges than the background, as friends may.
    may_be_sparse: bool,
    /// The nats that name one more community's size and rate.
    naming: f64,
}

impl MergePrices {
    /// The prices near the partition into `communities`, whose totals are of these `scores` of the marks.
    pub fn new(communities: &[Community], law: &MarkLaw, scores: &[f64]) -> Self {
        let all = communities.iter().fold(Community::default(), |a, &b| a.with(1.0, b, (0.0, 0.0)));
        let pooled = Pooled::new(communities.iter().map(|c| (c.strength, c.flow)), all.edges);
        let tilt = law.slope(scores, all.edges, all.score);
        Self {
            may_be_sparse: law.is_signed() && tilt.slope > 0.0,
            background: pooled.between / all.strength.max(f64::MIN_POSITIVE),
            tilt,
            naming: (all.size / (communities.len() as f64).powi(2)).ln_1p() + 1.0,
        }
    }

    /// The nats that a community saves, up to a term that no merger changes.
    pub fn value(
        &self,
        Community { size, strength, flow, squares, edges, score }: Community,
    ) -> f64 {
        if size == 0.0 {
            return 0.0;
        }
        let expected = self.background * (strength * strength - flow * flow - squares) / 2.0;
        let cell = Cell { edges, expected, pairs: (size * (size - 1.0) / 2.0).max(edges) };
        let saved = if edges > expected || self.may_be_sparse { cell.surprise() } else { 0.0 };
        saved + self.tilt.log_odds(edges, score) + lgamma(size + 1.0)
            - self.naming
            - 0.5 * edges.ln_1p()
    }
}
