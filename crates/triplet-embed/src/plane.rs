//! The triplet loss in the plane, for maps.
//!
//! The likeness of two places is s = 1 / (1 + d²), whose heavy tail leaves room between groups. An arc
//! (i, j) is set against a batch of random nodes k, and loses ln(1 + Σ sᵢₖ / sᵢⱼ). All nodes move at once,
//! each by the gradient of its own arcs, so the result does not depend on the threads.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;
use sbm_core::random::mix;
use sbm_core::{Graph, progress};

use crate::Error;

const LANES: usize = 16;
/// The negatives of an epoch are drawn from this many nodes, which fit the cache.
const POOL: usize = 4096;
const NODES_PER_TASK: usize = 512;
const EPOCHS: usize = 300;
const NEGATIVES: usize = 4 * LANES;
const MOMENTUM: f32 = 0.7;
/// The weight of the negatives' push, in the first quarter and afterwards. Groups gather before they unfold.
const PUSH: [f32; 2] = [0.2, 0.5];
/// A pull to the origin, which keeps detached groups from drifting off.
const GRAVITY: f32 = 0.001;
/// About the median distance from the origin, in a finished map.
const RADIUS: f64 = 8.0;

/// A place for each node, near those that it has heavy edges to. It keeps the overall shape of `start`,
/// whose unit does not matter. It takes O(n + m) time.
///
/// # Errors
///
/// If `start` lacks a place for a node, or has one that is not finite.
pub fn plane(graph: &Graph, start: &[[f32; 2]], seed: u64) -> Result<Vec<[f32; 2]>, Error> {
    let nodes = graph.node_count();
    sbm_core::Error::check_length("places", nodes, start.len())?;
    if let Some(at) = start.as_flattened().iter().position(|value| !value.is_finite()) {
        return Err(sbm_core::Error::NotFinite { row: at / 2 }.into());
    }
    let mut places = spread_out(start, seed);
    let (mut moved, mut speeds) = (places.clone(), vec![[0.0; 2]; nodes]);
    for epoch in (0..EPOCHS).filter(|_| nodes > 1) {
        progress::step("map", epoch, Some(EPOCHS));
        let (key, rate) = (mix(seed, epoch as u64), 1.0 - epoch as f32 / EPOCHS as f32);
        let negatives =
            (0..(POOL + LANES) as u64).map(|draw| places[mix(key, draw) as usize % nodes]);
        let pool: (Vec<f32>, Vec<f32>) = negatives.map(|[x, y]| (x, y)).unzip();
        let push = PUSH[usize::from(4 * epoch >= EPOCHS)];
        let epoch = Epoch { graph, places: &places, pool: [&pool.0, &pool.1], key, push, rate };
        let tasks = moved.par_chunks_mut(NODES_PER_TASK).zip(speeds.par_chunks_mut(NODES_PER_TASK));
        tasks.enumerate().for_each(|(task, (moved, speeds))| {
            dispatch!(Level::new(), simd => epoch.advance(simd, task * NODES_PER_TASK, moved, speeds))
        });
        std::mem::swap(&mut places, &mut moved);
    }
    Ok(places)
}

/// `start` around the origin at the scale of a finished map, with outliers drawn in and no two places the same.
fn spread_out(start: &[[f32; 2]], seed: u64) -> Vec<[f32; 2]> {
    let median = |of: &dyn Fn(&[f32; 2]) -> f64| {
        let mut values: Vec<f64> = start.iter().map(of).collect();
        if values.is_empty() {
            0.0
        } else {
            *values.select_nth_unstable_by(start.len() / 2, f64::total_cmp).1
        }
    };
    let middle = [0, 1].map(|axis| median(&|place| place[axis].into()));
    let centred = |place: &[f32; 2]| [0, 1].map(|axis| f64::from(place[axis]) - middle[axis]);
    let radius = median(&|place| centred(place)[0].hypot(centred(place)[1])).max(f64::MIN_POSITIVE);
    let place = |(node, place): (usize, &[f32; 2])| {
        let jitter = |axis: usize| {
            mix(!seed, (2 * node + axis) as u64) as i32 as f32 / i32::MAX as f32 / 10.0
        };
        [0, 1].map(|axis| {
            (RADIUS * (centred(place)[axis] / radius).clamp(-20.0, 20.0).asinh()) as f32
                + jitter(axis)
        })
    };
    start.iter().enumerate().map(place).collect()
}

