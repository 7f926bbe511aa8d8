//! What the marks of the edges say about the groups of their ends.

use sbm_core::{EdgeSource, Error};

use crate::NEWTON_STEPS;
use crate::prior::{SHAPES, ln_rising, shape_cost};

/// Marks run from 0 to this, exclusive.
pub const MOST_MARKS: usize = 16;
/// The prior deviation of a [`Tilt`]'s slope. At a slope of 4 the weight all but decides an edge.
const SLOPE_DEVIATION: f64 = 4.0;
/// The logistic quantiles are close to this many times the normal ones.
const LOGIT_PER_DEVIATION: f64 = 1.7;

/// How often each mark occurs. Marks are ordered: a higher one is a heavier edge.
#[derive(Debug, Clone, PartialEq)]
pub struct MarkLaw {
    counts: Vec<f64>,
    ranks: Vec<f64>,
    scores: Vec<f64>,
}

/// How much heavier the edges inside communities are: the log-odds that an edge is inside rise by
/// `slope` for each unit of its mark's [score](MarkLaw::scores).
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Tilt {
    /// Positive, or 0 where the marks do not pay for it.
    pub slope: f64,
    /// An edge's mark is e^(offset + slope · score) times as likely inside as between.
    pub offset: f64,
    /// The nats that the marks save, net of naming the slope.
    pub evidence: f64,
    /// The share of the edges that are inside.
    inside: f64,
}

impl MarkLaw {
    pub(crate) fn count(edges: &dyn EdgeSource) -> Result<Self, Error> {
        let mut counts = vec![0.0; 1 << u8::BITS];
        let part = |rows: &sbm_core::Rows| {
            let mut counts = [0_u32; 1 << u8::BITS];
            let arcs = rows.offsets[0] as usize..rows.offsets[rows.nodes().len()] as usize;
            let marks = rows.marks.map_or(&[][..], |marks| &marks[arcs]);
            marks.iter().for_each(|&mark| counts[usize::from(mark)] += 1);
            counts
        };
        edges.fold(part, |part| {
            counts.iter_mut().zip(part).for_each(|(sum, arcs)| *sum += f64::from(arcs) / 2.0);
        })?;
        counts.truncate(counts.iter().rposition(|&count| count > 0.0).map_or(1, |last| last + 1));
        if counts.len() > MOST_MARKS {
            return Err(Error::TooLarge { what: "marks", count: counts.len(), limit: MOST_MARKS });
        }
        let total = counts.iter().sum::<f64>();
        let mut below = 0.0;
        let rank = |count: &f64| {
            below += count;
            (below - count / 2.0 + 0.5) / (total + 1.0)
        };
        let ranks: Vec<f64> = counts.iter().map(rank).collect();
        let logits = ranks.iter().map(|rank| (rank / (1.0 - rank)).ln() / LOGIT_PER_DEVIATION);
        let mean = logits.clone().zip(&counts).map(|(x, n)| x * n).sum::<f64>() / total.max(1.0);
        Ok(Self { scores: logits.map(|logit| logit - mean).collect(), counts, ranks })
    }

    /// The number of marks: 1 where all edges are alike.
    pub fn marks(&self) -> usize {
        self.counts.len()
    }

    /// For each mark, the share of the edges that are lighter, with half of its own.
    pub fn ranks(&self) -> &[f64] {
        &self.ranks
    }

    /// For each mark, about how many standard deviations it is above the mean on a normal scale.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The logistic regression of being inside on the score, given the number of edges `inside`
    /// communities and the sum of their scores.
    pub fn tilt(&self, inside: f64, score: f64) -> Tilt {
        let total: f64 = self.counts.iter().sum();
        if score <= 0.0 || inside.min(total - inside) < 0.5 {
            return Tilt::default();
        }
        let classes = || self.counts.iter().zip(&self.scores);
        let (share, ridge) = (inside / total, SLOPE_DEVIATION.powi(-2));
        let base = (share / (1.0 - share)).ln();
        let (mut level, mut slope, mut precision) = (base, 0.0, ridge);
        for _ in 0..NEWTON_STEPS {
            let (mut gradient, mut curvature) =
                ([inside, score - ridge * slope], [1e-9, 0.0, ridge]);
            for (count, s) in classes() {
                let p = (1.0 + (-level - slope * s).exp()).recip();
                gradient = [gradient[0] - count * p, gradient[1] - count * p * s];
                curvature =
                    [0, 1, 2].map(|i| curvature[i] + count * p * (1.0 - p) * s.powi(i as i32));
            }
            precision = curvature[2] - curvature[1].powi(2) / curvature[0];
            let turn = (gradient[1] - gradient[0] * curvature[1] / curvature[0]) / precision;
            let lift = (gradient[0] - curvature[1] * turn) / curvature[0];
            // Far from the optimum, full steps would overshoot.
            let pace = (1.0 + 0.5 * turn.hypot(lift)).recip();
            (level, slope) = (level + pace * lift, slope + pace * turn);
        }
        let normaliser: f64 = classes().map(|(n, s)| n * (level + slope * s).exp().ln_1p()).sum();
        let saved = (level - base) * inside + slope * score - normaliser - total * (-share).ln_1p();
        let evidence = saved - 0.5 * (ridge * slope * slope + (precision / ridge).ln());
        let tilt = Tilt { slope, offset: level - base, evidence, inside: share };
        if evidence > 0.0 { tilt } else { Tilt::default() }
    }

    /// A law of its own for each of `cells`, which hold their edges by mark. Returns how much more
    /// often than usual each cell has each mark, and the nats that this saves.
    pub(crate) fn free(&self, cells: &[Vec<f64>]) -> (Vec<Vec<f64>>, f64) {
        let total = self.counts.iter().sum::<f64>() + self.marks() as f64;
        let shares: Vec<f64> = self.counts.iter().map(|count| (count + 1.0) / total).collect();
        // A Dirichlet prior around the usual shares, as tight as fits best.
        let saved = |shape: f64| {
            let pull = shape * self.marks() as f64;
            let of_cell = |cell: &Vec<f64>| {
                let marks = cell.iter().zip(&shares);
                let marks = marks.map(|(&n, share)| ln_rising(pull * share, n) - n * share.ln());
                marks.sum::<f64>() - ln_rising(pull, cell.iter().sum())
            };
            (pull, cells.iter().map(of_cell).sum::<f64>() - shape_cost(shape) + 1.0)
        };
        let best = SHAPES.into_iter().map(saved).max_by(|a, b| a.1.total_cmp(&b.1));
        let (pull, saved) = best.unwrap_or_default();
        let ratios = |cell: &Vec<f64>| {
            let edges: f64 = cell.iter().sum();
            cell.iter().zip(&shares).map(|(n, share)| (pull + n / share) / (pull + edges)).collect()
        };
        (cells.iter().map(ratios).collect(), saved)
    }
}

impl Tilt {
    /// The nats that the marks of these `edges`, whose scores add up to `score`, gain by being inside.
    #[inline]
    pub fn log_odds(&self, edges: f64, score: f64) -> f64 {
        self.offset * edges + self.slope * score
    }

    /// How much more often than usual a mark of this score is between communities, and inside one.
    pub(crate) fn ratios(&self, score: f64) -> [f64; 2] {
        let odds = self.log_odds(1.0, score).exp();
        [1.0, odds].map(|side| side / (1.0 - self.inside + self.inside * odds))
    }
}
