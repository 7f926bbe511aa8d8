//! A prior shared by a family of rates, fitted to them.
//!
//! Its shape says how alike the rates are. A large shape is the model with a single rate and a
//! small one the full block matrix, so one criterion covers both and pays only for what it uses.

use libm::lgamma;

/// The shapes that are tried, a factor of about three apart.
const SHAPES: [f64; 9] = [0.1, 0.25, 0.6, 1.5, 4.0, 12.0, 50.0, 400.0, ALIKE];
const ALIKE: f64 = 1e7;
/// Of many cells, this many are enough to choose the prior.
const ENOUGH_CELLS: usize = 512;
/// Probabilities stay this far from 0 and 1.
const MARGIN: f64 = 1e-12;

/// The pairs of nodes inside one group, or between two. Each holds at most one edge.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    /// The pairs that are joined.
    pub edges: f64,
    /// How many chance would join.
    pub expected: f64,
    /// All pairs.
    pub pairs: f64,
}

impl Cell {
    /// A cell with room for any number of edges, so that their count is Poisson.
    pub fn sparse(edges: f64, expected: f64) -> Self {
        Self { edges, expected, pairs: 1e6 * (edges + expected) }
    }

    /// The log-likelihood ratio of the cell's own density against that of chance.
    #[inline]
    pub fn surprise(self) -> f64 {
        let term =
            |count: f64, expected: f64| count * (count.max(MARGIN) / expected.max(MARGIN)).ln();
        term(self.edges, self.expected) + term(self.pairs - self.edges, self.pairs - self.expected)
    }

    fn chance(self) -> f64 {
        (self.expected / self.pairs).clamp(f64::MIN_POSITIVE, 1.0 - MARGIN)
    }
}

/// A beta prior on each cell's density. Where cells are sparse it is a gamma prior on their rates.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RatePrior {
    shape: f64,
    /// The odds of an edge, over those of chance.
    mean: f64,
}

impl RatePrior {
    /// The best prior for `cells`, and the nats that it saves against chance, net of naming its
    /// mean and shape.
    pub fn fit(cells: &[Cell]) -> (Self, f64) {
        let cells = cells.iter().copied().filter(|cell| cell.expected > 0.0 && cell.pairs > 0.0);
        let cells: Vec<Cell> = cells.collect();
        let edges: f64 = cells.iter().map(|cell| cell.edges.min(cell.pairs - cell.edges)).sum();
        let net = |prior: Self, step: usize| {
            let saved: f64 = cells.iter().step_by(step).map(|&cell| prior.saved(cell)).sum();
            let precision = edges.clamp(0.0, prior.shape * cells.len() as f64);
            (prior, step as f64 * saved - 0.5 * precision.ln_1p() - shape_cost(prior.shape))
        };
        let step = cells.len() / ENOUGH_CELLS + 1;
        let some: Vec<Cell> = cells.iter().copied().step_by(step).collect();
        let pooled = Self { shape: ALIKE, mean: 1.0 }.centred(&some, 4);
        let fits = SHAPES.map(|shape| net(Self { shape, ..pooled }.centred(&some, 2), step));
        let best = fits.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((pooled, 0.0));
        net(best.0.centred(&cells, 1), 1)
    }

    /// Steps towards the mean of greatest likelihood, in which a cell counts by its precision.
    fn centred(mut self, cells: &[Cell], steps: usize) -> Self {
        for _ in 0..steps {
            // Half an edge and half a gap keep the odds finite.
            let (mut above, mut below) = (0.5, 0.5);
            for cell in cells {
                let p = self.density(*cell);
                let weight = (1.0 + cell.pairs * p * (1.0 - p) / self.shape).recip();
                above += weight * cell.edges * (1.0 - p);
                below += weight * (cell.pairs - cell.edges).max(0.0) * p;
            }
            self.mean *= above / below;
        }
        self
    }

    fn density(&self, cell: Cell) -> f64 {
        let odds = self.mean * cell.chance() / (1.0 - cell.chance());
        (odds / (1.0 + odds)).min(1.0 - MARGIN)
    }

