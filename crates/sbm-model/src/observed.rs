use sbm_core::{Annotated, EdgeSource, Error, Partition};

use crate::layers::LayerSets;
use crate::marks::Meaning;
use crate::weights::{Classes, Typical};
use crate::{BlockFit, Blocks, MOST_MARKS, MarkLaw, Null, Pattern};

/// A graph as the model sees it: edges that each count once and carry a mark, and the [`Null`]
/// model of its degrees. It keeps 5 bytes a node, and a byte an arc of a weighted graph in memory.
#[derive(Debug)]
pub struct Observed<'g> {
    given: &'g dyn EdgeSource,
    /// Present where the marks come from weights or layers.
    marked: Option<Annotated<'g, u8>>,
    typical: Option<Typical>,
    law: MarkLaw,
    null: Null,
    pub(crate) tiers: bool,
}

impl<'g> Observed<'g> {
    /// Takes the marks of `given`, or makes them from its weights and layers, in a few passes.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read, or have more than [`MOST_MARKS`](crate::MOST_MARKS) marks.
    pub fn new(given: &'g dyn EdgeSource) -> Result<Self, Error> {
        let (mut is_weighted, mut is_layered) = (false, false);
        given.scan(&mut |rows| {
            (is_weighted, is_layered) = (rows.weights.is_some(), rows.layers.is_some())
        })?;
        let sets = LayerSets::of(given, is_layered)?;
        let most = (MOST_MARKS / 2 / sets.0.len().max(1)).max(2);
        let classes = is_weighted.then(|| Classes::fit(given, most)).transpose()?;
        let typical = classes.as_ref().map(|classes| classes.typical);
        let signs = classes.as_ref().map_or(vec![false], Classes::signs);
        let meanings = signs.iter().enumerate().flat_map(|(class, &is_negative)| {
            sets.0.iter().map(move |&layers| Meaning { class, is_negative, layers })
        });
        let meanings: Vec<_> = meanings.collect();
        let mark = move |rows: &sbm_core::Rows, node, arc| {
            let class = classes.as_ref().map_or(0, |classes| classes.of(rows, node, arc));
            (class * sets.0.len() + rows.layers.map_or(0, |layers| sets.number(layers[arc]))) as u8
        };
        let marked =
            (is_weighted || is_layered).then(|| Annotated::marks(given, mark)).transpose()?;
        let law = MarkLaw::count(marked.as_ref().map_or(given, |marked| marked), &meanings)?;
        Ok(Self { given, marked, typical, law, null: Null::fit(given)?, tiers: false })
    }

    /// Whether it is evidence for roles that the degrees fall into distinct tiers, as those of a core
    /// and its periphery do. By default the degrees are taken as given.
    #[must_use]
    pub fn with_tiers(self, tiers: bool) -> Self {
        Self { tiers, ..self }
    }

    /// A part of this graph, whose `edges` have kept their marks.
    ///
    /// # Errors
    ///
    /// As [`Observed::new`].
    pub fn part<'p>(&self, edges: &'p dyn EdgeSource) -> Result<Observed<'p>, Error> {
        let law = MarkLaw::count(edges, self.law.meanings())?;
        Ok(Observed {
            given: edges,
            marked: None,
            typical: None,
            law,
            null: Null::fit(edges)?,
            tiers: self.tiers,
        })
    }

    /// The edges with their marks and headings, and without weights.
    pub fn edges(&self) -> &dyn EdgeSource {
        self.marked.as_ref().map_or(self.given, |marked| marked)
    }

    /// The edges, each with the median weight of those about as heavy. That keeps the contrast of
    /// the given weights, without their outliers.
    ///
    /// # Errors
    ///
    /// If the edges cannot be read.
    pub fn typical_weights(&self) -> Result<Annotated<'_, f32>, Error> {
        let typical = |weight| self.typical.as_ref().map_or(1.0, |typical| typical.of(weight));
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
        Blocks::count(self.edges(), self.law.marks(), labels, groups)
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
