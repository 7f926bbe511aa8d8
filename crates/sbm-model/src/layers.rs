//! From layers to marks.
//!
//! A pair counts once however many layers hold it, so a tie that lasts for many periods is not taken
//! for many ties. Its mark says which layers those are.

use std::cmp::Reverse;

use sbm_core::{Annotated, EdgeSource, Error, Partition};

use crate::direction::leanings;
use crate::prior::RatePrior;
use crate::sample::sample;
use crate::{Blocks, Cell, MOST_MARKS};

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

/// What a partition says about the edges of one layer, taken alone.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LayerFit {
    /// Its edges among the nodes that have a group.
    pub edges: f64,
    /// The share of them inside groups, and the share that chance would put there.
    pub inside: (f64, f64),
    /// The nats that the groups save against a random graph with the layer's own degrees, net of
    /// naming the rates. Naming the groups is left out, since all layers share that.
    pub evidence: f64,
}

impl LayerFit {
    /// Fits the `layer` with this number, in one pass.
    ///
    /// # Errors
    ///
    /// If `partition` does not fit the graph, or the edges cannot be read.
    pub fn new(graph: &dyn EdgeSource, partition: &Partition, layer: usize) -> Result<Self, Error> {
        let holds = |set: u64| set.unbounded_shr(layer as u32) & 1 == 1;
        let alone = Annotated::weights(graph, |rows, _, arc| {
            f32::from(rows.layers.is_some_and(|sets| holds(sets[arc])))
        })?;
        let blocks = Blocks::count(&alone, 0, partition.labels(), partition.community_count())?;
        let (volume, pooled) = (blocks.volume(), blocks.pooled());
        let within: Vec<Cell> = (0..blocks.groups()).map(|r| blocks.cell(r, r, volume)).collect();
        let across: Vec<Cell> = match blocks.is_dense() {
            true => blocks.pairs().map(|(r, s)| blocks.cell(r, s, volume)).collect(),
            false => vec![Cell::sparse(
                (1.0 - pooled.coverage) * volume / 2.0,
                (1.0 - pooled.chance) * volume / 2.0,
            )],
        };
        let evidence = RatePrior::fit(&within).1 + RatePrior::fit(&across).1 + leanings(&blocks).1;
        Ok(Self {
            edges: (volume / 2.0).round(),
            inside: (pooled.coverage, pooled.chance),
            evidence,
        })
    }
}
