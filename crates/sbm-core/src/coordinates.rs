//! A table of points, in the precision that it came in.

use ndarray::Array2;
use sprs::CsMat;

/// A row of numbers for each point.
#[derive(Debug, Clone, PartialEq)]
pub enum Coordinates {
    /// In single precision, which takes half the memory.
    Single(Array2<f32>),
    /// In double precision.
    Double(Array2<f64>),
    /// Without the cells that are zero.
    Sparse(CsMat<f64>),
}

impl Coordinates {
    /// The number of rows and of columns.
    pub fn dim(&self) -> (usize, usize) {
        match self {
            Self::Single(rows) => rows.dim(),
            Self::Double(rows) => rows.dim(),
            Self::Sparse(rows) => rows.shape(),
        }
    }

    /// A copy with every cell, in double precision.
    pub fn to_dense(&self) -> Array2<f64> {
        match self {
            Self::Single(rows) => rows.mapv(f64::from),
            Self::Double(rows) => rows.clone(),
            Self::Sparse(rows) => rows.to_dense(),
        }
    }
}
