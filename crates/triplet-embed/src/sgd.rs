//! The paper's trainer: stochastic gradient descent on max(⟨xᵢ, xₖ⟩ − ⟨xᵢ, xⱼ⟩ + α, 0), for a
//! shuffled stream of arcs (i, j) and a uniformly random negative k, with unit vectors.

use fearless_simd::Simd;
use rand::prelude::*;
use sbm_core::memory::prefetch;
use sbm_core::{EdgeSource, Partition, Rows, progress, random};

use crate::table::{Lanes, Table};
use crate::vector::{Vector, vectorized};
use crate::{Error, Triplet};

const BATCH: usize = 256;
/// Arcs are shuffled within windows of about this many.
const WINDOW: usize = 1 << 16;
/// The step falls from this to zero.
const FIRST_STEP: f32 = 0.6;
/// The cut is measured this many times, late in training: early cuts are mostly noise.
const CHECKS: usize = 4;

#[derive(Clone, Copy)]
struct Triple {
    /// The anchor, its neighbour and the negative.
    nodes: [u32; 3],
    weight: f32,
}

/// Returns the number of epochs.
pub(crate) fn train(
    settings: &Triplet,
    source: &dyn EdgeSource,
    table: &mut Table,
) -> Result<usize, Error> {
    let groups = settings.group_count().unwrap_or(2);
    // The widest margin separates two groups best, but would leave no direction for a third.
    let margin = if settings.group_count() == Some(2) { 2.0 } else { 1.0 };
    let (epochs, width) = (epochs(source), table.width());
    let mut rng = random::stream(settings.seed, "triplet sgd", 0);
    let mut best: Option<(f64, Table)> = None;
    for left in (0..epochs).rev() {
        let step = FIRST_STEP * (left as f32 + 0.5) / epochs as f32;
        source.scan(&mut |rows| {
            for window in rows.pieces(WINDOW) {
                let triples = draw(&window, source.node_count(), &mut rng);
                vectorized!(width, descend(settings, table.lanes_mut(), &triples, margin, step));
            }
        })?;
        progress::step("embedding", epochs - left, Some(epochs));
        let gap = epochs / 20;
        if left % gap == 0 && left < CHECKS * gap {
            // Too few connected nodes to fill the groups leave nothing to compare.
            let Ok(found) = settings.round(&table.to_embedding()?, groups) else { continue };
            let cut = balanced_cut(source, &found)?;
            match &best {
                Some((least, earlier)) if cut > *least => table.clone_from(earlier),
                _ => best = Some((cut, table.clone())),
            }
        }
    }
    Ok(epochs)
}

/// News must cross the graph, which takes longer the larger and sparser it is.
fn epochs(source: &dyn EdgeSource) -> usize {
    let nodes = source.node_count().max(2) as f64;
    let degree = (2.0 * source.edge_count() as f64 / nodes).max(4.0);
    ((40.0 * nodes.ln() / degree.sqrt()) as usize).max(40)
}

fn draw(rows: &Rows, nodes: usize, rng: &mut impl Rng) -> Vec<Triple> {
    let mut triples = Vec::new();
    for node in rows.nodes() {
        triples.extend(rows.arcs(node).map(|arc| Triple {
            nodes: [node as u32, rows.targets[arc], rng.gen_range(0..nodes as u64) as u32],
            weight: rows.pull(arc),
        }));
    }
    for last in 1..triples.len() {
        triples.swap(last, rng.gen_range(0..=last));
    }
    triples
}

/// Takes each batch's gradients from the vectors as they were before it.
#[inline(always)]
fn descend<S: Simd, const W: usize>(
    simd: S,
    settings: &Triplet,
    lanes: &mut [Lanes],
    triples: &[Triple],
    margin: f32,
    step: f32,
) {
    let table = lanes.as_chunks_mut::<W>().0;
    let mut moves = Vec::with_capacity(3 * BATCH);
    for (number, batch) in triples.chunks(BATCH).enumerate() {
        for (index, triple) in batch.iter().enumerate() {
            if let Some(ahead) = triples.get((number + 1) * BATCH + index) {
                ahead.nodes.iter().for_each(|&node| prefetch(&*table, node as usize));
            }
            let [i, j, k] = triple.nodes;
            let anchor = Vector::load(simd, &table[i as usize]);
            let negative = Vector::load(simd, &table[k as usize]);
            let gap = Vector::load(simd, &table[j as usize]).plus(-1.0, negative);
            if anchor.dot(gap) < margin {
                let step = step * triple.weight;
                moves.push((i as usize, gap.times(step)));
                moves.push((j as usize, anchor.times(step)));
                moves.push((k as usize, anchor.times(-step)));
            }
        }
        for &(node, shift) in &moves {
            let old = Vector::load(simd, &table[node]);
            let new = old.plus(1.0, shift);
            // Isolated nodes stay zero, and no other becomes so.
            if old.dot(old) > 0.0 && new.dot(new) > 1e-6 && !settings.is_known(node) {
                new.unit().store(&mut table[node]);
            }
        }
        moves.clear();
    }
}

/// The share of the edges that are cut, less the share that chance would cut. The plain cut would
/// prefer one group holding every node.
fn balanced_cut(source: &dyn EdgeSource, partition: &Partition) -> Result<f64, Error> {
    let (mut cut, mut volumes) = (0.0, vec![0.0; partition.community_count()]);
    source.scan(&mut |rows| {
        for node in rows.nodes() {
            let Some(group) = partition.get(node) else { continue };
            volumes[group as usize] += f64::from(rows.strength(node));
            let across =
                rows.arcs(node).filter(|&arc| partition[rows.targets[arc] as usize] != group);
            cut += across.map(|arc| f64::from(rows.pull(arc))).sum::<f64>();
        }
    })?;
    let total: f64 = volumes.iter().sum();
    Ok(cut / total - 1.0 + volumes.iter().map(|volume| (volume / total).powi(2)).sum::<f64>())
}