struct Epoch<'a> {
    graph: &'a Graph,
    places: &'a [[f32; 2]],
    pool: [&'a [f32]; 2],
    key: u64,
    push: f32,
    rate: f32,
}

impl Epoch<'_> {
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        first: usize,
        moved: &mut [[f32; 2]],
        speeds: &mut [[f32; 2]],
    ) {
        for (node, (moved, speed)) in (first..).zip(moved.iter_mut().zip(speeds)) {
            let pull = self.pull(simd, node);
            *speed = [0, 1].map(|axis| MOMENTUM * speed[axis] + self.rate * pull[axis]);
            *moved = [0, 1].map(|axis| self.places[node][axis] + speed[axis]);
        }
    }

    /// Against the gradient of the loss of a node's arcs, sixteen at a time.
    #[inline(always)]
    fn pull<S: Simd>(&self, simd: S, node: usize) -> [f32; 2] {
        let (own, arcs) = (self.places[node], self.graph.arcs(node));
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let mut negatives = [zero; 3];
        for draw in (0..NEGATIVES).step_by(LANES) {
            let drawn = mix(self.key, (node * NEGATIVES + draw) as u64) as usize % POOL;
            let x = f32x16::from_slice(simd, &self.pool[0][drawn..][..LANES]) - own[0];
            let y = f32x16::from_slice(simd, &self.pool[1][drawn..][..LANES]) - own[1];
            let likeness = one / x.mul_add(x, y.mul_add(y, one));
            let square = likeness * likeness;
            negatives = [
                square.mul_add(x, negatives[0]),
                square.mul_add(y, negatives[1]),
                negatives[2] + likeness,
            ];
        }
        let [away_x, away_y, crowd] = negatives.map(total);
        let mut sums = [zero; 4];
        for first in arcs.clone().step_by(LANES) {
            let mut lanes = [[0.0; LANES]; 3];
            for (lane, arc) in (first..arcs.end.min(first + LANES)).enumerate() {
                [lanes[0][lane], lanes[1][lane]] = self.places[self.graph.targets()[arc] as usize];
                lanes[2][lane] = self.graph.weights().map_or(1.0, |weights| weights[arc].max(0.0));
            }
            let (x, y) = (
                f32x16::load_array(simd, lanes[0]) - own[0],
                f32x16::load_array(simd, lanes[1]) - own[1],
            );
            let unlikeness = x.mul_add(x, y.mul_add(y, one));
            let slope = f32x16::load_array(simd, lanes[2]) / unlikeness.mul_add(crowd, one);
            sums = [
                slope.mul_add(x, sums[0]),
                slope.mul_add(y, sums[1]),
                sums[2] + slope,
                slope.mul_add(unlikeness, sums[3]),
            ];
        }
        let [x, y, stiffness, strain] = sums.map(total);
        let push = self.push * strain / crowd;
        let [x, y] = [
            x - push * away_x - GRAVITY * stiffness * own[0],
            y - push * away_y - GRAVITY * stiffness * own[1],
        ];
        // The move to the minimum if all else stood still, but no longer than the unit.
        let length = (x * x + y * y + stiffness * stiffness).sqrt();
        [x, y].map(|sum| sum / length.max(f32::MIN_POSITIVE))
    }
}

#[inline(always)]
fn total<S: Simd>(lanes: f32x16<S>) -> f32 {
    lanes.to_array().iter().sum()
}
