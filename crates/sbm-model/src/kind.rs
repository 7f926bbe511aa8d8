//! What a partition says about the edges of one kind, such as a layer or a sign.

use sbm_core::{Annotated, EdgeSource, Error, Partition, Rows};

use crate::direction::leanings;
use crate::prior::RatePrior;
use crate::{Blocks, Cell};

/// The fit of a partition to some of the edges, taken alone.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct KindFit {
    /// Those edges, among the nodes that have a group.
    pub edges: f64,
    /// The share of them inside groups.
    pub inside: f64,
    /// The share that chance would put there.
    pub chance: f64,
    /// The nats that the groups save against a random graph with the degrees of those edges, net of
    /// naming the rates. Naming the groups is left out, since all kinds share that.
    pub evidence: f64,
}

impl KindFit {
    /// Fits the arcs that are `of_kind`, in one pass.
    ///
    /// # Errors
    ///
    /// If `partition` does not fit the graph, or the edges cannot be read.
    pub fn new(
        graph: &dyn EdgeSource,
        partition: &Partition,
        of_kind: impl Fn(&Rows, usize) -> bool + Sync,
    ) -> Result<Self, Error> {
        let alone = Annotated::weights(graph, |rows, _, arc| f32::from(of_kind(rows, arc)))?;
        let blocks = Blocks::count(&alone, 0, partition.labels(), partition.community_count())?;
        let (edges, pooled) = (blocks.volume() / 2.0, blocks.pooled());
        let cell = |(r, s)| blocks.cell(r, s, 2.0 * edges);
        let within: Vec<Cell> = (0..blocks.groups()).map(|r| cell((r, r))).collect();
        let across: Vec<Cell> = match blocks.is_dense() {
            true => blocks.pairs().map(cell).collect(),
            false => {
                vec![Cell::sparse((1.0 - pooled.coverage) * edges, (1.0 - pooled.chance) * edges)]
            }
        };
        let evidence = RatePrior::fit(&within).1 + RatePrior::fit(&across).1 + leanings(&blocks).1;
        Ok(Self { edges: edges.round(), inside: pooled.coverage, chance: pooled.chance, evidence })
    }
}
