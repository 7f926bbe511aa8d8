//! Sums by community, over the neighbours of one node or one community.

use std::ops::AddAssign;
use std::sync::{Mutex, PoisonError};

/// A dense table that is cleared in time proportional to its use.
#[derive(Debug)]
pub struct Tally<T> {
    sums: Vec<T>,
    /// The communities seen are `seen[..count]`.
    seen: Vec<u32>,
    count: usize,
}

impl<T: Copy + Default + PartialEq + AddAssign> Tally<T> {
    /// An empty table for the labels `0..communities`.
    pub fn new(communities: usize) -> Self {
        Self { sums: vec![T::default(); communities], seen: Vec::new(), count: 0 }
    }

    /// Adds values, and skips labels beyond the table. A label whose sum comes back to zero may be seen twice. Panics if more than `most` come.
    #[inline(always)]
    pub fn add_all(&mut self, most: usize, items: impl Iterator<Item = (u32, T)>) {
        if self.seen.len() <= self.count + most {
            self.seen.resize(2 * (self.count + most) + 1, 0);
        }
        let (sums, seen, mut count) = (&mut self.sums[..], &mut self.seen[..], self.count);
        for (community, value) in items {
            if let Some(sum) = sums.get_mut(community as usize) {
                // Always writing, and counting only new ones, avoids a branch that is a coin toss.
                seen[count] = community;
                count += usize::from(*sum == T::default());
                *sum += value;
            }
        }
        self.count = count;
    }

    /// The sum of one community.
    #[inline]
    pub fn get(&self, community: u32) -> T {
        self.sums.get(community as usize).copied().unwrap_or_default()
    }

    /// The sums, in order of first appearance.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, T)> + Clone {
        self.seen[..self.count].iter().map(|&community| (community, self.sums[community as usize]))
    }

    /// Takes out the sums that are not zero, each once, in order of first appearance.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, T)> {
        let seen = self.seen[..std::mem::take(&mut self.count)].iter();
        let taken =
            seen.map(|&community| (community, std::mem::take(&mut self.sums[community as usize])));
        taken.filter(|(_, sum)| *sum != T::default())
    }

    /// Sets every sum to zero.
    #[inline]
    pub fn clear(&mut self) {
        for &community in &self.seen[..self.count] {
            self.sums[community as usize] = T::default();
        }
        self.count = 0;
    }
}

/// One table for each thread, so that tasks need not allocate.
#[derive(Debug)]
pub struct Tallies<T> {
    communities: usize,
    by_thread: Vec<Mutex<Option<Tally<T>>>>,
}

impl<T: Copy + Default + PartialEq + AddAssign> Tallies<T> {
    /// Tables for the labels `0..communities`, each made when its thread first needs it.
    pub fn new(communities: usize) -> Self {
        let by_thread = (0..rayon::current_num_threads()).map(|_| Mutex::new(None)).collect();
        Self { communities, by_thread }
    }

    /// Lends this thread's table. `work` must leave it clear, and start no parallel work.
    pub fn with<R>(&self, work: impl FnOnce(&mut Tally<T>) -> R) -> R {
        let slot =
            &self.by_thread[rayon::current_thread_index().unwrap_or(0) % self.by_thread.len()];
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tally = slot.take().unwrap_or_else(|| Tally::new(self.communities));
        let result = work(&mut tally);
        *slot = Some(tally);
        result
    }
}
