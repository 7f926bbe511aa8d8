//! The adjacency matrix in community order, at a size that can be drawn.

use std::cmp::Reverse;

use rayon::prelude::*;
use sbm_core::Graph;
use sbm_core::random::mix;

use crate::Found;

/// Larger graphs share cells, so that the picture shows densities and not a dust of edges.
const MOST_CELLS: usize = 240;
const LEAST_ARCS_PER_CELL: usize = 24;

pub(crate) struct Matrix {
    /// The nodes that it shows.
    pub nodes: usize,
    /// The first node of each row, and so of each column.
    pub firsts: Vec<u32>,
    /// The density of each cell over the mean, row by row, which is negative for enmity.
    pub density: Vec<f64>,
    /// No density is further from 0 than this.
    pub top: f64,
}

impl Matrix {
    pub fn new(graph: &Graph, found: &impl Found) -> Self {
        // Within the last level the order is random, so that only the model shows.
        let mut order: Vec<u32> =
            found.partition().assigned().map(|(node, _)| node as u32).collect();
        order.par_sort_by_cached_key(|&node| mix(0, node.into()));
        for level in found.levels().iter().rev() {
            let sizes = level.sizes();
            let key = |own: u32| (Reverse(sizes.get(own as usize).copied()), own);
            order.par_sort_by_cached_key(|&node| key(level[node as usize]));
        }
        let dense_enough =
            (graph.targets().len() * found.partition().occupied() / LEAST_ARCS_PER_CELL).isqrt();
        let cells = if order.len() <= MOST_CELLS {
            order.len()
        } else {
            dense_enough.clamp(24, MOST_CELLS)
        };
        let (mut cell_of, mut members, mut firsts) =
            (vec![None; graph.node_count()], vec![0.0; cells], vec![0; cells]);
        for (position, &node) in order.iter().enumerate().rev() {
            let cell = position * cells / order.len();
            (cell_of[node as usize], members[cell], firsts[cell]) =
                (Some(cell), members[cell] + 1.0, node);
        }
        let mut density = vec![0.0; cells * cells];
        for (node, row) in (0..graph.node_count()).filter_map(|node| Some((node, cell_of[node]?))) {
            for (arc, (other, weight)) in graph.arcs(node).zip(graph.weighted_neighbors(node)) {
                // An edge that points one way is drawn only in the row of its sender.
                let share = 1 + graph.headings().map_or(0, |headings| headings[arc]);
                if let Some(column) = cell_of[other] {
                    density[row * cells + column] +=
                        f64::from(weight) * f64::from(share) / (members[row] * members[column]);
                }
            }
        }
        let mean = density.iter().map(|density| density.abs()).sum::<f64>() / density.len() as f64;
        density.iter_mut().for_each(|density| *density /= mean.max(f64::MIN_POSITIVE));
        // A few very dense cells would leave all the others white.
        let mut filled: Vec<f64> =
            density.iter().map(|density| density.abs()).filter(|&density| density > 0.0).collect();
        filled.sort_by(f64::total_cmp);
        let top = filled.get(filled.len() * 9 / 10).map_or(2.0, |&high| high.max(2.0));
        density.iter_mut().for_each(|density| *density = density.clamp(-top, top));
        Self { nodes: order.len(), firsts, density, top }
    }
}
