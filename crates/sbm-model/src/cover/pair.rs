//! What one pair of nodes says.

/// The rates of a pair that is joined.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    /// That which any two nodes of these degrees have.
    pub background: f32,
    /// How much more often than usual its mark is in the background, and inside a group.
    pub ratios: [f32; 2],
}

impl Pair {
    /// The probability of the edge and its mark, where the shared groups add the rate `inside`.
    #[inline]
    pub fn likelihood(self, inside: f32) -> f32 {
        self.marked(inside) / events(self.background + inside)
    }

    /// Its logarithm, less that of a pair without an edge: which all pairs are charged by a simple sum.
    pub fn log_odds(self, inside: f32) -> f64 {
        f64::from(self.likelihood(inside).ln()) + f64::from(inside)
    }

    /// The events that the edge is expected to stand for, per unit of rate: in the background, and inside.
    #[inline]
    pub fn blame(self, inside: f32) -> [f32; 2] {
        let rate = self.background + inside;
        let (first, others) = (self.marked(inside).recip(), (events(rate) - 1.0) / rate);
        self.ratios.map(|ratio| ratio * first + others)
    }

    /// The probability that the edge is from a group.
    #[inline]
    pub fn share_inside(self, inside: f32) -> f32 {
        inside * self.ratios[1] / self.marked(inside)
    }

    #[inline]
    fn marked(self, inside: f32) -> f32 {
        self.background * self.ratios[0] + inside * self.ratios[1]
    }
}

/// The mean of a Poisson count that is not zero, λ / (1 − e^−λ), to within 2%.
#[inline]
fn events(rate: f32) -> f32 {
    rate + (1.0 + rate * (0.5 + rate * (1.0 / 6.0 + rate / 24.0))).recip()
}

#[test]
fn the_events_are_close() {
    for rate in (-90..90).map(|power| 1.2_f32.powi(power)) {
        assert!((events(rate) * -(-rate).exp_m1() / rate - 1.0).abs() < 0.02, "{rate}");
    }
}
