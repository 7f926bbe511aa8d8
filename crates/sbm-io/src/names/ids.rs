//! Gives each id a 32-bit key while a file is read.
//!
//! A small number is its own key. Any other id goes through a hash table that threads search
//! together, many ids at a time so that their cache misses overlap; only new ids wait for one
//! thread. The standard maps allow no such prefetching. Ids are held as whole 64-bit words, which
//! are copied, hashed and compared without a call or a loop over bytes.

use std::hash::{BuildHasher, RandomState};

use sbm_core::memory::{prefetch, reserved, zeroed};

use super::Texts;
use crate::text::small_number;
use crate::{ErrorKind, limits};

/// The key of the first id that is not a small number.
pub(super) const FIRST_TEXT: u32 = 1 << 31;
/// How many ids are searched together.
const BURST: usize = 128;

pub(crate) struct Ids {
    /// Random, so that no file can be made to collide. Keys do not depend on it.
    seed: u64,
    /// A hash above the place of its entry, or 0. The hash's top bits choose the slot.
    slots: Vec<u64>,
    /// For each id its key above its length, then its words: one cache miss brings all.
    entries: Vec<u64>,
    count: u32,
    /// The words of the id that [`Ids::key`] looks for.
    scratch: Vec<u64>,
}

/// Edges as keys, of which some still wait for [`Ids::insert`].
#[derive(Default)]
pub(crate) struct Pairs {
    pub keys: Vec<(u32, u32)>,
    /// The ids that have not been looked for yet.
    fresh: Vec<Waiting>,
    missed: Vec<Waiting>,
    words: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Waiting {
    /// Twice the edge's index, plus one for its target.
    end_point: u32,
    hash: u32,
    /// Where its words start.
    start: u32,
    len: u32,
    /// The first entry with this hash, once it has been looked for.
    place: u32,
}

impl Waiting {
    #[inline]
    fn words(self, all: &[u64]) -> &[u64] {
        &all[self.start as usize..][..self.len.div_ceil(8) as usize]
    }

    #[inline]
    fn settle(self, keys: &mut [(u32, u32)], key: u32) {
        let pair = &mut keys[self.end_point as usize / 2];
        *if self.end_point.is_multiple_of(2) { &mut pair.0 } else { &mut pair.1 } = key;
    }
}

impl Pairs {
    #[inline(always)]
    pub fn push(&mut self, ids: &Ids, source: &[u8], target: &[u8]) {
        let pair = (self.key_or_wait(ids, source, 0), self.key_or_wait(ids, target, 1));
        self.keys.push(pair);
        if self.fresh.len() >= BURST {
            self.look_up(ids);
        }
    }

    #[inline(always)]
    fn key_or_wait(&mut self, ids: &Ids, id: &[u8], side: u32) -> u32 {
        if let Some(number) = small_number(id) {
            return number;
        }
        let (end_point, start) = (2 * self.keys.len() as u32 + side, self.words.len() as u32);
        let hash = ids.pack(id, &mut self.words);
        self.fresh.push(Waiting { end_point, hash, start, len: id.len() as u32, place: 0 });
        0
    }

    /// Prefetches stand in loops of their own: a mispredicted branch between two of them keeps
    /// their page walks from overlapping.
    fn look_up(&mut self, ids: &Ids) {
        ids.prefetch_slots(&self.fresh);
        for id in &mut self.fresh {
            id.place = ids.slots[ids.probe(ids.home(id.hash), id.hash)] as u32;
        }
        for id in &self.fresh {
            prefetch(&ids.entries, id.place as usize);
            prefetch(&ids.entries, id.place as usize + id.len.div_ceil(8) as usize);
        }
        let missed_before = self.missed.len();
        let first_word = self.fresh.first().map_or(self.words.len(), |id| id.start as usize);
        for id in self.fresh.drain(..) {
            match ids.key_at(id.place, id.words(&self.words), id.len) {
                Some(key) => id.settle(&mut self.keys, key),
                None => self.missed.push(id),
            }
        }
        if self.missed.len() == missed_before {
            self.words.truncate(first_word);
        }
    }
}

impl Default for Ids {
    fn default() -> Self {
        // The entry at place 0 is longer than any id, so that it matches none.
        let entries = vec![u64::MAX];
        Self {
            seed: RandomState::new().hash_one(0),
            slots: vec![0; 64],
            entries,
            count: 0,
            scratch: Vec::new(),
        }
    }
}

impl Ids {
    /// The key of `id`, which is made if the id is new.
    #[inline]
    pub fn key(&mut self, id: &[u8]) -> Result<u32, ErrorKind> {
        if let Some(number) = small_number(id) {
            return Ok(number);
        }
        let mut words = std::mem::take(&mut self.scratch);
        words.clear();
        let hash = self.pack(id, &mut words);
        let key = self.text_key(&words, id.len() as u32, hash);
        self.scratch = words;
        key
    }

