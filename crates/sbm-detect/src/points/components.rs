//! The principal components of many columns, damped where they are no stronger than noise.
//!
//! Hundreds of columns of noise drown the few that tell groups apart, and make every search slow.

use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use rayon::prelude::*;
use sbm_core::random::mix;

use super::Error;
use super::matrix::Block;

/// Points with more columns than this are replaced by at most as many components.
pub(super) const MOST: usize = 128;
const FEWEST: usize = 32;
const STEPS: usize = 2;
/// What is left of a variance that noise could have.
const LEAST_SHARE: f64 = 0.05;

/// The matrix that takes a row to its damped components, fitted on a `sample` of so many `points`.
/// More points can show more groups, and so keep more components.
pub(super) fn damped(sample: &[Block], points: usize) -> Result<Array2<f32>, Error> {
    let (squares, axes) = leading(sample, points.isqrt().clamp(FEWEST, MOST))?;
    let (rows, columns) =
        (sample.iter().map(Block::rows).sum::<usize>() as f64, axes.nrows() as f64);
    // The largest eigenvalue of noise (Marchenko and Pastur), where the noise is all that lies below it.
    let edge = |rest: f64, signals: usize| {
        rest / (columns - signals as f64) * (1.0 + (columns / rows).sqrt()).powi(2)
    };
    let (mut rest, mut signals) = (sum_of_squares(sample), 0);
    while signals < squares.len() && squares[signals] > edge(rest, signals) {
        (rest, signals) = (rest - squares[signals], signals + 1);
    }
    let edge = edge(rest.max(0.0), signals).max(f64::MIN_POSITIVE);
    Ok(axes * squares.mapv(|square| (1.0 - (edge / square).powi(4)).max(LEAST_SHARE).sqrt() as f32))
}

/// About the mean.
fn sum_of_squares(sample: &[Block]) -> f64 {
    let rows: usize = sample.iter().map(Block::rows).sum();
    let sums = loadings(sample, Array2::ones((rows, 1)).view());
    let square = |value: &f32| f64::from(*value).powi(2);
    sample.iter().map(|block| block.values().iter().map(square).sum::<f64>()).sum::<f64>()
        - sums.iter().map(square).sum::<f64>() / rows as f64
}

/// The `rows`, centred, along the `count` directions in which those of `sample` vary most.
pub(super) fn principal(
    rows: ArrayView2<f32>,
    sample: Array2<f32>,
    count: usize,
) -> Result<Array2<f32>, Error> {
    let mean = sample.sum_axis(Axis(0)) / sample.nrows() as f32;
    let axes = leading(&[Block::Dense(sample - &mean)], count)?.1;
    Ok(rows.dot(&axes) - mean.dot(&axes))
}

/// The greatest sums of squares along a direction, and those directions. Those beyond the rank are zero.
///
/// It is a few steps of subspace iteration. Where many directions are equally strong, that leaves a
/// random mixture of them, which still keeps distant groups apart.
fn leading(sample: &[Block], count: usize) -> Result<(Array1<f64>, Array2<f32>), Error> {
    let rows = sample.iter().map(Block::rows).sum();
    let scores =
        Array2::from_shape_fn((rows, count), |(row, at)| mix(row as u64, at as u64) as i32 as f32);
    let mut basis = loadings(sample, whitened(scores)?.view());
    for _ in 0..STEPS {
        basis = orthonormal(&basis)?.1;
        let parts: Vec<_> = sample.par_iter().map(|block| block.times(&basis)).collect();
        let parts: Vec<_> = parts.iter().map(Array2::view).collect();
        let scores = concatenate(Axis(0), &parts).map_err(linfa::Error::from)?;
        basis = loadings(sample, whitened(scores)?.view());
    }
    orthonormal(&basis)
}

fn loadings(sample: &[Block], scores: ArrayView2<f32>) -> Array2<f32> {
    if let [block] = sample {
        return block.transposed_times(scores);
    }
    let (first, second) = sample.split_at(sample.len() / 2);
    let (upper, lower) = scores.split_at(Axis(0), first.iter().map(Block::rows).sum());
    let (first, second) = rayon::join(|| loadings(first, upper), || loadings(second, lower));
    first + second
}

fn whitened(mut scores: Array2<f32>) -> Result<Array2<f32>, Error> {
    scores -= &(scores.sum_axis(Axis(0)) / scores.nrows() as f32);
    Ok(orthonormal(&scores)?.1)
}

/// The squared singular values, falling, and the left singular vectors. Those lost in rounding are zero.
fn orthonormal(matrix: &Array2<f32>) -> Result<(Array1<f64>, Array2<f32>), Error> {
    let mut gram = Array2::<f64>::zeros((matrix.ncols(), matrix.ncols()));
    for rows in matrix.axis_chunks_iter(Axis(0), 4096).map(|rows| rows.mapv(f64::from)) {
        gram += &rows.t().dot(&rows);
    }
    let (values, turn) = inverse_root(gram)?;
    Ok((values, matrix.dot(&turn.mapv(|value| value as f32))))
}

/// The positive eigenvalues of a symmetric matrix, falling, and each eigenvector over the root of its own.
/// The others are zero.
pub(super) fn inverse_root(symmetric: Array2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let unit = symmetric.diag().sum().max(f64::MIN_POSITIVE);
    let (values, axes) = (symmetric / unit).eigh_into()?.sort_eig_desc();
    let values = values.mapv(|value| if value > 1e-12 { value * unit } else { 0.0 });
    let scales = values.mapv(|value| if value > 0.0 { value.sqrt().recip() } else { 0.0 });
    Ok((values, axes * scales))
}
