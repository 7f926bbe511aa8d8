//! From the user's coordinates to single-precision ones in which distance is Euclidean.

use linfa::Float;
use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;

use super::Error;

/// The largest coordinate after scaling. Its square, and those of far smaller gaps, fit an `f32`.
const EXTENT: f64 = 1e9;
const ROWS_PER_TASK: usize = 4096;

/// How the distance between two points is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Metric {
    /// The length of the straight line between them.
    #[default]
    Euclidean,
    /// The angle between them, seen from the origin. The origin itself joins no cluster.
    Cosine,
}

impl Metric {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Euclidean => "euclidean",
            Self::Cosine => "cosine",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Space {
    metric: Metric,
    centres: Vec<f64>,
    scales: Vec<f64>,
}

impl Space {
    pub fn fit<F: Float>(
        points: ArrayView2<F>,
        metric: Metric,
        standardize: bool,
    ) -> Result<Self, Error> {
        if points.is_empty() {
            return Err(sbm_core::Error::NoPoints.into());
        }
        if let Some(value) = points.iter().position(|value| !value.is_finite()) {
            return Err(sbm_core::Error::NotFinite { row: value / points.ncols() }.into());
        }
        let columns = Column::all(points);
        let reach = columns.iter().map(|column| column.reach).fold(f64::MIN_POSITIVE, f64::max);
        // Centring comes before the loss of precision, and the median ignores outliers.
        let place = |column: &Column| match metric {
            _ if standardize && column.deviation > 0.0 => (column.mean, column.deviation),
            _ if standardize => (column.median, 1.0),
            Metric::Euclidean => (column.median, (reach / EXTENT).max(f64::MIN_POSITIVE)),
            Metric::Cosine => (0.0, 1.0),
        };
        let (centres, scales) =
            columns.iter().map(place).map(|(c, unit)| (c, unit.recip())).unzip();
        Ok(Self { metric, centres, scales })
    }

    /// A row that has no place, being zero under the cosine or not finite, comes out with a NaN.
    pub fn place<F: Float>(&self, points: ArrayView2<F>) -> Array2<f32> {
        let mut placed = Array2::zeros(points.dim());
        let rows = placed.as_slice_mut().unwrap_or_default().par_chunks_mut(points.ncols().max(1));
        rows.enumerate().with_min_len(ROWS_PER_TASK).for_each(|(row, placed)| {
            let row = points.row(row);
            let scaled = || {
                let columns = row.iter().zip(&self.centres).zip(&self.scales);
                columns.map(|((&value, centre), scale)| (double(value) - centre) * scale)
            };
            let length = match self.metric {
                Metric::Euclidean => 1.0,
                Metric::Cosine => {
                    let largest = scaled().map(f64::abs).fold(0.0, f64::max);
                    largest * scaled().map(|value| (value / largest).powi(2)).sum::<f64>().sqrt()
                }
            };
            for (slot, value) in placed.iter_mut().zip(scaled()) {
                // Adding zero turns −0 into 0, so that equal points have equal bits.
                *slot = (value / length).clamp(-1e5 * EXTENT, 1e5 * EXTENT) as f32 + 0.0;
            }
        });
        placed
    }
}

/// The columns of least and of greatest standard deviation, each with that deviation, if they
/// differ so widely that the first hardly counts in a distance. Constant columns are left out.
pub fn uneven_scales<F: Float>(points: ArrayView2<F>) -> Option<[(usize, f64); 2]> {
    const WIDELY: f64 = 20.0;
    let deviations = Column::all(points).into_iter().map(|column| column.deviation).enumerate();
    let varying: Vec<_> = deviations.filter(|&(_, deviation)| deviation > 0.0).collect();
    let least = *varying.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let most = *varying.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (most.1 > WIDELY * least.1).then_some([least, most])
}

#[derive(Default)]
struct Column {
    median: f64,
    /// The greatest distance from the median.
    reach: f64,
    mean: f64,
    deviation: f64,
}

impl Column {
    fn all<F: Float>(points: ArrayView2<F>) -> Vec<Self> {
        (0..points.ncols()).into_par_iter().map(|column| Self::new(points.column(column))).collect()
    }

    fn new<F: Float>(column: ArrayView1<F>) -> Self {
        let mut values: Vec<f64> = column.iter().map(|&value| double(value)).collect();
        if values.is_empty() {
            return Self::default();
        }
        let median = *values.select_nth_unstable_by(column.len() / 2, f64::total_cmp).1;
        let gaps = values.iter().map(|value| (value - median).abs());
        let reach = gaps.fold(f64::MIN_POSITIVE, f64::max).min(f64::MAX);
        let shares = values.iter().map(|value| value / reach - median / reach);
        let (sum, squares) = shares.fold((0.0, 0.0), |(sum, sq), x| (sum + x, sq + x * x));
        let (mean, square) = (sum / values.len() as f64, squares / values.len() as f64);
        let deviation = reach * (square - mean * mean).max(0.0).sqrt();
        Self { median, reach, mean: median + reach * mean, deviation }
    }
}

fn double<F: Float>(value: F) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}
