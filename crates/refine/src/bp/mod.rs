//! Belief propagation on the degree-corrected block model (Decelle, Krzakala, Moore and
//! Zdeborová, 2011).

mod degrees;
mod kernel;
mod model;
mod rebuilt;
mod row;
mod state;

use sbm_core::memory::filled;
use sbm_core::{EdgeSource, KnownLabels, Partition, progress};
use sbm_model::{Blocks, Observed, Pattern};

use crate::error::checked_start;
use crate::level::Level;
use crate::{BlockMoves, Error, Refined};
use state::{State, Sweep};

/// Messages are kept if they fit in this much for each node, or in the second number beside a
/// graph in memory.
const MESSAGE_BYTES: (usize, usize) = (128, 1 << 31);
/// Short loops can keep a few nodes swinging. The iteration has also settled once the evidence
/// has stayed within this share of itself for five sweeps.
const FLAT: f64 = 0.002;
/// Beliefs less sharp than `FAINT`, under a model that gains fewer nats than this, say nothing.
const LEAST_SUPPORT: f64 = 2.0;
const FAINT: f64 = 0.4;

/// Gives each node's probability of being in each group, and learns the model as it goes.
///
/// On a sparse block model this is the most accurate method known, and its probabilities are
/// calibrated. A sweep takes O(m·k²) time on k groups, and memory is 2k bytes an edge and 4k a
/// node, with k rounded up to a power of two. Where the messages would take more than 128 bytes a
/// node of a streamed graph, or 2 GB beyond that in memory, they are rebuilt from the beliefs at each
/// visit, and there is no estimate of the evidence. Results repeat at any thread count.
#[derive(Debug, Clone)]
pub struct BeliefPropagation<'k> {
    known: Option<&'k KnownLabels>,
    pattern: Pattern,
    most_sweeps: usize,
}

impl Default for BeliefPropagation<'_> {
    fn default() -> Self {
        Self { known: None, pattern: Pattern::Roles, most_sweeps: 60 }
    }
}

impl<'k> BeliefPropagation<'k> {
    /// The most groups that a start may have.
    pub const MOST_GROUPS: usize = 64;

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

    /// Caps the sweeps; 60 by default.
    #[must_use]
    pub fn most_sweeps(self, most_sweeps: usize) -> Self {
        Self { most_sweeps, ..self }
    }

    /// Refines `start`, from which the first parameters are fitted. Its labels stand if the graph
    /// supports no model near it. Its unassigned nodes begin undecided; isolated nodes end
    /// unassigned unless known.
    ///
    /// # Errors
    ///
    /// If `start` or the known labels do not fit the graph, there are no groups or more than
    /// [`Self::MOST_GROUPS`], or the edges cannot be read.
    pub fn refine(&self, graph: &dyn EdgeSource, start: &Partition) -> Result<Refined, Error> {
        self.refine_observed(&Observed::new(graph)?, start)
    }

    /// As [`BeliefPropagation::refine`], on a graph that has been prepared already.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn refine_observed(
        &self,
        observed: &Observed,
        start: &Partition,
    ) -> Result<Refined, Error> {
        let graph = observed.edges();
        let start = checked_start(graph, start, self.known)?;
        let groups = start.community_count();
        if groups > Self::MOST_GROUPS {
            return Err(Error::TooManyGroups { groups, limit: Self::MOST_GROUPS });
        }
        sbm_core::Error::check_groups(groups, groups * graph.edge_count().min(1))?;
        let blocks = self.first_counts(observed, &start)?;
        let mut state = State::new(observed, &start, &blocks, self.pattern, self.known)?;
        let bytes = 2 * graph.edge_count() * state.model.width;
        let spare = graph.in_memory().map_or(0, |_| MESSAGE_BYTES.1);
        let kept = bytes <= MESSAGE_BYTES.0 * graph.node_count() + spare;
        state.sent = filled(0, bytes * usize::from(kept));

        let (mut history, mut converged) = (Vec::new(), false);
        let mut support = 0.0;
        while !converged && history.len() < self.most_sweeps {
            let Sweep { log_likelihood, evidence, settled } = state.iterate(history.is_empty())?;
            let flat = |earlier: &[f64]| {
                earlier.iter().all(|old| (evidence - old).abs() < FLAT * evidence)
            };
            converged = settled || history.last_chunk::<4>().is_some_and(|earlier| flat(earlier));
            history.push(evidence);
            support = log_likelihood;
            progress::step("belief propagation", history.len(), None);
        }
        // Without support the beliefs wander or fade, and their largest entry is noise.
        let overruled = support < LEAST_SUPPORT && state.sharpness() < FAINT;
        let (labels, (confidence, runner_up)) = state.decide(overruled.then_some(&start));
        drop(state);
        let (partition, sweeps) = (Partition::new(labels), history.len());
        let fit = observed.fit(&partition, self.pattern)?;
        // Rebuilt messages are too rough for the Bethe estimate, a small difference of large sums.
        let estimate = history
            .last()
            .filter(|_| kept)
            .map(|sparse| sparse + fit.for_simple_graph(observed, self.pattern));
        Ok(Refined { partition, confidence, runner_up, fit, estimate, sweeps, converged })
    }

    /// Learning can lower the rates' contrast but not raise it from below the detection
    /// threshold, where beliefs fade. A start that blurred is sharpened by moves for this purpose.
    fn first_counts(&self, observed: &Observed, start: &Partition) -> Result<Blocks, Error> {
        let blocks = observed.count(start.labels(), start.community_count())?;
        if blocks.signal() > 1.0 {
            return Ok(blocks);
        }
        let (level, mut labels) = (Level::counted(observed)?, start.labels().to_vec());
        let moves = BlockMoves::default().known(self.known).pattern(self.pattern).rounds(1);
        Ok(moves.settle(observed, &level, &mut labels, blocks.groups())?.0)
    }
}
