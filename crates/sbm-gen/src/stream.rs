//! The block model's sampler.
//!
//! Nodes are ordered by weight class and then by block, which cuts the upper triangle of the
//! adjacency matrix into tiles of nearly constant probability. Within a tile the gaps between
//! edges are geometric, so only the edges cost time.

use std::ops::Range;

use rand::Rng;
use rand::seq::SliceRandom;
use rand_distr::Exp1;
use rayon::prelude::*;
use sbm_core::random::{self, Stream};
use sbm_core::{Graph, Partition, UNASSIGNED};

use crate::block::starts;
use crate::error::{require, require_edges};
use crate::sample::shuffled_nodes;
use crate::{BlockModel, Error, Sample};

const TILE_EDGES: f64 = 4_096.0;
const BATCH_EDGES: f64 = 131_072.0;
/// Weights within a class differ by less than a factor of 2, except in the last.
const CLASSES: usize = 24;
/// The tiles of this many edges take about 1 GB.
const MOST_EDGES: f64 = 1e11;

/// A sample of a [`BlockModel`] whose edges are drawn on demand, the same on every pass.
#[derive(Debug, Clone)]
pub struct EdgeStream {
    /// The node at each position.
    nodes: Vec<u32>,
    /// The weight at each position.
    weights: Option<Vec<f64>>,
    /// Whether each position is on the second side. Empty without sides.
    second: Vec<bool>,
    truth: Partition,
    batches: Vec<Vec<Tile>>,
    expected_edges: f64,
    seed: u64,
}

/// The pairs of positions `row < column` within two ranges.
#[derive(Debug, Clone)]
struct Tile {
    rows: Range<u32>,
    columns: Range<u32>,
    /// The blocks' probability, before weights.
    probability: f64,
    /// No pair of the tile has a higher probability.
    bound: f64,
}

impl EdgeStream {
    pub(crate) fn new(model: &BlockModel) -> Result<Self, Error> {
        let (nodes, degree) = (model.node_count() as f64, model.mean_degree());
        let expected_edges = nodes * degree / 2.0;
        let allowed = format_args!("at most {MOST_EDGES}");
        require(
            expected_edges <= MOST_EDGES,
            "the number of edges",
            expected_edges.round(),
            allowed,
        )?;

        let blocks = model.sizes.len();
        let groups = blocks >> u8::from(model.two_mode);
        let label =
            |r| if model.outliers && r + 1 == blocks { UNASSIGNED } else { (r % groups) as u32 };
        let (cells, weights) = cells(model, degree / nodes)?;
        let labels = cells.iter().enumerate().map(|(cell, &size)| (label(cell % blocks), size));
        let labels: Vec<u32> = labels.flat_map(|(r, size)| std::iter::repeat_n(r, size)).collect();
        let (nodes, truth) = shuffled_nodes(model.seed, &labels);

        let sided = cells.iter().enumerate().filter(|_| model.two_mode);
        let second = sided
            .flat_map(|(cell, &size)| std::iter::repeat_n(cell % blocks >= groups, size))
            .collect();

        let mut tiles = tiles(model, &starts(&cells), weights.as_deref());
        tiles.shuffle(&mut random::stream(model.seed, "tile order", 0));
        let (mut batches, mut room) = (Vec::<Vec<Tile>>::new(), 0.0);
        for tile in tiles {
            if room <= 0.0 {
                batches.push(Vec::new());
                room = BATCH_EDGES;
            }
            room -= tile.draws() + 1.0;
            batches.last_mut().into_iter().for_each(|batch| batch.push(tile.clone()));
        }
        Ok(Self { nodes, weights, second, truth, batches, expected_edges, seed: model.seed })
    }

    /// Every node's block.
    pub fn truth(&self) -> &Partition {
        &self.truth
    }

    /// The number of batches.
    pub fn batch_count(&self) -> usize {
        self.batches.len()
    }

