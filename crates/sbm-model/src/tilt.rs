//! What the mark of an edge says about its being inside a community.

use crate::{MOST_MARKS, MarkLaw, NEWTON_STEPS};

/// The prior deviation of a [`Slope`]. At a slope of 4 the mark all but decides an edge.
const SLOPE_DEVIATION: f64 = 4.0;

/// The log-odds that an edge is inside rise by `slope` for each unit of some score of its mark.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Slope {
    /// It is 0 where the marks do not pay for it.
    pub slope: f64,
    /// A mark is e^(offset + slope · score) times as likely inside as between.
    pub offset: f64,
    /// The nats that the marks save, net of naming the slope.
    pub evidence: f64,
}

/// How the marks inside communities differ from those between: a [`Slope`] for the weight, the sign
/// and each layer. Edges inside are never lighter or more hostile, but a layer may lean either way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tilt {
    /// For each mark, the logarithm of how many times as likely it is inside as between.
    pub odds: [f64; MOST_MARKS],
    /// The slopes of the weight and the sign together.
    pub slope: f64,
    /// Whether some layer has a slope.
    pub by_layer: bool,
    /// The nats that the marks save, net of naming the slopes.
    pub evidence: f64,
    /// The share of the edges that are inside.
    inside: f64,
}

impl Default for Tilt {
    fn default() -> Self {
        Self { odds: [0.0; MOST_MARKS], slope: 0.0, by_layer: false, evidence: 0.0, inside: 0.0 }
    }
}

impl MarkLaw {
    /// The logistic regression of being inside on each trait of the marks in turn, given the edges of
    /// each mark that are `inside` communities.
    pub fn tilt(&self, inside: &[f64]) -> Tilt {
        let edges: f64 = inside.iter().sum();
        let mut tilt = Tilt { inside: edges / self.total().max(1.0), ..Tilt::default() };
        let layers = self.traits().iter().filter(|each| each.is_layer).count() as f64;
        for each in self.traits() {
            let score = inside.iter().zip(&each.scores).map(|(edges, score)| edges * score).sum();
            let fit = self.regress(&tilt.odds, &each.scores, edges, score);
            // Of many layers, one stands out by chance.
            let evidence = fit.evidence - if each.is_layer { layers.ln() } else { 0.0 };
            if evidence > 0.0 && (each.is_layer || fit.slope > 0.0) {
                for (odds, &score) in tilt.odds.iter_mut().zip(&each.scores) {
                    *odds += fit.log_odds(1.0, score);
                }
                tilt.evidence += evidence;
                tilt.slope += f64::from(!each.is_layer) * fit.slope;
                tilt.by_layer |= each.is_layer;
            }
        }
        tilt
    }

    /// The rising slope on `scores`, which have mean 0, given the number of edges `inside` communities
    /// and the sum of their scores.
    pub fn slope(&self, scores: &[f64], inside: f64, score: f64) -> Slope {
        let fit = (score > 0.0).then(|| self.regress(&[0.0; MOST_MARKS], scores, inside, score));
        fit.filter(|fit| fit.evidence > 0.0).unwrap_or_default()
    }

    /// What a slope on `scores` adds to the log-odds `known` of each mark.
    fn regress(&self, known: &[f64], scores: &[f64], inside: f64, score: f64) -> Slope {
        if inside.min(self.total() - inside) < 0.5 {
            return Slope::default();
        }
        let (base, ridge) = ((inside / (self.total() - inside)).ln(), SLOPE_DEVIATION.powi(-2));
        let marks = || self.counts().iter().zip(scores).zip(known);
        let (mut offset, mut slope, mut precision) = (0.0, 0.0, ridge);
        for _ in 0..NEWTON_STEPS {
            let (mut gradient, mut curvature) =
                ([inside, score - ridge * slope], [1e-9, 0.0, ridge]);
            for ((count, s), known) in marks() {
                let p = (1.0 + (-base - known - offset - slope * s).exp()).recip();
                gradient = [gradient[0] - count * p, gradient[1] - count * p * s];
                curvature =
                    [0, 1, 2].map(|i| curvature[i] + count * p * (1.0 - p) * s.powi(i as i32));
            }
            precision = curvature[2] - curvature[1].powi(2) / curvature[0];
            let turn = (gradient[1] - gradient[0] * curvature[1] / curvature[0]) / precision;
            let lift = (gradient[0] - curvature[1] * turn) / curvature[0];
            // Far from the optimum, full steps would overshoot.
            let pace = (1.0 + 0.5 * turn.hypot(lift)).recip();
            (offset, slope) = (offset + pace * lift, slope + pace * turn);
            if 1.0 - pace < f64::from(f32::EPSILON) {
                break;
            }
        }
        let normaliser = |offset: f64, slope: f64| -> f64 {
            marks()
                .map(|((n, s), known)| n * (base + known + offset + slope * s).exp().ln_1p())
                .sum()
        };
        let saved =
            offset * inside + slope * score - normaliser(offset, slope) + normaliser(0.0, 0.0);
        let evidence = saved - 0.5 * (ridge * slope * slope + (precision / ridge).ln());
        Slope { slope, offset, evidence }
    }
}

impl Slope {
    /// The nats that the marks of these `edges`, whose scores add up to `score`, gain by being inside.
    #[inline]
    pub fn log_odds(&self, edges: f64, score: f64) -> f64 {
        self.offset * edges + self.slope * score
    }
}

impl Tilt {
    /// How much more often than usual `mark` is between communities, and inside one.
    pub(crate) fn ratios(&self, mark: usize) -> [f64; 2] {
        let odds = self.odds[mark].exp();
        [1.0, odds].map(|side| side / (1.0 - self.inside + self.inside * odds))
    }
}
