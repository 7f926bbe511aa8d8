//! From the user's coordinates to a few single-precision ones in which distance is Euclidean.

use linfa::Float;
use ndarray::{Array2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;
use sbm_core::Coordinates;
use sbm_core::random::mix;
use sprs::CsMat;

use super::Error;
use super::columns::{self, Column};
use super::components;
use super::matrix::{Block, Matrix};

/// The largest coordinate after scaling. Its square, and those of far smaller gaps, fit an `f32`.
const EXTENT: f64 = 1e9;
const ROWS_PER_TASK: usize = 512;
const SAMPLE_BLOCKS: usize = 4;

/// How the distance between two points is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Metric {
    /// The length of the straight line between them.
    #[default]
    Euclidean,
    /// The angle between them, seen from the origin. The origin itself joins no cluster.
    Cosine,
    /// The input is a square matrix of the distances. A sparse one lists those to near points only.
    Precomputed,
}

impl Metric {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Cosine => "cosine",
            Self::Precomputed => "precomputed",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Space {
    is_angular: bool,
    centres: Vec<f64>,
    scales: Vec<f64>,
    /// The values of each column are spread over this step, if there are any.
    steps: Vec<f64>,
    /// Takes scaled rows to their principal components, if they are longer than those.
    basis: Option<Array2<f32>>,
}

impl Space {
    pub fn fit<M: Matrix>(points: &M, metric: Metric, standardize: bool) -> Result<Self, Error> {
        let (sample, is_angular) = (columns::sample(points), metric == Metric::Cosine);
        let (mut centres, mut scales) = (vec![0.0; points.dim().1], vec![1.0; points.dim().1]);
        if standardize || !is_angular {
            let columns = Column::all(points, &sample);
            let reach = columns.iter().map(|column| column.reach).fold(0.0, f64::max);
            // Centring comes before the loss of precision, and the median ignores outliers.
            let place = |column: &Column| match standardize {
                true if column.deviation == 0.0 => (column.median, 1.0),
                true => (if M::IS_SPARSE { 0.0 } else { column.mean }, column.deviation.recip()),
                false => (column.median, (reach / EXTENT).max(f64::MIN_POSITIVE).recip()),
            };
            (centres, scales) = columns.iter().map(place).unzip();
        }
        let is_table = !M::IS_SPARSE && !is_angular && points.dim().1 <= components::MOST;
        let steps = if is_table { columns::steps(points, &sample) } else { Vec::new() };
        let mut space = Self { is_angular, centres, scales, steps, basis: None };
        if points.dim().1 > components::MOST {
            let parts = sample.par_chunks(sample.len().div_ceil(SAMPLE_BLOCKS));
            let block = |rows: &[u32]| space.block(points, rows.iter().map(|&row| row as usize));
            space.basis =
                Some(components::damped(&parts.map(block).collect::<Vec<_>>(), points.dim().0)?);
        }
        Ok(space)
    }

    pub fn columns(&self) -> usize {
        self.scales.len()
    }

    /// A row that has no place, being zero under the cosine or not finite, comes out with a NaN.
    /// `points` must have as many [columns](Self::columns) as were fitted.
    pub fn place(&self, points: &impl Matrix) -> Array2<f32> {
        let width = self.basis.as_ref().map_or(self.columns(), Array2::ncols);
        let mut placed = Array2::zeros((points.dim().0, width));
        let tasks: Vec<_> = placed.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK).collect();
        tasks.into_par_iter().enumerate().for_each(|(task, mut placed)| {
            let rows = task * ROWS_PER_TASK..task * ROWS_PER_TASK + placed.nrows();
            match &self.basis {
                None => self.fill(points, rows.clone(), placed.view_mut()),
                Some(basis) => placed.assign(&self.block(points, rows.clone()).times(basis)),
            }
            for (row, mut placed) in rows.zip(placed.outer_iter_mut()) {
                let is_origin = || self.scaled(points, row).all(|cell| cell.1 == 0.0);
                if self.is_angular && is_origin() {
                    placed.fill(f32::NAN);
                } else if self.is_angular && self.basis.is_some() {
                    // Rows that the components hardly explain would gather at the origin. Full length would blow up their noise.
                    placed /= placed.dot(&placed).sqrt().sqrt().max(f32::MIN_POSITIVE);
                }
                // Adding zero turns −0 into 0, so that equal points have equal bits.
                placed += 0.0;
            }
        });
        placed
    }

