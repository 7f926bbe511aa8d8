//! The eigen-solver: what to look for, and when to stop.
//!
//! It iterates on a block of vectors, so repeated eigenvalues and disconnected graphs need no
//! special care. Memory is two blocks of 4 bytes per node and column.

mod dense;
mod kernel;
mod subspace;

use std::cmp::Ordering;

use linfa_linalg::eigh::Eigh;
use ndarray::{Array1, Array2};

use crate::Error;
use crate::operator::Operator;
use subspace::Subspace;

const DENSE_NODES: usize = 48;
const MOST_STEPS: usize = 300;
/// Structure at a given SNR grows by ½ ln SNR a step. This is SNR 1.12.
const SLOWEST_GROWTH: f64 = 0.055;
/// Once structure is found, the search for weaker structure goes down to half its growth rate,
/// and always to this one, which is SNR 1.8.
const ALWAYS_SOUGHT_GROWTH: f64 = 0.3;
/// A residual this small, relative to the eigenvalue, no longer changes the rounding.
const ROUNDING_TOLERANCE: f64 = 0.03;
/// Closer than this, the vectors at the edge of the bulk are as good as one another.
pub(crate) const BULK_TOLERANCE: f64 = 0.004;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Largest,
    Magnitude,
}

impl Order {
    fn compare(self, a: f64, b: f64) -> Ordering {
        // The bias puts the positive one first in the mirrored spectrum of a bipartite graph.
        let key = |x: f64| if self == Self::Largest || x > 0.0 { x } else { -x * (1.0 - 1e-3) };
        key(b).total_cmp(&key(a))
    }
}

/// An estimate of an eigenvalue of M, which lies within `residual` of it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ritz {
    pub value: f64,
    pub residual: f64,
}

impl Ritz {
    fn new(value: f64, squared_product: f64) -> Self {
        Self { value, residual: (squared_product - value * value).max(0.0).sqrt() }
    }

    /// Whether more steps would leave the rounding as it is. An eigenvalue near the bulk has
    /// close neighbours to be told from.
    fn is_sharp(&self) -> bool {
        let size = self.value.abs();
        self.residual <= (size - 1.0).clamp(BULK_TOLERANCE, ROUNDING_TOLERANCE * size.max(1.0))
    }

    fn meets(&self, tolerance: f64) -> bool {
        self.residual <= tolerance * self.value.abs().max(1.0)
    }
}

/// The eigenvalues and vectors of a small `matrix`. Those of a `skew` one are given as −|θ|.
fn eigenpairs(matrix: &Array2<f64>, skew: bool) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let part = (matrix + &matrix.t() * if skew { -1.0 } else { 1.0 }) / 2.0;
    let symmetric = if skew { part.t().dot(&part) } else { part };
    let (values, vectors) = symmetric.eigh().map_err(Error::factorisation)?;
    Ok((values.mapv(|value| if skew { -value.max(0.0).sqrt() } else { value }), vectors))
}

pub(crate) struct Eigenpairs {
    pub ritz: Vec<Ritz>,
    /// One row per node, one column per pair.
    pub vectors: Vec<f32>,
    pub steps: usize,
    pub converged: bool,
}

/// The `count` largest eigenvalues, each to a residual of `tolerance`.
pub(crate) fn largest(
    operator: &Operator,
    count: usize,
    tolerance: f64,
    seed: u64,
) -> Result<Eigenpairs, Error> {
    if operator.skew {
        // Its spectrum is the same on both sides.
        return outliers(operator, Goal::Leading(count), 0.0, seed);
    }
    let width = kernel::width_for(count + 2);
    if is_small(operator, width) {
        return dense::solve(operator, Order::Largest, count);
    }
    let lower = -operator.radius().max(1e-3);
    let mut block = Subspace::new(operator, Order::Largest, width, (lower, lower / 2.0), seed);
    loop {
        block.advance()?;
        let converged = block.ritz[..count].iter().all(|ritz| ritz.meets(tolerance));
        if converged || block.steps >= 10 * MOST_STEPS {
            return Ok(block.finish(count, converged));
        }
        // A filter that ends at a repeated eigenvalue would not separate it from those below.
        let wanted = block.ritz[count - 1];
        let upper = block.ritz[width - 1].value.min(wanted.value - wanted.residual / 4.0);
        block.raise(upper, wanted.value);
    }
}

