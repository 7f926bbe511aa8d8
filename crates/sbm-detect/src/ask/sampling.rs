//! A round of questions, and the ones that need no beliefs.

use rustc_hash::FxHashSet;
use sbm_core::random::mix;

use super::answers::{Answers, key};

/// Questions that have not been asked.
pub(super) struct Round<'a> {
    answers: &'a Answers,
    pub pairs: Vec<(u32, u32)>,
    taken: FxHashSet<u64>,
    /// The questions that it is to have.
    pub size: usize,
    pub seed: u64,
}

impl<'a> Round<'a> {
    pub fn new(answers: &'a Answers, size: usize, seed: u64) -> Self {
        Self { answers, pairs: Vec::new(), taken: FxHashSet::default(), size, seed }
    }

    pub fn is_full(&self) -> bool {
        self.pairs.len() >= self.size
    }

    /// Says whether the question was new, and had room.
    pub fn add(&mut self, a: u32, b: u32) -> bool {
        let is_askable = a != b
            && !self.is_full()
            && [a, b].iter().all(|&item| !self.answers.is_given_up(item as usize));
        let is_new = is_askable && !self.answers.was_asked(a, b) && self.taken.insert(key(a, b));
        self.pairs.extend(is_new.then_some((a, b)));
        is_new
    }

    /// In a random order that is the same in every round.
    pub fn shuffled(seed: u64, mut items: Vec<u32>) -> Vec<u32> {
        items.sort_by_cached_key(|&item| mix(seed, item.into()));
        items
    }

    /// Up to `most` questions that make the answers among the first of `items` complete, for as many of them as that
    /// allows. Groups show soonest that way: the answers for each item decide it.
    pub fn fill_densely(&mut self, items: &[u32], most: usize) {
        let end = self.size.min(self.pairs.len().saturating_add(most));
        for (at, &item) in items.iter().enumerate() {
            for &other in &items[..at] {
                if self.pairs.len() >= end {
                    return;
                }
                self.add(other, item);
            }
        }
    }

    /// Up to `most` hinted pairs: at one of `items` after another, with those among its neighbours.
    pub fn fill_hinted(&mut self, items: &[u32], most: usize) {
        const NEIGHBORS: usize = 12;
        let (end, answers) = (self.size.min(self.pairs.len() + most), self.answers);
        for &item in items {
            let around =
                answers.hinted(item as usize).iter().copied().take(NEIGHBORS).chain([item]);
            for (a, b) in around.clone().flat_map(|a| around.clone().map(move |b| (a, b))) {
                if self.pairs.len() >= end {
                    return;
                } else if answers.is_hinted(a, b) {
                    self.add(a, b);
                }
            }
        }
    }
}
