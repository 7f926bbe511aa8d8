//! Moves under the fitted rates.

use sbm_core::{EdgeSource, KnownLabels, Partition, progress};
use sbm_model::{BlockFit, Blocks, Observed, Pattern, Rates};

use crate::error::checked_start;
use crate::level::Level;
use crate::odds::Odds;
use crate::sweep::{FEW_SWEEPS, Sweeper};
use crate::{Error, Refined};

/// The rounds end once fewer than one node in this many moves.
const SETTLED: usize = 50;

/// Moves each node to its most probable group given its neighbours' groups, and fits the rates
/// again, until little changes. No group is emptied.
///
/// A round takes O(n + m) time and O(n) space, whatever the number of groups. The probabilities take
/// the neighbours' groups as certain, and so run high on sparse graphs: prefer
/// [`BeliefPropagation`](crate::BeliefPropagation) there.
#[derive(Debug, Clone)]
pub struct BlockMoves<'k> {
    known: Option<&'k KnownLabels>,
    pattern: Pattern,
    rounds: usize,
    /// Whether the last member of a group must stay.
    pub(crate) keeps_count: bool,
}

impl Default for BlockMoves<'_> {
    fn default() -> Self {
        Self { known: None, pattern: Pattern::Roles, rounds: 8, keeps_count: true }
    }
}

impl<'k> BlockMoves<'k> {
    /// Keeps these nodes in their classes.
    #[must_use]
    pub fn known(self, known: Option<&'k KnownLabels>) -> Self {
        Self { known, ..self }
    }

    /// What the groups may be; any roles by default.
    #[must_use]
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    /// The most rounds of fitting and moving; 8 by default. With none, a partition is only assessed.
    #[must_use]
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Refines `start`. Unassigned nodes join a group once a neighbour has one.
    ///
    /// # Errors
    ///
    /// If `start` or the known labels do not fit the graph, or the edges cannot be read.
    pub fn refine(&self, graph: &dyn EdgeSource, start: &Partition) -> Result<Refined, Error> {
        self.refine_observed(&Observed::new(graph)?, start)
    }

    /// As [`BlockMoves::refine`], on a graph that has been prepared already.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn refine_observed(
        &self,
        observed: &Observed,
        start: &Partition,
    ) -> Result<Refined, Error> {
        let start = checked_start(observed.edges(), start, self.known)?;
        let (level, groups) = (Level::counted(observed)?, start.community_count());
        let mut labels = start.into_labels();
        let (blocks, sweeps, converged) = self.settle(observed, &level, &mut labels, groups)?;
        let partition = Partition::new(labels);
        let fit = BlockFit::of(observed, &partition, blocks, self.pattern);
        Ok(Refined { sweeps, converged, ..self.assess(observed, partition, fit)? })
    }

    /// The probabilities of a `partition` as it stands, given its `fit`.
    ///
    /// # Errors
    ///
    /// If `partition` does not fit the graph, or the edges cannot be read.
    pub fn assess(
        &self,
        observed: &Observed,
        partition: Partition,
        fit: BlockFit,
    ) -> Result<Refined, Error> {
        let (level, groups) = (Level::counted(observed)?, fit.blocks().groups());
        sbm_core::Error::check_length("labels", level.len(), partition.node_count())?;
        sbm_core::Error::check_length("groups", groups, groups.max(partition.community_count()))?;
        let rates = Rates::fit(fit.blocks(), observed.law(), self.pattern);
        let level = Odds::level(&level, observed.law(), fit.blocks(), &rates);
        let odds =
            Odds::new(&level, observed, (partition.labels(), fit.blocks()), &rates, self.known);
        let (confidence, runner_up) = odds.confidence(partition.labels())?;
        Ok(Refined {
            partition,
            confidence,
            runner_up,
            fit,
            estimate: None,
            sweeps: 0,
            converged: true,
        })
    }

    /// Returns the counts of the last labels, the rounds, and whether they came to rest.
    pub(crate) fn settle(
        &self,
        observed: &Observed,
        level: &Level,
        labels: &mut [u32],
        groups: usize,
    ) -> Result<(Blocks, usize, bool), Error> {
        let mut blocks = observed.count(labels, groups)?;
        let (mut rounds, mut converged) = (0, self.rounds == 0 || blocks.occupied() < 2);
        while !converged && rounds < self.rounds {
            let rates = Rates::fit(&blocks, observed.law(), self.pattern);
            let level = Odds::level(level, observed.law(), &blocks, &rates);
            let mut odds = Odds::new(&level, observed, (labels, &blocks), &rates, self.known);
            odds.keeps_count = self.keeps_count;
            let sweeper = Sweeper::new(&level, odds, rounds as u64);
            let moved = sweeper.settle(labels, FEW_SWEEPS)?;
            if moved > 0 {
                blocks = observed.count(labels, groups)?;
            }
            (rounds, converged) = (rounds + 1, moved * SETTLED < labels.len().max(1));
            progress::step("block moves", rounds, None);
        }
        Ok((blocks, rounds, converged))
    }
}
