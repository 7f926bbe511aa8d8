//! The update of a run of nodes.
//!
//! Each arc stores only the factor that its source last sent. The message coming the other way is
//! the target's belief divided by that factor, so the arcs are read in order and only beliefs are
//! fetched at random.

use fearless_simd::{Level, Simd, dispatch, f32x4, f32x8, f32x16};
use sbm_core::memory::prefetch;
use sbm_core::{KnownLabels, Rows};

use super::degrees;
use super::model::{Model, Scale, Sums, TABLES};
use super::rebuilt;
use super::row::{Row, Vector};

const PREFETCH_ARCS: usize = 32;
/// A product of this many factors cannot leave the range of a float.
const FACTORS_PER_LOG: usize = 8;

/// The lanes of a row for this many groups.
pub(super) fn width_for(groups: usize) -> usize {
    groups.next_power_of_two().max(4)
}

/// What every task of a batch reads.
pub(super) struct Shared<'a> {
    pub known: Option<&'a KnownLabels>,
    pub model: &'a Model,
    pub beliefs: &'a [f32],
    /// Each node's flow; none without direction.
    pub flows: &'a [f32],
    /// The scale on which the stored factors were written.
    pub old_scale: Scale,
    /// In the first sweep, the nodes below this have taken in the start's beliefs.
    pub started_below: Option<usize>,
}

/// What one task writes.
pub(super) struct Task<'a> {
    pub rows: Rows<'a>,
    /// Empty where nothing is kept per arc.
    pub sent: &'a mut [u8],
    pub beliefs: &'a mut [f32],
    pub sums: &'a mut Sums,
}

pub(super) fn update(shared: &Shared, task: Task) {
    if task.sent.is_empty() {
        update_as::<false>(shared, task)
    } else {
        update_as::<true>(shared, task)
    }
}

fn update_as<const KEPT: bool>(shared: &Shared, task: Task) {
    dispatch!(Level::new(), simd => match shared.model.width {
        4 => update_nodes::<_, f32x4<_>, 1, KEPT>(simd, shared, task),
        8 => update_nodes::<_, f32x8<_>, 1, KEPT>(simd, shared, task),
        16 => update_nodes::<_, f32x16<_>, 1, KEPT>(simd, shared, task),
        32 => update_nodes::<_, f32x16<_>, 2, KEPT>(simd, shared, task),
        _ => update_nodes::<_, f32x16<_>, 4, KEPT>(simd, shared, task),
    });
}

