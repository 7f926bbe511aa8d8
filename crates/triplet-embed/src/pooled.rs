//! The pooled trainer: the triplet loss averaged over its negative, minimised node by node.
//!
//! Between unit vectors a margin of 2 keeps the hinge active, so the mean loss of the arc (i, j) is
//! ⟨xᵢ, μ − xⱼ⟩ plus a constant, where μ is the mean negative. Each node in turn moves to the
//! minimum of its own loss and some way beyond: successive over-relaxation, which carries news
//! across a sparse graph in far fewer epochs than gradient steps do, and stores no momentum.
//!
//! Nodes move in *waves*. The tasks of a wave run at once and see one another's old vectors, so the
//! result does not depend on the threads.

use std::ops::Range;

use fearless_simd::Simd;
use rayon::prelude::*;
use sbm_core::memory::{prefetch, split_by};
use sbm_core::{EdgeSource, Rows, progress};

use crate::pool::Pool;
use crate::table::{Lanes, ONE, Table};
use crate::vector::{Vector, vectorized};
use crate::{Error, Triplet};

/// The pool is refreshed between waves; with fewer of them over-relaxation makes it swing.
const FEWEST_WAVES: usize = 48;
const LARGEST_WAVE: usize = 1 << 18;
const WORK_PER_TASK: usize = 1 << 13;
const ARCS_AHEAD: usize = 32;
/// About this many nodes stand for all in the second moment.
const SQUARES: f32 = 30_000.0;
/// A pull towards where a node is. Without it, one whose other pulls cancel would never rest.
const INERTIA: f32 = 0.01;
/// Where the groups are not given, at least this many are assumed.
const FEWEST_GROUPS: f32 = 5.0;
const MOST_EPOCHS: usize = 500;

/// Returns the number of epochs, and whether the vectors came to rest.
pub(crate) fn train(
    settings: &Triplet,
    source: &dyn EdgeSource,
    table: &mut Table,
) -> Result<(usize, bool), Error> {
    let mut total = 0.0;
    source.scan(&mut |rows| {
        total += rows.nodes().map(|node| f64::from(rows.strength(node))).sum::<f64>();
    })?;
    let pool = Pool::zeros(table.width());
    // Otherwise as many directions are kept apart as a node has edges to tell them by, and there is room for.
    let degree = 2.0 * source.edge_count() as f32 / source.node_count() as f32;
    let assumed = (1.25 * degree).min(settings.chosen_dimension() as f32).max(FEWEST_GROUPS);
    let groups = settings.group_count().map_or(assumed, |groups| groups as f32);
    let shape = Shape::new(settings, groups, &pool, 0);
    let mut trainer = Pooled { settings, table, pool, shape, total_strength: total as f32 };
    trainer.epoch(source, Pass::Survey)?;
    for epoch in 1..=MOST_EPOCHS {
        trainer.shape = Shape::new(settings, groups, &trainer.pool, epoch);
        let unrest = trainer.epoch(source, Pass::Move)?;
        progress::step("embedding", epoch, None);
        // Faint structure shows late, so the less there is to see, the longer training waits.
        if unrest < (trainer.shape.lead.powi(2) / 10.0).clamp(4e-5, 1e-3) {
            return Ok((epoch, true));
        }
    }
    Ok((MOST_EPOCHS, false))
}

/// The terms that fit the loss to the number of groups. They are fixed for an epoch.
struct Shape {
    /// The direction along which the vectors spread most.
    axis: Vec<f32>,
    /// Their mean square along it.
    spread: f32,
    /// How far that exceeds an even spread.
    lead: f32,
    /// For two groups, the extra weight of likeness along the axis. It makes a node that is sure of
    /// its side count for more, and grows with the signal so as not to fix on noise.
    focus: f32,
    /// For more groups, the weight of ½⟨xᵢ, xₖ⟩² in the loss. As a narrower margin would, it pushes
    /// a node from the negatives that resemble it, so groups do not share a direction. It waits
    /// until some direction is crowded, or it would smother a faint signal.
    repulsion: f32,
    /// From 0, a full reflection about the minimum, to 1, a move to the minimum.
    damping: f32,
}

impl Shape {
    fn new(settings: &Triplet, groups: f32, pool: &Pool, epoch: usize) -> Self {
        let (axis, spread) = pool.main_axis();
        let lead = (spread - 1.0 / settings.chosen_dimension() as f32).max(0.0);
        let (focus, repulsion) = match groups {
            2.0 => ((0.25 * (lead - 0.04)).clamp(0.0, 0.1), 0.0),
            _ => (0.0, (groups / 6.0).min(4.0) * (spread * groups).min(1.0)),
        };
        // The axis lags by an epoch, which would keep lightly damped vectors turning for ever.
        let damping = (0.04 + 2.0 * focus + (epoch as f32 / 250.0).powi(2)).min(1.0);
        Self { axis, spread, lead, focus, repulsion, damping }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Enters the vectors in an empty pool.
    Survey,
    Move,
}

struct Pooled<'a> {
    settings: &'a Triplet<'a>,
    table: &'a mut Table,
    pool: Pool,
    shape: Shape,
    total_strength: f32,
}