    #[inline]
    fn scaled(
        &self,
        points: &impl Matrix,
        row: usize,
    ) -> impl Iterator<Item = (usize, f64)> + Clone {
        points.cells(row).map(|(at, value)| (at, (value - self.centres[at]) * self.scales[at]))
    }

    /// The scaled cells of a row, of length 1 under the cosine.
    #[inline]
    fn cells(&self, points: &impl Matrix, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let (cells, mut unit) = (self.scaled(points, row), 1.0);
        if self.is_angular {
            let sizes = cells.clone().map(|cell| cell.1.abs());
            let shrink =
                sizes.clone().fold(f64::MIN_POSITIVE, |a, b| if b > a { b } else { a }).recip();
            unit = shrink / sizes.map(|size| (size * shrink).powi(2)).sum::<f64>().sqrt().max(1.0);
        }
        cells.map(move |(at, value)| (at, (value * unit).clamp(-1e5 * EXTENT, 1e5 * EXTENT) as f32))
    }

    fn fill(
        &self,
        points: &impl Matrix,
        rows: impl Iterator<Item = usize>,
        mut into: ArrayViewMut2<f32>,
    ) {
        for (row, mut slots) in rows.zip(into.outer_iter_mut()) {
            self.cells(points, row).for_each(|(at, value)| slots[at] = value);
            let key = if self.steps.is_empty() { 0 } else { columns::key(points, row) };
            for (at, step) in self.steps.iter().enumerate() {
                let share = mix(key, at as u64) as i64 as f64 / u64::MAX as f64;
                slots[at] += (share * step * self.scales[at]) as f32;
            }
        }
    }

    fn block<M: Matrix>(&self, points: &M, rows: impl ExactSizeIterator<Item = usize>) -> Block {
        let shape = (rows.len(), self.columns());
        if !M::IS_SPARSE {
            let mut block = Array2::zeros(shape);
            self.fill(points, rows, block.view_mut());
            return Block::Dense(block);
        }
        let (mut starts, mut cells) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            cells.extend(self.cells(points, row));
            starts.push(cells.0.len());
        }
        Block::Sparse(CsMat::new(shape, starts, cells.0, cells.1))
    }
}

/// The columns of least and of greatest standard deviation, each with that deviation, if they differ
/// so widely that the units may be to blame. Constant columns are left out. A few narrow
/// columns are no sign of that, so the lower quartile stands for the least.
pub fn uneven_scales(points: &Coordinates) -> Option<[(usize, f64); 2]> {
    const WIDELY: f64 = 20.0;
    const MOST_ROWS: usize = 1 << 14;
    fn of<F: Float>(rows: &Array2<F>) -> Vec<Column> {
        let some = rows.slice(s![..;rows.nrows().div_ceil(MOST_ROWS).max(1), ..]);
        Column::all(&some, &columns::sample(&some))
    }
    let columns = match points {
        Coordinates::Single(rows) => of(rows),
        Coordinates::Double(rows) => of(rows),
        // Counts of rare and of common things share their unit.
        Coordinates::Sparse(_) => return None,
    };
    let deviations = columns.into_iter().map(|column| column.deviation);
    let mut varying: Vec<_> =
        deviations.enumerate().filter(|&(_, deviation)| deviation > 0.0).collect();
    varying.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (least, most) = (*varying.get(varying.len() / 4)?, *varying.last()?);
    (most.1 > WIDELY * least.1).then_some([least, most])
}
