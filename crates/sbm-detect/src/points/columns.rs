//! Where the values of each column lie.

use rayon::prelude::*;
use sbm_core::random::mix;

use super::matrix::Matrix;

/// A sample has about this many cells, and a number of rows between these.
const SAMPLE: (usize, usize, usize) = (1 << 22, 2048, 1 << 16);
const MEDIAN_ROWS: usize = 1024;
const TASKS: usize = 16;

/// Rows that stand for all. Their content chooses them, and not their order.
pub(super) fn sample(points: &impl Matrix) -> Vec<u32> {
    let keyed = |row: usize| (key(points, row), row as u32, points.cells(row).size_hint().0 as u32);
    let mut rows: Vec<_> =
        (0..points.dim().0).into_par_iter().with_min_len(1024).map(keyed).collect();
    let width = rows.iter().map(|row| row.2 as usize).sum::<usize>() / rows.len().max(1);
    let count = if points.dim().1 > super::components::MOST {
        (SAMPLE.0 / width.max(1)).clamp(SAMPLE.1, SAMPLE.2)
    } else {
        MEDIAN_ROWS
    };
    if count < rows.len() {
        rows.select_nth_unstable(count);
        rows.truncate(count);
    }
    rows.sort_unstable();
    rows.into_iter().map(|row| row.1).collect()
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Column {
    /// That of a sample; 0 in a sparse matrix.
    pub median: f64,
    /// The greatest distance from the median.
    pub reach: f64,
    pub mean: f64,
    pub deviation: f64,
}

impl Column {
    pub fn all<M: Matrix>(points: &M, sample: &[u32]) -> Vec<Self> {
        let (rows, columns) = points.dim();
        let median = |column| {
            let rows = sample.iter().take(if M::IS_SPARSE { 0 } else { MEDIAN_ROWS });
            let mut values: Vec<_> =
                rows.filter_map(|&row| points.cell(row as usize, column)).collect();
            let middle = values.len() / 2;
            if values.is_empty() {
                0.0
            } else {
                *values.select_nth_unstable_by(middle, f64::total_cmp).1
            }
        };
        let medians: Vec<f64> = (0..columns).into_par_iter().map(median).collect();
        let gap = |column: usize, value: f64| (value - medians[column]).abs().min(f64::MAX);
        let reaches = totals(points, f64::MIN_POSITIVE, gap, |a, b| if b > a { b } else { a });
        let units: Vec<f64> = reaches.iter().map(|reach| reach.recip()).collect();
        let moments = |column: usize, value: f64| {
            let share = value * units[column] - medians[column] * units[column];
            [share, share * share]
        };
        let sums = totals(points, [0.0; 2], moments, |a, b| [a[0] + b[0], a[1] + b[1]]);
        let column = |((&median, &reach), sums): ((&f64, &f64), [f64; 2])| {
            let [mean, square] = sums.map(|sum| sum / rows as f64);
            let deviation = reach * (square - mean * mean).max(0.0).sqrt();
            Self { median, reach, mean: median + reach * mean, deviation }
        };
        medians.iter().zip(&reaches).zip(sums).map(column).collect()
    }
}

/// For each column, the `terms` of its cells, joined.
fn totals<T: Copy + Send + Sync>(
    points: &impl Matrix,
    nothing: T,
    term: impl Fn(usize, f64) -> T + Sync,
    join: impl Fn(T, T) -> T + Sync,
) -> Vec<T> {
    let (rows, columns) = points.dim();
    let part = |task: usize| {
        let mut totals = vec![nothing; columns];
        for row in task * rows / TASKS..(task + 1) * rows / TASKS {
            points
                .cells(row)
                .for_each(|(at, value)| totals[at] = join(totals[at], term(at, value)));
        }
        totals
    };
    let parts: Vec<_> = (0..TASKS).into_par_iter().map(part).collect();
    (0..columns).map(|at| parts.iter().fold(nothing, |total, part| join(total, part[at]))).collect()
}

/// For each column, the step to which it was rounded if that is coarse, and else 0. Beside a fine column a
/// coarse one draws stripes, which are no clusters. Empty unless there are both kinds.
pub(super) fn steps(points: &impl Matrix, sample: &[u32]) -> Vec<f64> {
    const FEWEST_VALUES: usize = 4;
    let gaps = |column| {
        let mut values: Vec<f64> =
            sample.iter().filter_map(|&row| points.cell(row as usize, column)).collect();
        values.sort_unstable_by(f64::total_cmp);
        let mut gaps: Vec<f64> =
            values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        gaps
    };
    let gaps: Vec<Vec<f64>> = (0..points.dim().1).into_par_iter().map(gaps).collect();
    let step = |gaps: &Vec<f64>| {
        let is_coarse = (FEWEST_VALUES - 1..sample.len() / 8).contains(&gaps.len());
        if is_coarse && gaps[gaps.len() / 2] < 1.001 * gaps[0] { gaps[0] } else { 0.0 }
    };
    let steps: Vec<f64> = gaps.iter().map(step).collect();
    let are_mixed = gaps.iter().any(|gaps| 2 * gaps.len() > sample.len())
        && steps.iter().any(|&step| step > 0.0);
    if are_mixed { steps } else { Vec::new() }
}

/// A number that only the content of a row decides.
#[inline]
pub(super) fn key(points: &impl Matrix, row: usize) -> u64 {
    let add = |sum: u64, (column, value): (usize, f64)| {
        let bits = (value + 0.0).to_bits();
        sum.wrapping_add((bits ^ bits >> 32).wrapping_mul(2 * column as u64 + 1))
    };
    mix(0, points.cells(row).fold(0, add))
}
