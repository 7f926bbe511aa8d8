//! A block of vectors under a Chebyshev filter.
//!
//! The filter leaves the part of the spectrum inside an interval bounded, and makes the rest grow
//! as fast as any polynomial can. It needs no inner products. Every few steps the block is
//! rotated to its Ritz vectors; rotating the previous block alike keeps the recurrence going.

use linfa_linalg::cholesky::Cholesky;
use linfa_linalg::triangular::{SolveTriangular, UPLO};
use ndarray::{Array2, Array3, Axis};
use rand::Rng;
use rayon::prelude::*;
use sbm_core::memory::{AlignedFloats, reserved};
use sbm_core::{progress, random};

use super::kernel::{self, Recurrence};
use super::{Eigenpairs, Order, Ritz, eigenpairs};
use crate::Error;
use crate::operator::Operator;

/// Covers the rounding error of single-precision inner products. It can only shrink a Ritz value.
const RIDGE: f64 = 2e-6;
const LONGEST_STRIDE: usize = 12;

pub(super) struct Subspace<'o> {
    operator: &'o Operator<'o>,
    order: Order,
    width: usize,
    current: AlignedFloats,
    previous: AlignedFloats,
    interval: (f64, f64),
    restarted: bool,
    radius: f64,
    /// One for each column, best first.
    pub ritz: Vec<Ritz>,
    pub steps: usize,
}