#[inline(always)]
fn update_nodes<S: Simd, V: Vector<S>, const N: usize, const KEPT: bool>(
    simd: S,
    shared: &Shared,
    task: Task,
) {
    let Shared { model, old_scale, .. } = *shared;
    let Task { rows, sent, beliefs, sums } = task;
    let (width, targets) = (Row::<S, V, N>::WIDTH, rows.targets);
    let (first_arc, kept) = (rows.offsets[0] as usize, if KEPT { width } else { 0 });
    let most_arcs = rows.nodes().map(|node| rows.arcs(node).len()).max().unwrap_or(0);
    let last_bin = model.log_shares.len() / width - 1;
    let (zero, one) = (Row::<S, V, N>::splat(simd, 0.0), Row::<S, V, N>::splat(simd, 1.0));
    let mut received = vec![(zero, zero); most_arcs];
    let (mut sizes, mut strengths, mut shift, mut change) = (zero, zero, zero, zero);
    let mut flow_shift = zero;
    // In bits, less half the logarithm of `overcount`: a product spares a logarithm per term.
    let (mut log_likelihood, mut overcount) = (0.0, 1.0_f64);

    for (row, node) in rows.nodes().enumerate() {
        let arcs = rows.arcs(node);
        let sent = &mut sent[(arcs.start - first_arc) * kept..(arcs.end - first_arc) * kept];
        let (degree, old) = (arcs.len() as f32, Row::<S, V, N>::load(simd, shared.beliefs, node));

        let old_factor = times_rates(simd, model, model.unmarked, old);
        // What the node would send along an arc if it had heard nothing from there.
        macro_rules! broadcast {
            ($arc:expr) => {
                match model.unmarked {
                    0 => old_factor,
                    _ => times_rates(simd, model, model.tables(&rows, $arc).0, old),
                }
            };
        }
        if let Some(started) = shared.started_below.filter(|_| KEPT) {
            for (arc, sent) in arcs.clone().zip(sent.chunks_exact_mut(width)) {
                let target = targets[arc] as usize;
                let heard = target < started || (rows.first..node).contains(&target);
                if heard {
                    broadcast!(arc).encode(sent, old_scale.base, old_scale.per_step);
                }
            }
        }

        // A node feels the mean field of all the others, not of itself.
        let flow = *shared.flows.get(node).unwrap_or(&0.0);
        let lean = flow / degree.max(1.0);
        let own_share = (degree - flow * lean) * model.per_volume;
        let loops = Row::load(simd, &model.own_rates, model.unmarked) * (0.5 * own_share);
        let field = Row::load(simd, &model.fields, 0)
            + Row::load(simd, &model.flow_fields, 0) * lean
            - old_factor * own_share
            + loops;
        let prior =
            Row::<S, V, N>::load(simd, &model.log_shares, degrees::bin(arcs.len()).min(last_bin));
        let mut logs = prior - field * (degree * std::f32::consts::LOG2_E);
        let (mut product, mut stiffness) = (one, one);
        for (count, slot) in received[..arcs.len()].iter_mut().enumerate() {
            let arc = arcs.start + count;
            if let Some(&ahead) = targets.get(arc + PREFETCH_ARCS) {
                prefetch(shared.beliefs, ahead as usize * width);
            }
            // An old belief from this task would not match what its node has sent since.
            let (target, tables) = (targets[arc] as usize, model.tables(&rows, arc));
            let other = match target.wrapping_sub(rows.first) {
                earlier if earlier < row => Row::load(simd, beliefs, earlier),
                _ => Row::load(simd, shared.beliefs, target),
            };
            let factor = if KEPT {
                Row::decode(simd, &sent[count * width..][..width], old_scale.base, old_scale.step)
            } else {
                rebuilt::sent_factor(simd, model, tables, (old, broadcast!(arc)), other)
            };
            let message = cavity(other, factor);
            let factor = times_rates(simd, model, tables.1, message);
            if !KEPT {
                stiffness =
                    stiffness + rebuilt::echo(simd, model, tables.0, old, (message, factor));
            }
            *slot = (message, factor);
            product = product * factor;
            if (count + 1) % FACTORS_PER_LOG == 0 {
                (logs, product) = (logs + product.log2(), one);
            }
        }
        logs = logs + product.log2();

        let (belief, log_total) = match shared.known.and_then(|known| known.get(node)) {
            // The likelihood is that of the edges given the known classes.
            Some(class) => (old, logs.get(class as usize) - prior.get(class as usize)),
            None => {
                let largest = logs.largest();
                let odds = (logs - largest).exp2();
                overcount /= f64::from(odds.sum()).powi(2);
                (odds.normalised(), largest)
            }
        };
        let new = if KEPT { belief } else { rebuilt::damped(old, belief, stiffness) };
        new.store(beliefs, row);
        (sizes, strengths) = (sizes + new, strengths + new * degree);
        (shift, change) = (shift + (new - old) * degree, change + (new - old) * (new - old));
        flow_shift = flow_shift + (new - old) * flow;

        for (count, &(incoming, factor)) in received[..arcs.len()].iter().enumerate() {
            let (message, mark) =
                (cavity(belief, factor), model.tables(&rows, arcs.start + count).0);
            if KEPT {
                let (sent, scale) = (&mut sent[count * width..][..width], model.scale);
                times_rates(simd, model, mark, message).encode(sent, scale.base, scale.per_step);
            }
            let (agreement, pairs) =
                ((message * factor).sum(), &mut sums.pairs[mark * width * width..]);
            add_outer(simd, model, pairs, message, incoming * agreement.recip());
            overcount *= f64::from(agreement);
            keep_in_range(&mut log_likelihood, &mut overcount);
        }
        keep_in_range(&mut log_likelihood, &mut overcount);
        let pairs_twice = degree * ((field - loops) * belief).sum() * std::f32::consts::LOG2_E;
        log_likelihood += f64::from(log_total + 0.5 * pairs_twice);
    }
    sizes.store(&mut sums.sizes, 0);
    strengths.store(&mut sums.strengths, 0);
    shift.store(&mut sums.shift, 0);
    flow_shift.store(&mut sums.flow_shift, 0);
    sums.change = change.sum();
    sums.log_likelihood = (log_likelihood - 0.5 * overcount.log2()) * std::f64::consts::LN_2;
}

/// Moves `overcount` into the logarithm before a hub, or a run of isolated nodes, can overflow it.
#[inline(always)]
fn keep_in_range(log_likelihood: &mut f64, overcount: &mut f64) {
    if !(1e-200..1e200).contains(overcount) {
        (*log_likelihood, *overcount) = (*log_likelihood - 0.5 * overcount.log2(), 1.0);
    }
}

/// A belief without one edge's factor.
#[inline(always)]
pub(super) fn cavity<S: Simd, V: Vector<S>, const N: usize>(
    belief: Row<S, V, N>,
    factor: Row<S, V, N>,
) -> Row<S, V, N> {
    (belief / factor).normalised()
}

/// Visits the groups of a message. Of many groups, most carry nothing and are skipped.
macro_rules! for_each_group {
    ($model:expr, $message:expr, |$group:ident| $body:expr) => {
        if Row::<S, V, N>::WIDTH <= 8 {
            for $group in 0..Row::<S, V, N>::WIDTH {
                $body;
            }
        } else {
            let mut lanes = $message.lanes_above($model.negligible);
            while lanes != 0 {
                let $group = lanes.trailing_zeros() as usize;
                $body;
                lanes &= lanes - 1;
            }
        }
    };
}

#[inline(always)]
pub(super) fn times_rates<S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    model: &Model,
    mark: usize,
    message: Row<S, V, N>,
) -> Row<S, V, N> {
    let cells = Row::<S, V, N>::WIDTH.pow(2);
    let excess = &model.excess_rates[mark * cells..][..cells];
    let mut sum = Row::splat(simd, model.least_rates[mark % TABLES]);
    for_each_group!(model, message, |s| sum = sum + Row::load(simd, excess, s) * message.get(s));
    sum
}

#[inline(always)]
fn add_outer<S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    model: &Model,
    table: &mut [f32],
    left: Row<S, V, N>,
    right: Row<S, V, N>,
) {
    let table = &mut table[..Row::<S, V, N>::WIDTH.pow(2)];
    for_each_group!(model, left, |r| (Row::load(simd, table, r) + right * left.get(r))
        .store(table, r));
}
