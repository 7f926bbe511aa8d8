//! Dense and sparse rows of numbers, behind one interface.

use linfa::Float;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use sprs::{CsMat, CsMatView};

pub(super) trait Matrix: Sync {
    /// Whether cells are left out. They are zeros, or among distances unknown.
    const IS_SPARSE: bool;

    fn dim(&self) -> (usize, usize);

    /// The columns and values of the cells of a row, from left to right.
    fn cells(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone;

    fn cell(&self, row: usize, column: usize) -> Option<f64>;

    fn is_finite(&self, row: usize) -> bool {
        self.cells(row).fold(true, |all, cell| all & cell.1.is_finite())
    }

    /// Fails if there is no cell, or one is not finite.
    fn check(&self) -> Result<(), sbm_core::Error> {
        let (rows, columns) = self.dim();
        let limit = u32::MAX as usize - 1;
        if rows == 0 || columns == 0 {
            return Err(sbm_core::Error::NoPoints);
        } else if rows > limit {
            return Err(sbm_core::Error::TooLarge { what: "points", count: rows, limit });
        }
        let bad =
            (0..rows).into_par_iter().with_min_len(1024).find_first(|&row| !self.is_finite(row));
        bad.map_or(Ok(()), |row| Err(sbm_core::Error::NotFinite { row }))
    }
}

impl<F: Float> Matrix for ArrayView2<'_, F> {
    const IS_SPARSE: bool = false;

    fn dim(&self) -> (usize, usize) {
        (self.nrows(), self.ncols())
    }

    #[inline]
    fn cells(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let row = self.index_axis(Axis(0), row);
        (0..row.len()).map(move |column| (column, double(row[column])))
    }

    fn cell(&self, row: usize, column: usize) -> Option<f64> {
        Some(double(self[(row, column)]))
    }
}

/// It must be stored by rows.
impl<F: Float> Matrix for CsMatView<'_, F> {
    const IS_SPARSE: bool = true;

    fn dim(&self) -> (usize, usize) {
        self.shape()
    }

    #[inline]
    fn cells(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let span = self.indptr().outer_inds_sz(row);
        let values = self.data()[span.clone()].iter().map(|&value| double(value));
        self.indices()[span].iter().copied().zip(values)
    }

    fn cell(&self, row: usize, column: usize) -> Option<f64> {
        self.get(row, column).map(|&value| double(value))
    }
}

#[inline]
fn double<F: Float>(value: F) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}

/// Some rows in single precision.
pub(super) enum Block {
    Dense(Array2<f32>),
    Sparse(CsMat<f32>),
}

impl Block {
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(rows) => rows.nrows(),
            Self::Sparse(rows) => rows.rows(),
        }
    }

    pub fn values(&self) -> &[f32] {
        match self {
            Self::Dense(rows) => rows.as_slice_memory_order().unwrap_or_default(),
            Self::Sparse(rows) => rows.data(),
        }
    }

    pub fn times(&self, right: &Array2<f32>) -> Array2<f32> {
        match self {
            Self::Dense(rows) => rows.dot(right),
            Self::Sparse(rows) => rows * right,
        }
    }

    pub fn transposed_times(&self, right: ArrayView2<f32>) -> Array2<f32> {
        match self {
            Self::Dense(rows) => rows.t().dot(&right),
            Self::Sparse(rows) => &rows.transpose_view() * &right,
        }
    }
}