    /// The log Bayes factor of one cell against chance.
    fn saved(&self, cell: Cell) -> f64 {
        let (p, chance, gaps) = (self.density(cell), cell.chance(), cell.pairs - cell.edges);
        let (alpha, beta) = (self.shape / (1.0 - p), self.shape / p);
        let null = cell.edges * chance.ln() + gaps * (-chance).ln_1p();
        // The rarer outcome goes first, so that no two huge terms cancel.
        let [(a, hits), (b, misses)] = match [(alpha, cell.edges), (beta, gaps.max(0.0))] {
            [edges, gaps] if p > 0.5 => [gaps, edges],
            outcomes => outcomes,
        };
        ln_rising(a, hits) + ln_rising(b, a) - ln_rising(b + misses, a + hits) - null
    }

    /// The posterior mean of the rate of a sparse cell.
    pub fn rate(&self, cell: Cell) -> f64 {
        (self.shape + cell.edges) / (self.shape / self.mean + cell.expected)
    }
}

/// A law of its own for each cell. A cell is `width` of the `outcomes`, each a count and the share that
/// chance gives it. Returns how much more often than that each occurs, and the nats that this saves.
pub(crate) fn own_laws(outcomes: &[(f64, f64)], width: usize) -> (Vec<f64>, f64) {
    let total = |cell: &[(f64, f64)]| cell.iter().map(|outcome| outcome.0).sum::<f64>();
    // A Dirichlet prior around the usual shares, as tight as fits best.
    let saved = |shape: f64, step: usize| {
        let pull = shape * width as f64;
        let of_cell = |cell: &[(f64, f64)]| {
            let seen = cell.iter().filter(|outcome| outcome.0 > 0.0);
            let gained = seen.map(|&(n, share)| ln_rising(pull * share, n) - n * share.ln());
            gained.sum::<f64>() - ln_rising(pull, total(cell))
        };
        let cells = outcomes.chunks(width).step_by(step).map(of_cell);
        step as f64 * cells.sum::<f64>() - shape_cost(shape) + shape_cost(ALIKE)
    };
    let fits = SHAPES.map(|shape| (shape, saved(shape, outcomes.len() / width / ENOUGH_CELLS + 1)));
    let shape = fits.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(ALIKE, |best| best.0);
    let (pull, saved) = (shape * width as f64, saved(shape, 1));
    let ratios = outcomes.chunks(width).flat_map(|cell| {
        let all = pull + total(cell);
        cell.iter().map(move |(n, share)| (pull + n / share) / all)
    });
    (ratios.collect(), saved)
}

/// The nats that name a shape. Half of the prior is on rates that are alike.
fn shape_cost(shape: f64) -> f64 {
    if shape == ALIKE { 1.0 } else { 3.0 }
}

/// ln Γ(x + steps) − ln Γ(x). Stirling's series keeps it exact where x is huge.
fn ln_rising(x: f64, steps: f64) -> f64 {
    if steps == 0.0 {
        return 0.0;
    } else if x < 30.0 {
        return lgamma(x + steps) - lgamma(x);
    }
    let end = x + steps;
    (x - 0.5) * (steps / x).ln_1p() + steps * (end.ln() - 1.0) - steps / (12.0 * x * end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Bayes factor has mean 1 under the null, whatever the prior.
    #[test]
    fn a_cell_saves_nothing_on_average() {
        for (shape, mean, chance) in [(0.6, 3.0, 0.1), (50.0, 0.5, 0.8), (ALIKE, 2.0, 0.45)] {
            let (prior, pairs) = (RatePrior { shape, mean }, 60.0);
            let weighted = (0..=60).map(f64::from).map(|edges| {
                let ways = lgamma(pairs + 1.0) - lgamma(edges + 1.0) - lgamma(pairs - edges + 1.0);
                let null = ways + edges * f64::ln(chance) + (pairs - edges) * (1.0 - chance).ln();
                (null + prior.saved(Cell { edges, expected: chance * pairs, pairs })).exp()
            });
            assert!((weighted.sum::<f64>() - 1.0).abs() < 1e-5, "{shape}");
        }
    }

    #[test]
    fn a_sparse_cell_is_poisson() {
        let (prior, cell) = (RatePrior { shape: ALIKE, mean: 1.5 }, Cell::sparse(3e6, 2e6));
        let poisson = cell.edges * 1.5_f64.ln() - 0.5 * cell.expected;
        assert!((prior.saved(cell) / poisson - 1.0).abs() < 1e-5);
    }
}
