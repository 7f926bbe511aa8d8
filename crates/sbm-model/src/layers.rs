//! From layers to marks.
//!
//! A pair counts once however many layers hold it, so a tie that lasts for many periods is not taken
//! for many ties. Its mark says which layers those are.

use std::cmp::Reverse;

use sbm_core::{EdgeSource, Error};

use crate::MOST_MARKS;
use crate::sample::sample;

/// The commonest sets of layers, with a bit for each layer, the larger sets first.
#[derive(Debug, Clone)]
pub(crate) struct LayerSets(pub Vec<u64>);

impl LayerSets {
    /// Without layers there is only the empty set.
    pub fn of(source: &dyn EdgeSource, is_layered: bool) -> Result<Self, Error> {
        let mut drawn = match is_layered {
            true => sample(source, |rows, _, arc| rows.layers.map_or(0, |layers| layers[arc]))?,
            false => vec![0],
        };
        drawn.sort_unstable();
        let mut alike: Vec<&[u64]> = drawn.chunk_by(u64::eq).collect();
        alike.sort_by_key(|alike| Reverse(alike.len()));
        // Each set needs a mark for either sign, and the rare ones need the empty set to fall back on.
        let most = MOST_MARKS / 2 - 1;
        let mut sets: Vec<u64> = alike.iter().take(most).map(|alike| alike[0]).collect();
        sets.extend((alike.len() > most && !sets.contains(&0)).then_some(0));
        sets.sort_by_key(|set| Reverse(set.count_ones()));
        Ok(Self(sets))
    }

    /// The number of the largest set that is within `layers`.
    #[inline]
    pub fn number(&self, layers: u64) -> usize {
        self.0.iter().position(|set| set & !layers == 0).unwrap_or(0)
    }
}
