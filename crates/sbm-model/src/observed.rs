use sbm_core::{Annotated, EdgeSource, Error, Partition};

use crate::weights::{self, Classes};
use crate::{BlockFit, Blocks, MarkLaw, Null, Pattern};

/// A graph as the model sees it: edges that each count once and carry a mark, and the [`Null`]
/// model of its degrees. It keeps 5 bytes a node, and a byte an arc of a weighted graph in memory.
#[derive(Debug)]
pub struct Observed<'g> {
    given: &'g dyn EdgeSource,
    /// Present where the marks come from weights.
    classes: Option<Classes<'g>>,
    law: MarkLaw,
    null: Null,
}

impl<'g> Observed<'g> {
    /// Takes the marks of `given`, or sorts its weights into classes, in a few passes.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read, or have more than [`MOST_MARKS`](crate::MOST_MARKS) marks.
    pub fn new(given: &'g dyn EdgeSource) -> Result<Self, Error> {
        let classes = weights::classes(given)?;
        let law = MarkLaw::count(classes.as_ref().map_or(given, |classes| &classes.marked))?;
        Ok(Self { given, classes, law, null: Null::fit(given)? })
    }

    /// The edges with their marks, and without weights.
    pub fn edges(&self) -> &dyn EdgeSource {
        self.classes.as_ref().map_or(self.given, |classes| &classes.marked)
    }

    /// The edges, each with the median weight of those about as heavy. That keeps the contrast of
    /// the given weights, without their outliers.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    pub fn typical_weights(&self) -> Result<Annotated<'_, f32>, Error> {
        let typical = |weight| self.classes.as_ref().map_or(1.0, |classes| classes.typical(weight));
        Annotated::weights(self.given, move |rows, _, arc| typical(rows.weight(arc)))
    }

    /// The edges as they were given.
    pub fn given(&self) -> &'g dyn EdgeSource {
        self.given
    }

    /// How often each mark occurs.
    pub fn law(&self) -> &MarkLaw {
        &self.law
    }

    /// What the degrees alone predict.
    pub fn null(&self) -> &Null {
        &self.null
    }

    /// The counts of the groups `0..groups`, as [`Blocks::count`] gives them.
    ///
    /// # Errors
    ///
    /// If `labels` do not fit the graph, or the edges cannot be read.
    pub fn count(&self, labels: &[u32], groups: usize) -> Result<Blocks, Error> {
        Blocks::count(self.edges(), self.law.scores(), labels, groups)
    }

    /// Fits the model to `partition`, in O(n + m) time.
    ///
    /// # Errors
    ///
    /// As [`Observed::count`].
    pub fn fit(&self, partition: &Partition, pattern: Pattern) -> Result<BlockFit, Error> {
        let blocks = self.count(partition.labels(), partition.community_count())?;
        Ok(BlockFit::of(self, partition, blocks, pattern))
    }
}
