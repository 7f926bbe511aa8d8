//! Approximate search: points are sorted into k-means cells, and each scans the cells near it.
//!
//! A cell's *excess* is how much farther its centre is than the nearest centre, in squared
//! distance. A point scans a cell whose excess is within a multiple, the *reach*, of its own
//! search radius. The reach is measured on a sample against exact search, so the recall holds on
//! any data, and data without structure costs time instead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;
use sbm_core::Partition;
use sbm_core::random::mix;

use crate::neighbors::nearest_rows;
use crate::shortlist::{Shortlist, distances};
use crate::tiles::{LANES, Lanes, Points, Tile, Tiles};
use crate::tree::arrange;

const POINTS_PER_CELL: usize = 256;
const TRAINING_POINTS_PER_CELL: usize = 40;
const TRAINING_ROUNDS: usize = 4;
const CALIBRATION_TILES: usize = 64;
/// Above the promised 0.95 by more than the sample's error.
const RECALL: f64 = 0.97;

pub(crate) struct Cells {
    /// The row at each position.
    pub rows: Vec<u32>,
    pub tiles: Tiles,
    centres: Tiles,
    /// The tiles of each cell.
    spans: Vec<Range<usize>>,
    reach: f32,
    /// The most tiles that a query scans.
    budget: usize,
}

impl Cells {
    pub fn new(points: Points, length: usize, most_candidates: usize) -> Self {
        let count = points.len().div_ceil(POINTS_PER_CELL).min(points.len().isqrt());
        let centres = train(points, count);
        let centres = Points { values: &centres, ..points };
        let mut members = Partition::new(nearest_rows(centres, points)).members();
        members.par_iter_mut().for_each(|rows| arrange(points, rows));
        let spans = members.iter().scan(0, |end, rows| {
            let start = std::mem::replace(end, *end + rows.len().div_ceil(LANES));
            Some(start..*end)
        });
        let mut cells = Self {
            rows: members.concat(),
            tiles: Tiles::new(points, members.iter().map(Vec::as_slice)),
            centres: Tiles::new(centres, [&Vec::from_iter(0..members.len() as u32)[..]]),
            spans: spans.collect(),
            reach: f32::INFINITY,
            budget: usize::MAX,
        };
        (cells.reach, cells.budget) = (cells.calibrate(length), most_candidates.div_ceil(LANES));
        cells
    }

    /// The least reach at which the sampled tiles find [`RECALL`] of their true neighbours.
    fn calibrate(&self, length: usize) -> f32 {
        let sample = (0..CALIBRATION_TILES).into_par_iter().flat_map_iter(|number| {
            let queries = self.tiles.get(number * self.tiles.len() / CALIBRATION_TILES);
            let mut exact = Shortlist::among(queries, length);
            self.search(queries, &mut exact);
            let excesses = dispatch!(Level::new(), simd => self.excesses(simd, queries));
            let radii = exact.ranks[length - 1].squares.0;
            let needed = |target: u32| {
                let before = |span: &Range<usize>| self.tiles.start(span.end) <= target;
                let excess = excesses[self.spans.partition_point(before)].0;
                excess.iter().zip(radii).map(|(e, radius)| e / radius).fold(f32::MAX, f32::min)
            };
            let lanes = (0..LANES).filter(|&lane| radii[lane] > 0.0 && radii[lane].is_finite());
            Vec::from_iter(
                lanes
                    .flat_map(|lane| exact.ranks.iter().map(move |rank| rank.targets[lane]))
                    .map(needed),
            )
        });
        let mut needed: Vec<f32> = sample.collect();
        needed.sort_unstable_by(f32::total_cmp);
        let reach = needed.get((needed.len() as f64 * RECALL) as usize);
        reach.map_or(1.0, |reach| reach.max(1e-3))
    }

    pub fn search(&self, queries: Tile, list: &mut Shortlist) {
        dispatch!(Level::new(), simd => self.probe(simd, queries, list));
    }

    #[inline(always)]
    fn probe<S: Simd>(&self, simd: S, queries: Tile, list: &mut Shortlist) {
        let excesses = self.excesses(simd, queries);
        // The cells that are nearest to any query go first, in case the budget ends early.
        let least =
            |lanes: &Lanes| lanes.0.iter().fold(f32::MAX, |a, &b| if b < a { b } else { a });
        let keys = excesses[..self.spans.len()].iter().map(|excess| least(excess).to_bits());
        let mut order: BinaryHeap<_> = keys.zip(0_u32..).map(Reverse).collect();
        let mut scanned = 0;
        while let Some(Reverse((least, cell))) = order.pop() {
            let (cell, reach) = (cell as usize, list.bound(simd) * self.reach);
            let least = f32x16::splat(simd, f32::from_bits(least));
            if scanned >= self.budget || !least.simd_le(reach).any_true() {
                break;
            }
            if f32x16::load_array_ref(simd, &excesses[cell].0).simd_le(reach).any_true() {
                scanned += self.spans[cell].len();
                for tile in self.spans[cell].clone() {
                    list.scan(simd, queries, self.tiles.get(tile));
                }
            }
        }
    }

    #[inline(always)]
    fn excesses<S: Simd>(&self, simd: S, queries: Tile) -> Vec<Lanes> {
        let mut squares = Vec::with_capacity(self.centres.len() * LANES);
        let mut least = f32x16::splat(simd, f32::INFINITY);
        for tile in 0..self.centres.len() {
            for square in distances(simd, queries, self.centres.get(tile)) {
                least = square.simd_lt(least).select(square, least);
                squares.push(Lanes(square.to_array()));
            }
        }
        for square in &mut squares {
            square.0 = (f32x16::load_array_ref(simd, &square.0) - least).to_array();
        }
        squares
    }
}

/// A few rounds of Lloyd's algorithm on a sample. Cells need only be compact, and linfa's k-means
/// would take longer than the search that they serve.
fn train(points: Points, count: usize) -> Vec<f32> {
    let draws = 0..(count * TRAINING_POINTS_PER_CELL) as u64;
    let rows = draws.map(|draw| points.row((mix(0, draw) % points.len() as u64) as u32));
    let sample: Vec<f32> = rows.flatten().copied().collect();
    let sample = Points { values: &sample, ..points };
    let mut centres = sample.values[..count * points.dimension].to_vec();
    for _ in 0..TRAINING_ROUNDS {
        let cells = Partition::new(nearest_rows(Points { values: &centres, ..points }, sample));
        for (centre, rows) in centres.chunks_mut(points.dimension).zip(cells.members()) {
            for (seen, row) in (1..).zip(rows) {
                let share = 1.0 / seen as f32;
                centre.iter_mut().zip(sample.row(row)).for_each(|(c, x)| *c += (x - *c) * share);
            }
        }
    }
    centres
}