/// What [`outliers`] is to find.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Goal {
    /// All of them. The search stops at once if there are more than this.
    All { most: usize },
    /// The same, but where nothing else is found only down to [`ALWAYS_SOUGHT_GROWTH`].
    Clear { most: usize },
    /// This many of the largest.
    Leading(usize),
}

/// Eigenvalues beyond ±`edge`, largest magnitude first. Fewer come back if there are no more.
pub(crate) fn outliers(
    operator: &Operator,
    goal: Goal,
    edge: f64,
    seed: u64,
) -> Result<Eigenpairs, Error> {
    let (mut width, limit) = match goal {
        Goal::All { most } | Goal::Clear { most } => (4, most + 1),
        Goal::Leading(count) => (kernel::width_for(count + count / 4 + 1), count),
    };
    let mut earlier_steps = 0;
    while !is_small(operator, width) {
        let mut block = Subspace::new(operator, Order::Magnitude, width, (-1.0, 1.0), seed);
        loop {
            block.advance()?;
            let found = block.ritz.iter().take_while(|ritz| ritz.value.abs() > edge).count();
            let kept = &block.ritz[..found.min(limit)];
            let sharp = kept.iter().all(Ritz::is_sharp);
            // A column that mixes a mode with its mirror image has a small value, but a large product.
            let is_outside = |ritz: &Ritz| ritz.value.hypot(ritz.residual) > edge;
            let is_full =
                found == width || sharp && width < limit && block.ritz.iter().all(is_outside);
            let done = match goal {
                Goal::All { .. } | Goal::Clear { .. } if found >= limit => true,
                Goal::All { .. } | Goal::Clear { .. } if is_full => break,
                _ => sharp && (found >= limit || has_seen_all(operator, &block, found, goal)),
            };
            if done || block.steps >= MOST_STEPS {
                let mut pairs = block.finish(found.min(limit), sharp);
                pairs.steps += earlier_steps;
                return Ok(pairs);
            }
            if found == width {
                let wanted = block.ritz[limit - 1].value.abs();
                block.raise(block.ritz[width - 1].value.abs().min(0.98 * wanted), wanted);
            }
        }
        earlier_steps += block.steps;
        width = kernel::width_for((4 * width).min(width + 32).min(limit));
    }
    let all = dense::solve(operator, Order::Magnitude, limit)?;
    let found = all.ritz.iter().take_while(|ritz| ritz.value.abs() > edge).count();
    let rows = all.vectors.chunks(all.ritz.len().max(1)).flat_map(|row| &row[..found]);
    Ok(Eigenpairs { vectors: rows.copied().collect(), ritz: all.ritz[..found].to_vec(), ..all })
}

fn is_small(operator: &Operator, width: usize) -> bool {
    operator.diagonal.len() <= DENSE_NODES.max(2 * width)
}

/// A direction starts with a share 1/√n of a random vector. It has had its chance once the
/// slowest growth that we look for would have made it dominant, and no column is on its way out.
fn has_seen_all(operator: &Operator, block: &Subspace, found: usize, goal: Goal) -> bool {
    let nodes = operator.diagonal.len() as f64;
    let growth = match block.ritz[..found] {
        [_, .., weakest] => weakest.value.abs().acosh() / 2.0,
        _ if matches!(goal, Goal::Clear { .. }) => ALWAYS_SOUGHT_GROWTH,
        _ => 0.0,
    };
    let horizon = (nodes.ln() / 2.0 + 0.5) / growth.clamp(SLOWEST_GROWTH, ALWAYS_SOUGHT_GROWTH);
    // A column that has nearly settled inside the edge will not cross it.
    let rising = |ritz: &Ritz| ritz.value.abs() > 0.25 && ritz.residual > 0.05;
    let steps = block.steps as f64;
    steps >= horizon && (steps >= 1.5 * horizon || !block.ritz[found..].iter().any(rising))
}
