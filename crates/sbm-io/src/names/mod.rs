//! The names of nodes, and the numbers that they get.

mod ids;
mod numbering;
mod sides;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;
use sbm_core::memory::{filled, prefetch, reserved};

pub(crate) use ids::{Ids, Pairs};
pub use numbering::Numbering;
pub(crate) use numbering::{KeySet, Seen};
pub(crate) use sides::Presence;
pub use sides::Sides;

use crate::text::{is_integer, parse};

/// Distinct names in rising order: numerically where all are integers, else byte by byte.
/// Names are bytes, as the file had them, and need not be UTF-8. Only on the two
/// [sides](Names::sides) of a two-mode graph may a name occur twice.
#[derive(Debug, Clone)]
pub struct Names(Store, Option<Arc<Sides>>);

#[derive(Debug, Clone)]
enum Store {
    Range { first: u32, len: usize },
    Numbers(Vec<u32>),
    Texts { texts: Texts, integers: bool },
}

impl Names {
    /// The names `0`, `1`, ... up to `count - 1`.
    pub fn numbered(count: usize) -> Self {
        Self::range(0, count)
    }

    /// The `len` names `first`, `first + 1` and so on.
    pub fn range(first: u32, len: usize) -> Self {
        Self(Store::Range { first, len }, None)
    }

    /// Sorts `texts`, and says where each went. Gives a name instead if it occurs twice.
    pub(crate) fn sorted(texts: &Texts) -> Result<(Self, Vec<u32>), Vec<u8>> {
        let integers = texts.iter().all(is_integer);
        let first = texts.iter().next().unwrap_or_default();
        let shared = texts.iter().fold(first.len(), |shared, text| {
            first[..shared].iter().zip(text).take_while(|(a, b)| a == b).count()
        });
        // Most comparisons are settled by a number, without a visit to the text.
        let prefix = |text: &[u8]| {
            if integers {
                let extreme = if text[0] == b'-' { i64::MIN } else { i64::MAX };
                return parse(text).unwrap_or(extreme).abs_diff(i64::MIN);
            }
            let rest = &text[shared..];
            (0..8).fold(0, |key, at| key << 8 | u64::from(rest.get(at).copied().unwrap_or(0)))
        };
        let text = |index: u32| texts.get(index as usize);
        let indices = (0..texts.len() as u32).into_par_iter().with_min_len(1 << 12);
        let mut order: Vec<_> = indices.map(|index| (prefix(text(index)), index)).collect();
        order.par_sort_unstable_by_key(|entry| entry.0);
        let ties = order.par_chunk_by_mut(|a, b| a.0 == b.0).filter(|tie| tie.len() > 1);
        let repeated = ties.filter_map(|tie| {
            tie.par_sort_unstable_by(|a, b| compare(text(a.1), text(b.1), integers));
            tie.windows(2).find(|pair| text(pair[0].1) == text(pair[1].1)).map(|pair| pair[0].1)
        });
        if let Some(index) = repeated.min() {
            return Err(text(index).to_vec());
        }
        let gather = || {
            let mut sorted = Texts::with_capacity(texts.len(), texts.bytes.len());
            for (at, &(_, index)) in order.iter().enumerate() {
                if let Some(&[(_, near), .., (_, far)]) = order.get(at + 16..at + 32) {
                    prefetch(&texts.ends, far as usize);
                    prefetch(&texts.bytes, texts.ends[near as usize].saturating_sub(1));
                }
                sorted.push(text(index));
            }
            sorted
        };
        let invert = || {
            let mut places = filled(0, texts.len());
            (0..).zip(&order).for_each(|(place, &(_, index))| places[index as usize] = place);
            places
        };
        let (sorted, places) = rayon::join(gather, invert);
        Ok((Self(Store::Texts { texts: sorted, integers }, None), places))
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        match &self.0 {
            Store::Range { len, .. } => *len,
            Store::Numbers(numbers) => numbers.len(),
            Store::Texts { texts, .. } => texts.len(),
        }
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of `node`. Panics if there is no such node, as slices do.
    pub fn bytes(&self, node: usize) -> Cow<'_, [u8]> {
        match &self.0 {
            Store::Texts { texts, .. } => texts.get(node).into(),
            _ => self.spell(node, &mut itoa::Buffer::new()).to_vec().into(),
        }
    }