impl Pooled<'_> {
    /// Returns the mean squared distance of the vectors from their minima.
    fn epoch(&mut self, source: &dyn EdgeSource, pass: Pass) -> Result<f32, Error> {
        let width = self.table.width();
        let work = source.node_count() + 2 * source.edge_count();
        let (mut moved, mut changes, mut unrest) = (Vec::new(), Vec::new(), 0.0);
        source.scan(&mut |rows| {
            for wave in rows.pieces((work / FEWEST_WAVES).min(LARGEST_WAVE)) {
                let (tasks, nodes) = (wave.pieces(WORK_PER_TASK), wave.nodes());
                moved.resize(nodes.len() * width, Lanes::default());
                changes.resize_with(changes.len().max(tasks.len()), || Pool::zeros(width));
                let pieces = split_by(&mut moved, tasks.iter().map(|t| t.nodes().len() * width));
                let run = |(rows, moved, change): (Rows, &mut [Lanes], &mut Pool)| {
                    vectorized!(width, relax(self, pass, &nodes, &rows, moved, change))
                };
                let parts: Vec<f32> =
                    (tasks, pieces, &mut changes).into_par_iter().map(run).collect();
                for (part, change) in parts.into_iter().zip(&mut changes) {
                    unrest += part;
                    self.pool.absorb(change);
                }
                let rows = &mut self.table.lanes_mut()[nodes.start * width..nodes.end * width];
                let copies =
                    rows.par_chunks_mut(WORK_PER_TASK).zip(moved.par_chunks(WORK_PER_TASK));
                copies.for_each(|(rows, moved)| rows.copy_from_slice(moved));
            }
        })?;
        Ok(unrest)
    }
}

/// Moves the nodes of one task into `moved`, and notes in `change` what that does to the pool.
#[inline(always)]
fn relax<S: Simd, const W: usize>(
    simd: S,
    trainer: &Pooled,
    pass: Pass,
    wave: &Range<usize>,
    rows: &Rows,
    moved: &mut [Lanes],
    change: &mut Pool,
) -> f32 {
    let (table, moved) = (trainer.table.lanes().as_chunks::<W>().0, moved.as_chunks_mut::<W>().0);
    moved.copy_from_slice(&table[rows.nodes()]);
    let shape = &trainer.shape;
    let mean = Vector::from_slice(simd, &trainer.pool.mean);
    let axis = Vector::from_slice(simd, &shape.axis);
    let (mut mean_change, mut unrest, mut unsampled) = (Vector::<S, W>::zero(simd), 0.0, 0.0);
    for node in rows.nodes().filter(|&node| !rows.arcs(node).is_empty()) {
        let strength = rows.strength(node);
        let share = strength / trainer.total_strength;
        let mut old = Vector::load(simd, &moved[node - rows.first]);
        let mut new = old;
        if pass == Pass::Survey {
            old = Vector::zero(simd);
        } else if !trainer.settings.is_known(node) {
            let (mut sum, mut unseen) = (Vector::zero(simd), 0.0);
            for arc in rows.arcs(node) {
                if let Some(&ahead) = rows.targets.get(arc + ARCS_AHEAD) {
                    prefetch(table, ahead as usize);
                }
                let (target, weight) = (rows.targets[arc] as usize, rows.pull(arc));
                let mut row = &table[target];
                if target.wrapping_sub(wave.start) < wave.end - wave.start {
                    match moved.get(target.wrapping_sub(rows.first)) {
                        Some(fresh) => row = fresh,
                        None => unseen += weight,
                    }
                }
                sum = sum.plus(weight, Vector::load_raw(simd, row));
            }
            // A node is no negative for itself.
            let mut pull =
                sum.times(1.0 / (ONE * strength)).plus(-1.0, mean.plus(-share - INERTIA, old));
            if shape.repulsion > 0.0 {
                // Adding `old` shortens the move by the most that this term can curve the loss.
                let push = trainer.pool.lookalikes(simd, old);
                pull = pull.plus(-shape.repulsion, push.plus(-shape.spread - share, old));
            }
            pull = pull.plus(shape.focus * pull.dot(axis), axis);
            let step = pull.unit().plus(-1.0, old);
            // Neighbours that move at the same moment would overshoot together.
            let reach = 2.0 / (1.0 + shape.damping + unseen / strength);
            new = old.plus(reach, step).unit();
            new.store(&mut moved[node - rows.first]);
            unrest += share * step.dot(step);
        }
        mean_change = mean_change.plus(share, new.plus(-1.0, old));
        unsampled += share;
        if unsampled * SQUARES >= 1.0 {
            change.add_square(simd, unsampled, new);
            change.add_square(simd, -unsampled, old);
            unsampled = 0.0;
        }
    }
    change.mean.copy_from_slice(mean_change.to_array().as_flattened());
    unrest
}
