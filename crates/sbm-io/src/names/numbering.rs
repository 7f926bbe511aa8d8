//! From the keys that ids get while reading to node numbers in the order of the names.

use rayon::prelude::*;
use sbm_core::memory::{filled, reserved};

use super::ids::FIRST_TEXT;
use super::{Ids, Names, Store, Texts};

/// The small numbers that occur as ids, a bit for each.
#[derive(Debug, Clone, Default)]
pub(crate) struct Seen(Vec<u64>);

impl Seen {
    #[inline]
    pub fn insert(&mut self, key: u32) {
        let word = key as usize / 64;
        if let Some(bits) = self.0.get_mut(word) {
            *bits |= 1 << (key % 64);
        } else if key < FIRST_TEXT {
            self.0.resize(word, 0);
            self.0.push(1 << (key % 64));
        }
    }

    pub fn insert_ends(&mut self, edges: &[(u32, u32)]) {
        for &(source, target) in edges {
            self.insert(source);
            self.insert(target);
        }
    }

    /// Keys of other ids count as seen, since only [`Ids`] makes them.
    pub fn contains(&self, key: u32) -> bool {
        key >= FIRST_TEXT || self.0.get(key as usize / 64).is_some_and(|b| b >> (key % 64) & 1 == 1)
    }

    fn numbers(&self) -> impl Iterator<Item = u32> {
        (0..).step_by(64).zip(&self.0).flat_map(|(base, &bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| base + rest.trailing_zeros())
        })
    }
}

/// A set of keys, of numbers and of other ids alike.
#[derive(Default)]
pub(crate) struct KeySet([Seen; 2]);

impl KeySet {
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0[0].numbers().chain(self.0[1].numbers().map(|key| key + FIRST_TEXT))
    }

    #[inline]
    pub fn insert(&mut self, key: u32) {
        self.0[usize::from(key >= FIRST_TEXT)].insert(key % FIRST_TEXT);
    }

    #[inline]
    pub fn contains(&self, key: u32) -> bool {
        self.0[usize::from(key >= FIRST_TEXT)].contains(key % FIRST_TEXT)
    }
}

/// Turns the keys of [`GraphReader::visit`](crate::GraphReader::visit) into node numbers.
#[derive(Debug, Clone)]
pub struct Numbering {
    small: Small,
    small_count: u32,
    /// The node of each small number and then of each other id. Empty where that is its index.
    places: Vec<u32>,
    /// What each of those nodes becomes as a source and as a target. Empty where it stays itself.
    sides: Vec<[u32; 2]>,
}

#[derive(Debug, Clone)]
enum Small {
    From(u32),
    /// The rank of each number, where the gaps are few enough for a table.
    Listed(Vec<u32>),
    /// The numbers, and how many of them come before each word of bits.
    Ranked(Seen, Vec<u32>),
}

impl Numbering {
    /// For the ids `first..first + count`, which are their own keys.
    pub(crate) fn range(first: u32, count: usize) -> (Names, Self) {
        let (small, small_count) = (Small::From(first), count as u32);
        (
            Names::range(first, count),
            Self { small, small_count, places: Vec::new(), sides: Vec::new() },
        )
    }

    /// For the keys from `first` on, which stand for these nodes.
    pub(crate) fn listed(first: u32, nodes: Vec<u32>) -> Self {
        Self { small_count: nodes.len() as u32, places: nodes, ..Self::range(first, 0).1 }
    }

    pub(crate) fn new(ids: Ids, seen: Seen) -> (Names, Self) {
        let mut count = 0;
        let before = |bits: &u64| {
            count += bits.count_ones();
            count - bits.count_ones()
        };
        let ranks = seen.0.iter().map(before).collect();
        let first = seen.numbers().next().unwrap_or(0);
        let last = seen.0.last().map_or(0, |bits| 64 * seen.0.len() as u32 - bits.leading_zeros());
        let (mut names, mut numbering) = Self::range(first, count as usize);
        if first + count != last {
            let mut numbers = reserved(count as usize);
            seen.numbers().for_each(|number| numbers.push(number));
            numbering.small = if last / 4 <= count {
                let mut ranks = filled(0, last as usize);
                (0..).zip(&numbers).for_each(|(rank, &number)| ranks[number as usize] = rank);
                Small::Listed(ranks)
            } else {
                Small::Ranked(seen, ranks)
            };
            names = Names(Store::Numbers(numbers), None);
        }
        let mut texts = ids.into_texts();
        if !texts.is_empty() {
            if count > 0 {
                let numbers = (0..names.len()).map(|node| names.bytes(node));
                texts = numbers.chain(texts.iter().map(Into::into)).collect();
            }
            // Keys are given to distinct ids only, so sorting finds no repeat.
            if let Ok(sorted) = Names::sorted(&texts) {
                (names, numbering.places) = sorted;
            }
        }
        (names, numbering)
    }

    /// Numbers the nodes by new names, one per node, unless two of those are the same.
    pub(crate) fn rename(&mut self, labels: &Texts) -> Result<Names, Vec<u8>> {
        let (names, places) = Names::sorted(labels)?;
        if self.places.is_empty() {
            self.places = places;
        } else {
            self.places.iter_mut().for_each(|node| *node = places[*node as usize]);
        }
        Ok(names)
    }

    /// Gives each node one number as a source and another as a target.
    pub(crate) fn split(&mut self, sides: Vec<[u32; 2]>) {
        self.sides = sides;
    }

    /// The nodes at the ends of an edge. Only keys from the same reading have any.
    #[inline]
    pub fn edge(&self, (source, target): (u32, u32)) -> (u32, u32) {
        let on = |side: usize, node: u32| self.sides.get(node as usize).map_or(node, |on| on[side]);
        (on(0, self.node(source)), on(1, self.node(target)))
    }

    /// The node that has this key, unless the nodes are [split](Numbering::split).
    #[inline]
    pub(crate) fn node(&self, key: u32) -> u32 {
        let index = match &self.small {
            _ if key >= FIRST_TEXT => self.small_count + (key - FIRST_TEXT),
            Small::From(first) => key - first,
            Small::Listed(ranks) => ranks[key as usize],
            Small::Ranked(Seen(bits), ranks) => {
                let word = key as usize / 64;
                ranks[word] + (bits[word] & ((1 << (key % 64)) - 1)).count_ones()
            }
        };
        self.places.get(index as usize).copied().unwrap_or(index)
    }

    /// Replaces the keys of `edges` by nodes, on all threads.
    pub fn apply(&self, edges: &mut [(u32, u32)]) {
        if !(matches!(self.small, Small::From(0))
            && self.places.is_empty()
            && self.sides.is_empty())
        {
            edges.par_chunks_mut(1 << 16).for_each(|edges| {
                edges.iter_mut().for_each(|edge| *edge = self.edge(*edge));
            });
        }
    }
}