    /// The name of `node` for display, with U+FFFD for bytes that are not UTF-8.
    pub fn text(&self, node: usize) -> String {
        String::from_utf8_lossy(&self.bytes(node)).into_owned()
    }

    #[inline]
    pub(crate) fn spell<'a>(&'a self, node: usize, digits: &'a mut itoa::Buffer) -> &'a [u8] {
        match &self.0 {
            Store::Range { first, len } => {
                assert!(node < *len, "there is no node {node}");
                digits.format(first + node as u32).as_bytes()
            }
            Store::Numbers(numbers) => digits.format(numbers[node]).as_bytes(),
            Store::Texts { texts, .. } => texts.get(node),
        }
    }

    /// Whether every name is a plain number, which no format needs to escape.
    pub(crate) fn are_plain(&self) -> bool {
        !matches!(self.0, Store::Texts { .. })
    }

    /// The first name that passes `test`, unless the names [are plain](Names::are_plain).
    pub(crate) fn find_text(&self, test: impl Fn(&[u8]) -> bool) -> Option<&[u8]> {
        let Store::Texts { texts, .. } = &self.0 else { return None };
        texts.iter().find(|name| test(name))
    }

    /// The first node with this name. Takes logarithmic time.
    pub fn position(&self, name: impl AsRef<[u8]>) -> Option<usize> {
        let name = name.as_ref();
        let number = || parse::<u32>(name).filter(|_| matches!(name, [b'0'] | [b'1'..=b'9', ..]));
        match &self.0 {
            Store::Range { first, len } => {
                Some(number()?.checked_sub(*first)? as usize).filter(|node| node < len)
            }
            Store::Numbers(numbers) => {
                let number = number()?;
                Some(numbers.partition_point(|&other| other < number))
                    .filter(|&node| numbers.get(node) == Some(&number))
            }
            Store::Texts { integers: true, .. } if !is_integer(name) => None,
            Store::Texts { texts, integers } => {
                let (mut low, mut high) = (0, texts.len());
                while low < high {
                    let middle = low.midpoint(high);
                    match compare(texts.get(middle), name, *integers) {
                        Ordering::Less => low = middle + 1,
                        _ => high = middle,
                    }
                }
                (low < texts.len() && texts.get(low) == name).then_some(low)
            }
        }
    }

    /// For each of these nodes, the one of `other` that has its name and side, or its
    /// [id](Names::id). A name that could mean two nodes finds neither.
    pub fn positions_in(&self, other: &Names) -> Vec<Option<u32>> {
        let nodes = (0..self.len()).into_par_iter().with_min_len(1 << 12);
        let position = |node| {
            let side = self.side(node);
            match other.meant(self.spell(node, &mut itoa::Buffer::new()), side.as_deref()) {
                [None, None] if side.is_some() && other.sides().is_none() => {
                    other.position(self.id(node))
                }
                [first, second] => first.xor(second),
            }
        };
        nodes.map(|node| position(node).map(|node| node as u32)).collect()
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (0..self.len()).all(|at| self.id(at) == other.id(at))
    }
}

fn compare(a: &[u8], b: &[u8], integers: bool) -> Ordering {
    fn magnitude(text: &[u8]) -> (usize, &[u8]) {
        let digits = &text[text.iter().take_while(|&&byte| matches!(byte, b'-' | b'0')).count()..];
        (digits.len(), digits)
    }
    let by_value = match (integers, a.starts_with(b"-"), b.starts_with(b"-")) {
        (false, ..) => Ordering::Equal,
        (true, false, false) => magnitude(a).cmp(&magnitude(b)),
        (true, true, true) => magnitude(b).cmp(&magnitude(a)),
        (true, a_negative, b_negative) => b_negative.cmp(&a_negative),
    };
    by_value.then_with(|| a.cmp(b))
}

/// Byte strings stored end to end.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Texts {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Texts {
    pub fn with_capacity(count: usize, bytes: usize) -> Self {
        Self { bytes: reserved(bytes), ends: reserved(count) }
    }

    /// Adds the first `len` bytes of little-endian words.
    #[inline]
    fn push_words(&mut self, words: &[u64], len: usize) {
        let end = self.bytes.len() + len;
        words.iter().for_each(|word| self.bytes.extend(word.to_le_bytes()));
        self.bytes.truncate(end);
        self.ends.push(end);
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|item| texts.push(item.as_ref()));
        texts
    }
}
