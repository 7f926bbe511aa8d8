//! The one mover: local moves on all threads, with the same result at any thread count.
//!
//! A sweep is cut into batches. The chunks of a batch lie far apart and choose their moves in
//! parallel, each seeing its own moves and the state before the batch. The moves are then applied
//! in order. Rows are only read in passes, so the edges may be on disk.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use sbm_core::random::mix;
use sbm_core::{Error, Rows, Tallies, Tally};

use crate::level::{Level, Sum};

/// Threads wait for one another after each batch, so more would cost more than they gain.
const BATCHES: usize = 32;
/// Less work than this is not worth handing to another thread.
const LEAST_PARALLEL_WORK: usize = 4096;
/// A search has settled once fewer than one node in this many moves or merges.
pub(crate) const SETTLED: usize = 1000;
/// The most sweeps towards an optimum.
pub(crate) const MOST_SWEEPS: usize = 12;
/// The sweeps that show a real gain. On noise, moves never settle.
pub(crate) const FEW_SWEEPS: usize = 5;
/// A node stays unless it gains this many nats, which is more than rounding error.
pub(crate) const LEAST_NATS: f32 = 1e-3;

/// A node's wish to change its community.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Move<T> {
    pub node: usize,
    pub from: u32,
    pub to: u32,
    /// Its links to the old community, and to the new.
    pub links_from: T,
    pub links_to: T,
}

impl<T: Sum> Move<T> {
    #[inline]
    pub fn new(node: usize, from: u32, to: u32, links: &Tally<T>) -> Self {
        Self { node, from, to, links_from: links.get(from), links_to: links.get(to) }
    }
}

/// What the moves optimise.
pub(crate) trait Rule: Send + Sync {
    type Links: Sum;

    /// The number of labels.
    fn labels(&self) -> usize;

    /// The best community for `node`, given its links to each.
    fn choose(&self, node: usize, current: u32, links: &Tally<Self::Links>) -> u32;

    /// Takes note of a move, or refuses it if earlier moves have spoiled it.
    fn accept(&mut self, wish: &Move<Self::Links>) -> bool;

    /// Called between sweeps.
    fn refit(&mut self) {}
}

/// Repeated sweeps that revisit only the nodes near a change.
pub(crate) struct Sweeper<'l, R: Rule> {
    level: &'l Level<'l>,
    rule: R,
    seed: u64,
    /// If present, a node sees only the neighbours on its own side.
    sides: Option<&'l [u32]>,
    tallies: Tallies<R::Links>,
    active: Vec<AtomicBool>,
    woken: Vec<AtomicBool>,
    /// While most nodes move, marking their neighbours costs more than it spares.
    wake_all: bool,
}

impl<'l, R: Rule> Sweeper<'l, R> {
    pub fn new(level: &'l Level, rule: R, seed: u64) -> Self {
        let flags = |value| (0..level.len()).map(|_| AtomicBool::new(value)).collect();
        let (tallies, active, woken) = (Tallies::new(rule.labels()), flags(true), flags(false));
        Self { level, rule, seed, sides: None, tallies, active, woken, wake_all: false }
    }

    pub fn within(self, sides: &'l [u32]) -> Self {
        Self { sides: Some(sides), ..self }
    }

    /// Sweeps until almost nothing moves, at most `most` times. Returns the number of moves.
    pub fn settle(mut self, labels: &mut [u32], most: usize) -> Result<usize, Error> {
        let mut total = 0;
        self.wake_all = (0..).zip(&*labels).all(|(node, &label)| label == node);
        for _ in 0..most {
            let mut moved = 0;
            self.level.edges().scan(&mut |rows| moved += self.sweep(&rows, labels))?;
            total += moved;
            if moved * SETTLED < labels.len().max(1) {
                break;
            }
            for (active, woken) in self.active.iter_mut().zip(&mut self.woken) {
                *active.get_mut() = std::mem::take(woken.get_mut()) | self.wake_all;
            }
            self.wake_all = 3 * moved > labels.len();
            self.rule.refit();
        }
        Ok(total)
    }

    fn sweep(&mut self, rows: &Rows, labels: &mut [u32]) -> usize {
        let work = rows.nodes().len() + rows.targets.len();
        let per_batch = work / BATCHES;
        let width = (per_batch / LEAST_PARALLEL_WORK).clamp(1, 128);
        let chunks = rows.pieces(per_batch / width);
        let count = chunks.len().div_ceil(width);
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_cached_key(|&batch| mix(self.seed, batch as u64));
        let mut moved = 0;
        for first in order {
            let batch = chunks[first..].par_iter().step_by(count);
            let wishes: Vec<_> = batch.map(|chunk| self.wishes(chunk, labels)).collect();
            for wish in wishes.iter().flatten() {
                let accepted = self.rule.accept(wish);
                labels[wish.node] = if accepted { wish.to } else { wish.from };
                moved += usize::from(accepted);
                // A group that has moved may yet be better off alone, once its own label is free.
                *self.woken[wish.node].get_mut() |= !(accepted && self.level.members.is_empty());
            }
        }
        moved
    }

    fn wishes(&self, chunk: &Rows, labels: &[u32]) -> Vec<Move<R::Links>> {
        let (mut own, first) = (labels[chunk.nodes()].to_vec(), chunk.first);
        let mut wishes = Vec::new();
        self.tallies.with(|links| {
            for node in chunk.nodes().filter(|&node| self.active[node].load(Relaxed)) {
                let label =
                    |other: usize| *own.get(other.wrapping_sub(first)).unwrap_or(&labels[other]);
                let from = label(node);
                match self.sides {
                    Some(sides) => {
                        // A neighbour on another side gets a label that the tally skips.
                        let hidden =
                            |other: usize| u32::from(sides[other] == sides[node]).wrapping_sub(1);
                        self.level.tally(chunk, node, |other| label(other) | hidden(other), links);
                    }
                    None => self.level.tally(chunk, node, label, links),
                }
                let to = self.rule.choose(node, from, links);
                if to != from {
                    wishes.push(Move::new(node, from, to, links));
                    for &other in if self.wake_all { &[] } else { chunk.neighbors(node) } {
                        // Reading first keeps the flags' cache lines shared between threads.
                        let flag = &self.woken[other as usize];
                        if !flag.load(Relaxed) & (label(other as usize) != to) {
                            flag.store(true, Relaxed);
                        }
                    }
                    own[node - first] = to;
                }
                links.clear();
            }
        });
        wishes
    }
}
