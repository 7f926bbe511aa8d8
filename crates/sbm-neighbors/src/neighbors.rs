use ndarray::{ArrayView2, CowArray, Ix2};
use rayon::prelude::*;
use sbm_core::memory::{filled, split_by};
use sbm_core::{Error, progress};

use crate::cells::Cells;
use crate::shortlist::Shortlist;
use crate::tiles::{LANES, Points, Tile, Tiles};
use crate::tree::{Tree, arrange};

/// How many neighbours each point gets by default.
pub const NEIGHBORS: usize = 15;

/// Search is exact up to this dimension, and in any dimension for up to this many points.
const EXACT_DIMENSIONS: usize = 8;
const EXACT_POINTS: usize = 5_000;
const TILES_PER_STEP: usize = 1024;
/// Sums of squares of larger coordinates could overflow.
const LARGEST: f32 = 1e15;

/// The nearest other points of every point.
///
/// Points are renumbered so that those near in space are near in memory. All lists are indexed by
/// and hold these *positions*, and [`Neighbors::rows`] leads back to the input.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbors {
    rows: Vec<u32>,
    count: usize,
    targets: Vec<u32>,
    squares: Vec<f32>,
    exact: bool,
}

impl Neighbors {
    /// Finds the [`NEIGHBORS`] nearest among the rows of `points`. Duplicates are each other's neighbours.
    ///
    /// In up to 8 dimensions, or for up to 5,000 points, the result is exact. Otherwise it holds at
    /// least 95% of the true neighbours. Time is O(n log n) in few dimensions, and nears O(n²d) only
    /// for points that fill many. Space is 124 + 4d bytes a point. Results repeat at any thread count.
    ///
    /// # Errors
    ///
    /// On an empty array, or a coordinate that is not finite or exceeds 10¹⁵.
    pub fn search(points: ArrayView2<f32>) -> Result<Self, Error> {
        Self::search_with(points, NEIGHBORS, usize::MAX)
    }

    /// The same for `count` neighbours, at least one. Where the search is not exact, a point is compared
    /// with about `most_candidates` others at most. That bounds the time, and may cost recall.
    ///
    /// # Errors
    ///
    /// As [`Neighbors::search`].
    pub fn search_with(
        points: ArrayView2<f32>,
        count: usize,
        most_candidates: usize,
    ) -> Result<Self, Error> {
        let points = checked(&points)?;
        let (points, count) = (Points::new(points.view()), count.max(1));
        let exact = points.dimension <= EXACT_DIMENSIONS || points.len() <= EXACT_POINTS;
        if exact {
            let tree = Tree::new(points);
            let (targets, squares) =
                lists(&tree.tiles, count, |queries, list| tree.search(queries, list));
            Ok(Self { rows: tree.rows, count, targets, squares, exact })
        } else {
            let cells = Cells::new(points, count, most_candidates);
            let (targets, squares) =
                lists(&cells.tiles, count, |tile, list| cells.search(tile, list));
            Ok(Self { rows: cells.rows, count, targets, squares, exact })
        }
    }

    /// The `count` nearest, at least one, among the other points that `distances` lists for each of so
    /// many `points`, with how far they are. Positions are the points' own numbers.
    pub fn among<I: Iterator<Item = (u32, f32)>>(
        points: usize,
        count: usize,
        distances: impl Fn(usize) -> I + Sync,
    ) -> Self {
        let count = count.max(1);
        let nearest = |point: usize| {
            let others = distances(point)
                .filter(|other| other.0 as usize != point && (other.0 as usize) < points);
            let mut others: Vec<_> =
                others.map(|(other, distance)| (other, distance * distance)).collect();
            others.extend(std::iter::repeat_n((point as u32, f32::INFINITY), count));
            let order = |a: &(u32, f32), b: &(u32, f32)| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0));
            others.select_nth_unstable_by(count - 1, order);
            others[..count].sort_unstable_by(order);
            others.into_iter().take(count)
        };
        let (targets, squares) = (0..points).into_par_iter().flat_map_iter(nearest).unzip();
        Self { rows: (0..points as u32).collect(), count, targets, squares, exact: true }
    }

    /// The input row at each position.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The neighbours of a position, nearest first. Where there are too few other points, the list
    /// ends with the point itself. Panics if there is no such position, as slices do.
    #[inline]
    pub fn targets(&self, position: usize) -> &[u32] {
        &self.targets[position * self.count..][..self.count]
    }

    /// The squared distance to each of [`Neighbors::targets`]; infinite for the point itself.
    #[inline]
    pub fn squared_distances(&self, position: usize) -> &[f32] {
        &self.squares[position * self.count..][..self.count]
    }

    /// Whether the search was exact.
    pub fn is_exact(&self) -> bool {
        self.exact
    }
}

/// For each row of `queries`, the row of `points` that is nearest, by exact search.
/// Fails as [`Neighbors::search`] does, or if the dimensions differ.
pub fn nearest(points: ArrayView2<f32>, queries: ArrayView2<f32>) -> Result<Vec<u32>, Error> {
    Error::check_length("coordinates", points.ncols(), queries.ncols())?;
    let (points, queries) = (checked(&points)?, checked(&queries)?);
    Ok(nearest_rows(Points::new(points.view()), Points::new(queries.view())))
}

pub(crate) fn nearest_rows(points: Points, queries: Points) -> Vec<u32> {
    let tree = Tree::new(points);
    let mut rows: Vec<u32> = (0..queries.len() as u32).collect();
    arrange(queries, &mut rows);
    let tiles = Tiles::new(queries, [&rows[..]]);
    let found = (0..tiles.len()).into_par_iter().map(|tile| {
        let mut list = Shortlist::new(1);
        tree.search(tiles.get(tile), &mut list);
        list.ranks[0].targets
    });
    let found: Vec<[u32; LANES]> = found.collect();
    let mut nearest = vec![0; rows.len()];
    for (&row, &position) in rows.iter().zip(found.as_flattened()) {
        nearest[row as usize] = tree.rows[position as usize];
    }
    nearest
}