    /// Batch number `index`: some 100,000 edges `(u, v)` with `u < v`, in random order, or none
    /// past the last batch. Every edge is in one batch. Threads may draw batches side by side.
    /// With two modes, `u` is instead the node on the first side.
    pub fn batch(&self, index: usize) -> Vec<(u32, u32)> {
        let mut edges = self.draw(index);
        // In the order drawn, the edges would give the blocks away.
        let mut rng = random::stream(self.seed, "edge order", index as u64);
        for last in 1..edges.len() {
            edges.swap(last, ((u64::from(rng.r#gen::<u32>()) * (last as u64 + 1)) >> 32) as usize);
        }
        edges
    }

    /// All batches in order, drawn a few at a time on all threads.
    pub fn batches(&self) -> impl Iterator<Item = Vec<(u32, u32)>> {
        let (count, ahead) = (self.batch_count(), 2 * rayon::current_num_threads());
        (0..count).step_by(ahead).flat_map(move |first| {
            let indices = (first..count.min(first + ahead)).into_par_iter();
            indices.map(|index| self.batch(index)).collect::<Vec<_>>()
        })
    }

    pub(crate) fn into_sample(self) -> Result<Sample, Error> {
        require_edges(self.expected_edges)?;
        let batches = (0..self.batch_count()).into_par_iter().map(|index| self.draw(index));
        let edges = batches.collect::<Vec<_>>().concat();
        Ok(Sample { graph: Graph::from_edges(self.nodes.len(), &edges)?, truth: self.truth })
    }

    fn draw(&self, index: usize) -> Vec<(u32, u32)> {
        let tiles = self.batches.get(index).map_or(&[][..], Vec::as_slice);
        let mut rng = random::stream(self.seed, "edges", index as u64);
        let mut edges = Vec::with_capacity(tiles.iter().map(Tile::draws).sum::<f64>() as usize);
        for tile in tiles {
            let first = edges.len();
            tile.draw(&mut rng, &mut edges);
            if let Some(weights) = &self.weights {
                let rejected = |&mut (u, v): &mut (u32, u32)| {
                    let probability = tile.probability * weights[u as usize] * weights[v as usize];
                    rng.r#gen::<f64>() * tile.bound >= probability
                };
                edges.extract_if(first.., rejected).for_each(drop);
            }
        }
        // A pass of its own lets the cache misses overlap.
        for edge in &mut edges {
            let (u, v) = (self.nodes[edge.0 as usize], self.nodes[edge.1 as usize]);
            *edge = match self.second.get(edge.0 as usize) {
                Some(true) => (v, u),
                Some(false) => (u, v),
                None => (u.min(v), u.max(v)),
            };
        }
        edges
    }
}

/// The sizes of the cells, by class and then by block, and the weights in that order.
fn cells(model: &BlockModel, density: f64) -> Result<(Vec<usize>, Option<Vec<f64>>), Error> {
    let Some(weights) = model.degrees.weights(&model.sizes, density)? else {
        return Ok((model.sizes.clone(), None));
    };
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let class = |weight: f64| ((largest / weight).log2() as usize).min(CLASSES - 1);
    let blocks = model.sizes.len();
    let mut cells = vec![Vec::new(); CLASSES * blocks];
    for (block, ends) in starts(&model.sizes).windows(2).enumerate() {
        for &weight in &weights[ends[0]..ends[1]] {
            cells[class(weight) * blocks + block].push(weight);
        }
    }
    Ok((cells.iter().map(Vec::len).collect(), Some(cells.concat())))
}

fn tiles(model: &BlockModel, starts: &[usize], weights: Option<&[f64]>) -> Vec<Tile> {
    let blocks = model.sizes.len();
    let span = |cells: Range<usize>| starts[cells.start] as u32..starts[cells.end] as u32;
    let heaviest = |class: usize| {
        let positions = starts[class * blocks]..starts[(class + 1) * blocks];
        weights.map_or(1.0, |weights| weights[positions].iter().copied().fold(0.0, f64::max))
    };
    let heaviest: Vec<f64> = (0..(starts.len() - 1) / blocks).map(heaviest).collect();
    let mut tiles = Vec::new();
    for cell in (0..starts.len() - 1).filter(|&cell| starts[cell] < starts[cell + 1]) {
        let rows = span(cell..cell + 1);
        for class in cell / blocks..heaviest.len() {
            for &(ref run, probability) in &model.rows[cell % blocks] {
                let columns = span(class * blocks + run.start..class * blocks + run.end);
                let bound = (probability * heaviest[cell / blocks] * heaviest[class]).min(1.0);
                if bound > 0.0 && !columns.is_empty() && columns.end > rows.start + 1 {
                    tiles.extend(Tile { rows: rows.clone(), columns, probability, bound }.strips());
                }
            }
        }
    }
    tiles
}

impl Tile {
    /// Cuts the tile into strips of rows that each take about [`TILE_EDGES`] draws.
    fn strips(self) -> impl Iterator<Item = Self> {
        let mut row = self.rows.start;
        std::iter::from_fn(move || {
            (row < self.rows.end).then(|| {
                let columns = self.columns.start.max(row + 1)..self.columns.end;
                let height = (TILE_EDGES / (self.bound * columns.len() as f64)).ceil() as u32;
                let rows = row..row.saturating_add(height).min(self.rows.end);
                row = rows.end;
                Self { rows, columns, ..self }
            })
        })
    }

    fn draws(&self) -> f64 {
        self.bound * self.rows.len() as f64 * self.columns.len() as f64
    }

    /// Adds each pair with probability `bound`.
    fn draw(&self, rng: &mut Stream, edges: &mut Vec<(u32, u32)>) {
        let (width, height) = (self.columns.len() as u64, self.rows.len() as u64);
        let mean_gap = -1.0 / (-self.bound).ln_1p();
        let mut next = 0_u64;
        loop {
            next = next.saturating_add((rng.sample::<f64, _>(Exp1) * mean_gap) as u64);
            if next >= width * height {
                return;
            }
            let row = self.rows.start + (next / width) as u32;
            let column = self.columns.start + (next % width) as u32;
            if row < column {
                edges.push((row, column));
            }
            next += 1;
        }
    }
}
