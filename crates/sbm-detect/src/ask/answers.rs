//! What has been asked, and what came back.

use rustc_hash::FxHashMap;
use sbm_core::Graph;

/// An item is given up once this many of its questions were skipped, and four in five of them.
const MOST_SKIPS: u32 = 12;

/// Whether two items are in the same group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// They seem to be.
    Yes,
    /// They seem not to be.
    No,
    /// Nobody could tell. It says nothing, and is not asked again.
    Skip,
}

impl From<bool> for Answer {
    fn from(is_same: bool) -> Self {
        if is_same { Self::Yes } else { Self::No }
    }
}

/// An answer, from one of its two items.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    pub other: u32,
    /// Twice the answer's place, plus the side of this item. It numbers the message that the item sends.
    pub arc: u32,
    pub is_yes: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Answers {
    /// Each yes and no, in the order of their arrival.
    all: Vec<([u32; 2], bool)>,
    /// How many of those are in `links`, and so known to the inference.
    seen: usize,
    links: Vec<Vec<Link>>,
    /// A bit for each answer that a pair has had.
    pairs: FxHashMap<u64, u8>,
    skips: Vec<u32>,
    has_yes: Vec<bool>,
    pub asked: usize,
    /// Items that are likely to be together.
    pub hint: Option<Graph>,
    /// With a hint: a few random items, all of whose pairs are asked.
    pub sample: Vec<u32>,
}

impl Answers {
    pub fn new(items: usize) -> Self {
        let (links, skips) = (vec![Vec::new(); items], vec![0; items]);
        Self {
            all: Vec::new(),
            seen: 0,
            links,
            pairs: FxHashMap::default(),
            skips,
            has_yes: vec![false; items],
            asked: 0,
            hint: None,
            sample: Vec::new(),
        }
    }

    pub fn items(&self) -> usize {
        self.links.len()
    }

    /// An answer that the pair has had before says nothing new. The opposite one is evidence.
    pub fn push(&mut self, a: u32, b: u32, answer: Answer) {
        let given = self.pairs.entry(key(a, b)).or_default();
        let is_new = std::mem::replace(given, *given | 1 << answer as u8) >> answer as u8 & 1 == 0;
        self.asked += 1;
        match answer {
            Answer::Skip => [a, b].into_iter().for_each(|item| self.skips[item as usize] += 1),
            _ => self.all.extend(is_new.then_some(([a, b], answer == Answer::Yes))),
        }
    }

    pub fn was_asked(&self, a: u32, b: u32) -> bool {
        self.pairs.contains_key(&key(a, b))
    }

    pub fn is_given_up(&self, item: usize) -> bool {
        self.skips[item] >= MOST_SKIPS.max(4 * self.links[item].len() as u32)
    }

    pub fn unseen(&self) -> usize {
        self.all.len() - self.seen
    }

    /// Shows the inference up to so many more answers, and returns their items.
    pub fn reveal(&mut self, most: usize) -> Vec<u32> {
        let fresh = self.seen..self.all.len().min(self.seen + most);
        for place in fresh.clone() {
            let (ends, is_yes) = self.all[place];
            for side in 0..2 {
                self.has_yes[ends[side] as usize] |= is_yes;
                self.links[ends[side] as usize].push(Link {
                    other: ends[1 - side],
                    arc: (2 * place + side) as u32,
                    is_yes,
                });
            }
        }
        self.seen = fresh.end;
        self.all[fresh].iter().flat_map(|answer| answer.0).collect()
    }

    /// Those that the inference knows.
    pub fn seen(&self) -> &[([u32; 2], bool)] {
        &self.all[..self.seen]
    }

    #[inline]
    pub fn of(&self, item: usize) -> &[Link] {
        &self.links[item]
    }

    #[inline]
    pub fn has_yes(&self, item: usize) -> bool {
        self.has_yes[item]
    }

    pub fn is_hinted(&self, a: u32, b: u32) -> bool {
        self.hinted(a as usize).binary_search(&b).is_ok()
    }

    #[inline]
    pub fn hinted(&self, item: usize) -> &[u32] {
        self.hint.as_ref().map_or(&[], |hint| hint.neighbors(item))
    }
}

pub(super) fn key(a: u32, b: u32) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}