fn checked<'a>(points: &'a ArrayView2<f32>) -> Result<CowArray<'a, f32, Ix2>, Error> {
    let (count, limit) = (points.nrows(), u32::MAX as usize - LANES);
    if points.is_empty() {
        return Err(Error::NoPoints);
    } else if count > limit {
        return Err(Error::TooLarge { what: "points", count, limit });
    }
    let points = points.as_standard_layout();
    let mut values = points.as_slice().unwrap_or_default().iter();
    match values.position(|value| value.is_nan() || value.abs() > LARGEST) {
        Some(value) => Err(Error::NotFinite { row: value / points.ncols() }),
        None => Ok(points),
    }
}

fn lists(
    tiles: &Tiles,
    length: usize,
    search: impl Fn(Tile, &mut Shortlist) + Sync,
) -> (Vec<u32>, Vec<f32>) {
    let count = tiles.start(tiles.len()) as usize;
    let (mut targets, mut squares) =
        rayon::join(|| filled(0, count * length), || filled(0.0, count * length));
    let sizes = tiles.sizes().map(|size| size * length);
    let pieces = split_by(&mut targets, sizes.clone()).into_iter();
    let mut pieces: Vec<_> = pieces.zip(split_by(&mut squares, sizes)).enumerate().collect();
    for step in pieces.chunks_mut(TILES_PER_STEP) {
        progress::step("neighbours", tiles.start(step[0].0) as usize, Some(count));
        step.par_iter_mut().for_each(|(tile, (targets, squares))| {
            let mut list = Shortlist::among(tiles.get(*tile), length);
            search(tiles.get(*tile), &mut list);
            for (lane, (targets, squares)) in
                targets.chunks_mut(length).zip(squares.chunks_mut(length)).enumerate()
            {
                for ((target, square), rank) in targets.iter_mut().zip(squares).zip(&list.ranks) {
                    (*target, *square) = (rank.targets[lane], rank.squares.0[lane]);
                }
            }
        });
    }
    (targets, squares)
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, ArrayView1};
    use rand::Rng;
    use rand_distr::StandardNormal;

    use super::*;

    fn gaussian(rows: usize, dimension: usize, seed: u64) -> Array2<f32> {
        let mut rng = sbm_core::random::stream(seed, "test", 0);
        Array2::from_shape_simple_fn((rows, dimension), || rng.sample(StandardNormal))
    }

    fn square(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
        a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
    }

    /// The share of listed neighbours, over about 300 points, that brute force confirms.
    fn recall(points: &Array2<f32>) -> f64 {
        let found = Neighbors::search(points.view()).unwrap();
        let at = |position: u32| points.row(found.rows()[position as usize] as usize);
        let (count, mut right, mut all) = (points.nrows() as u32, 0, 0);
        let listed = NEIGHBORS.min(points.nrows() - 1);
        for position in (0..count).step_by(points.nrows().div_ceil(300)) {
            let others = (0..count).filter(|&other| other != position);
            let mut squares: Vec<f32> =
                others.map(|other| square(at(position), at(other))).collect();
            let radius = *squares.select_nth_unstable_by(listed - 1, f32::total_cmp).1 * 1.00001;
            let mut targets = found.targets(position as usize)[..listed].to_vec();
            targets.sort_unstable();
            targets.dedup();
            targets.retain(|&other| other != position && square(at(position), at(other)) <= radius);
            (right, all) = (right + targets.len(), all + listed);
        }
        right as f64 / all as f64
    }

    #[test]
    fn few_dimensions_are_exact() {
        for (rows, dimension) in [(2, 1), (16, 2), (17, 2), (6_001, 1), (20_000, 3), (900, 40)] {
            let points = gaussian(rows, dimension, 1);
            assert_eq!(recall(&points), 1.0);
            assert_eq!(recall(&points.mapv(f32::round)), 1.0, "with duplicates");
        }
    }

    #[test]
    fn many_dimensions_reach_the_promised_recall() {
        let noise = gaussian(12_000, 50, 1);
        let centres = gaussian(40, 50, 2);
        let blobs = Array2::from_shape_fn(noise.dim(), |(row, column)| {
            centres[(row % 40, column)] + noise[(row, column)] * (1 + row % 40) as f32 / 20.0
        });
        let sheet = gaussian(12_000, 6, 3).dot(&gaussian(6, 50, 4)).mapv(f32::tanh);
        let copies = gaussian(12_000, 10, 5).mapv(|value| (value / 3.0).round());
        for points in [noise, blobs, sheet, copies] {
            let recall = recall(&points);
            assert!(recall >= 0.95, "{recall}");
        }
    }

    #[test]
    fn queries_find_their_nearest_point() {
        let (points, queries) = (gaussian(700, 3, 1), gaussian(333, 3, 2));
        let found = nearest(points.view(), queries.view()).unwrap();
        for (query, row) in queries.outer_iter().zip(found) {
            let least = points.outer_iter().map(|p| square(p, query)).fold(f32::MAX, f32::min);
            assert_eq!(square(points.row(row as usize), query), least);
        }
    }

    #[test]
    fn bad_points_are_an_error() {
        let points = ndarray::array![[0.0, 1.0], [f32::NAN, 0.0]];
        assert_eq!(Neighbors::search(points.view()), Err(Error::NotFinite { row: 1 }));
        assert_eq!(Neighbors::search(Array2::zeros((3, 0)).view()), Err(Error::NoPoints));
    }
}