    /// The key of `id`, if it is a small number or has been seen.
    pub fn get(&self, id: &[u8]) -> Option<u32> {
        let mut words = Vec::new();
        let hash = self.pack(id, &mut words);
        small_number(id).or_else(|| self.find(&words, id.len() as u32, hash).ok())
    }

    /// Settles all ids that wait, in the order in which they came.
    pub fn insert(&mut self, pairs: &mut Pairs) -> Result<(), ErrorKind> {
        let Pairs { keys, fresh, missed, words } = pairs;
        missed.append(fresh);
        for burst in missed.chunks(BURST) {
            self.prefetch_slots(burst);
            for id in burst {
                id.settle(keys, self.text_key(id.words(words), id.len, id.hash)?);
            }
        }
        missed.clear();
        words.clear();
        Ok(())
    }

    /// The ids that are not small numbers, in the order of their keys.
    pub(super) fn into_texts(self) -> Texts {
        drop(self.slots);
        let (mut texts, mut rest) =
            (Texts::with_capacity(self.count as usize, 8 * self.entries.len()), &self.entries[1..]);
        while let Some(&head) = rest.split_off_first() {
            let len = head as u32 as usize;
            let words = rest.split_off(..len.div_ceil(8)).unwrap_or_default();
            texts.push_words(words, len);
        }
        texts
    }

    /// Appends `id` as little-endian words, padded with zeros, and returns its hash.
    #[inline(always)]
    fn pack(&self, id: &[u8], words: &mut Vec<u64>) -> u32 {
        let mut hash = self.seed.wrapping_mul(2 * id.len() as u64 + 1);
        let mut push = |word: u64| {
            words.push(word);
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            hash = product as u64 ^ (product >> 64) as u64;
        };
        let (whole, rest) = id.as_chunks();
        whole.iter().for_each(|&word| push(u64::from_le_bytes(word)));
        match (rest.len(), id.last_chunk()) {
            (0, _) => {}
            (len, Some(&last)) => push(u64::from_le_bytes(last) >> (64 - 8 * len)),
            (_, None) => push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))),
        }
        (hash.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn prefetch_slots(&self, ids: &[Waiting]) {
        ids.iter().for_each(|id| prefetch(&self.slots, self.home(id.hash)));
    }

    /// The first slot from `at` on that is free or has this hash.
    #[inline]
    fn probe(&self, mut at: usize, hash: u32) -> usize {
        loop {
            at &= self.slots.len() - 1;
            if self.slots[at] == 0 || (self.slots[at] >> 32) as u32 == hash {
                return at;
            }
            at += 1;
        }
    }

    /// The key of the entry at `place`, if it is that of this id.
    #[inline]
    fn key_at(&self, place: u32, words: &[u64], len: u32) -> Option<u32> {
        let (&head, own) = self.entries[place as usize..].split_first()?;
        (head as u32 == len && words.iter().zip(own).all(|(a, b)| a == b))
            .then_some((head >> 32) as u32)
    }

    /// The key of an id, or else the free slot where it belongs.
    #[inline]
    fn find(&self, words: &[u64], len: u32, hash: u32) -> Result<u32, usize> {
        let mut at = self.probe(self.home(hash), hash);
        while self.slots[at] != 0 {
            match self.key_at(self.slots[at] as u32, words, len) {
                Some(key) => return Ok(key),
                None => at = self.probe(at + 1, hash),
            }
        }
        Err(at)
    }

    #[inline]
    fn text_key(&mut self, words: &[u64], len: u32, hash: u32) -> Result<u32, ErrorKind> {
        let free = match self.find(words, len, hash) {
            Ok(key) => return Ok(key),
            Err(free) => free,
        };
        let (key, place) = (FIRST_TEXT + self.count, self.entries.len());
        limits::check(self.count as usize + 1, limits::NODES, "nodes")?;
        limits::check(place, u32::MAX as usize, "8-byte words of node names")?;
        if place + words.len() >= self.entries.capacity() {
            // A vector that grows by itself would leave the huge pages.
            let old = std::mem::replace(&mut self.entries, reserved(4 * (place + words.len())));
            self.entries.extend(old);
        }
        self.slots[free] = u64::from(hash) << 32 | place as u64;
        self.entries.push(u64::from(key) << 32 | u64::from(len));
        words.iter().for_each(|&word| self.entries.push(word));
        self.count += 1;
        if 2 * self.count as usize > self.slots.len() {
            self.grow();
        }
        Ok(key)
    }

    fn grow(&mut self) {
        let larger = zeroed(2 * self.slots.len());
        let mut old = std::mem::replace(&mut self.slots, larger);
        // Free slots fall at random, so they are dropped without a branch.
        let mut kept = 0;
        for at in 0..old.len() {
            old[kept] = old[at];
            kept += usize::from(old[at] != 0);
        }
        for &slot in &old[..kept] {
            let mut at = self.home((slot >> 32) as u32);
            while self.slots[at] != 0 {
                at = (at + 1) & (self.slots.len() - 1);
            }
            self.slots[at] = slot;
        }
    }
}