impl<'o> Subspace<'o> {
    /// Random columns, under a filter that damps `interval`.
    pub fn new(
        operator: &'o Operator,
        order: Order,
        width: usize,
        interval: (f64, f64),
        seed: u64,
    ) -> Self {
        let len = operator.diagonal.len() * width;
        let (mut current, previous) =
            rayon::join(|| AlignedFloats::zeros(len), || AlignedFloats::zeros(len));
        current.par_chunks_mut(1 << 14).enumerate().for_each(|(piece, values)| {
            let mut rng = random::stream(seed, "eigen-solver", piece as u64);
            values.fill_with(|| rng.r#gen::<f32>() - 0.5);
        });
        let (radius, ritz) = (operator.radius(), Vec::new());
        Self {
            operator,
            order,
            width,
            current,
            previous,
            interval,
            restarted: true,
            radius,
            ritz,
            steps: 0,
        }
    }

    /// Moves the interval's upper end to `upper`, and with a two-sided order its lower end to
    /// `-upper`. A restart loses ground, so a small gain is passed over.
    pub fn raise(&mut self, upper: f64, wanted: f64) {
        if wanted - upper < 0.6 * (wanted - self.interval.1) && upper > self.interval.1 {
            let lower = if self.order == Order::Magnitude { -upper } else { self.interval.0 };
            (self.interval, self.restarted) = ((lower, upper), true);
        }
    }

    /// Filters for as long as precision allows, then updates the Ritz pairs.
    pub fn advance(&mut self) -> Result<(), Error> {
        for _ in 1..self.stride() {
            self.step(false);
            std::mem::swap(&mut self.current, &mut self.previous);
        }
        let mixing = {
            let products = self.step(true);
            self.rayleigh_ritz(&products)?
        };
        kernel::rotate(&mut self.current, &mixing);
        kernel::rotate(&mut self.previous, &mixing);
        // After the swap the Ritz vectors are in `previous`, and `current` is one step ahead.
        std::mem::swap(&mut self.current, &mut self.previous);
        progress::step("Bethe Hessian", self.steps, None);
        Ok(())
    }

    /// The first `count` Ritz pairs, with values and residuals measured afresh on the vectors.
    pub fn finish(mut self, count: usize, converged: bool) -> Eigenpairs {
        let plain = Recurrence { product: 1.0, own: 0.0, old: 0.0 };
        let (width, diagonal) = (self.width, &self.operator.diagonal);
        kernel::step(self.operator, width, plain, (&self.previous, &mut self.current), false);
        let mut sums = vec![[0.0_f64; 3]; count];
        let rows = self.previous.chunks_exact(width).zip(self.current.chunks_exact(width));
        for ((vector, product), &weight) in rows.zip(diagonal) {
            for ((sums, &x), &y) in sums.iter_mut().zip(vector).zip(product) {
                let (weight, x, y) = (f64::from(weight), f64::from(x), f64::from(y));
                *sums =
                    [sums[0] + weight * x * x, sums[1] + weight * x * y, sums[2] + weight * y * y];
            }
        }
        drop(self.current);
        let mut vectors = reserved(diagonal.len() * count);
        self.previous.chunks_exact(width).for_each(|row| vectors.extend(&row[..count]));
        let ritz =
            sums.iter().map(|[xx, xy, yy]| Ritz::new(xy / xx.max(1e-30), yy / xx.max(1e-30)));
        // A skew matrix turns each vector into its partner, so one alone does not show the value.
        let ritz = if self.operator.skew { self.ritz[..count].to_vec() } else { ritz.collect() };
        Eigenpairs { ritz, vectors, steps: self.steps + 1, converged }
    }

    /// Writes the next block over `previous`.
    fn step(&mut self, measure: bool) -> Array3<f64> {
        let (centre, half) = self.centre_and_half();
        // On an imaginary spectrum every other term of the recurrence changes its sign.
        let old = if self.operator.skew { 1.0 } else { -1.0 };
        let (factor, old) = if self.restarted { (1.0, 0.0) } else { (2.0, old) };
        let (product, own) = ((factor / half) as f32, (-factor * centre / half) as f32);
        (self.restarted, self.steps) = (false, self.steps + 1);
        let blocks = (&*self.current, &mut *self.previous);
        kernel::step(self.operator, self.width, Recurrence { product, own, old }, blocks, measure)
    }

    fn centre_and_half(&self) -> (f64, f64) {
        let (lower, upper) = self.interval;
        ((upper + lower) / 2.0, (upper - lower) / 2.0)
    }

    /// Between rotations the dominant eigenvector leaks into every column, the more so the less
    /// exactly it is known.
    fn stride(&self) -> usize {
        let (largest, headroom) = match self.ritz.first() {
            Some(top) if top.residual < 0.2 * top.value.abs() => {
                let error = top.residual / top.value.abs();
                (top.value.abs() + top.residual, 30.0 / error.max(1e-3))
            }
            _ => (self.radius, 300.0),
        };
        let (centre, half) = self.centre_and_half();
        let growth = ((largest - centre) / half).max(1.001).acosh();
        ((headroom.ln() / growth) as usize).clamp(1, LONGEST_STRIDE)
    }

    /// Returns the matrix that turns the block into its Ritz vectors.
    fn rayleigh_ritz(&mut self, products: &Array3<f64>) -> Result<Array2<f64>, Error> {
        let [gram, projected, squared] = [0, 1, 2].map(|i| products.index_axis(Axis(0), i));
        let scales = Array2::from_diag(&gram.diag().mapv(|norm| norm.max(1e-60).sqrt().recip()));
        let scaled = scales.dot(&gram).dot(&scales);
        let mut ridges = (0..5).map(|attempt| RIDGE * 30_f64.powi(attempt));
        let factor =
            ridges.find_map(|r| (&scaled + Array2::<f64>::eye(self.width) * r).cholesky().ok());
        let factor =
            factor.ok_or_else(|| Error::Factorisation("the block lost its rank".into()))?;
        let whiten = factor.solve_triangular(&scales, UPLO::Lower).map_err(Error::factorisation)?;
        let small = whiten.dot(&projected).dot(&whiten.t());
        let (values, vectors) = eigenpairs(&small, self.operator.skew)?;

        let mut columns: Vec<usize> = (0..self.width).collect();
        columns.sort_by(|&a, &b| self.order.compare(values[a], values[b]));
        let mixing = whiten.t().dot(&vectors.select(Axis(1), &columns));
        let squares = (squared.dot(&mixing) * &mixing).sum_axis(Axis(0));
        self.ritz = columns.iter().zip(squares).map(|(&c, sq)| Ritz::new(values[c], sq)).collect();
        Ok(mixing)
    }
}
