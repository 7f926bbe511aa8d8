use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use sbm_core::random::mix;
use sbm_core::{Partition, UNASSIGNED};
use sbm_neighbors::Neighbors;

use super::Error;

/// A point is compared with about this many others at most, which keeps the time linear.
const MOST_CANDIDATES: usize = 8_192;

/// The coordinates of the points of a [`Cloud`]. A sparse matrix of distances gives none.
pub(super) type Places = Option<Array2<f32>>;

/// The distinct points, numbered by their positions in [`Neighbors`].
///
/// A point's copies would crowd out all its other neighbours, so they are counted instead.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Cloud {
    pub copies: Vec<u32>,
    pub neighbors: Neighbors,
    /// The number of coordinates, or `usize::MAX`.
    pub columns: usize,
    /// The point of each input row, or [`UNASSIGNED`] for a row without a place.
    pub point_of_row: Vec<u32>,
}

impl Cloud {
    pub fn new(rows: Array2<f32>, neighbors: usize) -> Result<(Self, Places), Error> {
        let (count, columns) = rows.dim();
        let values = rows.as_slice().unwrap_or_default();
        let bits = |row: u32| {
            values[row as usize * columns..][..columns].iter().map(|value| value.to_bits())
        };
        // Sorting by a hash also makes the result independent of the order of the rows.
        let hash = |row| bits(row).fold(0, |hash, bits| mix(0, hash ^ u64::from(bits))) as u32;
        let is_placed = |&row: &u32| !bits(row).any(|bits| f32::from_bits(bits).is_nan());
        let mut sorted: Vec<(u32, u32)> = (0..count as u32)
            .into_par_iter()
            .filter(is_placed)
            .map(|row| (hash(row), row))
            .collect();
        sorted.par_sort_unstable_by_key(|&(hash, _)| hash);
        for run in sorted.chunk_by_mut(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            run.sort_unstable_by(|a, b| bits(a.1).cmp(bits(b.1)));
        }
        let runs: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0 && bits(a.1).eq(bits(b.1))).collect();

        let distinct = select(rows.view(), &runs, |run| run[0].1);
        drop(rows);
        let neighbors = Neighbors::search_with(distinct.view(), neighbors, MOST_CANDIDATES)?;
        let (mut point_of_row, mut copies) = (vec![UNASSIGNED; count], vec![0; runs.len()]);
        for (point, &run) in neighbors.rows().iter().enumerate() {
            copies[point] = runs[run as usize].len() as u32;
            runs[run as usize]
                .iter()
                .for_each(|&(_, row)| point_of_row[row as usize] = point as u32);
        }
        let places = select(distinct.view(), neighbors.rows(), |&run| run);
        Ok((Self { copies, neighbors, columns, point_of_row }, Some(places)))
    }

    pub fn len(&self) -> usize {
        self.copies.len()
    }

    /// The label of each point; the least, where its copies disagree.
    pub fn per_point(&self, rows: &Partition) -> Vec<u32> {
        let mut labels = vec![UNASSIGNED; self.len()];
        for (row, label) in rows.assigned() {
            if let Some(slot) = labels.get_mut(self.point_of_row[row] as usize) {
                *slot = label.min(*slot);
            }
        }
        labels
    }

    /// Gives each input row the value of its point.
    pub fn per_row<T: Copy>(&self, values: &[T], missing: T) -> Vec<T> {
        let value = |&point: &u32| values.get(point as usize).copied().unwrap_or(missing);
        self.point_of_row.iter().map(value).collect()
    }
}

/// `points` must be in standard layout.
pub(super) fn squared_distance(points: ArrayView2<f32>, a: usize, b: usize) -> f32 {
    let (values, dimension) = (points.to_slice().unwrap_or_default(), points.ncols());
    let row = |row: usize| &values[row * dimension..][..dimension];
    row(a).iter().zip(row(b)).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn select<T: Sync>(
    rows: ArrayView2<f32>,
    picks: &[T],
    row: impl Fn(&T) -> u32 + Sync,
) -> Array2<f32> {
    let (values, dimension) = (rows.to_slice().unwrap_or_default(), rows.ncols());
    let mut selected = Array2::zeros((picks.len(), dimension));
    let slots = selected.as_slice_mut().unwrap_or_default().par_chunks_mut(dimension);
    slots.zip(picks).with_min_len(4096).for_each(|(slot, pick)| {
        slot.copy_from_slice(&values[row(pick) as usize * dimension..][..dimension]);
    });
    selected
}
